"""A paper's address leads to its full text. The fake web stands in for doi.org and the like."""

import httpx2
import pytest

from researchpack.net.clients import Clients
from researchpack.papers import records
from researchpack.papers.addresses import as_url, paper_address
from tests.fakes.scholarly import Work
from tests.read.documents.pdfs import make_pdf, text_page

DOI = "https://doi.org/10.1038/nature14539"
PUBMED = "https://pubmed.ncbi.nlm.nih.gov/26017442/"
PDF = make_pdf([text_page("The tide rose by four metres in the second trial.")])
ABSTRACT_PAGE = f"<html><body><h1>Deep learning</h1><p>{'Models learn from data. ' * 30}</p>"
JATS = """<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd">
<article xmlns:mml="http://www.w3.org/1998/Math/MathML"><front><article-meta>
<title-group><article-title>Tides of <italic>Oslo</italic></article-title></title-group>
<contrib-group><contrib><name><surname>Berg</surname><given-names>Ida</given-names></name></contrib>
</contrib-group><abstract><p>We measured tides.</p></abstract></article-meta></front>
<body><sec><label>1.</label><title>Results</title><p>We saw 10<sup>6</sup> waves &lt;b&gt; of
<inline-formula><alternatives><tex-math>x^2</tex-math><mml:math><mml:msup><mml:mi>x</mml:mi>
<mml:mn>2</mml:mn></mml:msup></mml:math></alternatives></inline-formula>.</p>
<sec><title>Heights</title><table-wrap><label>Table 1</label><caption><p>By port.</p></caption>
<table><tr><th>Port</th><th>Metres</th></tr><tr><td>Oslo</td><td>0.7</td></tr></table></table-wrap>
</sec></sec></body><back><ref-list><title>References</title><ref><label>1</label><element-citation>
<name><surname>Dahl</surname><given-names>K</given-names></name><source>Seas</source><year>1999</year>
</element-citation></ref></ref-list></back></article>"""


@pytest.fixture(autouse=True)
def serve(web, monkeypatch):
    """`serve(url, body)` puts a page at a public address. Any other is a 404."""
    pages, fetch = {}, Clients.fetch

    async def rerouted(self, url, *args, **options):
        if url.startswith("http://127."):
            return await fetch(self, url, *args, **options)
        response = await fetch(self, pages.get(url, web.site_urls[0] + "/none"), *args, **options)
        response.request = httpx2.Request("GET", url)
        return response

    monkeypatch.setattr(Clients, "fetch", rerouted)
    return lambda url, body, **page: pages.update({url: web.site.add(body, **page)})


@pytest.fixture
def read(connect, web):
    async def read(url, *works, **settings):
        for source in (web.crossref, web.arxiv, web.europepmc, web.openalex):
            source.works = list(works) or source.works
        async with connect(scrape_chain="direct", **settings) as pack:
            reply = await pack.raw_scrape_links([url])
        return reply.readings[0].page, str(reply)

    return read


@pytest.mark.parametrize("url", [DOI, PUBMED, "doi:10.1038/NATURE14539", " PMID: 26017442"])
async def test_an_identifier_leads_to_the_open_pdf(read, web, url):
    page, text = await read(url, Work(pdf=web.site.add(PDF)))
    assert "four metres" in text
    assert "Full text from an open copy" in text
    assert (page.retracted, page.abstract_only) == (False, False)


async def test_the_archives_text_is_preferred_and_keeps_its_structure(read, web):
    page, _ = await read(PUBMED, Work(pdf=web.site.add(PDF), pmcid="PMC7", jats=JATS))
    for expected in (
        "# Tides of Oslo\n\n## Abstract\n\nWe measured tides.",
        "Results\n\nWe saw 10^6 waves",
        "### Heights",
        "| Oslo | 0.7 |",
        "Dahl K Seas 1999",
    ):
        assert expected in page.document.text
    assert page.document.text.count("x^") == 1
    assert (page.url, page.document.author) == ("https://europepmc.org/articles/PMC7", "Ida Berg")


async def test_an_arxiv_abstract_leads_to_the_pdf_of_its_version(read, serve):
    serve("https://arxiv.org/pdf/1505.00001v2", PDF)
    _, text = await read("https://arxiv.org/abs/1505.00001v2#page=1")
    assert "four metres" in text


