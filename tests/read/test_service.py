"""The reading chain, through raw-scrape-links."""

import itertools

import anyio
import pytest

from researchpack.text.urls import host_of
from tests.fakes import Reply

PAID = ("jina", "scrapedo", "kernel")
ARTICLE = "<html><body><article><h1>Seats</h1><p>{}</p></article></body></html>"


def text_of(reply, index=0):
    return reply.readings[index].page.document.text


async def test_each_page_goes_only_as_far_down_the_chain_as_it_must(web, connect):
    kinds = ("ordinary", "shell", "needs_proxy", "needs_browser", "missing")
    urls = [web.site.page(kind) for kind in kinds]
    async with connect(*PAID) as pack:
        reply = await pack.raw_scrape_links([*urls, "ftp://example.org/x"])
    *read, missing, invalid = reply.readings
    assert [r.page.reader for r in read] == ["direct", "jina", "scrapedo", "kernel"]
    assert all(web.site.article(url).opening in str(reply) for url in urls[:4])
    assert (missing.page, missing.error.code, invalid.error.code) == (None, "NOT_FOUND", "REFUSED")
    assert "Credits used: 5 (jina 3, kernel 1, scrapedo 1)" in str(reply)
    assert "researchpack/" in web.site.requests[0].headers["User-Agent"]
    assert not reply.is_error


async def test_a_404_seen_by_a_reader_ends_the_chain(web, connect):
    async with connect(*PAID, scrape_chain="jina,scrapedo,kernel") as pack:
        reply = await pack.raw_scrape_links(web.site.page("missing"))
    assert reply.is_error
    assert "404" in str(reply)
    assert not (web.site.requests or web.scrapedo.requests)


async def test_a_shell_is_rendered_by_scrapedo_when_jina_is_down(web, connect):
    web.jina_reader.fail("unavailable")
    async with connect(*PAID) as pack:
        reply = await pack.raw_scrape_links(web.site.pages(4, "shell"))
    assert {reading.page.reader for reading in reply.readings} == {"scrapedo"}
    assert str(reply).count("jina: unavailable") == 1


@pytest.mark.parametrize(
    "page",
    [
        {"content": ""},
        {"content": "", "description": "A long description. " * 80},
        {
            "title": "Just a moment...",
            "content": "Checking your browser.",
            "warning": "Target URL returned error 403: Forbidden",
        },
    ],
)
async def test_a_readers_hollow_success_moves_the_chain_on(web, connect, page):
    web.jina_reader.fail(Reply({"code": 200, "data": page}))
    async with connect(*PAID, scrape_chain="jina,scrapedo") as pack:
        reply = await pack.raw_scrape_links(web.site.page())
    assert reply.readings[0].page.reader == "scrapedo"


async def test_when_all_fail_the_best_copy_is_labelled_and_not_cached(web, connect):
    url = web.site.page("needs_browser")
    async with connect("jina") as pack:
        replies = [await pack.raw_scrape_links(url) for _ in range(2)]
    assert all(reply.is_error for reply in replies)
    assert "Best copy seen" in str(replies[1])
    assert "direct: blocked" in str(replies[1])
    assert web.site.visits(url) == 2


async def test_a_spent_jina_key_falls_back_to_the_keyless_allowance(web, connect):
    web.jina_reader.fail("no_credit", when=lambda call: call.bearer)
    async with connect("jina") as pack:
        reply = await pack.raw_scrape_links(web.site.page("shell"))
    assert reply.readings[0].page.reader == "jina"
    assert "out of credit" in str(reply)


async def test_an_allowed_private_page_is_kept_from_public_readers(web, connect):
    url = web.site.page("shell", host=5)
    async with connect(*PAID, fetch_allow_hosts=host_of(url)) as pack:
        reply = await pack.raw_scrape_links([url, web.site.page(host=6)])
    assert "private or holds credentials" in str(reply.readings[0].error)
    assert reply.readings[1].error.code == "REFUSED"
    assert not (web.jina_reader.requests or web.scrapedo.requests or web.kernel.requests)


