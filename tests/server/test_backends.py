"""SearXNG's and Firecrawl's APIs, as their clients call them."""

from functools import partial

import anyio
import pytest
from firecrawl import Firecrawl
from firecrawl.v2.types import ScrapeOptions
from firecrawl.v2.utils.error_handler import FirecrawlError

from tests.fakes.index import Hit

SEARCH = {"q": "seat limits", "format": "json"}
OPEN_WEBUI = {"pageno": 1, "safesearch": 1, "language": "en-US", "time_range": "", "categories": ""}
OPEN_WEBUI |= {"theme": "simple", "image_proxy": 0}
LIBRECHAT = {"pageno": 1, "categories": "general", "language": "all", "safesearch": 1}
LIBRECHAT |= {"engines": "google,bing,duckduckgo"}
BROWSER = "Mozilla/5.0 (X11; Linux x86_64) Chrome/140.0"
PRICES = """<title>Prices</title><nav><a href="/team">Our team</a> Open on weekdays</nav>
<main><h1>Prices</h1><p>Team costs $12 a month, and is limited to 40 seats.</p>
<h2 id="refunds">Refunds</h2><p>We refund any order within thirty days of purchase.</p></main>"""


def firecrawl(server, key="any"):
    async def call(method, *args, **options):
        client = Firecrawl(api_key=key, api_url=server.address)
        return await anyio.to_thread.run_sync(partial(getattr(client, method), *args, **options))

    return call


async def each_route(server, url, token=None, headers=None):
    ask = partial(server.request, token=token, headers=headers)
    replies = [
        await ask("GET", "/search", params=SEARCH),
        await ask("POST", "/v2/search", json={"query": "seat limits"}),
        await ask("POST", "/v2/scrape", json={"url": url}),
        await ask("POST", "/v2/map", json={"url": url}),
    ]
    return [reply.status_code for reply in replies]


async def test_searxng_answers_what_its_clients_send(host, web):
    hits = [Hit(f"https://site{n}.example/", f"Title {n}", f"Words {n}") for n in range(3)]
    web.index.set("*", hits)
    async with host("serper") as server:
        for usual in ({}, OPEN_WEBUI, LIBRECHAT):
            reply = await server.request("GET", "/search", params=SEARCH | usual)
            results = sorted(reply.json()["results"], key=lambda result: -result["score"])
            found = [(result["url"], result["title"], result["content"]) for result in results]
            assert found == [(hit.url, hit.title, hit.snippet) for hit in hits]

        narrow = {"categories": "news", "time_range": "month", "language": "de", "pageno": 2}
        await server.request("GET", "/search", params=SEARCH | narrow)
        sent = next(call for call in web.serper.requests if call.path.endswith("/news")).json
        sent = sent[0] if isinstance(sent, list) else sent
        assert (sent["tbs"], sent["hl"], sent["page"]) == ("qdr:m", "de", 2)

        images = await server.request("GET", "/search", params=SEARCH | {"categories": "images"})
        assert images.json()["results"][0]["img_src"] == hits[0].picture[0]


async def test_a_failed_search_is_not_an_empty_one(host, web):
    web.serper.fail("unavailable")
    async with host("serper", search_chain="serper") as server:
        reply = await server.request("GET", "/search", params=SEARCH)
    assert reply.status_code == 503
    assert "serper" in reply.json()["error"]


