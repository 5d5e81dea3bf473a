"""Indexes on this machine's disk: a file a collection, kept in step with the store."""

import hashlib
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Protocol, TypeVar
from weakref import WeakValueDictionary

import anyio
from anyio.to_thread import run_sync

from researchpack.flow.call import Progress
from researchpack.library import index
from researchpack.library.types import Collection, KeptPage, Stamp
from researchpack.store.sqlite import Database
from researchpack.store.types import BrokenStore

T = TypeVar("T")

BATCH_BYTES, BATCH_PAGES = 500_000, 200  # in one transaction
CLOSING_WAIT = 0.2  # seconds; after that a busy connection closes in its own time


class PageSource(Protocol):
    async def stamps(self, collection: Collection, since: int = 0) -> list[Stamp]: ...

    async def pages(self, collection: Collection, urls: Sequence[str]) -> list[KeptPage]: ...


class IndexFiles:
    """A file is open only while it is used, so any process may delete it at any time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._turns: WeakValueDictionary[Path, anyio.Lock] = WeakValueDictionary()

    async def read(self, collection: Collection, work: Callable[[Connection], T]) -> T:
        def in_one_view(db: Connection) -> T:
            db.execute("BEGIN")
            return work(db)

        async with self._opened(collection) as database:
            return await database.run(in_one_view)

    async def refresh(
        self, collection: Collection, source: PageSource, on_progress: Progress | None = None
    ) -> None:
        """Index what has changed. If it is cut short, what it did is kept."""
        turn = self._turns.setdefault(self._path(collection), anyio.Lock())
        async with turn, self._opened(collection) as database:
            await _catch_up(database, collection, source, on_progress)

    async def keep_only(self, owner: str, kept: Iterable[tuple[str, str]]) -> None:
        """Delete an owner's other indexes. `kept` holds each collection's kind and name."""
        stems = {_stem(kind, name) for kind, name in kept}
        await run_sync(self._delete, owner, lambda stem: stem not in stems)

    @asynccontextmanager
    async def _opened(self, collection: Collection) -> AsyncIterator[Database]:
        """A file that proves damaged is deleted, so that the next try builds it anew."""
        path = self._path(collection)
        database, is_damaged = Database(path, index.SETUP), False
        try:
            yield database
        except BrokenStore:
            is_damaged = True
            raise
        finally:
            with anyio.move_on_after(CLOSING_WAIT, shield=True):
                await run_sync(database.close, abandon_on_cancel=True)
            if is_damaged:
                self._delete(collection.owner, lambda stem: stem == path.stem)

    def _path(self, collection: Collection) -> Path:
        stem = _stem(collection.kind, collection.name)
        return self._folder / _hashed(collection.owner) / f"{stem}.db"

    def _delete(self, owner: str, is_unwanted: Callable[[str], bool]) -> None:
        for path in (self._folder / _hashed(owner)).glob("*.db*"):
            if is_unwanted(path.stem):
                with suppress(OSError):  # Windows keeps a file that is open, until the next time
                    path.unlink()


async def _catch_up(
    database: Database, collection: Collection, source: PageSource, on_progress: Progress | None
) -> None:
    known_id, since = state = await database.run(index.state)
    if state == (collection.id, collection.revision):
        return
    if known_id != collection.id or since > collection.revision:  # as after restoring a backup
        since = 0
    stamps = await source.stamps(collection, since)
    if not since:
        gone = await database.run(index.urls) - {stamp.url for stamp in stamps}
        stamps += [Stamp(url, None, "", 0, 0, 0) for url in gone]

    def write(batch: list[Stamp], texts: dict[str, str], db: Connection) -> None:
        db.execute("BEGIN IMMEDIATE")
        if index.state(db) == state:  # or another process has got further meanwhile
            for stamp in index.outdated(db, batch):
                if stamp.url in texts:
                    index.add_page(db, stamp, texts[stamp.url])
                else:
                    index.remove_page(db, stamp.url)

    def finish(db: Connection) -> None:
        db.execute("BEGIN IMMEDIATE")
        if index.state(db) == state and not index.outdated(db, stamps):
            index.renew(db, stamps)
            index.set_state(db, collection.id, collection.revision)

    todo, done = await database.run(lambda db: index.outdated(db, stamps)), 0
    for batch in _batches(sorted(todo, key=lambda stamp: (bool(stamp.digest), stamp.revision))):
        pages = await source.pages(collection, [stamp.url for stamp in batch if stamp.digest])
        await database.run(partial(write, batch, {page.url: page.text for page in pages}))
        done += len(batch)
        if on_progress:
            await on_progress(99 * done / len(todo), f"indexing: {done:,} of {len(todo):,} pages")
    await database.run(finish)


def _batches(stamps: list[Stamp]) -> Iterator[list[Stamp]]:
    start = size = 0
    for end, stamp in enumerate(stamps, 1):
        size += stamp.size
        if size >= BATCH_BYTES or end - start == BATCH_PAGES or end == len(stamps):
            yield stamps[start:end]
            start, size = end, 0


def _stem(kind: str, name: str) -> str:
    return f"{index.FORMAT}-{kind}-{_hashed(name)}"


def _hashed(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]
