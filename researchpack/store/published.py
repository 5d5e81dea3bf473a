"""The URLs that searches have returned. Whatever they look like, they are no secret."""

from collections.abc import Iterable

from cachetools import LRUCache

from researchpack.store.cache import Cache, Kind
from researchpack.text.secrets import has_secret
from researchpack.text.urls import page_name

MOST_URLS = 20_000
_MARKS = Kind("published", bool, ttl=24 * 3600, worth_keeping=bool)


class Published:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._urls: LRUCache[str, None] = LRUCache(MOST_URLS)

    async def add(self, urls: Iterable[str]) -> None:
        for name in map(page_name, urls):
            if name not in self._urls and has_secret(name):  # few, so other processes are told
                await self._mark(name, True)
            self._urls[name] = None

    async def has(self, url: str) -> bool:
        """A fragment that the search did not give may still be a secret."""
        name = page_name(url)
        if has_secret(url.removeprefix(name)):
            return False
        return name in self._urls or await self._mark(name, False)

    async def _mark(self, name: str, published: bool) -> bool:
        """The stored mark. Only a true one is stored."""

        async def mark() -> bool:
            return published

        return (await self._cache.get(_MARKS, name, mark, way=published))[0]