async def test_an_option_that_we_lack_is_refused_by_name(host, web):
    url = web.site.page()
    bodies = {
        "/v2/scrape": (
            {"url": url},
            {"actions": [{"type": "click"}], "formats": ["screenshot"], "mobile": True}
            | {"parsers": [{"type": "pdf", "maxPages": 2}], "waitFor": 500, "storeInCache": False},
        ),
        "/v2/search": (
            {"query": "seats"},
            {"location": "Berlin", "tbs": "sbd:1", "scrapeOptions": {"includeTags": ["p"]}},
        ),
        "/v2/map": ({"url": url}, {"sitemap": "only", "includeSubdomains": True}),
    }
    lacked = {"format": "csv", "categories": "videos", "safesearch": 2, "engines": "qwant", "x": 1}
    async with host("serper") as server:
        replies = [
            (name, await server.request("POST", path, json=usual | {name: value}))
            for path, (usual, options) in bodies.items()
            for name, value in options.items()
        ] + [
            (name, await server.request("GET", "/search", params=SEARCH | {name: value}))
            for name, value in lacked.items()
        ]
        for name, reply in replies:
            assert reply.status_code == 400 and reply.json()["error"].startswith(name), name
        for body in (b"[1]", b"{", b"\xff", b"[" * 5000, b" " * 200_000 + b"{}"):
            reply = await server.request("POST", "/v2/scrape", content=body)
            assert reply.status_code == 400 and reply.json()["error"].startswith("the body")
        crawl = await server.request("POST", "/v2/crawl", json={"url": url})
        assert "/v2/crawl is not supported" in crawl.json()["error"]
    assert not web.serper.requests and not web.site.requests


async def test_firecrawl_answers_what_open_webui_and_librechat_send(host, web):
    url = web.site.add(PRICES)
    web.index.set("*", [url])
    async with host("serper") as server:
        for usual in (
            {"formats": ["markdown"], "skipTlsVerification": False, "removeBase64Images": True},
            {"formats": ["markdown", "rawHtml"], "timeout": 7500},
        ):
            reply = await server.request("POST", "/v2/scrape", json={"url": url, **usual})
            assert "40 seats" in reply.json()["data"]["markdown"]
        search = {"query": "seats", "limit": 3, "timeout": 9000, "ignoreInvalidURLs": True}
        reply = await server.request("POST", "/v2/search", json=search)
        assert reply.json()["data"]["web"][0]["url"] == url


async def test_empty_options_are_unset_inside_scrape_options_too(host, web):
    web.index.set("*", [web.site.add(PRICES)])
    options = {"formats": ["markdown"], "includeTags": [], "headers": {}, "waitFor": None}
    async with host("serper") as server:
        body = {"query": "seats", "scrapeOptions": options}
        reply = await server.request("POST", "/v2/search", json=body)
    assert "40 seats" in reply.json()["data"]["web"][0]["markdown"]


async def test_firecrawls_client_scrapes(host, web):
    url = web.site.add(PRICES)
    async with host() as server:
        scrape = partial(firecrawl(server), "scrape")
        page = await scrape(f"{url}#refunds")
        assert "40 seats" in page.markdown and "weekdays" not in page.markdown
        assert (page.metadata.title, page.metadata.status_code) == ("Prices", 200)

        whole = await scrape(url, formats=["markdown", "rawHtml", "links"], only_main_content=False)
        assert "weekdays" in whole.markdown and whole.raw_html == PRICES
        assert [link.rpartition("/")[2] for link in whole.links] == ["team"]
        assert web.site.visits(url) == 1
        await scrape(url, max_age=0)
        assert web.site.visits(url) == 2

        for bad, options, status in (
            (web.site.page("missing"), {}, 404),
            (web.site.page(delay=30), {"timeout": 100}, 408),
            ("file:///prices.html", {}, 403),
        ):
            with pytest.raises(FirecrawlError) as raised:
                await scrape(bad, **options)
            assert raised.value.status_code == status


async def test_firecrawls_client_searches_and_reads_the_results(host, web):
    urls = [web.site.add(PRICES), web.site.page("missing"), web.site.page()]
    web.index.set("*", urls)
    async with host("serper") as server:
        search = partial(firecrawl(server), "search", "seat limits", limit=2)
        found = await search(sources=["web", "news", "images"])
        for results in (found.web, found.news, found.images):
            assert [result.url for result in results] == urls[:2]

        await search(tbs="cdr:1,cd_min:1/2/2025,cd_max:3/4/2025")
        assert "2025" in str(web.serper.requests[-1].json)

        found = await search(scrape_options=ScrapeOptions(formats=["markdown"]))
        assert "40 seats" in found.web[0].markdown
        assert found.web[1].url == urls[1] and f"{urls[1]} was not read" in found.warning


