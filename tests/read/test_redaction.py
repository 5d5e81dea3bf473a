"""A key that a page echoes reaches no reply."""

import pytest

from tests.fakes import Reply

KEY = "a1b2c3d4e5f6"


@pytest.mark.parametrize("status", [200, 403])
async def test_a_good_page_and_a_bad_copy_are_both_redacted(web, connect, status):
    html = f"<html><title>For {KEY}</title><body><p>We know the key {KEY} well.</p></body></html>"
    url = web.site.add(Reply(html, status, {"Content-Type": "text/html"}))
    async with connect(scrape_chain="direct", exa_api_key=KEY) as pack:
        reply = await pack.raw_scrape_links([url])
    assert "We know the key [redacted]" in reply.readings[0].page.document.text
    assert KEY not in str(reply) + reply.json()
