import pytest

from tests.fakes.manual import Manual

pytestmark = pytest.mark.anyio


async def test_a_client_crawls_a_site_and_searches_it(host, web):
    site = Manual(web)
    start = site.flat(3)
    site.page("/docs/p1.html", text="A refund reaches your card within nine working days.")
    async with host() as server, server.client() as client:
        crawled = await client.call_tool("crawl-site", {"url": start, "exclude": "p2", "query": ""})
        found = await client.call_tool("library-search", {"query": "refund"})
    assert "Read 3 pages" in crawled.content[0].text
    assert "nine working days" in found.content[0].text
