"""library-search, over pages that are put straight into the store, and over research logs."""

import json
import re
import time

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from researchpack import InvalidInput
from researchpack.flow.call import Caller
from researchpack.flow.errors import NotFound
from researchpack.library import index, index_files, search
from researchpack.library.types import KeptPage
from researchpack.passages.literal import find_literal, letters
from researchpack.text.escape import FENCE_CLOSE, FENCE_OPEN
from researchpack.tools.library_search import LibrarySearch

SITE = "https://docs.example/"
SEATS = "The team plan allows at most 40 seats in one workspace."
REFUNDS = "Refunds reach your card within nine working days."
FOOTER = "Subscribe to our newsletter for quarterly announcements."


def article(title, *facts):
    filler = f"This guide to {title.lower()} was written for administrators. " * 4
    return "\n\n".join([f"# {title}", filler, *(part for fact in facts for part in (fact, filler))])


async def keep(pack, name="docs", owner="local", age=0, removed=(), **texts):
    collections = pack.engine.collections
    collection = await collections.create(owner, name, "crawl", SITE)
    pages = [KeptPage(SITE + path, None, text, time.time() - age) for path, text in texts.items()]
    await collections.write(collection, pages, removed=[SITE + path for path in removed])
    return collection


async def ask(pack, *query, **arguments):
    return str(await pack.library_search(*query, **arguments))


@pytest.fixture
async def pack(connect):
    async with connect() as pack:
        pages = {"plans": article("Plans", SEATS), "billing": article("Billing", REFUNDS)}
        await keep(pack, age=3 * 86400, **pages)
        yield pack


@pytest.fixture
def indexes(tmp_path):
    return lambda: list(tmp_path.glob("data/library/*/*.db"))


async def test_a_hit_is_cited_with_its_age_and_can_be_read_on(pack):
    reply = await pack.library_search("how many seats are allowed?", collection=" `Docs` ")
    first = str(reply).split("\n## ")[1]
    assert first.startswith(f"{SITE}plans\nread 3d ago\n{FENCE_OPEN}\n**Plans**\n")
    assert SEATS in first
    hit = reply.hits[0]
    assert json.loads(reply.json())["hits"][0]["page"]["url"] == hit.page.url
    on = await ask(pack, url="DOCS.example/plans/#top", offset=hit.passage.start)
    assert f"{FENCE_OPEN}\n{SEATS}" in on


async def test_a_stored_page_comes_in_parts_that_join_up(pack):
    text, offset, parts = article("Plans", SEATS), "0", []
    while offset:
        reply = await ask(pack, url=f"{SITE}plans", offset=offset, max_chars=330)
        parts.append(reply.partition(f"{FENCE_OPEN}\n")[2].removesuffix(f"\n{FENCE_CLOSE}"))
        offset = (later := re.search(r"continue with offset=(\d+)", reply)) and later[1]
    assert (len(parts) > 2, "".join(parts)) == (True, text)
    with pytest.raises(NotFound, match="raw-scrape-links"):
        await ask(pack, url=f"{SITE}absent")


async def test_url_narrows_a_search_to_one_page(pack):
    assert REFUNDS in await ask(pack, "seats | refunds", url=f"{SITE}billing")
    assert SEATS not in await ask(pack, "seats | refunds", url=f"{SITE}billing")
    assert "0 matches" in await ask(pack, find="seats", url=f"{SITE}billing")


async def test_each_facet_is_answered_from_its_own_collection(pack):
    await keep(pack, "wiki", cats=article("Cats", "猫は一日に十六時間眠ります。"))
    reply = await ask(pack, ["seats", "十六時間"])
    assert all(part in reply for part in (SEATS, "十六時間眠り", "in `wiki`", "in `docs`"))
    assert "眠り" not in await ask(pack, "seats | 十六時間", collection="docs")


@pytest.mark.parametrize("asked", [{"query": "guide"}, {"find": "guide"}, {}])
async def test_replies_fit_their_budget_whole(pack, asked):
    for budget in range(250, 1500, 113):
        reply = await pack.library_search(**asked, max_chars=budget)
        assert len(reply.render()) <= budget


async def test_boilerplate_is_shown_once_and_outlives_its_first_page(pack):
    await keep(pack, **{f"p{n}": article(f"Topic {n}") + f"\n\n{FOOTER}" for n in range(5)})
    reply = await ask(pack, "newsletter")
    assert (reply.count(FOOTER), "also on 4 other pages" in reply) == (1, True)
    await keep(pack, removed=["p0", "p1"])
    reply = await ask(pack, "newsletter")
    assert (reply.count(FOOTER), "also on 2 other pages" in reply) == (1, True)


async def test_a_repeated_passage_is_cited_from_the_page_that_was_asked_about(pack):
    option = "The dry run option shows what would happen, and changes nothing. " * 3 + "Try it."
    await keep(pack, **{name: article(name.title(), option) for name in ("copy", "prune", "move")})
    hits = (await pack.library_search("prune dry run")).hits
    assert [hit.page.url for hit in hits if option in hit.passage.text] == [f"{SITE}prune"]


