"""Collections in the SQLite store."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

from researchpack.library.types import Collection, Part
from researchpack.store.sqlite import Database

_SETUP = """
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS collections (
        owner TEXT NOT NULL, name TEXT NOT NULL, header TEXT NOT NULL, PRIMARY KEY (owner, name)
    );
    CREATE TABLE IF NOT EXISTS collection_values (
        id TEXT NOT NULL, part TEXT NOT NULL, key TEXT NOT NULL, revision INTEGER NOT NULL,
        value BLOB NOT NULL, PRIMARY KEY (id, part, key)
    );
    CREATE INDEX IF NOT EXISTS collection_changes ON collection_values (id, part, revision);
"""
_HEADER = "collections WHERE owner = ? AND name = ?"
_VALUES = "collection_values WHERE id = ? AND part = ?"


class SqliteCollections:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, _SETUP)
        self.close = self._database.close

    async def headers(self, owner: str) -> dict[str, str]:
        query = "SELECT name, header FROM collections WHERE owner = ?"
        return await self._database.run(lambda db: dict(db.execute(query, (owner,))))

    async def commit(
        self,
        collection: Collection,
        old_header: str,
        new_header: str,
        values: Mapping[Part, Mapping[str, bytes]],
    ) -> bool:
        address = (collection.owner, collection.name)

        def write(db: sqlite3.Connection) -> bool:
            db.execute("BEGIN IMMEDIATE")
            (header,) = db.execute(f"SELECT header FROM {_HEADER}", address).fetchone() or ("",)
            if header != old_header:
                return False
            if not new_header:
                db.execute(f"DELETE FROM {_HEADER}", address)
                db.execute("DELETE FROM collection_values WHERE id = ?", (collection.id,))
                return True
            db.execute("REPLACE INTO collections VALUES (?, ?, ?)", (*address, new_header))
            for part, items in values.items():
                place = (collection.id, part)
                rows = [(*place, key, collection.revision, v) for key, v in items.items() if v]
                db.executemany("REPLACE INTO collection_values VALUES (?, ?, ?, ?, ?)", rows)
                gone = [(*place, key) for key, value in items.items() if not value]
                db.executemany(f"DELETE FROM {_VALUES} AND key = ?", gone)
            return True

        return await self._database.run(write)

    async def get(self, collection_id: str, part: Part, keys: Sequence[str]) -> dict[str, bytes]:
        condition = "key IN (SELECT value FROM json_each(?))"
        return await self._select(condition, collection_id, part, json.dumps(keys))

    async def scan(self, collection_id: str, part: Part, since: int) -> dict[str, bytes]:
        return await self._select("revision > ?", collection_id, part, since)

    async def _select(self, condition: str, *arguments: object) -> dict[str, bytes]:
        query = f"SELECT key, value FROM {_VALUES} AND {condition}"
        return await self._database.run(lambda db: dict(db.execute(query, arguments)))
