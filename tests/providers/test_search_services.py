"""What is particular to one search service. test_contract.py has what they share."""

import pytest

from researchpack.flow.errors import Rejected
from researchpack.providers.addresses import address, root
from tests.fakes import Hit, Reply

SIX = ["google", "bing", "duckduckgo", "ecosia", "yandex", "baidu"]


async def test_openserp_merges_its_six_engines_and_drops_ads(web, connect):
    web.openserp.set_hits("x", ["https://a.org/"])
    web.openserp.set_hits("x", ["https://b.org/", "https://a.org/"], engine="duck")
    web.openserp.blocked = ("baidu",)
    async with connect("openserp") as pack:
        reply = await pack.raw_web_search(["x"], strategy="merge")
    assert [result.url for result in reply.ranking] == ["https://a.org/", "https://b.org/"]
    assert dict(reply.ranking[0].engines) == dict.fromkeys(SIX[:5], 1) | {"duckduckgo": 2}
    assert "baidu: left out of the merge (blocked" in str(reply)


async def test_openserp_falls_back_from_engine_to_engine(web, connect):
    web.openserp.blocked = ("google",)
    async with connect("openserp") as pack:
        reply = await pack.raw_web_search(["x"], engines=["google", "duck"], time_range="2025")
        with pytest.raises(Rejected, match="no provider in use searches news"):
            await pack.raw_web_search(["x"], source="news")
    assert reply.answers[0].results.provider == "openserp/duckduckgo"
    assert web.openserp.requests[-1].params["date"] == "20250101..20251231"


async def test_openserp_cloud_is_sent_only_what_each_engine_takes(web, connect):
    async with connect("openserp_cloud") as pack:
        reply = await pack.raw_web_search(["x"], strategy="merge", time_range="2026", page=2)
        assert await pack.engine.registry.provider("openserp").credits_left() == 994
    assert {call.status for call in web.openserp_cloud.requests} == {200}
    assert reply.report.credits == {"openserp": 6}
    assert "openserp/bing: time_range was applied here" in str(reply)
    assert "openserp/google: time_range" not in str(reply)


async def test_searxng_names_the_setting_that_turns_json_on(web, connect):
    web.searxng.fail("json_off")
    async with connect("searxng") as pack:
        assert "search.formats" in str(await pack.raw_web_search(["x"]))


async def test_a_query_is_not_a_searxng_command(web, connect):
    async with connect("searxng") as pack:
        assert (await pack.raw_web_search(["!!g css !important"])).ranking
    assert web.searxng.queries == ['"!!g" css "!important"']


@pytest.mark.parametrize(("monthly", "left"), [(2000, 1999), (0, None)])
async def test_brave_gives_plain_text_and_its_balance(web, connect, monthly, left):
    web.brave.monthly = monthly
    web.brave.set_hits("R&D", [Hit("https://a.org/", "R&D", "a < b")])
    async with connect("brave") as pack:
        reply = await pack.raw_web_search(["R&D"])
        assert await pack.engine.registry.provider("brave").credits_left() == left
    assert (reply.ranking[0].title, reply.ranking[0].snippets) == ("R&D", ("a < b",))


async def test_a_merge_does_not_count_serper_as_openserps_google_too(web, connect):
    web.serper.set_hits("x", ["https://a.org/"])
    web.openserp.set_hits("x", ["https://b.org/"])
    async with connect("serper", "openserp") as pack:
        reply = await pack.raw_web_search(["x"], strategy="merge")
    assert [list(dict(result.engines)) for result in reply.ranking] == [SIX, ["serper"]]


async def test_brave_news_needs_no_type_and_a_title_may_be_a_number(web, connect):
    web.brave.fail(Reply({"results": [{"url": "https://a.org/", "title": 1984}]}))
    async with connect("brave") as pack:
        assert (await pack.raw_web_search(["x"], source="news")).ranking[0].title == "1984"


async def test_brave_gets_its_own_language_codes(web, connect):
    codes = {"en-US": "en", "ja": "jp", "zh-CN": "zh-hans", "zh-TW": "zh-hant", "pt-BR": "pt-br"}
    async with connect("brave") as pack:
        for typed in codes:
            await pack.raw_web_search(["x"], language=typed)
    assert [call.query["search_lang"] for call in web.brave.requests] == list(codes.values())


async def test_dates_that_cannot_be_sorted_and_results_that_fail_a_filter_are_named(web, connect):
    web.index.set("x", [Hit("https://a.org/", date="vor 3 Tagen")])
    async with connect("serper") as pack:
        assert "Sorted as undated: 1" in str(await pack.raw_web_search(["x"], sort="date"))
        web.index.set("*", ["https://a.org/"])
        assert "none of them passed" in str(await pack.raw_web_search(["y"], site="-a.org"))
    assert web.serper.queries[-1] == "y -site:a.org"


@pytest.mark.parametrize("end", ["", "/res", "/res/v1", "/res/v1/web/search"])
def test_a_base_url_may_hold_the_start_of_the_path(end):
    whole = "http://res/gateway/res/v1/web/search"
    assert address(f"http://res/gateway{end}", "/res/v1/web/search") == whole


def test_only_a_bare_host_is_given_the_usual_path():
    assert address("http://search", "/search") == "http://search/search"
    assert root("http://a:1", "/2.3") == root("http://a:1/2.3", "/2.3") == "http://a:1/2.3"
    assert root("http://a:1/gateway", "/2.3") == "http://a:1/gateway"


async def test_brave_is_sent_no_country_or_language_that_it_lacks(connect):
    async with connect("brave") as pack:
        reply = await pack.raw_web_search(["x"], region="ie", language="fa")
    assert reply.ranking
    assert "brave: cannot filter by language or region" in str(reply)


async def test_tavily_searches_a_single_day(web, connect):
    web.index.set("x", [Hit(f"https://a.org/{day}", date=f"2025-03-{day}") for day in (14, 15)])
    async with connect("tavily") as pack:
        reply = await pack.raw_web_search(["x"], time_range="2025-03-14")
    assert [result.url for result in reply.ranking] == ["https://a.org/14"]


async def test_a_page_in_front_of_searxng_is_a_block(web, connect):
    web.searxng.fail(Reply("<html><body>Making sure you are not a bot</body></html>"))
    async with connect("searxng") as pack:
        assert "BLOCKED" in str(await pack.raw_web_search(["x"]))


@pytest.mark.parametrize(
    "name", ["serper", "brave", "tavily", "exa", "searxng", "openserp", "jina_search"]
)
async def test_a_base_url_keeps_its_query(web, connect, name):
    fake = getattr(web, name)
    async with connect(name, **{f"{name}_base_url": f"{fake.url}?tenant=7"}) as pack:
        assert (await pack.raw_web_search(["x"])).ranking
    assert fake.requests[0].query["tenant"] == "7"