async def test_a_manuals_pager_is_never_a_hit(pack):
    pager = "| Invoices | |\n|---|---|\n| [Prev](a.html) | [Next](b.html) |"
    await keep(pack, invoices=f"{pager}\n\n## Invoices\n\nInvoices are sent monthly.")
    reply = await ask(pack, "invoices")
    assert ("sent monthly" in reply, "|" in reply) == (True, False)


async def test_the_same_words_under_another_heading_are_no_boilerplate(pack):
    await keep(pack, api="# API\n\n## connect\n\nDeprecated.\n\n## listen\n\nDeprecated.")
    assert "listen]\nDeprecated." in await ask(pack, "listen")


async def test_an_answer_in_other_words_is_not_crowded_out_by_passages_that_share_one(pack):
    noise = {f"n{n}": f"Hook {n} can cancel the compiler's thread {n}." for n in range(90)}
    answer = (
        "Members who cancel their membership are refunded the payment, in cash or to the bank "
        "account that was charged for the subscription."
    )
    await keep(pack, "club", **noise, terms=answer)
    assert answer in await ask(pack, "get my money back if I cancel", collection="club")


async def test_near_copies_of_one_page_do_not_crowd_out_another(pack):
    about = "Members may cancel a membership at the desk, by letter or by telephone, on any day"
    versions = {f"v{n}": f"{about} (edition {n})." for n in range(70)}
    answer = "If you cancel your membership late, twenty pounds are owed to the treasurer."
    await keep(pack, "club", **versions, fees=answer)
    reply = await pack.library_search("cancel a membership", collection="club")
    assert answer in [hit.passage.text for hit in reply.hits]


async def test_find_is_literal_and_goes_through_every_page(pack):
    await keep(pack, **{f"p{n}": f"Set **[max_seats](/a)** to {n}." for n in range(7)})
    await keep(pack, near="The max seats are many.")
    offset, urls = "0", []
    while offset:
        reply = await ask(pack, find="MAX_SEATS to", offset=offset, max_chars=500)
        urls += re.findall(r"^- (\S+)", reply, re.M)
        offset = (later := re.search(r"repeat with offset=(\d+)", reply)) and later[1]
    assert urls == [f"{SITE}p{n}" for n in range(7)]
    assert (await ask(pack, find="41 seats")).startswith("No match in 10 pages")


async def test_find_spends_little_on_each_page_beside_its_line(pack):
    await keep(pack, **{f"m{n}": f"# Module {n}\n\nStatus: Experimental" for n in range(20)})
    reply = await ask(pack, find="Experimental")
    assert reply.count("Status: Experimental") == 20
    assert reply.count(FENCE_OPEN) == reply.count("read just now") == 1
    assert len(reply) < 20 * 110


@given(st.text("ab Σİß’-—_*[]()\\|\n文", max_size=12), st.data())
def test_the_quick_scan_never_rules_out_a_page_that_has_the_text(text, data):
    literal = text[data.draw(st.slices(len(text)))]
    if find_literal(text, literal).count:
        assert letters(literal) in letters(text)


async def test_a_term_is_called_absent_only_if_no_page_has_it(pack, monkeypatch):
    assert "Nowhere in the stored text: `seat_cap`" in await ask(pack, "seat_cap of the team plan")
    assert "Nowhere in the stored text: `kafka`." in await ask(pack, "kafka seat refund")
    monkeypatch.setattr(search, "CANDIDATES", 2)
    await keep(pack, far=article("Other", "Set seat_cap.", *["Team plan workspace."] * 2))
    await keep(pack, **{f"p{n}": f"Seat cap {n} of the team plan workspace." for n in range(4)})
    reply = await ask(pack, "seat_cap of the team plan workspace")
    assert ("Set seat_cap" in reply, "Nowhere" in reply) == (False, False)


async def test_the_index_follows_the_store_and_redoes_only_what_changed(pack, monkeypatch):
    await ask(pack, "seats")
    added, add = [], index.add_page
    monkeypatch.setattr(index, "add_page", lambda *a: (added.append(a[1].url), add(*a)))
    collection = await keep(pack, plans=article("Plans", SEATS.replace("40", "55")))
    await pack.engine.collections.write(collection, unchanged=[f"{SITE}billing"])
    reply = await ask(pack, "seats | refunds")
    assert ("55 seats" in reply, "40 seats" in reply, "3d ago" in reply) == (True, False, False)
    assert added == [f"{SITE}plans"]


async def test_a_name_that_is_used_again_shows_nothing_of_the_old_collection(pack):
    await ask(pack, "seats")
    await pack.engine.collections.delete("local", "docs")
    await keep(pack, other=article("Other"))
    assert "No passage matches" in await ask(pack, "seats")


@pytest.mark.parametrize("damage", [slice(0, 100), slice(4096, None), None])
async def test_a_missing_or_damaged_index_is_rebuilt(pack, indexes, damage):
    await ask(pack, "seats")
    (path,) = indexes()
    data = bytearray(path.read_bytes())
    path.unlink()
    if damage:
        data[damage] = b"x" * len(data[damage])
        path.write_bytes(data)
    assert SEATS in await ask(pack, "seats")


