"""The way to Redis. After a failure, only what `insist`s waits on it until it answers a ping."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import anyio
from anyio.abc import TaskGroup
from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.lock import Lock

from researchpack.settings import SettingsError
from researchpack.store.types import StoreError

T = TypeVar("T")

PREFIX = "researchpack"
TIMEOUT = 2.0  # seconds for one command
PROBE_INTERVAL = 0.5  # seconds between pings while it is down
LEASE = 9.0  # seconds for which a replica that died keeps its locks

log = logging.getLogger(__name__)


class Connection:
    def __init__(self, url: str, background: TaskGroup) -> None:
        timeouts: dict[str, Any] = {"socket_timeout": TIMEOUT, "socket_connect_timeout": TIMEOUT}
        try:
            self.pool = BlockingConnectionPool.from_url(url, timeout=TIMEOUT, **timeouts)
        except ValueError:
            raise SettingsError("STORE_URL: not a Redis URL; percent-encode a password") from None
        self.redis = Redis.from_pool(self.pool)
        self.background = background
        self.up = True
        self.leases: set[Lock] = set()  # renewed for as long as they are in here
        background.start_soon(self._renew_leases)

    async def run(self, command: Callable[[], Awaitable[T]]) -> T:
        """Raises `StoreError`."""
        if not self.up:
            raise StoreError("the store is down")
        return await self.insist(command)

    async def insist(self, command: Callable[[], Awaitable[T]]) -> T:
        """Try even if it was down a moment ago. A command is never sent twice."""
        try:
            # The client cannot clean up inside a cancelled scope. Its own timeouts bound it.
            with anyio.CancelScope(shield=True):
                answer = await command()
        except (exceptions.ConnectionError, exceptions.TimeoutError, OSError) as error:
            self._lost(error)
            raise StoreError("the store is down") from error
        except exceptions.RedisError as error:  # such as full, or read-only
            raise StoreError(f"the store refused: {error}") from error
        return answer

    async def attempt(self, command: Callable[[], Awaitable[T]]) -> T | None:
        """None if the store could not do it."""
        with suppress(StoreError):
            return await self.run(command)
        return None

    async def aclose(self) -> None:
        await self.redis.aclose()

    def _lost(self, error: Exception) -> None:
        if self.up:
            self.up = False
            log.warning("the store is down, so cache and limits are local: %s", error)
            self.background.start_soon(self._await_return)

    async def _await_return(self) -> None:
        while not self.up:
            await anyio.sleep(PROBE_INTERVAL)
            with suppress(exceptions.RedisError, OSError):
                self.up = await self.redis.ping()
        log.info("the store is back")

    async def _renew_leases(self) -> None:
        while True:
            await anyio.sleep(LEASE / 3)
            for lease in list(self.leases):
                await self.attempt(lease.reacquire)
