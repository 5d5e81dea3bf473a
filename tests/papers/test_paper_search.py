import re

import pytest

from researchpack.flow.errors import Rejected
from researchpack.papers.terms import search_terms
from researchpack.text.dates import Years
from researchpack.tools.base import InvalidInput
from researchpack.tools.paper_search import PaperSearch
from tests.fakes import Hit, Reply
from tests.fakes.scholarly import Work

SOURCES = ("crossref", "arxiv", "europepmc", "openalex")


@pytest.fixture(autouse=True)
def no_pacing(monkeypatch):
    monkeypatch.setattr("researchpack.flow.limits.RATE_MARGIN", 0)


@pytest.fixture
def search(connect):
    async def search(*keys, **arguments):
        async with connect(*keys) as pack:
            return await pack.paper_search("deep learning", **arguments)

    return search


def only(web, **works):
    for name in SOURCES:
        getattr(web, name).works = works.get(name, [])


def numbered(count):
    return [Work(f"Paper {n}", f"10.1000/{n}", date=f"{2000 + n}-01-02") for n in range(count)]


@pytest.mark.parametrize("source", SOURCES)
async def test_each_source_gives_the_whole_record(web, search, source):
    authors = [("Laurens", "van der Maaten"), "The ATLAS Collaboration"]
    work = Work(authors=authors, abstract="So p < 0.05 & so on.", pdf="https://x.org/a.pdf")
    work.retracted = True
    getattr(web, source).works = [work, Work("Too old", "10.1000/old", date="2001-01-01")]
    reply = await search(sources=source.upper(), years="2010-", pdf_only=True)
    (paper,) = reply.papers
    assert (paper.title, paper.doi, paper.date) == (work.title, work.doi, work.date)
    assert [name.family for name in paper.authors] == ["van der Maaten", authors[1]]
    assert paper.abstract == work.abstract
    assert paper.pdf_url == ("https://arxiv.org/pdf/1505.00001" if source == "arxiv" else work.pdf)
    assert "**RETRACTED**" in str(reply)
    assert sum(len(getattr(web, name).requests) for name in SOURCES) == 1
    assert "2010" in str(getattr(web, source).requests[0].url)


async def test_records_merge_by_doi_or_arxiv_id_even_through_a_third(web, search):
    only(
        web,
        crossref=[Work("Deep learning", "10.1000/other"), Work(abstract="")],
        arxiv=[Work(doi="10.1038/NATURE14539", date="2014-01-01")],
        openalex=[Work(doi="10.48550/arxiv.1505.00001", retracted=True)],
    )
    web.serper.set_hits("*", [Hit("https://arxiv.org/abs/1505.00001v1", "[PDF] Deep learning")])
    reply = await search("serper", cite="APA")
    merged, namesake = reply.papers
    assert set(merged.sources) == {"crossref", "arxiv", "openalex", "serper"}
    assert merged.retracted and merged.abstract and merged.pdf_url and merged.cited_by == 1200
    assert namesake.sources == ("crossref",)
    assert (
        "APA: LeCun, Y. (2015). Deep learning. *Nature*, *521*(7553), 436–444. "
        "https://doi.org/10.1038/nature14539"
    ) in str(reply)
    assert reply.report.credits == {"serper": 1}


async def test_scholar_merges_by_title_and_is_flagged_when_alone(web, search):
    only(web, crossref=[Work(authors=[("Ann", "Author")], date="2025-01-01")])
    hits = [Hit("https://x.org/1", "Deep Learning."), Hit("https://x.org/2", "Other")]
    web.serper.set_hits("*", [*hits, Hit("https://x.org/3", "Of 2023")])
    reply = await search("serper", cite="mla", years="2024-2025")
    assert [paper.sources for paper in reply.papers] == [("crossref", "serper"), ("serper",)]
    assert str(reply).count("check this citation") == 1
    assert "most relevant results of serper: years." in str(reply)


async def test_citing_takes_the_names_from_crossref(web, search):
    work = Work(authors=[("Gabriel", "García Márquez")])
    only(web, openalex=[work])
    web.crossref.registered = [work]
    assert "author = {García Márquez, Gabriel}" in str(await search(cite="bibtex"))
    web.crossref.fail("unavailable", when=lambda call: "filter" in call.query)
    text = str(await search(cite="bibtex", fresh=True))
    assert "could not be checked with Crossref" in text and "@article{" in text


async def test_parts_join_up_within_the_budget_and_ask_once(web, connect):
    only(web, crossref=numbered(12), openalex=numbered(20)[8:])
    titles, offset = [], 0
    async with connect(paper_sources="crossref,openalex") as pack:
        while offset is not None:
            text = str(await pack.paper_search("x", sort="date", max_chars=1500, offset=offset))
            assert len(text) <= 1500 and "Cut to fit" not in text
            titles += re.findall(r"\[Paper (\d+)\]", text)
            offset = next(map(int, re.findall(r"repeat with `offset=(\d+)`", text)), None)
    assert titles == [str(number) for number in reversed(range(20))]
    assert "of crossref: sort." in text and "2 of 2 sources cached" in text
    assert len(web.crossref.requests) == len(web.openalex.requests) == 1


