"""The chain, as a caller of raw-web-search meets it."""

import anyio
import pytest

from researchpack.flow.errors import Rejected
from researchpack.search import service
from researchpack.store.sqlite import SqliteCache
from tests.fakes import Hit, Reply

QUERIES = [f"topic {n}" for n in range(20)]
LONG = " ".join(["longwords"] * 45)

pytestmark = pytest.mark.usefixtures("whole_batches")


def providers(reply):
    return [answer.results.provider for answer in reply.answers]


def urls(reply):
    return [result.url for result in reply.ranking]


async def test_queries_go_as_written_in_few_requests(web, connect):
    written = ['"Cannot find module" "vite" "5.0"', '"TypeError: x is not a function"', *QUERIES]
    async with connect("serper", "jina") as pack:
        reply = await pack.raw_web_search(written)
    assert sorted(web.serper.queries) == sorted(written)
    assert len(web.serper.requests) <= 5
    assert reply.report.credits == {"serper": 22}
    assert not web.jina_search.requests


async def test_only_an_empty_query_goes_on_and_is_then_relaxed(web, connect):
    web.serper.set_hits("rare", [])
    web.index.set('"no such words"', [])
    async with connect("serper", "jina") as pack:
        reply = await pack.raw_web_search(["common", "rare", '"no such words"'])
    assert providers(reply) == ["serper", "jina", "serper"]
    assert sorted(web.jina_search.queries) == ['"no such words"', "rare"]
    assert "relaxed to `no such words`" in str(reply)


async def test_relaxed_hits_are_not_lost_to_a_fallback_that_hangs(web, connect, monkeypatch):
    monkeypatch.setattr(service, "LAST_CHANCE", 0.05)
    web.serper.set_hits('"rare words"', [])
    web.jina_search.fail("stall", times=1)
    async with connect("serper", "jina", call_timeout=5) as pack:
        reply = await pack.raw_web_search('"rare words"')
        monkeypatch.setattr(service, "LAST_CHANCE", 5)
        web.jina_search.delay = 0.6  # longer than the relaxed query takes
        again = await pack.raw_web_search('"rare words"')
    assert providers(reply) == ["serper"] and "too slow with the query as written" in str(reply)
    assert providers(again) == ["jina"] and "relaxed" not in str(again)


async def test_a_slow_store_does_not_split_a_batch(web, connect, monkeypatch):
    delays = iter([0, 0.15, 0.3])

    async def miss(store, key):
        await anyio.sleep(next(delays, 0))

    monkeypatch.setattr(SqliteCache, "get", miss)
    async with connect("serper") as pack:
        await pack.raw_web_search(QUERIES[:3])
    assert [len(call.json) for call in web.serper.requests] == [3]


async def test_a_query_emptied_by_its_scope_is_relaxed(web, connect):
    thread = "https://www.reddit.com/r/python/comments/abc123"
    web.index.set('"uv" site:reddit.com', ["https://www.reddit.com/r/python/"])
    web.index.set("uv site:reddit.com", [thread])
    async with connect("serper") as pack:
        reply = await pack.smart_web_search(['"uv"'], extract="opinions", scope="reddit")
    assert urls(reply) == [thread]


async def test_throttled_queries_are_neither_empty_nor_relaxed(web, connect):
    web.jina_search.fail("throttled", retry_after=60, when=lambda call: "lost" in call.params["q"])
    async with connect("jina") as pack:
        await pack.raw_web_search(['"found"'])
        reply = await pack.raw_web_search(['"found"', '"lost 1"', '"lost 2"'])
    assert [answer.error.code for answer in reply.answers[1:]] == ["RATE_LIMITED"] * 2
    assert "not searched (jina: rate limit" in str(reply)
    assert "No results" not in str(reply)
    assert all('"' in call.params["q"] for call in web.jina_search.requests)


@pytest.mark.parametrize("fault", ["no_credit", "unavailable"])
async def test_a_failing_provider_rests_and_is_named_once(web, connect, fault):
    web.serper.fail(fault)
    async with connect("serper", "jina") as pack:
        await pack.raw_web_search(QUERIES)
        asked = len(web.serper.requests)
        second = await pack.raw_web_search([f"more {query}" for query in QUERIES])
    assert providers(second) == ["jina"] * 20
    assert len(web.serper.requests) == asked
    assert str(second).count("⚠️ serper") == 1


async def test_two_calls_share_a_limit_of_one_request_a_second(web, connect):
    web.brave.per_second = 1
    async with connect("brave") as pack:
        replies = await anyio.amap(pack.raw_web_search, [["a"], ["b"]])
    assert [providers(reply) for reply in replies] == [["brave"], ["brave"]]
    assert len(web.brave.requests) <= 3


@pytest.mark.parametrize("blocked", ["searxng", "ddgs", "openserp"])
async def test_a_blocked_search_is_not_an_empty_one(web, connect, blocked):
    web.searxng.unresponsive = (("bing", "CAPTCHA"),)
    web.searxng.set_hits("*", [])
    web.ddgs.fail("challenge")
    web.openserp.fail("blocked")
    async with connect("searxng", "openserp", search_chain=f"{blocked},tavily") as pack:
        alone = await pack.raw_web_search(["x"], engines=[blocked])
        helped = await pack.raw_web_search(["x"])
    assert "BLOCKED" in str(alone)
    assert "No results" not in str(alone)
    assert providers(helped) == ["tavily"]
    assert f"⚠️ {blocked}: " in str(helped)


