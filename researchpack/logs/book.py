"""The research logs in the store, whichever store that is."""

import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import anyio
from cachetools import LRUCache

from researchpack.flow.errors import Rejected
from researchpack.logs.entries import Entry, Mention, Unreadable, decode, encode, now
from researchpack.logs.log import Log
from researchpack.logs.types import Address, LogStore, Row
from researchpack.text.escape import one_line
from researchpack.text.markdown import URL
from researchpack.text.words import keywords

LONGEST_NAME = 100
MOST_ENTRIES = 10_000
KEPT_ENTRIES = 30_000  # in memory, of all logs together


def log_name(typed: str) -> str:
    """One spelling for a name, whatever its case, spacing and the quotes around it."""
    name = one_line(typed).strip("\ufeff `'\"“”‘’").casefold()
    if not 0 < len(name) <= LONGEST_NAME:
        raise ValueError(f"a log's name has 1 to {LONGEST_NAME} characters")
    return name


def name_for(question: str) -> str:
    return "-".join(
        [*(word[:12] for word in keywords(URL.sub("", question))[:3]), secrets.token_hex(3)]
    )


@dataclass
class _Known:
    """A log as far as this process has read it."""

    log: Log
    rows: list[Row] = field(default_factory=list)  # only the first and the last
    turn: anyio.Lock = field(default_factory=anyio.Lock)

    @property
    def cursor(self) -> int:
        return self.rows[-1].cursor if self.rows else 0


class Logbook:
    """A step reads only the entries that are new to this process. Methods raise `StoreError`."""

    def __init__(self, store: LogStore, redact: Callable[[str], str]) -> None:
        self._store = store
        self._redact = redact
        self._known: LRUCache[Address, _Known] = LRUCache(
            KEPT_ENTRIES, getsizeof=lambda known: min(100 + len(known.log.entries), KEPT_ENTRIES)
        )

    async def open(self, address: Address) -> Log:
        """The log as it stands, which grows as this process learns of further entries.

        One that was never written, or has expired, has none.
        """
        async with self._turn_with(address) as known:
            await self._catch_up(known, await self._store.rows(address, known.cursor))
            if not known.log.expires or known.log.expires > now():
                return known.log
            await self._store.delete(address, known.rows[0].record)
        return await self.open(address)

    async def add(self, log: Log, entry: Entry, pages: Mapping[str, str] | None = None) -> int:
        """Append an entry, with the text of the pages that it mentions, and give its number."""
        if len(log.entries) >= MOST_ENTRIES:
            raise Rejected(f"the log is full at {MOST_ENTRIES:,} entries: go on in a new one")
        kept = {digest: self._redact(text) for digest, text in (pages or {}).items()}
        record = self._redact(encode(log.masked(entry)))
        async with self._turn_with(log.address) as known:
            rows = await self._store.append(log.address, record, kept, known.cursor)
            await self._catch_up(known, rows)
            return len(known.log.entries)

    async def text_of(self, log: Log, copy: Mention) -> str:
        text = await self._store.page(log.address, copy.page)
        if text is None:
            raise Unreadable("the log's copy of that page is gone from the store")
        return text

    async def names(self, owner: str) -> list[str]:
        return await self._store.names(owner)

    async def delete(self, address: Address) -> int:
        """Delete a log, even an unreadable one, and count its entries."""
        self._known.pop(address, None)
        if rows := await self._store.rows(address):
            await self._store.delete(address, rows[0].record)
        return len(rows)

    @asynccontextmanager
    async def _turn_with(self, address: Address) -> AsyncIterator[_Known]:
        known = self._known.setdefault(address, _Known(Log(address, {})))
        async with known.turn:
            yield known
        self._known[address] = known  # weighed anew

    async def _catch_up(self, known: _Known, rows: list[Row]) -> None:
        """`rows` start at the last one known, unless the log was deleted meanwhile."""
        address = known.log.address
        if known.rows and rows[:1] == known.rows[-1:]:
            for entry in await _decoded(rows[1:]):
                known.log.append(entry)
            known.rows[-1] = rows[-1]
            return
        if known.rows:
            rows = await self._store.rows(address)
        entries = dict(enumerate(await _decoded(rows), 1))
        known.log = await anyio.to_thread.run_sync(Log, address, entries)
        known.rows = rows[:1] + rows[-1:]


async def _decoded(rows: list[Row]) -> list[Entry]:
    entries = (decode(row.record) for row in rows)
    return list(entries) if len(rows) < 20 else await anyio.to_thread.run_sync(list, entries)
