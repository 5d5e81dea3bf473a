"""Research logs in the SQLite store, in tables that the cache never touches."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path

from researchpack.logs.types import Address, Row
from researchpack.store.sqlite import Database

_SETUP = """
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS log_entries (
        id INTEGER PRIMARY KEY, owner TEXT NOT NULL, log TEXT NOT NULL, entry TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS log_entries_by_log ON log_entries (owner, log);
    CREATE TABLE IF NOT EXISTS log_pages (
        owner TEXT NOT NULL, log TEXT NOT NULL, digest TEXT NOT NULL, text TEXT NOT NULL,
        PRIMARY KEY (owner, log, digest)
    );
"""
_ENTRIES = "log_entries WHERE owner = ? AND log = ?"
_PAGES = "log_pages WHERE owner = ? AND log = ?"


class SqliteLogs:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, _SETUP)
        self.close = self._database.close

    async def append(
        self, log: Address, record: str, pages: Mapping[str, str], cursor: int
    ) -> list[Row]:
        def write(db: sqlite3.Connection) -> list[Row]:
            db.execute("INSERT INTO log_entries VALUES (NULL, ?, ?, ?)", (*log, record))
            rows = [(*log, *page) for page in pages.items()]
            db.executemany("INSERT OR IGNORE INTO log_pages VALUES (?, ?, ?, ?)", rows)
            return _rows(db, log, cursor)

        return await self._database.run(write)

    async def rows(self, log: Address, cursor: int = 0) -> list[Row]:
        return await self._database.run(lambda db: _rows(db, log, cursor))

    async def page(self, log: Address, digest: str) -> str | None:
        texts = await self._column(f"SELECT text FROM {_PAGES} AND digest = ?", *log, digest)
        return texts[0] if texts else None

    async def names(self, owner: str) -> list[str]:
        query = "SELECT log FROM log_entries WHERE owner = ? GROUP BY log ORDER BY MAX(id) DESC"
        return await self._column(query, owner)

    async def delete(self, log: Address, first_record: str) -> None:
        def erase(db: sqlite3.Connection) -> None:
            db.execute("BEGIN IMMEDIATE")
            first = db.execute(f"SELECT entry FROM {_ENTRIES} ORDER BY id LIMIT 1", log).fetchall()
            if first == [(first_record,)]:
                db.execute(f"DELETE FROM {_ENTRIES}", log)
                db.execute(f"DELETE FROM {_PAGES}", log)

        await self._database.run(erase)

    async def _column(self, query: str, *values: str) -> list[str]:
        return await self._database.run(lambda db: [row[0] for row in db.execute(query, values)])


def _rows(db: sqlite3.Connection, log: Address, cursor: int) -> list[Row]:
    query = f"SELECT id, entry FROM {_ENTRIES} AND id >= ? ORDER BY id"
    return [Row(*row) for row in db.execute(query, (*log, cursor))]
