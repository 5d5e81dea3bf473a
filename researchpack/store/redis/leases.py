"""Leases on long work, in Redis."""

from typing import Any

from researchpack.store.redis.connection import PREFIX, Connection

_HOLD = """
    if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
    redis.call('SET', KEYS[1], ARGV[1])
    redis.call('PEXPIRE', KEYS[1], ARGV[2])
    return 1
"""


class RedisLeases:
    def __init__(self, connection: Connection) -> None:
        self._redis: Any = connection.redis
        self._run = connection.insist

    async def hold(self, name: str, holder: str, seconds: float) -> bool:
        key, milliseconds = f"{PREFIX}:work:{name}", int(seconds * 1000)
        return bool(await self._run(lambda: self._redis.eval(_HOLD, 1, key, holder, milliseconds)))
