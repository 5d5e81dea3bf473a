"""The embedded store: one SQLite file, which several processes may use at once."""

import sqlite3
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import anyio
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from researchpack.store.types import BrokenStore, StoreError

T = TypeVar("T")

_LASTING = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)


class Database:
    """One connection, opened on first use, whose work runs off the event loop."""

    def __init__(self, path: Path, setup: str, *, busy_timeout: float = 10) -> None:
        self._path = path
        self._setup = setup
        self._busy_timeout = busy_timeout
        self._connection: sqlite3.Connection | None = None
        self._turn = anyio.CapacityLimiter(1)
        self._in_use = threading.Lock()  # a cancelled wait leaves its thread running

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` in one transaction."""
        try:
            return await anyio.to_thread.run_sync(
                self._transact, work, limiter=self._turn, abandon_on_cancel=True
            )
        except (sqlite3.Error, OSError) as error:
            problem = f"the store cannot be used: {error}"
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise BrokenStore(
                    f"{problem}; restore {self._path.name}, or move it away"
                ) from error
            lasting = isinstance(error, OSError) or code in _LASTING
            raise (BrokenStore if lasting else StoreError)(problem) from error

    def close(self) -> None:
        with self._in_use:
            if self._connection:
                self._connection.close()

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._in_use:
            self._connection = self._connection or self._connect()
            with self._connection:
                return work(self._connection)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not self._path.exists():  # opening a live file would drop this process's locks on it
            self._path.touch(mode=0o600)
        connection = sqlite3.connect(
            self._path, timeout=self._busy_timeout, check_same_thread=False
        )
        # The switch to WAL ignores the busy timeout when two processes start together.
        Retrying(
            retry=retry_if_exception(lambda error: "locked" in str(error)),
            stop=stop_after_delay(self._busy_timeout),
            wait=wait_random(0, 0.05),
            reraise=True,
        )(connection.executescript, "PRAGMA journal_mode = WAL;" + self._setup)
        return connection


class SqliteCache:
    _SETUP = """
        PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS cache (
            key TEXT PRIMARY KEY, expires REAL NOT NULL, size INTEGER NOT NULL, value BLOB NOT NULL
        );
    """
    _TRIM = """
        DELETE FROM cache WHERE expires < :now OR rowid IN (
            SELECT rowid
            FROM (SELECT rowid, SUM(size) OVER (ORDER BY rowid DESC) AS total FROM cache)
            WHERE total > :room
        )
    """

    def __init__(self, path: Path, max_bytes: int) -> None:
        self._database = Database(path, self._SETUP, busy_timeout=1)
        self._max_bytes = max_bytes
        self._slack = max_bytes // 20  # written between trims
        self._written = self._slack  # so that short-lived processes trim too
        self.close = self._database.close

    async def get(self, key: str) -> bytes | None:
        query = "SELECT value FROM cache WHERE key = ? AND expires > ?"
        row = await self._database.run(lambda db: db.execute(query, (key, time.time())).fetchone())
        return row[0] if row else None

    async def put(self, key: str, value: bytes, ttl: float) -> None:
        def write(db: sqlite3.Connection) -> None:
            query = "INSERT OR REPLACE INTO cache VALUES (?, ?, ?, zeroblob(?))"
            row = db.execute(query, (key, time.time() + ttl, len(value), len(value)))
            with db.blobopen("cache", "value", row.lastrowid or 0) as blob:
                blob.write(value)  # bound to the query, it would be copied twice
            self._written += len(value)
            if self._written >= self._slack:
                self._written = 0
                db.execute(self._TRIM, {"now": time.time(), "room": self._max_bytes - self._slack})

        await self._database.run(write)

    async def clear(self, prefix: str) -> int:
        query = "DELETE FROM cache WHERE substr(key, 1, ?) = ?"
        return await self._database.run(
            lambda db: db.execute(query, (len(prefix), prefix)).rowcount
        )

    async def count(self) -> int:
        query = "SELECT COUNT(*) FROM cache WHERE expires > ?"
        row = await self._database.run(lambda db: db.execute(query, (time.time(),)).fetchone())
        return int(row[0])

    async def check(self) -> None:
        def examine(db: sqlite3.Connection) -> None:
            if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise BrokenStore("the store is damaged; restore its file, or move it away")

        await self._database.run(examine)


class SqliteLeases:
    _SETUP = """
        PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS leases (
            name TEXT PRIMARY KEY, holder TEXT NOT NULL, expires REAL NOT NULL
        );
    """
    _HOLD = """
        INSERT INTO leases VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET expires = excluded.expires WHERE holder = excluded.holder
    """

    def __init__(self, path: Path) -> None:
        self._database = Database(path, self._SETUP)
        self.close = self._database.close

    async def hold(self, name: str, holder: str, seconds: float) -> bool:
        def write(db: sqlite3.Connection) -> bool:
            db.execute("DELETE FROM leases WHERE expires <= ?", (time.time(),))
            return bool(db.execute(self._HOLD, (name, holder, time.time() + seconds)).rowcount)

        return await self._database.run(write)