async def test_the_cache_does_not_carry_a_private_page_past_the_guard(web, connect):
    url = web.site.page()
    async with connect() as pack:
        assert not (await pack.raw_scrape_links(url)).is_error
    async with connect() as pack:
        assert "cached" in str(await pack.raw_scrape_links(url))
    async with connect(fetch_allow_hosts="10.0.0.0/8") as pack:
        assert (await pack.raw_scrape_links(url)).readings[0].error.code == "REFUSED"
    assert web.site.visits(url) == 1


async def test_each_address_keeps_its_own_copy_until_fresh(web, connect):
    serial = itertools.count()
    paths = ("/doc/7.1", "/doc/7.2", "/doc?id=1", "/doc?id=2", "/Doc?id=2")
    page = lambda _: ARTICLE.format(f"This is copy number {next(serial)}.")  # noqa: E731
    urls = [web.site.add(page, path=path, host=0) for path in paths]
    async with connect() as pack:
        first, again = await pack.raw_scrape_links(urls), await pack.raw_scrape_links(urls)
        fresh = await pack.raw_scrape_links(urls[0], fresh=True)
        padded = await pack.raw_scrape_links(f"  {urls[0].replace('http', 'HTTP')}#top\n")
    assert len({text_of(first, i) for i in range(5)}) == 5
    assert [r.page for r in first.readings] == [r.page for r in again.readings]
    assert ("cached" in str(first), str(again).count("cached 0s ago")) == (False, 5)
    assert "number 5" in text_of(fresh)
    assert text_of(padded) == text_of(fresh)


async def test_identical_work_in_flight_is_done_once(web, connect):
    url = web.site.page(delay=0.1)
    async with connect() as pack:
        replies = await anyio.amap(pack.raw_scrape_links, [[url, url], [url], [url]])
    assert [len(reply.readings) for reply in replies] == [2, 1, 1]
    assert web.site.visits(url) == 1


async def test_a_trickling_page_times_out_alone_and_its_socket_closes(web, connect):
    urls = [*web.site.pages(2), web.site.page("trickle")]
    async with connect(call_timeout=1) as pack:
        reply = await pack.raw_scrape_links(urls)
        await web.until(lambda: web.site.in_flight == 0)
    assert [r.error and r.error.code for r in reply.readings] == [None, None, "TIMEOUT"]


async def test_a_straggler_is_still_loading_and_then_cheap(web, connect):
    released = []

    async def held(_):
        while not released:
            await anyio.sleep(0.01)
        return ARTICLE.format("It came at last.")

    slow = web.site.add(held)
    async with connect(straggler_grace=0.05) as pack:
        reply = await pack.raw_scrape_links([*web.site.pages(2), slow])
        released.append(True)
        assert "Still loading: 1" in str(reply)
        assert "It came at last." in str(await pack.raw_scrape_links(slow))
    assert web.site.visits(slow) == 1


async def test_limits_hold_for_a_host_and_for_browsers_across_calls(web, connect):
    web.kernel.delay = 0.03
    async with connect("kernel", scrape_chain="direct,kernel") as pack:
        await pack.raw_scrape_links(web.site.pages(20, host=0, delay=0.05, chars=500))
        assert web.site.peak <= 8
        calls = [web.site.pages(3, "needs_browser", chars=500) for _ in range(4)]
        await anyio.amap(pack.raw_scrape_links, calls)
    assert (web.kernel.created, web.kernel.peak_open, web.kernel.open) == (12, 3, 0)


