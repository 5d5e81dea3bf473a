"""The research logs in the store, whichever store that is."""

from collections.abc import Callable, Mapping

import anyio

from researchpack.flow.errors import Rejected
from researchpack.logs.entries import Entry, Mention, Unreadable, encode, now
from researchpack.logs.log import Log
from researchpack.logs.types import Address, LogStore
from researchpack.text.escape import one_line

LONGEST_NAME = 100
MOST_ENTRIES = 10_000


def log_name(typed: str) -> str:
    """One spelling for a name, whatever its case, spacing and the quotes around it."""
    name = one_line(typed).strip("\ufeff `'\"“”‘’").casefold()
    if not 0 < len(name) <= LONGEST_NAME:
        raise ValueError(f"a log's name has 1 to {LONGEST_NAME} characters")
    return name


class Logbook:
    """Methods raise `StoreError` if the store fails."""

    def __init__(self, store: LogStore, redact: Callable[[str], str]) -> None:
        self._store = store
        self._redact = redact

    async def open(self, address: Address) -> Log:
        """The log as it stands. One that was never written, or has expired, has no entries."""
        records = await self._store.records(address)
        log = await anyio.to_thread.run_sync(Log.of_records, address, records)
        if log.expires and log.expires <= now():
            await self._store.delete(address, records[0])
            return await self.open(address)
        return log

    async def add(self, log: Log, entry: Entry, pages: Mapping[str, str] | None = None) -> int:
        """Append an entry, with the text of the pages that it mentions, and give its number."""
        if len(log.entries) >= MOST_ENTRIES:
            raise Rejected(f"the log is full at {MOST_ENTRIES:,} entries: go on in a new one")
        kept = {digest: self._redact(text) for digest, text in (pages or {}).items()}
        return await self._store.append(log.address, self._redact(encode(entry)), kept)

    async def text_of(self, log: Log, copy: Mention) -> str:
        text = await self._store.page(log.address, copy.page)
        if text is None:
            raise Unreadable("the log's copy of that page is gone from the store")
        return text

    async def names(self, owner: str) -> list[str]:
        return await self._store.names(owner)

    async def delete(self, address: Address) -> int:
        """Delete a log, even an unreadable one, and count its entries."""
        if records := await self._store.records(address):
            await self._store.delete(address, records[0])
        return len(records)
