"""What a site sees of us, and what we remember of it."""

import brotli
import pytest

from researchpack.net.slots import PER_HOST
from tests.fakes import Reply

ARTICLE = "<html><body><article><h1>Seats</h1><p>The cap is 40 seats.</p></article></body></html>"


def throttling(web, count, wait, host=0):
    options = {"status": 429, "headers": {"Retry-After": str(wait)}, "host": host}
    return [web.site.add("Slow down.", **options) for _ in range(count)]


async def test_retry_after_spares_the_host_in_this_call_and_the_next(web, connect):
    async with connect(scrape_chain="direct") as pack:
        first = await pack.raw_scrape_links(throttling(web, 50, 120))
        assert len(web.site.requests) <= PER_HOST
        web.site.requests.clear()
        by_redirect = web.site.redirect(web.site.page(host=0), host=1)
        later = await pack.raw_scrape_links([web.site.page(host=0), by_redirect])
        assert not (await pack.raw_scrape_links(web.site.page(host=1))).is_error
    assert {r.error.code for r in [*first.readings, *later.readings]} == {"RATE_LIMITED"}
    assert "left alone for another" in str(later)
    assert len(web.site.requests) == 2  # both to the other host


async def test_a_short_retry_after_is_waited_out(web, connect):
    replies = iter([Reply("Slow down.", 429, {"Retry-After": "0.2"}), ARTICLE])
    async with connect(scrape_chain="direct") as pack:
        assert not (await pack.raw_scrape_links(web.site.add(lambda _: next(replies)))).is_error
    refused, accepted = web.site.requests
    assert accepted.time - refused.time >= 0.2


async def test_a_page_read_elsewhere_says_that_its_site_asked_for_a_pause(web, connect):
    replies = iter([Reply("Slow down.", 429, {"Retry-After": "15"}), ARTICLE])
    async with connect("jina") as pack:
        await pack.raw_scrape_links(web.site.add(lambda _: next(replies), host=0))
        reply = await pack.raw_scrape_links(web.site.page(host=0))
    assert (reply.readings[0].page.reader, len(web.site.requests)) == ("jina", 1)
    assert "Note: direct: rate limited by the site" in str(reply)


async def test_redirects_from_many_hosts_keep_to_their_targets_limit(web, connect):
    targets = web.site.pages(16, host=0, delay=0.4, chars=300)
    urls = [web.site.redirect(url, host=1 + n % 20) for n, url in enumerate(targets)]
    at_once = peak = 0
    handle = web.site.handle

    async def counting(call):
        nonlocal at_once, peak
        at_once += (is_target := str(call.url) in targets)
        peak = max(peak, at_once)
        try:
            return await handle(call)
        finally:
            at_once -= is_target

    web.site.handle = counting
    async with connect(scrape_chain="direct") as pack:
        reply = await pack.raw_scrape_links(urls)
    assert "Successful: 16" in str(reply)
    assert 1 < peak <= PER_HOST


@pytest.mark.parametrize(("kind", "reader"), [("needs_proxy", "scrapedo"), ("shell", "jina")])
async def test_a_sites_next_pages_start_at_the_reader_that_got_through(web, connect, kind, reader):
    async with connect("jina", "scrapedo") as pack:
        await pack.raw_scrape_links(web.site.pages(3, kind, host=0, chars=300))
        for service in (web.site, web.jina_reader, web.scrapedo):
            service.requests.clear()
        reply = await pack.raw_scrape_links(web.site.pages(6, kind, host=0, chars=300))
    assert [reading.page.reader for reading in reply.readings] == [reader] * 6
    assert (len(web.site.requests), len(web.jina_reader.requests + web.scrapedo.requests)) == (0, 6)


async def test_a_remembered_renderer_renders_at_once(web, connect):
    async with connect("scrapedo", scrape_chain="direct,scrapedo") as pack:
        for _ in range(2):
            assert not (await pack.raw_scrape_links(web.site.page("shell", host=0))).is_error
    assert (len(web.site.requests), len(web.scrapedo.requests)) == (1, 2)


async def test_one_walled_page_does_not_send_an_open_site_to_paid_readers(web, connect):
    async with connect("scrapedo", scrape_chain="direct,scrapedo") as pack:
        for kind in ("ordinary", "needs_proxy", "ordinary"):
            reply = await pack.raw_scrape_links(web.site.page(kind, host=0))
    assert reply.readings[0].page.reader == "direct"


async def test_a_wall_behind_a_redirect_is_not_laid_at_the_redirectors_door(web, connect):
    async with connect("scrapedo", scrape_chain="direct,scrapedo") as pack:
        for host, kind in enumerate(("needs_proxy", "ordinary"), 1):
            url = web.site.redirect(web.site.page(kind, host=host), host=0)
            reply = await pack.raw_scrape_links(url)
    assert reply.readings[0].page.reader == "direct"


async def test_when_the_remembered_reader_fails_the_whole_chain_is_tried(web, connect):
    async with connect("scrapedo", scrape_chain="direct,scrapedo") as pack:
        await pack.raw_scrape_links(web.site.page("needs_proxy", host=0))
        web.scrapedo.fail("unavailable")
        reply = await pack.raw_scrape_links(web.site.page(host=0))
    assert reply.readings[0].page.reader == "direct"


@pytest.mark.parametrize("status", [404, 406])
async def test_a_site_that_has_no_markdown_is_asked_for_html(web, connect, status):
    def page(call):
        return Reply("No.", status) if "markdown" in call.headers["Accept"] else ARTICLE

    async with connect(scrape_chain="direct") as pack:
        assert "40 seats" in str(await pack.raw_scrape_links(web.site.add(page)))


async def test_html_is_among_the_types_that_we_want_most(web, connect):
    """Else doi.org sends us to Crossref's record of a paper, and not to the paper."""
    async with connect(scrape_chain="direct") as pack:
        await pack.raw_scrape_links(web.site.page())
    assert {"text/markdown", "text/html"} <= {*web.site.requests[0].headers["Accept"].split(", ")}


async def test_a_page_that_forbids_storing_is_cached_only_in_memory(web, connect, tmp_path):
    secret = web.site.add(
        ARTICLE.replace("40", "4711"), headers={"Cache-Control": "No-Store, private"}
    )
    plain = web.site.add(ARTICLE)
    for _ in range(2):
        async with connect() as pack:
            for _ in range(2):
                await pack.raw_scrape_links([secret, plain])
    assert (web.site.visits(secret), web.site.visits(plain)) == (2, 1)
    assert not any(b"4711 seats" in file.read_bytes() for file in (tmp_path / "data").iterdir())


@pytest.mark.parametrize("contact", ["", "me@example.org"])
async def test_a_site_that_wants_a_contact_gets_one_or_the_setting_is_named(web, connect, contact):
    def wiki(call):
        if "(me@example.org; " in call.headers["User-Agent"]:
            return ARTICLE
        return Reply("Please set a user-agent and respect our robot policy.", 403)

    async with connect(scrape_chain="direct", fetch_contact=contact) as pack:
        reply = str(await pack.raw_scrape_links(web.site.add(wiki)))
    assert ("40 seats" if contact else "set FETCH_CONTACT") in reply


async def test_brotli_is_offered_and_read(web, connect):
    url = web.site.add(brotli.compress(ARTICLE.encode()), headers={"Content-Encoding": "br"})
    async with connect(scrape_chain="direct") as pack:
        assert "40 seats" in str(await pack.raw_scrape_links(url))
    assert "br" in web.site.requests[0].headers["Accept-Encoding"].split(", ")
