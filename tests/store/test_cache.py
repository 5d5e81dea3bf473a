import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

import anyio
import pytest

from researchpack.read.service import PAGES
from researchpack.store import cache
from researchpack.store.cache import Kind
from researchpack.store.sqlite import SqliteCache


@pytest.mark.parametrize("damage", ["x'00'", "CAST(substr(value, 1, 40) AS BLOB)"])
async def test_a_damaged_entry_is_a_miss(damage, connect, web):
    url = web.site.page(chars=500)
    async with connect() as pack:
        await pack.raw_scrape_links([url])
    with closing(sqlite3.connect("data/store.db")) as database, database:
        assert database.execute(f"UPDATE cache SET value = {damage}").rowcount == 1
    async with connect() as pack:
        assert not (await pack.raw_scrape_links([url])).is_error
    assert web.site.visits(url) == 2


async def test_a_slow_store_is_still_written_before_closing(connect, web, monkeypatch):
    put = SqliteCache.put

    async def slow_put(*arguments):
        await anyio.sleep(0.05)
        await put(*arguments)

    monkeypatch.setattr(SqliteCache, "put", slow_put)
    url = web.site.page(chars=500)
    for _ in range(2):
        async with connect() as pack:
            await pack.raw_scrape_links([url])
    assert web.site.visits(url) == 1


async def test_a_placeholder_key_does_not_rewrite_pages(connect, web):
    url = web.site.page(chars=500, fact="Install lm-studio first.")
    async with connect("llm", llm_api_key="lm-studio") as pack:
        assert "Install lm-studio first." in (await pack.raw_scrape_links([url])).markdown()


async def test_an_entry_in_memory_expires(connect, web, monkeypatch):
    url, began = web.site.page(chars=500), time.time()
    async with connect() as pack:
        for seconds, visits in ((0, 1), (PAGES.ttl - 60, 1), (PAGES.ttl + 60, 2)):
            monkeypatch.setattr(cache, "time", SimpleNamespace(time=lambda s=seconds: began + s))
            await pack.raw_scrape_links([url])
            assert web.site.visits(url) == visits


async def test_memory_is_bounded_and_keeps_what_was_used_last(connect, tmp_path, monkeypatch):
    async def is_cached(name, size=100, **options):
        async def work():
            return "x" * size

        _, age = await pack.engine.cache.get(Kind("text", str, ttl=60), name, work, **options)
        return age is not None

    monkeypatch.setattr(cache, "MEMORY_BYTES", 250)
    (tmp_path / "file").touch()
    async with connect(data_dir=tmp_path / "file" / "data") as pack:  # so the store keeps nothing
        assert [name for name in "abacab" if await is_cached(name)] == ["a", "a"]
        await is_cached("a", size=1000, fresh=True)  # too large, and the older copy must go too
        assert [name for name in "ba" if await is_cached(name)] == ["b"]
