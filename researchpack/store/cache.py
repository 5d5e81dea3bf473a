"""A cache per query and per page, in memory and in the store. Identical work is done once."""

import hashlib
import logging
import struct
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

import anyio
from anyio.abc import TaskGroup
from cachetools import LRUCache
from pydantic import TypeAdapter

from researchpack.flow.call import current_call
from researchpack.flow.sharing import SharedWork
from researchpack.store.types import CacheStore, StoreError

T = TypeVar("T")

MEMORY_BYTES = 16 * 2**20
READ_WAIT = 2.0  # seconds; past this the work goes on without the store
WRITE_WAIT = 8.0  # longer, as no reply waits for it
_SAVED_AT = struct.Struct("!d")  # an entry is this, then JSON

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Kind(Generic[T]):
    """One sort of cached value."""

    name: str
    type: type[T]
    ttl: float
    worth_keeping: Callable[[T], bool] = lambda _: True
    may_store: Callable[[T], bool] = lambda _: True  # else it is kept only in memory

    @cached_property
    def json(self) -> TypeAdapter[T]:
        return TypeAdapter(self.type)


class Cache:
    """`namespace` separates processes whose settings would give, or allow, different answers."""

    def __init__(
        self, store: CacheStore, background: TaskGroup, namespace: str, redact: Callable[[str], str]
    ) -> None:
        self.events: Counter[str] = Counter()  # hits, misses, joined, store_errors
        self._store = store
        self._background = background
        self._namespace = namespace
        self._redact = redact
        self._memory: LRUCache[str, bytes] = LRUCache(MEMORY_BYTES, getsizeof=len)
        self._flights: WeakValueDictionary[Hashable, SharedWork[Any]]
        self._flights = WeakValueDictionary()

    async def get(
        self,
        kind: Kind[T],
        name: str,
        work: Callable[[], Awaitable[T]],
        *,
        fresh: bool = False,
        way: Hashable = None,
    ) -> tuple[T, float | None]:
        """The value, and its age in seconds if it was cached. What `work` raises is not kept.

        Work in flight is joined only by those who would do it the same `way`.
        """
        key = self._key(kind, name)
        if not fresh and (found := _decode(kind, self._memory.get(key))):
            self.events["hits"] += 1
            return found
        flight: SharedWork[tuple[T, float | None]] | None = self._flights.get((key, fresh, way))
        if flight and flight.joinable:
            self.events["joined"] += 1
        else:
            flight = SharedWork(self._background, lambda: self._load(kind, key, work, fresh))
            self._flights[key, fresh, way] = flight
        return await flight.join()

    def prefix(self, kind: Kind[Any] | None = None, name: str | None = None) -> str:
        """What the keys of everything, of one kind or of one entry start with."""
        return "" if not kind else self._key(kind, name) if name else f"{kind.name}:"

    async def clear(self, prefix: str = "") -> int:
        """Forget entries here and in the store, and count those that the store dropped."""
        try:
            return await self._store.clear(prefix)
        finally:
            self.forget(prefix)

    def forget(self, prefix: str = "") -> None:
        """Drop entries from memory alone, as when another replica has cleared the store."""
        for key in [key for key in self._memory if key.startswith(prefix)]:
            del self._memory[key]

    async def statistics(self) -> dict[str, int | None]:
        return {
            **{name: self.events[name] for name in ("hits", "misses", "joined", "store_errors")},
            "memory_entries": len(self._memory),
            "memory_bytes": int(self._memory.currsize),
            "store_entries": await self._tolerate(self._store.count()),
        }

    async def store_problem(self) -> str | None:
        try:
            await self._store.check()
        except StoreError as error:
            return self._redact(str(error))
        return None

    def _key(self, kind: Kind[Any], name: str) -> str:
        digest = hashlib.sha256(f"{self._namespace}\n{name}".encode(errors="replace"))
        return f"{kind.name}:{digest.hexdigest()}"

    async def _load(
        self, kind: Kind[T], key: str, work: Callable[[], Awaitable[T]], fresh: bool
    ) -> tuple[T, float | None]:
        entry = None if fresh else await self._look_up(key)
        if entry and (found := _decode(kind, entry)):
            self.events["hits"] += 1
            self._remember(key, entry)
            return found
        self.events["misses"] += 1
        value, data = self._encode(kind, await work())
        if kind.worth_keeping(value):
            entry = _SAVED_AT.pack(time.time()) + data
            self._remember(key, entry)
            if kind.may_store(value):
                self._background.start_soon(self._save, key, entry, kind.ttl)
        return value, None

    async def _look_up(self, key: str) -> bytes | None:
        call = current_call()
        call.lookups += 1
        try:
            return await self._tolerate(self._store.get(key))
        finally:
            call.lookups -= 1

    def _encode(self, kind: Kind[T], value: T) -> tuple[T, bytes]:
        """The value and its JSON, both without any key that a service echoed."""
        text = kind.json.dump_json(value).decode()
        clean = self._redact(text)
        return value if clean == text else kind.json.validate_json(clean), clean.encode()

    def _remember(self, key: str, entry: bytes) -> None:
        self._memory.pop(key, None)
        if len(entry) <= MEMORY_BYTES:
            self._memory[key] = entry

    async def _save(self, key: str, entry: bytes, ttl: float) -> None:
        with anyio.CancelScope(shield=True):  # the CLI exits right after its reply
            await self._tolerate(self._store.put(key, entry, ttl), WRITE_WAIT)

    async def _tolerate(self, request: Awaitable[T], wait: float = READ_WAIT) -> T | None:
        try:
            with anyio.fail_after(wait):
                return await request
        except (StoreError, TimeoutError) as error:
            self.events["store_errors"] += 1
            if self.events["store_errors"].bit_count() == 1:  # ever more rarely
                log.warning("caching in memory only: %s", str(error) or "the store is slow")
            return None


def _decode(kind: Kind[T], entry: bytes | None) -> tuple[T, float] | None:
    if not entry:
        return None
    with suppress(ValueError, struct.error):  # a damaged entry is a miss
        age = time.time() - _SAVED_AT.unpack_from(entry)[0]
        if age < kind.ttl:
            return kind.json.validate_json(entry[_SAVED_AT.size :]), max(age, 0)
    return None
