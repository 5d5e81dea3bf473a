import re

import pytest

from researchpack.papers.patents import PatentQuery
from researchpack.papers.types import Patent
from researchpack.tools.base import InvalidInput
from tests.fakes import Hit

PATENT = Patent(
    "US1B2", "", "", assignee="Google LLC", inventor="Lawrence Page", publication_date="2001-09-04"
)
ON_THE_WEB = [
    Hit("https://patents.google.com/patent/US7B2/en", "US7B2 - A pump - Google Patents"),
    Hit("https://patents.google.com/patent/US7B2/de", "US7B2 - Eine Pumpe - Google Patents"),
    Hit("https://patents.google.com/patent/EP8A1/en"),
    Hit("https://example.org/patent/US9B2"),
]


async def test_number_dates_and_pdf_within_the_budget(web, connect):
    async with connect("serper") as pack:
        first = str(await pack.patent_search("pump", max_chars=2000))
        offset = int(re.search(r"`offset=(\d+)`", first)[1])
        rest = str(await pack.patent_search("pump", offset=offset))
    assert len(first) <= 2000
    assert re.findall(r"US110000(\d\d)B2", first + rest) == [f"{n:02}" for n in range(1, 11)]
    assert "Priority: 2019-03-01 | Filed: 2020-02-27 | Published: 2022-06-14" in first
    assert "PDF: http" in first and "`page=2`" in rest
    assert [call.path for call in web.serper.requests] == ["/patents"]


async def test_filters_are_applied_or_reported(web, connect):
    async with connect("serper") as pack:
        asked = {
            "assignee": "example inc.",
            "cpc": "g06n 3/08",
            "office": '"uspto"',
            "inventor": "",
        }
        kept = await pack.patent_search(years=2022, **asked)
        dropped = await pack.patent_search(years="2023-", **asked)
    assert kept.results.patents and "cpc was sent as a search term" in str(kept)
    assert "Applied here: office, assignee, years; 0 of" in str(dropped)
    assert web.serper.queries == ["example inc. G06N3/08"] * 3


@pytest.mark.parametrize(
    ("query", "admitted"),
    [
        (PatentQuery(assignee="GOOGLE, Inc.", inventor="Page, L.", office="US"), True),
        (PatentQuery(assignee="Goo"), False),
        (PatentQuery(inventor="Sergey Brin"), False),
        (PatentQuery(office="EP"), False),
    ],
)
def test_names_match_as_people_write_them(query, admitted):
    assert query.admits(PATENT) is admitted


@pytest.mark.parametrize("keys", [(), ("serper",)])
async def test_a_web_search_stands_in(web, connect, keys):
    web.index.set("*", ON_THE_WEB)
    web.serper.fail("unavailable", when=lambda call: call.path == "/patents")
    async with connect(*keys, search_chain="tavily") as pack:
        reply = await pack.patent_search("pump", office="US", inventor="Page", years="2020")
    assert [(p.number, p.title) for p in reply.results.patents] == [("US7B2", "A pump")]
    assert ("patent search failed" if keys else "SERPER_API_KEY is not set") in str(reply)
    assert "not checked: inventor" in str(reply) and "Not applied: years" in str(reply)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"office": "US"}, "give a query"),
        ({"cpc": "x site:y"}, "CPC"),
        ({"office": "Mars"}, "US, EP"),
    ],
)
async def test_bad_arguments_name_their_cause(connect, arguments, cause):
    async with connect() as pack:
        with pytest.raises(InvalidInput, match=cause):
            await pack.patent_search(**arguments)


def test_a_name_matches_its_initials():
    firm = "International Business Machines Corporation"
    patent = Patent("US1B2", "", "", assignee=firm, inventor="L. Page")
    assert PatentQuery(assignee="IBM Corp.", inventor="Lawrence Page").admits(patent)
    assert not PatentQuery(assignee="AMD").admits(patent)
    assert not PatentQuery(inventor="Linda Lee").admits(patent)


async def test_the_assignees_that_were_left_out_are_named(connect):
    async with connect("serper") as pack:
        assert "assignee: Example Ltd (10)" in str(await pack.patent_search(assignee="Acme"))