async def test_firecrawls_client_maps_a_site_and_leaves_no_collection(host, web):
    pages = [web.site.page(path=f"/docs/{name}", host=0) for name in ("install", "refunds")]
    links = "".join(f'<p><a href="{url}">About {url.rpartition("/")[2]}</a></p>' for url in pages)
    start = web.site.add(f"<title>Docs</title><h1>Docs</h1>{links}", path="/docs/", host=0)
    async with host() as server:
        map_site = partial(firecrawl(server), "map", start)
        assert {start, *pages} <= {link.url for link in (await map_site()).links}
        best = await map_site(search="refunds", limit=1)
        assert [link.url for link in best.links] == [pages[1]]
        assert await server.runtime.pack.engine.collections.all("local") == []


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),  # an image tag, or a form's GET
        ({"Sec-Fetch-Site": "none"}, 403),  # a link in an email that redirects to us
        ({"User-Agent": BROWSER}, 403),  # plain HTTP on a LAN has no Fetch Metadata
        ({"Origin": "http://localhost:8080"}, 403),  # a page of another local server
        ({"Origin": "https://other.example"}, 403),
        ({"Host": "rebound.example"}, 421),
    ],
)
async def test_a_web_page_cannot_spend_the_keys(host, web, headers, status):
    async with host("serper") as server:
        assert await each_route(server, web.site.page(), headers=headers) == [status] * 4
        head = await server.request("HEAD", "/search", params=SEARCH, headers=headers)
        assert head.status_code == status
    assert not web.serper.requests and not web.site.requests


async def test_a_listed_origin_and_a_program_that_poses_as_a_browser_are_served(host, web):
    origin, url = "https://chat.example", web.site.add(PRICES)
    async with host("serper", allowed_origins=origin) as server:
        listed = {"Origin": origin, "Sec-Fetch-Site": "cross-site", "User-Agent": BROWSER}
        assert await each_route(server, url, headers=listed) == [200] * 4
        assert await each_route(server, url, "any", {"User-Agent": BROWSER}) == [200] * 4


async def test_the_token_is_needed_and_searxngs_clients_have_a_way_to_send_it(host, web):
    token, url = "team-token-1234", web.site.add(PRICES)
    async with host("serper", auth_token=token) as server:
        assert await each_route(server, url) == [401] * 4
        assert await each_route(server, url, "wrong") == [401] * 4
        assert not web.serper.requests and not web.site.requests
        assert await each_route(server, url, token) == [200] * 4
        assert await each_route(server, url, headers={"X-API-Key": token}) == [200, 401, 401, 401]
        for password, status in ((token, 200), ("wrong", 401)):
            reply = await server.request("GET", "/search", params=SEARCH, auth=("any", password))
            assert reply.status_code == status


async def test_scopes_and_the_list_of_tools_hold(oauth_host, web):
    url = web.site.add(PRICES)
    searcher, anything = (
        web.oauth.token("team", scope=s) for s in ("tool:raw-web-search", "tool:*")
    )
    async with oauth_host("serper", tools="raw-web-search,raw-scrape-links") as server:
        body = {"query": "seats", "scrapeOptions": {"formats": ["markdown"]}}
        reply = await server.request("POST", "/v2/search", searcher, json=body)
        assert "tool:raw-scrape-links" in reply.json()["error"] and not web.serper.requests
        assert await each_route(server, url, searcher) == [200, 200, 403, 403]
        assert await each_route(server, url, anything) == [200, 200, 200, 403]


async def test_requests_count_against_the_callers_rate(host):
    async with host("serper", caller_rate_limit=1) as server:
        await server.call("raw-web-search", keywords=["seats"])
        reply = await server.request("GET", "/search", params=SEARCH)
    assert reply.status_code == 429 and int(reply.headers["Retry-After"]) > 0


async def test_a_key_that_a_page_repeats_is_redacted(host, web):
    key = web.env("serper")["SERPER_API_KEY"]
    url = web.site.add(PRICES.replace("40 seats", key))
    async with host("serper") as server:
        page = await firecrawl(server)("scrape", url)
    assert "limited to [redacted]" in page.markdown
