"""Logs are users' data: what was acknowledged stays, in either store."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import anyio
import pytest

from researchpack.flow.call import Caller
from researchpack.flow.errors import Final, NotFound, Refused, Unavailable
from researchpack.logs import book
from researchpack.logs.entries import decode, now
from researchpack.logs.types import Address
from researchpack.tools.research_log import ResearchLog

WRITER = """
import itertools, sys, anyio
from researchpack import connect
from researchpack.logs.entries import Entry, Mention
from researchpack.logs.types import Address

async def write():
    async with connect() as pack:
        logbook = pack.engine.logs
        log = await logbook.open(Address("local", "shared"))
        print(flush=True)
        input()
        for count in itertools.count():
            text = f"{sys.argv[1]}{count}"
            entry = Entry("call", text, sources=(Mention("https://example.org", page=text),))
            number = await logbook.add(log, entry, {text: text * 5000})
            sys.stdout.write(f"{number} {text}\\n")
            sys.stdout.flush()

anyio.run(write)
"""

REPORT = """# How many seats?

## Conclusion

Forty.

## Findings

- The cap is 40. [1]
  > “allows 40 seats”
  > — [1], Plans

## Open gaps

- And for schools?

## Closed gaps

- Is there a cap? Closed by: The cap is 40.

## Sources