async def test_any_replica_can_answer(connect, redis_url, tmp_path):
    async with (
        connect(store_url=redis_url, data_dir=tmp_path / "a") as first,
        connect(store_url=redis_url, data_dir=tmp_path / "b") as second,
    ):
        await keep(first, plans=article("Plans", SEATS))
        assert SEATS in await ask(second, "seats")
        await keep(first, removed=["plans"])
        assert SEATS not in await ask(second, "seats")


async def test_a_slow_index_answers_in_time_says_so_and_catches_up(connect, monkeypatch):
    monkeypatch.setattr(index_files, "BATCH_PAGES", 1)
    async with connect(call_timeout=1) as pack:
        await keep(pack, plans=article("Plans", SEATS))
        await pack.engine.library.refresh("local", "docs")
        await keep(pack, billing=article("Billing", REFUNDS))
        released, pages = anyio.Event(), pack.engine.collections.pages

        async def slowly(*arguments):
            await released.wait()
            return await pages(*arguments)

        monkeypatch.setattr(pack.engine.collections, "pages", slowly)
        reply = await ask(pack, "seats | refunds")
        assert (SEATS in reply, "Still being indexed" in reply) == (True, True)
        released.set()
        reply = await ask(pack, "seats | refunds")
        assert (REFUNDS in reply, "Still being indexed" in reply) == (True, False)


async def test_an_index_that_cannot_be_read_in_time_costs_only_itself(connect, monkeypatch):
    read = index_files.IndexFiles.read

    async def stuck_on_one(files, collection, work):
        await anyio.sleep(60 if collection.name == "older" else 0.001)
        return await read(files, collection, work)

    async with connect(call_timeout=1) as pack:
        await keep(pack, "older", billing=article("Billing", REFUNDS))
        await keep(pack, plans=article("Plans", SEATS))
        await ask(pack, "seats")
        monkeypatch.setattr(index_files.IndexFiles, "read", stuck_on_one)
        reply = await ask(pack, "seats")
    assert SEATS in reply and "only in part: `older`." in reply


@pytest.mark.parametrize("asked", [{"query": "seats"}, {"find": "seats"}, {}])
async def test_collections_belong_to_their_caller(pack, asked):
    assert "docs" in await ask(pack, **asked)
    other = Caller("other")
    assert "library is empty" in str(await pack.reply(LibrarySearch, asked, other))
    for more in ({"collection": "docs"}, {"url": f"{SITE}plans"}):
        assert (await pack.reply(LibrarySearch, asked | more, other)).is_error


async def test_a_logs_pages_are_a_collection_until_it_is_deleted(pack, web, indexes):
    first, second = (web.site.page(fact=f"{pet} sleep all day.") for pet in ("Ocelots", "Tapirs"))
    await pack.raw_scrape_links([first], log="pets")
    assert "Ocelots sleep" in await ask(pack, "ocelots", collection="pets")
    await pack.raw_scrape_links([second], log="pets")
    assert f"- {second} " in await ask(pack, find="tapirs sleep", collection="pets")
    assert re.search(r"`docs`: crawl.* 2 pages.*\n- `pets`: log.* 2 pages", await ask(pack))
    assert (web.site.visits(first), len(indexes())) == (1, 1)
    await pack.research_log("delete", "pets")
    assert indexes() == []
    with pytest.raises(NotFound, match='Your latest: "docs"'):
        await ask(pack, "ocelots", collection="pets")


async def test_a_part_read_later_does_not_replace_a_logs_whole_page(pack, web):
    url = web.site.add(f"<h2>Plans</h2><p>{SEATS}</p><h2>Billing</h2><p>{REFUNDS}</p>")
    await pack.raw_scrape_links([url], log="saas")
    await pack.raw_scrape_links([url], log="saas", section="Billing")
    assert SEATS in await ask(pack, "seats", collection="saas")


@pytest.mark.parametrize("query", ['"', "NEAR(a b) OR *", "?!", "a:b -c", "\x00", "a|" * 500])
async def test_a_query_is_only_ever_words(pack, query):
    assert not (await pack.library_search(query)).is_error


@pytest.mark.parametrize("more", [{"find": "seats"}, {"offset": 5}])
async def test_arguments_that_do_not_go_together_are_refused(pack, more):
    with pytest.raises(InvalidInput):
        await ask(pack, "seats", **more)


@pytest.mark.parametrize("asked", [{"query": "refunds"}, {"find": "refunds"}, {}])
async def test_a_crawl_that_was_cut_short_says_what_it_lacks(connect, web, asked):
    web.site.add(f"<p>{REFUNDS}</p>", path="/docs/billing")
    start = web.site.add(f'<p>{SEATS} See <a href="billing">billing</a>.</p>', path="/docs/")
    async with connect() as pack:
        await pack.crawl_site(start, max_pages=1)
        assert "(1 more not crawled)" in await ask(pack, **asked)
        await pack.crawl_site(start, max_pages=2)
        assert "not crawled" not in await ask(pack, **asked)
