"""Writes a crawl's pages and state together, so that it can be killed between any two writes."""

from collections.abc import Callable
from typing import Any

import anyio

from researchpack.library.collections import Collections
from researchpack.library.types import Collection, KeptPage

INTERVAL = 0.04  # seconds between writes, for pages to gather
IDLE_INTERVAL = 1.0  # and when none arrives; a write also shows whether the order has changed


class Saver:
    """`state` gives what has changed, and `about` the whole summary."""

    def __init__(
        self,
        collections: Collections,
        collection: Collection,
        state: Callable[[], dict[str, Any]],
        about: Callable[[], dict[str, Any]],
        on_saved: Callable[[], None],
    ) -> None:
        self.collection = collection
        self.pages: list[KeptPage] = []
        self.removed: list[str] = []
        self.unchanged: list[str] = []
        self._collections = collections
        self._state = state
        self._about = about
        self._on_saved = on_saved
        self._turn = anyio.Lock()
        self._writing = 0

    @property
    def unsaved(self) -> int:
        return len(self.pages) + self._writing

    async def save_soon(self) -> None:
        for _ in range(round(IDLE_INTERVAL / INTERVAL)):
            await anyio.sleep(INTERVAL)
            if self.pages or self.unchanged:
                break
        await self.save()

    async def save(self) -> None:
        async with self._turn:
            pages, removed, unchanged = self.pages, self.removed, self.unchanged
            self.pages, self.removed, self.unchanged = [], [], []
            self._writing = len(pages)
            self.collection = await self._collections.write(
                self.collection,
                pages,
                removed=removed,
                unchanged=unchanged,
                state=self._state(),
                about=self._about(),
            )
            self._writing = 0
            self._on_saved()
