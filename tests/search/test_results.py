"""What becomes of a provider's results: which are dropped, and which are one."""

import pytest

from researchpack.search.links import is_advert, result_key

ON_SITE, ELSEWHERE = "https://docs.harbour.example/v2/fees", "https://blog.other.example/fees"
HASH = "3f5ee243547dee91fbd053c1c4a845aa"


@pytest.fixture
def search(web, connect):
    async def search(query, hits, **options):
        web.index.set("*", hits)
        async with connect("searxng") as pack:
            reply = await pack.raw_web_search([query], **options)
        return [result.url for result in reply.ranking], str(reply)

    return search


@pytest.mark.parametrize(
    "terms",
    [
        "site:harbour.example",
        "SITE:https://docs.harbour.example/v2/",
        "site:harbour.example/*/fees",
        "(site:harbour.example OR site:port.example)",
        "-site:other.example",
    ],
)
async def test_results_are_checked_against_the_querys_own_site(search, terms):
    found, text = await search(f"fees {terms}", [ELSEWHERE, ON_SITE])
    assert found == [ON_SITE]
    assert "results outside the query" in text


@pytest.mark.parametrize(
    "terms",
    ['"site:a.org"', "site:a.org OR inurl:fees", "OR site:a.org", "site:a.org OR site:other.*"],
)
async def test_a_site_that_does_not_bind_the_whole_query_removes_nothing(search, terms):
    found, text = await search(f"fees {terms}", [ELSEWHERE, "https://a.org/"])
    assert len(found) == 2
    assert "outside" not in text


async def test_a_site_with_no_results_is_said_to_be_relaxed(search):
    found, text = await search("fees site:harbour.example", [ELSEWHERE])
    assert found == [ELSEWHERE]
    assert "relaxed to `fees`" in text


@pytest.mark.parametrize("site", ["häfen.example/büro", "XN--HFEN-LOA.example/b%C3%BCro"])
async def test_a_site_matches_in_either_spelling(search, site):
    hits = ["https://xn--hfen-loa.example/b%C3%BCro/1", "https://www.häfen.example/büro/2"]
    assert (await search("x", [*hits, ELSEWHERE], site=site))[0] == hits


async def test_a_scripts_routes_are_separate_results(search):
    routes = [f"https://docs.example/{route}" for route in ("", "#/install", "#/limits", "#!/faq")]
    same = ["https://docs.example/#/", "https://docs.example/#top", "https://docs.example#/limits/"]
    assert (await search("x", routes + same))[0] == routes


async def test_a_paper_takes_one_rank_and_an_advert_none(search):
    paper = [f"https://arxiv.org/{n}" for n in ("abs/2603.01234", "pdf/2603.01234v2")]
    advert = "https://www.googleadservices.com/pagead/aclk?sa=L"
    found, _ = await search("silt", [advert, *paper, ELSEWHERE])
    assert found == [paper[0], ELSEWHERE]


PAPERS = [
    "arxiv.org/abs/2603.01234v2?context=cs export.arxiv.org/pdf/2603.01234.pdf "
    "arxiv.org/html/2603.01234v1 doi.org/10.48550/arXiv.2603.01234",
    "arxiv.org/abs/2603.01235",
    "arxiv.org/abs/hep-th/9711200 arxiv.org/pdf/hep-th/9711200v3",
    "www.biorxiv.org/content/10.1101/2020.03.22.002386v1.full.pdf "
    "www.biorxiv.org/content/10.1101/2020.03.22.002386v3 doi.org/10.1101/2020.03.22.002386",
    "dl.acm.org/doi/10.1145/3442188.3445922 dl.acm.org/doi/pdf/10.1145/3442188.3445922",
    "dl.acm.org/doi/10.1145/3442188",
    "link.springer.com/article/10.1007/s1-2 link.springer.com/content/pdf/10.1007%2Fs1-2.pdf",
    "aclanthology.org/2020.acl-main.1/ aclanthology.org/2020.acl-main.1v2.pdf",
    "aclanthology.org/2020.acl-main.10",
    "openreview.net/forum?id=Ab1&noteId=x openreview.net/pdf?id=Ab1",
    "openreview.net/forum?id=Ab2",
    "www.nature.com/articles/nature14539 www.nature.com/articles/nature14539.pdf",
    "www.ncbi.nlm.nih.gov/pmc/articles/PMC1/ pmc.ncbi.nlm.nih.gov/articles/PMC1/pdf/main.pdf",
    "proceedings.mlr.press/v139/lee21a.html proceedings.mlr.press/v139/lee21a/lee21a.pdf",
    "proceedings.mlr.press/v139/lee21a/lee21a-supp.pdf",
    f"papers.nips.cc/paper/2017/hash/{HASH}-Abstract.html "
    f"proceedings.neurips.cc/paper_files/paper/2017/file/{HASH}-Paper.pdf",
    "blog.example/arxiv.org/abs/2603.01234",
]


def test_the_forms_of_one_paper_share_a_key_that_no_other_has():
    keys = [{result_key(f"https://{url}") for url in forms.split()} for forms in PAPERS]
    assert [each for each in keys if len(each) > 1] == []
    assert len(set().union(*keys)) == len(PAPERS)


def test_pages_about_adverts_are_not_adverts():
    assert is_advert("https://www.bing.com/aclk?ld=1")
    assert not is_advert("https://duckduckgo.com/duckduckgo-help-pages/company/ads")
    assert not is_advert("https://blog.example/?about=bing.com/aclick")
