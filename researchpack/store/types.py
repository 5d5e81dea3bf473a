"""What the cache needs from a store that several processes share."""

from typing import Protocol


class StoreError(Exception):
    """The store cannot be reached or written. The message is shown to users."""


class BrokenStore(StoreError):
    """It will fail again until someone mends it, as when its file is damaged or read-only."""


class CacheStore(Protocol):
    async def get(self, key: str) -> bytes | None: ...

    async def put(self, key: str, value: bytes, ttl: float) -> None: ...

    async def clear(self, prefix: str) -> int:
        """Drop the entries whose keys start so, and count them."""

    async def count(self) -> int: ...

    async def check(self) -> None:
        """Raise `StoreError` if any of it cannot be used. This may take seconds."""


class Leases(Protocol):
    async def hold(self, name: str, holder: str, seconds: float) -> bool:
        """Take or renew a lease, unless another holds it. Holding it for 0 seconds frees it."""
