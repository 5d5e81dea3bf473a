"""Indexes are users' data, and can take an hour to make again."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

CRASH, FIX = "Crash when the pool is exhausted", "Release connections on cancel"


@pytest.fixture(autouse=True)
def version_1(tmp_path):
    """It holds the `repo` fixture, and a wiki page."""
    folder = tmp_path / "data" / "github" / "127.0.0.1"
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "index-v1.db", isolation_level=None)) as database:
        database.executescript(Path(__file__).with_name("version-1.sql").read_text("utf-8"))
        yield database


async def test_a_version_1_index_opens_whole(web, pack, find):
    assert len(await find()) == 8
    assert await find("max_connections", labels=["bug"], assignee="dana") == [CRASH]
    assert await find("semaphore") == await find("mutex") == [FIX]
    assert await find("retry delay") == ["Add backoff"]
    assert await find("sharding") == ["Home"]
    reply = await pack.github_search("exhausted", graph_expand=True, graph_hops=2)
    assert reply.results.hits[0].excerpt == "The worker deadlocks under load."
    assert [each.item.title for each in reply.results.related] == [FIX, "v2.0.0"]
    assert not web.github.requests


async def test_a_version_1_index_takes_updates_and_keeps_its_vectors(version_1, repo, update, find):
    repo.id = 1000  # as then, or it would be another repository of that name
    repo.edit(repo.issues[2], title="Translate the menus")
    await update()
    assert await find("translate") == ["Translate the menus"]
    assert await find("dark") == []
    embedded = {item for (item,) in version_1.execute("SELECT passage >> 20 FROM vectors")}
    assert embedded & {1, 2, 3} == {1, 3}  # the three issues, less the edited one
