import asyncio
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from researchpack.flow.call import Caller
from researchpack.flow.errors import Final, NotFound
from researchpack.tools.crawl_site import CrawlSite
from tests.fakes.manual import html

pytestmark = pytest.mark.anyio
FIXTURE = Path(__file__).with_name("version-1.sql")


@pytest.fixture(params=["sqlite", "redis"])
def store(request):
    return {"store_url": request.getfixturevalue("redis_url")} if request.param == "redis" else {}


def hold(site, paths):
    """These pages answer only once the event is set."""
    released = threading.Event()

    async def answer(call):
        while not released.is_set():
            await asyncio.sleep(0.01)
        return html(call.path)

    for path in paths:
        site.file(path, answer)
    return released


async def test_a_slow_crawl_replies_in_time_and_another_replica_reports_it(site, connect, store):
    start = site.flat(5)
    released = hold(site, ["/docs/p4.html"])
    async with connect(call_timeout=1, **store) as one, connect(call_timeout=30, **store) as two:
        early = await one.crawl_site(start, collection="docs")
        assert "Still crawling" in str(early) and "collection=`docs`" in str(early)
        assert (await one.raw_scrape_links([site.page("/other")])).readings[0].page

        released.set()
        late = await two.crawl_site(collection="docs")

    assert late.crawl.is_done and late.crawl.pages_read == 6
    assert max(Counter(site.asked()).values()) == 1


async def test_a_crawl_that_ended_unseen_is_reported_and_not_repeated(site, connect, web):
    start = site.flat(2)
    released = hold(site, ["/docs/p1.html"])
    async with connect(call_timeout=0.5) as pack:
        await pack.crawl_site(start)
        released.set()
        await web.until(lambda: not pack.engine.long_work._running, 20)
        reply = await pack.crawl_site(start)
    assert reply.crawl.is_done and len(site.asked()) == 3


async def test_deleting_ends_a_crawl_and_only_its_caller_can(site, connect, store):
    start = site.flat(3)
    released = hold(site, ["/docs/p2.html"])
    async with connect(call_timeout=0.5, **store) as pack:
        await pack.crawl_site(start)
        with pytest.raises(NotFound):
            await pack.run(CrawlSite(start, mode="delete"), Caller("bob"))

        assert "Deleted" in str(await pack.crawl_site(start, mode="delete"))
        released.set()
        assert await pack.engine.collections.all("local") == []


def test_a_killed_crawl_resumes_and_writes_its_files(site, configure, web, tmp_path):
    configure()
    start = site.flat(60)
    released = hold(site, [f"/docs/p{number}.html" for number in range(40, 60)])
    command = [sys.executable, "-m", "researchpack", "crawl", start, "--out", "out"]
    store = tmp_path / "data" / "store.db"

    def saved():
        with closing(sqlite3.connect(store)) as db:
            return db.execute("SELECT header ->> 'pages' FROM collections").fetchone()[0]

    with subprocess.Popen(command) as first:
        try:
            web.wait_until(lambda: len(site.asked()) > 41 and saved() == 41, 60)
        finally:
            first.kill()
    with closing(sqlite3.connect(store)) as db, db:  # rather than wait for it to lapse
        assert db.execute("UPDATE leases SET expires = 0").rowcount == 1
    site.forget()
    released.set()
    second = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)

    assert "Read 61 pages" in second.stdout
    assert sorted(site.asked()) == [f"/docs/p{number}.html" for number in range(40, 60)]
    assert len(list((tmp_path / "out").glob("*.md"))) == 61
    assert "This page tells of /docs/p7.html" in (tmp_path / "out" / "p7.md").read_text()


async def test_format_1_opens_and_a_newer_one_is_named(connect, tmp_path):
    path = tmp_path / "old.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(FIXTURE.read_text("utf-8"))
    async with connect(store_url=f"sqlite:///{path}") as pack:
        contents = await pack.crawl_site(collection="docs", offset=1)
        assert "Read 3 pages" in str(contents) and "1 left over, 1 excluded, 1 failed" in str(
            contents
        )
        assert "nine working days" in str(await pack.library_search("refund"))

        with closing(sqlite3.connect(path)) as db, db:
            db.execute("UPDATE collections SET header = json_set(header, '$.format', 2)")
        with pytest.raises(Final, match="newer researchpack"):
            await pack.crawl_site(collection="docs")
