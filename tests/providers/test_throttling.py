"""Services that say "not now" in their own ways."""

import httpx2
import pytest

from researchpack.flow.errors import Throttled
from researchpack.flow.limits import LONGEST_WAIT
from researchpack.papers.types import PaperQuery
from researchpack.provider import stated_wait


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        ({"details": [{"retryDelay": "37s"}]}, 37),
        ({"raw": '{"retryDelay": "2.5s"}'}, 2.5),
        ({"retryAfter": 5297}, 5297),
        ({"error": {"retry_after_seconds": 30}}, 30),
        ({"message": "Please try again in 1m26.4s. Need more tokens?"}, 86.4),
        ({"message": "Please try again in 250ms."}, 0.25),
        ({"message": "Please retry after 20 seconds."}, 20),
        ({"message": "Try again in 2 minutes"}, 120),
        ({"message": "Retry later.", "retry_after": None}, None),
    ],
)
def test_a_wait_is_read_from_the_body(body, seconds):
    assert stated_wait(httpx2.Response(429, json=body)) == pytest.approx(seconds)


async def test_arxivs_406_is_waited_out_once_and_then_rests_it(web, connect):
    web.arxiv.fail("not_acceptable")
    waits = []
    async with connect() as pack:
        for _ in range(2):
            with pytest.raises(Throttled) as raised:
                await pack.engine.registry.provider("arxiv").search_papers(PaperQuery("x"))
            waits.append(raised.value.retry_after)
    assert waits[0] < LONGEST_WAIT < waits[1]


@pytest.mark.parametrize("fault", ["paused", "throttled"])
async def test_openalex_names_its_key_when_it_refuses_keyless_search(web, connect, fault):
    web.openalex.fail(fault, retry_after=60)
    async with connect(paper_sources="openalex") as pack:
        assert "OPENALEX_API_KEY" in str(await pack.paper_search("x"))
        await pack.paper_search("y")
    assert len(web.openalex.requests) == 1


async def test_jinas_keyless_reader_names_its_key(web, connect):
    web.jina_reader.fail("throttled", retry_after=60)
    async with connect(scrape_chain="jina") as pack:
        assert "JINA_API_KEY" in str(await pack.raw_scrape_links([web.site.page()]))
