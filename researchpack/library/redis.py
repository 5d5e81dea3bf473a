"""Collections in Redis: an owner's hash of headers, and for each part a hash and its revisions."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from researchpack.library.types import Collection, Part
from researchpack.store.redis.connection import PREFIX, Connection

_PARTS: tuple[Part, ...] = get_args(Part)
# KEYS: the headers, then each part's values and revisions.
# ARGV: name, old header, new header, revision, then (number of a part, key, value) for each value.
_COMMIT = """
    if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 0 end
    if ARGV[3] == '' then
        redis.call('HDEL', KEYS[1], ARGV[1])
        redis.call('UNLINK', unpack(KEYS, 2))
        return 1
    end
    redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
    for i = 5, #ARGV, 3 do
        local values, revisions = KEYS[2 * ARGV[i] + 2], KEYS[2 * ARGV[i] + 3]
        if ARGV[i + 2] == '' then
            redis.call('HDEL', values, ARGV[i + 1])
            redis.call('ZREM', revisions, ARGV[i + 1])
        else
            redis.call('HSET', values, ARGV[i + 1], ARGV[i + 2])
            redis.call('ZADD', revisions, ARGV[4], ARGV[i + 1])
        end
    end
    return 1
"""


class RedisCollections:
    def __init__(self, connection: Connection) -> None:
        self._redis: Any = connection.redis
        self._run = connection.insist

    async def headers(self, owner: str) -> dict[str, str]:
        found = await self._run(lambda: self._redis.hgetall(_headers(owner)))
        return {name.decode(): header.decode() for name, header in found.items()}

    async def commit(
        self,
        collection: Collection,
        old_header: str,
        new_header: str,
        values: Mapping[Part, Mapping[str, bytes]],
    ) -> bool:
        keys = [_headers(collection.owner)]
        keys += [key for part in _PARTS for key in _keys(collection.id, part)]
        arguments: list[object] = [collection.name, old_header, new_header, collection.revision]
        for part, items in values.items():
            for item in items.items():
                arguments += (_PARTS.index(part), *item)
        done = await self._run(lambda: self._redis.eval(_COMMIT, len(keys), *keys, *arguments))
        return bool(done)

    async def get(self, collection_id: str, part: Part, keys: Sequence[str]) -> dict[str, bytes]:
        name, _ = _keys(collection_id, part)
        values = await self._run(lambda: self._redis.hmget(name, keys)) if keys else []
        return {key: value for key, value in zip(keys, values, strict=True) if value}

    async def scan(self, collection_id: str, part: Part, since: int) -> dict[str, bytes]:
        _, revisions = _keys(collection_id, part)
        keys = await self._run(lambda: self._redis.zrangebyscore(revisions, f"({since}", "+inf"))
        return await self.get(collection_id, part, [key.decode() for key in keys])


def _headers(owner: str) -> str:
    return f"{PREFIX}:collections:{hashlib.sha256(owner.encode()).hexdigest()}"


def _keys(collection_id: str, part: Part) -> tuple[str, str]:
    values = f"{PREFIX}:collection:{collection_id}:{part}"
    return values, f"{values}:revisions"
