"""Research logs in Redis: a list of entries and a hash of pages for each, and an owner's index."""

import hashlib
import time
from collections.abc import Mapping
from typing import Any

from researchpack.logs.types import Address, Row
from researchpack.store.redis.connection import PREFIX, Connection

_DELETE = """
    if redis.call('LINDEX', KEYS[1], 0) == ARGV[1] then
        redis.call('DEL', KEYS[1], KEYS[2])
        redis.call('ZREM', KEYS[3], ARGV[2])
    end
"""


class RedisLogs:
    def __init__(self, connection: Connection) -> None:
        self._redis: Any = connection.redis
        self._run = connection.insist  # unlike the cache, a log has nowhere else to go

    async def append(
        self, log: Address, record: str, pages: Mapping[str, str], cursor: int
    ) -> list[Row]:
        transaction = self._redis.pipeline()
        transaction.rpush(_entries(log), record)
        transaction.zadd(_index(log.owner), {log.name: time.time()})
        if pages:
            transaction.hset(_pages(log), mapping=pages)
        transaction.lrange(_entries(log), cursor, -1)
        return _rows((await self._run(transaction.execute))[-1], cursor)

    async def rows(self, log: Address, cursor: int = 0) -> list[Row]:
        return _rows(await self._run(lambda: self._redis.lrange(_entries(log), cursor, -1)), cursor)

    async def page(self, log: Address, digest: str) -> str | None:
        text = await self._run(lambda: self._redis.hget(_pages(log), digest))
        return None if text is None else text.decode()

    async def names(self, owner: str) -> list[str]:
        names = await self._run(lambda: self._redis.zrange(_index(owner), 0, -1, desc=True))
        return [name.decode() for name in names]

    async def delete(self, log: Address, first_record: str) -> None:
        keys = (_entries(log), _pages(log), _index(log.owner))
        await self._run(lambda: self._redis.eval(_DELETE, len(keys), *keys, first_record, log.name))


def _rows(records: list[bytes], cursor: int) -> list[Row]:
    return [Row(position, record.decode()) for position, record in enumerate(records, cursor)]


def _index(owner: str) -> str:
    """Hashed, so that no owner's id can spell another's key."""
    return f"{PREFIX}:logs:{hashlib.sha256(owner.encode()).hexdigest()}"


def _entries(log: Address) -> str:
    return f"{_index(log.owner)}:entries:{log.name}"


def _pages(log: Address) -> str:
    return f"{_index(log.owner)}:pages:{log.name}"
