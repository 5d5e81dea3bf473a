"""Cache entries, as keys that expire."""

from collections.abc import AsyncIterator
from functools import partial
from typing import cast

from researchpack.store.redis.connection import PREFIX, Connection

_ENTRY = f"{PREFIX}:cache:"


class RedisCache:
    def __init__(self, connection: Connection) -> None:
        self._run = connection.run
        self._redis = connection.redis

    async def get(self, key: str) -> bytes | None:
        return cast(bytes | None, await self._run(lambda: self._redis.get(_ENTRY + key)))

    async def put(self, key: str, value: bytes, ttl: float) -> None:
        await self._run(lambda: self._redis.set(_ENTRY + key, value, px=int(ttl * 1000)))

    async def clear(self, prefix: str) -> int:
        batches = self._scan(prefix)
        return sum([await self._run(partial(self._redis.unlink, *keys)) async for keys in batches])

    async def count(self) -> int:
        return sum([len(keys) async for keys in self._scan("")])

    async def _scan(self, prefix: str) -> AsyncIterator[list[bytes | str]]:
        cursor = None
        while cursor != 0:
            scan = partial(self._redis.scan, cursor or 0, f"{_ENTRY}{prefix}*", count=1000)
            cursor, keys = await self._run(scan)
            if keys:
                yield keys

    async def check(self) -> None:
        await self.count()
