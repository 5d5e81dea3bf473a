"""Search with no key, against engines that block, advertise and differ in their filters."""

import pytest

from tests.fakes import Hit, Reply
from tests.fakes.ddgs import CAPTCHA, PROOF_OF_WORK, engine_of

URL = "https://a.org/c%2B%2B%20guide+x?lang=en&id=7"
ROUTES = [
    ("web", []),
    ("web", ["duckduckgo"]),
    ("web", ["duckduckgo", "yahoo"]),
    ("news", []),
    ("news", ["duckduckgo"]),
    ("news", ["duckduckgo", "yahoo"]),
]


def urls(reply):
    return [result.url for result in reply.ranking]


@pytest.mark.parametrize(("source", "blocked"), ROUTES)
async def test_each_engine_gives_whole_addresses_and_no_adverts(web, connect, source, blocked):
    web.ddgs.startpage_open = True
    web.ddgs.block(*blocked)
    web.ddgs.set_hits("x", [Hit(URL, "Guide", "Some words.", "3 hours ago")])
    async with connect(search_chain="ddgs") as pack:
        [result] = (await pack.raw_web_search(["x"], source=source)).ranking
    assert (result.url, result.title, result.snippets) == (URL, "Guide", ("Some words.",))
    assert result.date == ("3 hours ago" if source == "news" else None)


@pytest.mark.parametrize("source", ["web", "news"])
@pytest.mark.parametrize(
    "wall", ["challenge", Reply(CAPTCHA), Reply(PROOF_OF_WORK), Reply("<p>Un instant</p>"), Reply()]
)
async def test_a_block_is_an_error_that_names_the_remedy(web, connect, wall, source):
    web.tavily.fail("keyless_cap")
    web.ddgs.block("duckduckgo", "yahoo", "bing", fault=wall)
    async with connect() as pack:
        reply = await pack.raw_web_search(["x"], source=source)
    assert reply.is_error
    assert "bot check" in str(reply)
    assert "set SERPER_API_KEY" in str(reply)
    assert "No results" not in str(reply)


async def test_an_engine_that_blocks_is_left_alone(web, connect):
    web.ddgs.block("duckduckgo", fault=Reply(CAPTCHA))
    async with connect(search_chain="ddgs") as pack:
        assert all([(await pack.raw_web_search([query])).ranking for query in "abc"])
    assert list(map(engine_of, web.ddgs.requests)) == ["duckduckgo", "yahoo", "yahoo", "yahoo"]


async def test_when_all_block_they_take_turns_until_one_relents(web, connect):
    web.ddgs.block("duckduckgo", "yahoo")
    async with connect(search_chain="ddgs") as pack:
        await pack.raw_web_search(["a"])
        web.ddgs.requests.clear()
        web.ddgs.heal()
        web.ddgs.block("duckduckgo")
        replies = [await pack.raw_web_search([query]) for query in "bc"]
    assert [reply.is_error for reply in replies] == [True, False]
    assert list(map(engine_of, web.ddgs.requests)) == ["duckduckgo", "yahoo"]


async def test_a_block_is_named_when_the_next_engine_finds_nothing(web, connect):
    web.ddgs.block("duckduckgo")
    web.ddgs.set_hits("x", [])
    async with connect(search_chain="ddgs") as pack:
        assert "bot check at duckduckgo; try later" in str(await pack.raw_web_search(["x"]))


async def test_a_later_page_is_asked_for_with_the_first_ones_token(web, connect):
    pages = [f"https://a.org/{n}" for n in range(20)]
    web.ddgs.set_hits("x", pages)
    async with connect(search_chain="ddgs") as pack:
        assert urls(await pack.raw_web_search(["x"], page=2)) == pages[10:]
    assert [call.status for call in web.ddgs.requests] == [200, 200]


async def test_filters_that_the_next_engine_lacks_are_applied_or_named(web, connect):
    web.ddgs.block("duckduckgo")
    old, new = Hit("https://a.org/1", date="2 years ago"), Hit("https://a.org/2", size=(9, 9))
    web.ddgs.set_hits("x", [old, new])
    async with connect(search_chain="ddgs") as pack:
        news = await pack.raw_web_search(["x"], source="news", time_range="year", region="de")
        images = await pack.image_search("x", size="large", color="gray")
    assert (urls(news), urls(images)) == ([new.url], [old.url])
    assert "cannot filter by region" in str(news)
    assert "cannot filter by color" in str(images)


@pytest.mark.parametrize(
    ("region", "language", "sent"),
    [("jp", "ja", "jp-jp"), ("gb", None, "uk-en"), ("br", None, "br-pt"), ("de", "en", "wt-wt")],
)
async def test_only_a_locale_that_it_knows_is_sent(web, connect, region, language, sent):
    async with connect(search_chain="ddgs") as pack:
        reply = await pack.raw_web_search(["x"], region=region, language=language)
    assert web.ddgs.requests[0].params["l"] == sent
    assert ("cannot filter by" in str(reply)) == (sent == "wt-wt")


async def test_a_query_is_not_a_duckduckgo_command(web, connect):
    async with connect(search_chain="ddgs") as pack:
        await pack.raw_web_search([r"\frac css !important != 1"])
    assert web.ddgs.queries == [r'"\frac" css "!important" != 1']


@pytest.mark.parametrize("wait", [{}, {"retry_after_seconds": None}])
async def test_tavilys_keyless_cap_is_known_without_a_wait(web, connect, wait):
    web.tavily.fail(Reply({"error": {"code": "keyless_limit_reached", **wait}}, 429))
    async with connect(search_chain="tavily") as pack:
        replies = [await pack.raw_web_search([query]) for query in "ab"]
    assert all("TAVILY_API_KEY" in str(reply) for reply in replies)
    assert len(web.tavily.requests) == 1


@pytest.mark.parametrize("blocked", [[], ["duckduckgo"]])
async def test_an_images_address_is_kept_whole(web, connect, blocked):
    web.ddgs.block(*blocked)
    web.ddgs.set_hits("x", [Hit("https://a.org/red%20panda")])
    async with connect(search_chain="ddgs") as pack:
        [result] = (await pack.image_search("x")).ranking
    assert result.image.url == "https://a.org/red%20panda/figure.png"


async def test_a_batch_shares_its_probes_of_engines_that_all_block(web, connect):
    web.ddgs.block("duckduckgo", "yahoo")
    async with connect(search_chain="ddgs") as pack:
        await pack.raw_web_search(["first"])
        web.ddgs.requests.clear()
        assert (await pack.raw_web_search(list("abcdefgh"))).is_error
    assert 0 < len(web.ddgs.requests) < 8