1. [Plans](https://example.org/plans), quoted 2027-01-02

## Trail

1 finding, 1 open gap, 2 sources seen, 1 read. Expires 2126-01-02 08:00 UTC.

- **#2** raw-web-search: `team plan seats`, 2 of 2 new
- **#5** step (branch `history`, replaced by #6): Try the blog.
- **#6** step (branch `history`, revises #5): The blog is stale."""


@pytest.fixture(params=["sqlite", "redis"])
def store(request, monkeypatch):
    if request.param == "redis":
        monkeypatch.setenv("STORE_URL", request.getfixturevalue("redis_url"))


@pytest.fixture
def version_1(tmp_path, monkeypatch):
    monkeypatch.setenv("STORE_URL", f"sqlite:///{tmp_path}/old.db")
    with closing(sqlite3.connect(tmp_path / "old.db", isolation_level=None)) as database:
        database.executescript(Path(__file__).with_name("version-1.sql").read_text())
        yield database


async def test_a_version_1_log_opens_whole_and_takes_more(version_1, connect):
    async with connect() as pack:
        assert str(await pack.research_log("export", "seats")) == REPORT
        journal = str(await pack.research_log("show", "seats"))
        assert re.findall(r"\*\*#(\d)\*\*", journal) == list("12345678")
        added = await pack.research_log(
            "finding", "seats", "No fee.", url="https://example.org/plans", quote="Guests are free"
        )
    assert added.number == 9


@pytest.mark.parametrize(
    ("record", "reason"),
    [('{"version": 2, "kind": "dream"}', "format 2.*upgrade"), ('{"version": 1, "ki', "damaged")],
)
async def test_an_unreadable_log_is_refused_and_left_alone(version_1, connect, record, reason):
    version_1.execute("INSERT INTO log_entries VALUES (NULL, 'local', 'seats', ?)", (record,))
    async with connect("serper") as pack:
        for arguments in (("show", "seats"), ("step", "seats", "More.")):
            with pytest.raises(Refused, match=reason):
                await pack.research_log(*arguments)
        assert "Not recorded" in str(await pack.raw_web_search(["seats"], log="seats"))
        await pack.research_log("start", "other", "Still listed?")
        listing = str(await pack.research_log("list"))
    assert "⚠️" in listing
    assert "Still listed?" in listing
    assert version_1.execute("SELECT COUNT(*) FROM log_entries WHERE log = 'seats'").fetchone() == (
        9,
    )


async def test_writers_killed_together_lose_nothing_acknowledged(store, connect):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    def write_then_die():
        writers = [subprocess.Popen([sys.executable, "-c", WRITER, n], **pipes) for n in "ab"]
        try:
            for writer in writers:
                writer.stdout.readline()
            for writer in writers:
                print(file=writer.stdin, flush=True)
            said = [writer.stdout.readline() for _ in range(10) for writer in writers]
        finally:
            for writer in writers:
                writer.kill()
        for writer in writers:
            with writer:
                said += writer.stdout.readlines()
        return [line.split() for line in said]

    acknowledged = await anyio.to_thread.run_sync(write_then_die)
    async with connect() as pack:
        log = await pack.engine.logs.open(Address("local", "shared"))
        assert all(log.entries[int(number)].text == text for number, text in acknowledged)
        assert len({entry.text for entry in log.entries.values()}) == len(log.entries) >= 20
        for entry in list(log.entries.values())[-20:]:
            assert await pack.engine.logs.text_of(log, entry.sources[0]) == entry.text * 5000


async def test_each_caller_has_their_own_logs(store, connect):
    async with connect() as pack:

        async def ask(who, *arguments):
            return str(await pack.run(ResearchLog(*arguments), Caller(who)))

        await ask("ann", "start", "plan", "Ann's question")
        await ask("ann", "start", "second", "Another")
        for action in ("show", "export", "delete"):
            with pytest.raises(NotFound, match="action=start"):
                await ask("bob", action, "plan")
        await ask("bob", "start", "plan", "Bob's question")
        assert "Ann" not in await ask("bob", "list")
        assert "1 entry" in await ask("bob", "delete", "plan")
        assert "No research logs" in await ask("bob", "list")
        listing = await ask("ann", "list")
    assert listing.index("Another") < listing.index("Ann's question")


async def test_a_quote_is_checked_when_the_cache_and_the_page_are_gone(store, connect, web):
    url = web.site.page(fact="The cap is 40 seats.")
    async with connect() as pack:
        await pack.raw_scrape_links([url], log="cap")
    async with connect() as pack:
        await pack.engine.cache.clear()
        web.site.fail("unavailable")
        await pack.research_log("finding", "cap", "Forty.", url=url, quote="cap is 40 seats")
        log = await pack.engine.logs.open(Address("local", "cap"))
        await pack.research_log("delete", "cap")
        with pytest.raises(book.Unreadable, match="gone"):
            await pack.engine.logs.text_of(log, log.pages[0])
    assert log.entries[2].quote.text == "cap is 40 seats"
    assert web.site.visits(url) == 1


async def test_only_a_log_that_asked_to_expires(store, connect, monkeypatch):
    async with connect() as pack:
        await pack.research_log("start", "kept", "For ever?")
        await pack.research_log("start", "brief", "For a week?", keep_days=7)
        monkeypatch.setattr(book, "now", lambda: now() + timedelta(6))
        assert (await pack.research_log("list")).total == 2
        monkeypatch.setattr(book, "now", lambda: now() + timedelta(9999))
        assert [log.name for log in (await pack.research_log("list")).logs] == ["kept"]
        assert await pack.engine.logs.names("local") == ["kept"]


async def test_a_step_reads_only_what_is_new_to_its_process(store, connect, monkeypatch):
    async with connect() as ours, connect() as theirs:
        await ours.research_log("start", "long", "How long?")
        for number in range(30):
            await theirs.research_log("gap", "long", f"Gap {number}?")
        assert len((await ours.research_log("step", "long", "Caught up.")).open_gaps) == 30
        decoded = []
        monkeypatch.setattr(book, "decode", lambda text: decoded.append(text) or decode(text))
        assert (await ours.research_log("step", "long", "One.", closes=2)).open_gaps[0] == 3
        assert len(decoded) == 1

        await theirs.research_log("delete", "long")
        await theirs.research_log("start", "long", "Another of that name?")
        added = await ours.research_log("step", "long", "Two.")
        assert (added.number, added.open_gaps) == (2, [])


async def test_steps_at_once_each_get_their_own_number(store, connect):
    async with connect() as pack:
        await pack.research_log("start", "busy", "Who is first?")
        added = await anyio.amap(lambda n: pack.research_log("step", "busy", str(n)), range(20))
        log = await pack.engine.logs.open(Address("local", "busy"))
    assert [log.entries[each.number].text for each in added] == list(map(str, range(20)))


async def test_an_old_logs_secrets_are_masked_as_it_is_shown(version_1, connect):
    version_1.execute("UPDATE log_entries SET entry = replace(entry, '/plans', '/?token=hunter2')")
    async with connect() as pack:
        for action in ("show", "export"):
            reply = await pack.research_log(action, "seats")
            assert "https://example.org/?token=REDACTED" in str(reply)
            assert "hunter2" not in str(reply) + reply.json()


async def test_a_late_deletion_spares_a_new_log_of_that_name(store, connect):
    async with connect() as pack:
        await pack.research_log("start", "name", "The new one")
        await pack.engine.logs._store.delete(Address("local", "name"), "the old one's first entry")
        assert "The new one" in str(await pack.research_log("show", "name"))


async def test_a_store_that_fails_is_loud_and_costs_no_results(connect, tmp_path):
    (tmp_path / "file").touch()
    async with connect("serper", data_dir=tmp_path / "file" / "data") as pack:
        with pytest.raises(Final, match="store cannot be used"):
            await pack.research_log("start", "lost", "Is it kept?")
        reply = await pack.raw_web_search(["seats"], log="lost")
    assert len(reply.ranking) == 10
    assert "Not recorded in log `lost`" in str(reply)


async def test_a_store_that_hangs_at_the_deadline_costs_no_results(connect, monkeypatch):
    async with connect("serper", call_timeout=1) as pack:
        monkeypatch.setattr(pack.engine.logs._store, "append", lambda *_: anyio.sleep_forever())
        reply = await pack.raw_web_search(["seats"], log="slow")
    assert len(reply.ranking) == 10
    assert "Not recorded in log `slow`" in str(reply)


async def test_redis_going_away_and_coming_back(redis_server, connect):
    async with connect(store_url=redis_server.url) as pack:
        await pack.research_log("start", "crash", "Is it kept?")
        redis_server.stop()
        with pytest.raises(Unavailable):
            await pack.research_log("step", "crash", "Lost, loudly.")
        redis_server.start()
        assert (await pack.research_log("step", "crash", "Kept.")).number == 2
        redis_server.restart()
        await anyio.sleep(0.01)
        assert (await pack.research_log("step", "crash", "Kept too.")).number == 3


async def test_nothing_is_opened_until_a_log_is_used(connect, tmp_path):
    async with connect():
        pass
    assert not (tmp_path / "data").exists()
