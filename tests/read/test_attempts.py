"""What one reader's failure means for the next try at the same URL."""

import pytest

from researchpack.providers import kernel
from researchpack.read import attempts
from tests.fakes import Reply

ARTICLE = "<html><body><article><h1>Seats</h1><p>The cap is 40 seats.</p></article></body></html>"
HOSTED = ("jina", "scrapedo")


async def test_after_a_wall_the_second_hosted_reader_does_not_wait_for_the_first(web, connect):
    web.jina_reader.fail("stall")
    # The call ends before Jina would count as slow, so only the early hedge can get the page.
    async with connect(*HOSTED, call_timeout=6) as pack:
        [reading] = (await pack.raw_scrape_links(web.site.page("needs_proxy"))).readings
    assert (reading.error, reading.page.reader) == (None, "scrapedo")
    assert web.jina_reader.requests


@pytest.fixture
def short_head_starts(monkeypatch):
    monkeypatch.setattr(attempts, "AFTER_WALL", 0.01)
    monkeypatch.setattr(attempts, "BEFORE_SOLVER", 0.01)


async def test_after_a_challenge_the_browser_does_not_wait_for_the_proxy(
    web, connect, short_head_starts
):
    web.scrapedo.fail("stall", times=1)
    first, second = web.site.pages(2, "needs_proxy", host=0)
    async with connect(*HOSTED, "kernel", call_timeout=6) as pack:
        [reading] = (await pack.raw_scrape_links(first)).readings
        assert (reading.error, reading.page.reader) == (None, "kernel")
        await pack.raw_scrape_links(second)
    assert second in web.scrapedo.urls  # the proxy was only outrun, so it keeps its turn


async def test_the_proxys_page_does_not_wait_for_a_browser_to_close(
    web, connect, short_head_starts, monkeypatch
):
    monkeypatch.setattr(kernel, "DELETE_SECONDS", 0.5)
    web.scrapedo.delay, web.kernel.delay = 0.4, 60
    web.kernel.fail("stall", times=1, when=lambda call: call.method == "DELETE")
    async with connect(*HOSTED, "kernel") as pack:
        [reading] = (await pack.raw_scrape_links(web.site.page("needs_proxy"))).readings
        assert (reading.page.reader, web.kernel.open) == ("scrapedo", 1)
    assert web.kernel.open == 0


async def test_a_plain_refusal_opens_no_browser_beside_the_proxy(web, connect, short_head_starts):
    replies = iter([Reply("Forbidden", 403), ARTICLE])
    web.scrapedo.delay = 0.3
    async with connect("scrapedo", "kernel", scrape_chain="direct,jina,scrapedo,kernel") as pack:
        web.jina_reader.fail("domain_blocked")
        [reading] = (await pack.raw_scrape_links(web.site.add(lambda _: next(replies)))).readings
    assert (reading.page.reader, web.kernel.created) == ("scrapedo", 0)


async def test_without_a_wall_one_hosted_reader_is_paid_at_a_time(web, connect):
    web.jina_reader.delay = 0.6  # longer than a doubtful reader runs alone
    async with connect(*HOSTED) as pack:
        [reading] = (await pack.raw_scrape_links(web.site.page("shell"))).readings
    assert (reading.page.reader, web.scrapedo.requests) == ("jina", [])


@pytest.mark.parametrize(("status", "visits"), [(502, 2), (503, 2), (504, 2), (500, 1)])
async def test_a_site_is_asked_again_only_after_a_passing_error(web, connect, status, visits):
    replies = iter([Reply("Something went wrong.", status), ARTICLE])
    url = web.site.add(lambda _: next(replies))
    async with connect(scrape_chain="direct") as pack:
        reply = await pack.raw_scrape_links(url)
    assert (web.site.visits(url), reply.is_error) == (visits, visits == 1)


@pytest.mark.parametrize("status", [429, 503])
async def test_a_hosted_reader_is_not_paid_twice_for_the_sites_error(web, connect, status):
    page = {"content": "Come back later.", "warning": f"Target URL returned error {status}: Busy"}
    web.jina_reader.fail(Reply({"code": 200, "data": page}))
    async with connect("jina", scrape_chain="jina") as pack:
        assert f"HTTP {status}" in str(await pack.raw_scrape_links(web.site.page()))
    assert len(web.jina_reader.requests) == 1


async def test_the_fullest_bad_copy_is_the_one_shown(web, connect):
    fuller = "Members only. The cap is 40 seats, and the rest needs a login."
    page = {"content": fuller, "warning": "Target URL returned error 403: Forbidden"}
    web.jina_reader.fail(Reply({"code": 200, "data": page}))
    async with connect("jina", scrape_chain="direct,jina") as pack:
        reply = await pack.raw_scrape_links(web.site.add("Members only.", status=403))
    assert reply.is_error and fuller in str(reply)


async def test_a_hosted_readers_copy_of_the_same_wall_is_a_wall(web, connect):
    words = "Tunahakikisha kwamba muunganisho wako ni salama kabla ya kuendelea."
    url = web.site.add(f'<p>{words}</p><div class="cf-turnstile"></div>')
    web.jina_reader.fail(Reply({"code": 200, "data": {"content": words}}))
    async with connect("jina", scrape_chain="direct,jina") as pack:
        assert "jina: blocked" in str(await pack.raw_scrape_links(url))


@pytest.mark.parametrize(("path", "gone"), [("/papers/2020/silt", True), ("/index.html", False)])
async def test_a_deep_link_that_ends_at_the_home_page_says_so(web, connect, path, gone):
    url = web.site.redirect(web.site.page(path="/en/", host=0), path=path, host=0)
    async with connect() as pack:
        assert ("home page" in str(await pack.raw_scrape_links(url))) is gone


async def test_stubs_are_followed_whatever_script_they_carry(web, connect):
    url = web.site.add(ARTICLE)
    for _ in range(2):
        refresh = f'<meta HTTP-EQUIV="REFRESH" content="2; url={url}">'
        url = web.site.add(f"{refresh}<p>Redirecting</p><script>{'track();' * 2000}</script>")
    async with connect(scrape_chain="direct") as pack:
        assert "40 seats" in str(await pack.raw_scrape_links(url))


@pytest.mark.parametrize(
    "start",
    [
        "<h1>Oops!</h1><p>The page you requested could not be found.</p>",
        "<h1>Product not found</h1>",
        "<h1>Kosa 404 limetokea</h1>",
    ],
)
async def test_a_page_that_may_be_missing_is_shown_with_a_note(web, connect, start):
    url = web.site.add(f"{start}<p>Try the search box at the top.</p>")
    async with connect() as pack:
        reply = str(await pack.raw_scrape_links(url))
    assert "search box" in reply and "Note: this may be the site's page for" in reply
