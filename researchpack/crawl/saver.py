"""Writes a crawl's pages and state together, so that it can be killed between any two writes."""

from collections.abc import Callable
from typing import Any

import anyio

from researchpack.library.collections import Collections
from researchpack.library.types import Collection, KeptPage

INTERVAL = 0.05  # seconds between writes, for pages to gather
IDLE_INTERVAL = 1.0  # and when none arrives; a write also shows whether the order has changed
MOST_UNSAVED = 8  # pages, past which the crawl waits for the store


class Saver:
    """`state` gives what has changed, and `about` the whole summary."""

    def __init__(
        self,
        collections: Collections,
        collection: Collection,
        state: Callable[[], dict[str, Any]],
        about: Callable[[], dict[str, Any]],
    ) -> None:
        self.collection = collection
        self.pages: list[KeptPage] = []
        self.removed: list[str] = []
        self.unchanged: list[str] = []
        self._collections = collections
        self._state = state
        self._about = about
        self._turn = anyio.Lock()

    async def save(self) -> None:
        async with self._turn:
            await self._write()

    async def save_soon(self) -> None:
        for _ in range(round(IDLE_INTERVAL / INTERVAL)):
            await anyio.sleep(INTERVAL)
            if self.pages or self.unchanged:
                break
        await self.save()

    async def keep_up(self) -> None:
        if len(self.pages) >= MOST_UNSAVED:
            async with self._turn:
                if len(self.pages) >= MOST_UNSAVED:
                    await self._write()

    async def _write(self) -> None:
        pages, removed, unchanged = self.pages, self.removed, self.unchanged
        self.pages, self.removed, self.unchanged = [], [], []
        self.collection = await self._collections.write(
            self.collection,
            pages,
            removed=removed,
            unchanged=unchanged,
            state=self._state(),
            about=self._about(),
        )
