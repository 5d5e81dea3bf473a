import json
import subprocess
import sys

import pytest

from researchpack import InvalidInput
from tests.fakes.scholarly import Work
from tests.papers.test_full_text import DOI, PDF, serve  # noqa: F401 (a fixture)

PAGE = """<html><head><title>Quill Storage Notes</title></head><body><main><h1>Storage</h1>
<p>The journal does not work over a network filesystem. Each plan allows 40 seats in all.</p>
<p>All <code>Context</code>s share one heap,<sup>3</sup> which is never moved.</p>
<p>Some say that the heap can grow without any limit, which is wrong.</p>
<p>Call <code>flush()</code> to write it.</p>
<table><tr><th>Item</th><th>Limit</th></tr><tr><td>columns per table</td><td>1,600</td></tr>
<tr><td>field size</td><td>1 GB</td></tr><tr><td>indexes</td><td>32</td></tr></table></main>
<footer>Quill is made in Oslo by nine people.</footer>
<dialog>Our letter comes out on every <b>Friday</b> morning.</dialog></body></html>"""


@pytest.fixture
def url(web):
    return web.site.add(PAGE)


@pytest.fixture
def check(connect):
    async def check(draft, *services, **arguments):
        async with connect(*services, scrape_chain="direct") as pack:
            return await pack.check_citations(draft, **arguments)

    return check


@pytest.mark.parametrize(
    ("claim", "verdict", "shown"),
    [
        ('It says "Each plan allows 40 seats"', "confirmed", "40 seats in all"),
        ('It says "All Contexts share one heap, which is never moved"', "confirmed", "heap"),
        ('It says "Quill is made in Oslo"', "confirmed", "nine people"),
        ('It says "[e]ach plan allows … seats [sic] in all"', "confirmed", "40 seats"),
        ('It says "Each plan allows 50 seats"', "misquoted", "40 seats"),
        (
            'It says "The journal does not run over a network"',
            "misquoted",
            "at “does not run over a”",
        ),
        ('It says "Call flush to write it"', "confirmed", "flush()"),
        ('It can "work over a network filesystem"', "misquoted", "does not work"),
        ('It cannot "work over a network filesystem"', "confirmed", "does not work"),
        ('Its "generous" plan allows 40 seats', "unconfirmed", "40 seats"),
        ("Each plan allows 75 seats", "unconfirmed", "lacks the figure 75"),
        ("A field can hold up to 4 GB", "unconfirmed", "figure 4 GB; its closest line has 1 GB"),
        ('It says "Each plan allows", for 75 seats', "unconfirmed", "40 seats in all"),
        ("A table may have 1,600 columns", "unconfirmed", "line has the figure 1,600"),
        ("A table may have 32 columns", "unconfirmed", "line lacks the figure 32"),
        ("The journal does not work over a network filesystem", "confirmed", "very words"),
        ("The heap can grow without any limit", "unconfirmed", "which is wrong"),
        ("The journal does not work over a [local] filesystem", "unconfirmed", "network"),
        ('It says "Our letter comes out on every Friday"', "unconfirmed", "may not see"),
        ('It says "Our letter comes out on every Monday"', "misquoted", "does not have"),
        ('It says "columns per table 1.600"', "misquoted", "does not have"),
    ],
)
async def test_code_alone_confirms_only_a_real_quote(check, url, claim, verdict, shown):
    reply = await check(f"{claim} ({url}).")
    assert [citation.verdict for citation in reply.citations] == [verdict]
    assert shown in str(reply).partition("Draft:")[2].partition("\n")[2]


@pytest.mark.parametrize(
    "draft",
    [
        "See [1].\n\n1. Quill, {url}\n2. It has {quote} ({url})",
        "Seats are few [1].\n\n## Sources\n\n- [1] {url}\n  > Each plan allows 50 seats",
        "[1] The notes have {quote}, at {url}",
        "Seats are few.[^1]\n\n[^1]: {quote}, {url}",
    ],
)
async def test_a_quote_in_what_looks_like_a_reference_list_is_checked(check, url, draft):
    reply = await check(draft.format(url=url, quote='"Each plan allows 50 seats"'))
    assert [citation.verdict for citation in reply.problems] == ["misquoted"]