async def test_sources_that_fail_are_named(web, connect):
    web.openalex.fail("no_credit")
    web.europepmc.fail(Reply({"errCode": 404, "errMsg": "Invalid query"}))
    web.arxiv.fail(web.arxiv.complaint("bad field"))
    async with connect() as pack:
        for _ in range(2):
            reply = await pack.paper_search("x")
    assert len(reply.papers) == 1 and not reply.is_error
    for reason in ("openalex (today's budget is spent", "Invalid query", "arxiv (bad field)"):
        assert str(reply).count(reason) == 1
    assert len(web.openalex.requests) == 1


async def test_a_stalled_source_costs_only_itself(web, connect):
    web.arxiv.fail("stall")
    async with connect(straggler_grace=0.05) as pack:
        reply = await pack.paper_search("x")
    assert reply.papers and "arxiv (still loading" in str(reply)


async def test_no_match_and_no_answer_read_differently(web, search):
    only(web)
    empty = await search()
    for name in SOURCES:
        getattr(web, name).fail(Reply("Denied", 403))
    failed = await search()
    assert "No papers matched" in str(empty) and not empty.is_error
    assert "No papers matched" not in str(failed) and "BLOCKED" in str(failed) and failed.is_error


async def test_sparse_records(web, search):
    bare = {"issued": {"date-parts": [[None]]}, "author": None, "container-title": []}
    nulls = dict.fromkeys(("primary_location", "biblio", "open_access", "publication_year"))
    only(
        web,
        crossref=[Work(wire=bare), Work(doi="10.1000/untitled", wire={"title": []})],
        openalex=[Work("Second", None, abstract="", wire=nulls)],
    )
    assert [c.count("(n.d.)") for c in (await search(cite="apa")).citations] == [1, 1]


@pytest.mark.parametrize(
    "typed", ["arXiv, Europe PMC", '["arxiv", "pubmed"]', ["ARXIV", "europepmc"]]
)
def test_arguments_as_people_type_them(typed):
    tool = PaperSearch.parse({"query": "x", "sources": typed, "years": "", "cite": " 'BibTeX'"})
    assert (tool.sources, tool.years, tool.cite) == (["arxiv", "europepmc"], None, "bibtex")


async def test_bad_arguments_name_their_cause(connect):
    async with connect() as pack:
        with pytest.raises(InvalidInput, match="years: 2022 is after 2018"):
            await pack.paper_search("x", years="2022-2018")
        with pytest.raises(Rejected, match="SERPER_API_KEY"):
            await pack.paper_search("x", sources=["serper"])


@pytest.mark.parametrize(
    ("typed", "ends"),
    [
        ("2020", (2020, 2020)),
        (" 2018 – 2022 ", (2018, 2022)),
        ("2018 TO 2022", (2018, 2022)),
        ("2020..", (2020, None)),
        ("-2019", (None, 2019)),
    ],
)
def test_years(typed, ends):
    assert Years.parse(typed) == Years(*ends)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("the role of COVID-19", 'all:role AND all:"COVID-19"'),
        ("“graph nets” cats OR dogs", 'all:"graph nets" AND (all:cats OR all:dogs)'),
        ('x) NOT au:y "z', 'all:x AND all:"NOT" AND all:au AND all:y AND all:z'),
        ("what is it", "all:what AND all:is AND all:it"),
    ],
)
def test_a_query_stays_text(text, terms):
    assert search_terms(text, "all:", " AND ") == terms


@pytest.mark.parametrize(
    ("typed", "years"),
    [("since 2020", (2020, None)), ("2020+", (2020, None)), ("before 2020", (None, 2019))],
)
def test_years_in_words(typed, years):
    assert Years.parse(typed) == Years(*years)


@pytest.mark.parametrize("typed", ["March 2020", "since 2020-03", "2020-06..2021"])
def test_part_of_a_year_is_not_widened_to_the_whole(typed):
    with pytest.raises(ValueError, match="give a year"):
        Years.parse(typed)


@pytest.mark.parametrize("exclusion", ["-vision", "NOT vision", '-"for Vision"', "-视觉"])
async def test_an_excluded_word_is_not_sought(web, connect, exclusion):
    works = [Work("Nets for vision 机器视觉", "10.1000/1"), Work("Nets for revision", "10.1000/2")]
    only(web, crossref=works, openalex=works)
    async with connect() as pack:
        reply = await pack.paper_search(f"deep nets {exclusion}")
    assert [paper.doi for paper in reply.papers] == ["10.1000/2"]
    assert "Left out here" in str(reply)
    assert web.crossref.requests[0].query["query.bibliographic"] == "deep nets"
    assert web.openalex.requests[0].query["search"] == "deep nets"


@pytest.mark.parametrize("parts", [None, [], [None], [[None]]])
async def test_a_record_with_no_date_costs_no_other(web, search, parts):
    undated = Work("Undated", "10.1000.5/U", wire={"issued": {"date-parts": parts}})
    web.crossref.works = [undated, Work()]
    first, second = (await search(sources="crossref")).papers
    assert (first.url, first.year, second.year) == ("https://doi.org/10.1000.5/u", None, 2015)


async def test_a_paper_in_a_repository_need_not_be_a_preprint(web, search):
    place = {"source": {"display_name": "PubMed", "type": "repository"}}
    web.openalex.works = [Work(wire={"type": "article", "primary_location": place})]
    assert "preprint" not in str(await search(sources="openalex"))