@pytest.mark.parametrize("ending", ["success", "failure", "timeout", "cancelled", "closed"])
async def test_a_hosted_browser_is_always_deleted(web, connect, ending):
    url = web.site.page()
    if ending != "success":
        fault = "script_error" if ending == "failure" else "stall"
        web.kernel.fail(fault, when=lambda call: call.path.endswith("execute"))
    timeout = 0.3 if ending == "timeout" else 50
    with anyio.CancelScope() as everything:
        async with (
            connect("kernel", scrape_chain="kernel", call_timeout=timeout) as pack,
            anyio.create_task_group() as call,
        ):
            call.start_soon(pack.raw_scrape_links, url)
            await web.until(lambda: web.kernel.created)
            if ending in ("cancelled", "closed"):
                (call.cancel_scope if ending == "cancelled" else everything).cancel()
    assert (web.kernel.created, web.kernel.deleted) == (1, 1)


async def test_cookies_are_not_replayed(web, connect):
    setter = web.site.add(ARTICLE.format("One."), headers={"Set-Cookie": "who=me"}, host=0)
    async with connect() as pack:
        await pack.raw_scrape_links(setter)
        await pack.raw_scrape_links(web.site.page(host=0))
    assert "Cookie" not in web.site.requests[-1].headers


async def test_proxy_variables_are_obeyed(web, connect, monkeypatch):
    heads = []

    async def proxy(stream):
        async with stream:
            heads.append((await stream.receive()).split(b"\r\n")[0].decode())
            await stream.send(b"HTTP/1.1 200 OK\r\nContent-Length: 14\r\n\r\nBy way of it.\n")

    through, around = web.site.page(host=0), web.site.page(host=1)
    listener = await anyio.create_tcp_listener(local_host="127.0.0.1")
    port = listener.extra(anyio.abc.SocketAttribute.local_port)
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("NO_PROXY", host_of(around))
    allowed = f"{host_of(through)},{host_of(around)}"
    async with listener, anyio.create_task_group() as serving:
        serving.start_soon(listener.serve, proxy)
        async with connect(fetch_allow_hosts=allowed) as pack:
            reply = await pack.raw_scrape_links([through, around, web.site.page(host=2)])
        serving.cancel_scope.cancel()
    assert heads == [f"GET {through} HTTP/1.1"]
    assert (web.site.visits(through), web.site.visits(around)) == (0, 1)
    assert reply.readings[2].error.code == "REFUSED"