async def test_a_title_in_a_reference_list_is_no_citation_of_its_own(check, web):
    url = web.site.add(PAGE.replace("Quill Storage Notes", "Notes on how Quill stores rows"))
    reply = await check(f'Seats are few [1].\n\n[1] Berg, "Notes on how Quill stores rows," {url}')
    assert [citation.line for citation in reply.citations] == [1]


async def test_problems_come_first_and_survive_a_small_budget(check, web, url):
    good = f'It says "Each plan allows 40 seats" ({url}).\n\n' * 30
    reply = await check(f"{good}Tides rise ({web.site_urls[0]}/gone) [7].", max_chars=1500)
    assert [(c.verdict, c.dead) for c in reply.citations[-2:]] == [
        ("unreadable", True),
        ("unreadable", False),
    ]
    text = str(reply)
    assert text.index("Not shown") < text.index("Dead link") < text.index("## Confirmed")
    assert len(text) <= 1500
    assert web.site.visits(url) == 1


async def test_a_quote_need_be_in_only_one_of_two_sources(check, web, url):
    reply = await check(f'It says "Each plan allows 40 seats" ({web.site.page()}, {url}).')
    assert [citation.verdict for citation in reply.citations] == ["unconfirmed", "confirmed"]


@pytest.mark.parametrize(
    ("ruling", "verdict"),
    [
        ({"verdict": "supports", "p": [1]}, "confirmed"),
        ({"verdict": "contradicts", "p": [1]}, "contradicted"),
        ({"verdict": "supports", "p": [99]}, "unconfirmed"),
    ],
)
async def test_a_models_verdict_counts_only_with_a_passage(check, web, url, ruling, verdict):
    web.llm.script({"claims": [{"c": 1, **ruling}]})
    [citation] = (await check(f"The journal needs a local filesystem ({url}).", "llm")).citations
    assert citation.verdict == verdict
    assert "network filesystem" in citation.passage


async def test_a_retracted_paper_is_a_problem_though_the_quote_is_real(check, web):
    work = Work(pdf=web.site.add(PDF), retracted=True)
    web.openalex.works = web.crossref.works = web.europepmc.works = [work]
    reply = await check(f'They wrote "The tide rose by four metres" ({DOI}).')
    assert [(c.verdict, c.retracted) for c in reply.problems] == [("confirmed", True)]
    assert "RETRACTED" in str(reply)


async def test_a_logs_export_passes_and_the_check_is_recorded(connect, url):
    async with connect() as pack:
        await pack.research_log("start", "q", "How many seats?")
        await pack.research_log("finding", "q", "It has 40.", url=url, quote="allows 40 seats")
        reply = await pack.check_citations(str(await pack.research_log("export", "q")), log="q")
        assert [citation.verdict for citation in reply.citations] == ["confirmed"]
        assert "check-citations" in str(await pack.research_log("show", "q"))


async def test_too_many_sources_are_refused_at_once(check, url):
    with pytest.raises(InvalidInput, match="in parts"):
        await check(" ".join(f"{url}?{number}" for number in range(400)))


@pytest.mark.parametrize("name", ["draft.html", "-"])
def test_the_command_reads_a_document_or_standard_input(configure, url, tmp_path, name):
    configure()
    draft = f'<html><body><p>It says <q>Each plan allows 40 seats</q> <a href="{url}">here</a>.'
    (tmp_path / "draft.html").write_text(draft)
    command = [sys.executable, "-m", "researchpack", "check-citations", name, "--json"]
    done = subprocess.run(command, input=draft, capture_output=True, text=True, check=True)
    assert [each["verdict"] for each in json.loads(done.stdout)["citations"]] == ["confirmed"]
