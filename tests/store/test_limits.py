"""What the cache keeps, how much of it, and who may read it."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import anyio
import pytest

from researchpack.read.service import PAGES
from researchpack.store import cache
from researchpack.store.sqlite import SqliteCache
from tests.flow.conftest import VirtualLoop


def text_files(web, count, chars):
    line = "The cap is 40 seats, and each further seat is billed by the month.\n"
    text = line * (chars // len(line))
    return [web.site.add(text, headers={"Content-Type": "text/plain"}) for _ in range(count)]


async def test_a_full_store_drops_its_oldest_pages(connect, web):
    urls = text_files(web, 4, 300_000)
    for batch in (urls, [urls[-1], urls[0]]):
        async with connect(cache_max_mb=1) as pack:
            for url in batch:
                await pack.raw_scrape_links(url)
    assert (web.site.visits(urls[0]), web.site.visits(urls[-1])) == (2, 1)


async def test_memory_stays_within_its_limit(connect, web, monkeypatch):
    monkeypatch.setattr(cache, "MEMORY_BYTES", 25_000)
    async with connect() as pack:
        await pack.raw_scrape_links(text_files(web, 5, 10_000))
        statistics = await pack.engine.cache.statistics()
    assert statistics["memory_entries"] == 2
    assert 20_000 < statistics["memory_bytes"] <= 25_000


async def test_an_expired_entry_leaves_the_file(tmp_path):
    with closing(SqliteCache(tmp_path / "store.db", 2**20)) as store:
        await store.put("expired", b"old", ttl=-1)
        await store.put("live", b"new", ttl=3600)
        assert (await store.get("expired"), await store.get("live")) == (None, b"new")
        assert await store.clear("") == 1


async def test_redis_forgets_a_page_after_an_hour(connect, web, redis_server):
    async with connect(store_url=redis_server.url) as pack:
        await pack.raw_scrape_links(web.site.page(chars=500))
    with redis_server.client() as redis:
        [key] = redis.keys("*:cache:*")
        assert 3000 < redis.ttl(key) <= 3600


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
async def test_only_its_owner_can_read_the_store(connect, web):
    async with connect() as pack:
        await pack.raw_scrape_links(web.site.page(chars=500))
    assert [Path(name).stat().st_mode & 0o077 for name in ("data", "data/store.db")] == [0, 0]


async def test_a_private_page_is_not_cached(connect, web):
    secret = web.github.repo("acme/secret", private=True)
    secret.issue("Merger")
    async with connect("github") as pack:
        replies = [await pack.raw_scrape_links(f"{secret.site}/issues/1") for _ in range(2)]
    assert all("Merger" in str(reply) and reply.readings[0].age is None for reply in replies)
    assert not any(b"Merger" in file.read_bytes() for file in Path("data").glob("store.db*"))


async def test_each_route_of_a_single_page_app_is_its_own_page(connect, web):
    url = web.site.page(chars=500)
    async with connect() as pack:
        for fragment in ("", "#top", "#/pricing", "#!terms"):
            await pack.raw_scrape_links(url + fragment)
    assert web.site.visits(url) == 3


class HungStore:
    async def get(self, *_):
        await anyio.sleep(999)

    put = get


@pytest.mark.parametrize("anyio_backend", [("asyncio", {"loop_factory": VirtualLoop})])
async def test_a_hung_store_holds_up_neither_the_answer_nor_the_exit(anyio_backend):
    async def work():
        return "answer"

    async with anyio.create_task_group() as background:
        pages = cache.Cache(HungStore(), background, "", lambda text: text)
        kind = replace(PAGES, type=str, worth_keeping=bool, may_store=bool)
        assert await pages.get(kind, "name", work) == ("answer", None)
        assert anyio.current_time() < 5
    assert anyio.current_time() < 15