async def test_an_unusable_proxy_is_named(web, connect, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:9")
    async with connect() as pack:
        assert "socks5://" in str(await pack.raw_scrape_links(web.site.page()))


async def test_a_key_echoed_in_a_page_and_a_urls_password_are_not_shown(web, connect):
    url = web.site.add(ARTICLE.format(f"Your token is {web.scrapedo.key}, keep it safe."))
    async with connect("scrapedo") as pack:
        reply = await pack.raw_scrape_links(url.replace("//", "//me:hunter2@"))
    assert "keep it safe" in str(reply)
    assert web.scrapedo.key not in reply.json()
    assert "hunter2" not in reply.json()


async def test_a_cookie_lasts_for_one_chain_of_redirects(web, connect):
    def gate(call):
        if "ok=1" in call.headers.get("Cookie", ""):
            return ARTICLE.format("Welcome back.")
        return Reply(status=302, headers={"Location": call.path, "Set-Cookie": "ok=1"})

    async with connect() as pack:
        assert "Welcome back." in str(await pack.raw_scrape_links(web.site.add(gate)))


@pytest.mark.parametrize("location", ["/loop", "http://127.0.0.2:99999/"])
async def test_a_redirect_that_leads_nowhere_moves_the_chain_on(web, connect, location):
    url = web.site.redirect(location, path="/loop")
    web.jina_reader.fail(Reply({"code": 200, "data": {"content": "Jina got there. " * 20}}))
    async with connect("jina") as pack:
        assert "Jina got there." in str(await pack.raw_scrape_links(url))


async def test_a_stub_is_followed_to_the_page_that_moved(web, connect):
    page = web.site.page(path="/new/", host=0)
    stub = '<head><meta http-equiv="Refresh" content="0; URL=\'../new/\'"></head>Redirecting...'
    async with connect() as pack:
        reply = await pack.raw_scrape_links(web.site.add(stub, path="/old/", host=0))
    assert f"now at {page}" in str(reply)


async def test_a_site_that_throttles_us_is_not_called_a_wall_or_asked_again(web, connect):
    url = web.site.add("Slow down.", status=429, headers={"Retry-After": "120"})
    async with connect(scrape_chain="direct") as pack:
        [reading] = (await pack.raw_scrape_links(url)).readings
    assert (reading.error.code, web.site.visits(url)) == ("RATE_LIMITED", 1)


async def test_one_url_cannot_rest_a_reader_for_the_others(web, connect):
    cursed, fine = web.site.pages(2, "shell")
    web.jina_reader.fail("unavailable", retry_after=None, url=cursed)
    async with connect("jina") as pack:
        assert (await pack.raw_scrape_links(cursed)).is_error
        assert not (await pack.raw_scrape_links(fine)).is_error


async def test_a_deadline_keeps_what_was_learned(web, connect):
    web.jina_reader.fail("stall")
    async with connect("jina", call_timeout=0.5, scrape_chain="direct,jina") as pack:
        reply = str(await pack.raw_scrape_links(web.site.page("needs_proxy")))
    assert "timed out" in reply
    assert "direct: blocked" in reply


async def test_comments_in_code_and_broken_titles_survive(web, connect):
    page = {"title": "Half \ud83d", "content": "Run:\n\n```sh\n# https://docs.example/a\nls\n```"}
    web.jina_reader.fail(Reply({"code": 200, "data": page}))
    async with connect("jina", scrape_chain="jina") as pack:
        assert "\n# https://docs.example/a\n" in str(await pack.raw_scrape_links(web.site.page()))


@pytest.mark.parametrize("fault", ["stall", "unavailable", "reset"])
async def test_a_delete_that_fails_is_tried_again(web, connect, monkeypatch, fault):
    monkeypatch.setattr("researchpack.providers.kernel.DELETE_SECONDS", 0.2)
    web.kernel.fail(fault, times=1, when=lambda call: call.method == "DELETE")
    async with connect("kernel", scrape_chain="kernel") as pack:
        assert not (await pack.raw_scrape_links(web.site.page())).is_error
    assert web.kernel.open == 0


async def test_a_call_that_joins_a_failing_read_gets_its_best_copy_too(web, connect):
    url = web.site.page("needs_browser", delay=0.05)
    async with connect(scrape_chain="direct") as pack:
        replies = await anyio.amap(pack.raw_scrape_links, [url, url])
    assert all("Best copy seen" in str(reply) for reply in replies)
    assert web.site.visits(url) == 1


@pytest.mark.parametrize(
    ("stub", "headers"),
    [("<script>location.replace('/new/')</script>", {}), ("<p>…", {"Refresh": "0; url=/new/"})],
)
async def test_a_stub_may_send_us_on_by_script_or_header(web, connect, stub, headers):
    page = web.site.page(path="/new/", host=0)
    url = web.site.add(stub, headers={"Content-Type": "text/html", **headers}, host=0)
    async with connect() as pack:
        assert f"now at {page}" in str(await pack.raw_scrape_links(url))


@pytest.mark.parametrize(
    "script",
    [
        "<script nomodule>location.replace('/old-browser')</script>",
        "<script type='text/plain'>location.replace('/old-browser')</script>",
        "<script>location = 'https-app://open'</script>",
        "<script>location = 'http://['</script>",
        "<script>location = '#top'</script>",
    ],
)
async def test_a_script_that_leads_to_no_other_page_is_not_followed(web, connect, script):
    web.site.page(path="/old-browser", host=0)
    url = web.site.add(f"{script}<p>The pier is shut.</p>", host=0)
    async with connect(scrape_chain="direct") as pack:
        [reading] = (await pack.raw_scrape_links(url)).readings
    assert (reading.page.document.text, web.site.visits(url)) == ("The pier is shut.", 1)