async def test_a_withdrawn_preprint_has_only_its_abstract(read, serve):
    serve("https://arxiv.org/abs/1505.00001", ABSTRACT_PAGE)
    page, text = await read("arXiv:1505.00001", Work(doi=None, retracted=True))
    assert "RETRACTED" in text
    assert "Only the abstract: the open full text could not be read" in text
    assert page.retracted and page.abstract_only


async def test_a_preprint_is_retracted_with_its_published_paper(read, serve, web):
    serve("https://arxiv.org/pdf/1505.00001", PDF)
    web.crossref.works = [Work(retracted=True)]
    page, text = await read("https://arxiv.org/pdf/1505.00001")
    assert "retracted or withdrawn, says crossref" in text
    assert page.retracted and "four metres" in text


async def test_without_an_open_copy_the_reply_says_so(read, serve):
    serve(DOI, ABSTRACT_PAGE)
    page, text = await read(DOI)
    assert "only the abstract: no open full text is known" in text
    assert page.abstract_only and "Models learn from data" in text


async def test_a_pdf_link_that_gives_an_abstract_is_not_called_full_text(read, serve, web):
    serve(PUBMED, ABSTRACT_PAGE)
    _, text = await read(PUBMED, Work(pdf=web.site.add(ABSTRACT_PAGE)))
    assert "Only the abstract: the open full text could not be read" in text


async def test_behind_a_wall_the_record_gives_the_abstract(read, serve):
    serve(DOI, "Forbidden", status=403)
    page, text = await read(DOI, Work(retracted=True))
    assert "Models learn representations of data." in text
    assert page.retracted and page.abstract_only


async def test_an_unknown_doi_is_not_found(read):
    page, text = await read("https://doi.org/10.1000/none")
    assert page is None
    assert "not found" in text


async def test_an_open_copy_at_a_private_address_is_not_fetched(read, serve, web):
    copy = web.site.add(PDF, host=5)
    _, text = await read(DOI, Work(pdf=copy), fetch_allow_hosts="127.0.0.2")
    assert "could not be read" in text
    assert not web.site.visits(copy)


async def test_a_silent_source_is_named_and_holds_nothing_up(read, web, monkeypatch):
    monkeypatch.setattr(records, "LONGEST_WAIT", 1)
    web.crossref.fail("stall")
    page, text = await read(DOI, Work(pdf=web.site.add(PDF)))
    assert "A retraction may have been missed: no answer from crossref" in text
    assert page.retracted is None and "four metres" in text


async def test_a_list_of_references_is_looked_up_together(connect, web):
    works = [Work(doi=f"10.1000/{n}", retracted=n == 3) for n in range(8)]
    web.crossref.works = works
    async with connect(scrape_chain="direct", paper_sources="crossref") as pack:
        reply = await pack.raw_scrape_links([work.doi for work in works])
    assert [reading.page.retracted for reading in reply.readings] == [n == 3 for n in range(8)]
    assert len(web.crossref.requests) <= 2


async def test_without_paper_sources_the_address_is_read_as_it_is(read, serve):
    serve(DOI, ABSTRACT_PAGE)
    page, _ = await read(DOI, paper_sources="none")
    assert not page.document.notes


@pytest.mark.parametrize(
    ("typed", "id"),
    [
        ("http://dx.doi.org/10.1000%2FA(1);b?via=x", ("doi", "10.1000/a(1);b")),
        ("https://doi.org/10.48550/arXiv.1706.03762", ("arxiv", "1706.03762")),
        ("https://www.arxiv.org/abs/hep-th/9711200v3", ("arxiv", "hep-th/9711200")),
        ("https://www.ncbi.nlm.nih.gov/pubmed/123", ("pmid", "123")),
        ("arXiv:math.GT/0309136", ("arxiv", "math/0309136")),
        ("pmc123", ("pmcid", "PMC123")),
        ("https://arxiv.org/list/cs.AI/recent", None),
        ("https://example.com/doi.org/10.1000/a", None),
        ("10.0.0.1/10.1000/a", None),
    ],
)
def test_addresses(typed, id):
    address = paper_address(as_url(typed))
    assert (address and address.id) == id