async def test_an_empty_answer_is_cached_unless_it_came_from_ddgs(web, connect):
    web.index.set("*", [])
    async with connect() as pack:
        for _ in range(2):
            true = await pack.raw_web_search(["x"], engines=["tavily"])
            doubtful = await pack.raw_web_search(["x"], engines=["ddgs"])
    assert (len(web.tavily.queries), len(web.ddgs.queries)) == (1, 4)  # two engines answer
    assert "the search ran and nothing matched" in str(true)
    assert "may be blocked" in str(doubtful)


async def test_with_no_key_a_spent_allowance_leads_to_ddgs(web, connect):
    async with connect() as pack:
        first = await pack.raw_web_search(["a"])
        web.tavily.fail("keyless_cap", retry_after=1800)
        later = [await pack.raw_web_search([query]) for query in "bc"]
    assert [providers(reply) for reply in (first, *later)] == [["tavily"], ["ddgs"], ["ddgs"]]
    assert len(web.tavily.requests) == 2
    assert "keyless allowance is used up" in str(later[1])


async def test_a_long_query_goes_elsewhere_with_the_reason(web, connect):
    async with connect() as pack:
        reply = await pack.raw_web_search([LONG, "short"])
    assert providers(reply) == ["ddgs", "tavily"]
    assert "Max query length is 400" in str(reply)
    assert len(web.tavily.requests) == 2


@pytest.mark.parametrize("name", ["tavily", "serper"])
async def test_a_long_query_with_nowhere_to_go_is_shortened(web, connect, name):
    web.serper.max_query_chars = 400
    async with connect(name) as pack:
        reply = await pack.raw_web_search([LONG, "short"])
    assert providers(reply) == [name, name]
    assert "Shortened to 359 characters" in str(reply)
    assert "Max query length is 400" in str(reply)
    assert reply.answers[1].results.notes == ()


async def test_a_free_serper_key_gives_ten_results_only_where_it_must(web, connect):
    async with connect("serper") as pack:
        reply = await pack.raw_web_search(['"exact"', "plain", "other"], results_per_query=20)
        await pack.raw_web_search(["intitle:later"], results_per_query=20)
    assert [len(answer.results.hits) for answer in reply.answers] == [10, 20, 20]
    assert 'use page for more: `"exact"`' in str(reply)
    assert [call.status for call in web.serper.requests] == [400, 200, 200]


async def test_a_failed_item_of_a_batch_is_not_an_empty_one(web, connect):
    good = {"searchParameters": {}, "organic": [{"link": "https://a.org/"}]}
    web.serper.fail(Reply([good, {"message": "Internal error"}]), times=1)
    async with connect("serper", "jina") as pack:
        assert sorted(providers(await pack.raw_web_search(["a", "b"]))) == ["jina", "serper"]


async def test_odd_hits_cost_only_themselves(web, connect):
    odd = [Hit("javascript:alert(1)"), Hit("http://[bad"), Hit(""), Hit("https://a.org/", "\ud83d")]
    web.index.set("x", odd)
    async with connect("tavily") as pack:
        assert urls(await pack.raw_web_search(["x"])) == ["https://a.org/"]


async def test_the_cache_tells_filters_apart(web, connect):
    async with connect("serper") as pack:
        for options in ({}, {"sort": "date"}, {"region": "de"}, {"region": " DE"}, {"fresh": True}):
            await pack.raw_web_search(["x"], **options)
    assert [call.params.get("gl") for call in web.serper.requests] == [None, "de", None]


async def test_merge_shows_each_engines_rank_and_who_is_missing(web, connect):
    a, b, c = (f"https://{name}.org/" for name in "abc")
    web.serper.set_hits("x", [a, b])
    web.brave.set_hits("x", [c, b])
    web.exa.fail("stall")
    async with connect("serper", "brave", "exa", straggler_grace=0.05) as pack:
        reply = await pack.raw_web_search(["x"], strategy="merge")
    assert urls(reply) == [b, a, c]
    assert "Engines: serper #2, brave #2" in str(reply)
    assert "exa: left out of the merge (still loading" in str(reply)


async def test_fastest_goes_by_latency_and_health(web, connect):
    web.exa.delay = 0.3
    async with connect("exa", "brave", search_chain="exa,brave") as pack:
        await pack.raw_web_search(["warm"])
        for query in "ab":
            await pack.raw_web_search([query], engines="brave")
        assert providers(await pack.raw_web_search(["c"], strategy="fastest")) == ["brave"]
        web.brave.fail("no_credit")
        assert providers(await pack.raw_web_search(["d"], strategy="fastest")) == ["exa"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"engines": "brave"},
            "brave is not set up; set BRAVE_API_KEY. In use: serper, exa, google",
        ),
        ({"engines": "Bing"}, "set OPENSERP_API_KEY or OPENSERP_BASE_URL"),
        ({"engines": "serper, ddgs"}, "add ddgs to SEARCH_CHAIN"),
        ({"engines": '["altavista"]'}, "no engine named altavista"),
        ({"source": "Google Docs"}, "set GOOGLE_DOCS_API_KEY or GOOGLE_DOCS_ADC"),
        ({"time_range": "03/04/2025"}, "time_range: '03/04/2025' could be"),
        ({"language": "Deutsch"}, "language: give a two-letter"),
        ({"site": "a.org) OR (b"}, "site: give"),
    ],
)
async def test_a_search_that_cannot_be_made_says_what_to_do(web, connect, options, message):
    async with connect("serper", "exa") as pack:
        with pytest.raises(Rejected, match=message):
            await pack.raw_web_search(["x"], **options)
    assert not web.serper.requests


async def test_a_chain_with_no_usable_provider_names_the_missing_key(connect):
    async with connect(search_chain="serper,google-docs", google_docs_api_key="k") as pack:
        with pytest.raises(Rejected, match="set SERPER_API_KEY or add ddgs"):
            await pack.raw_web_search(["x"])
