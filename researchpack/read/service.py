"""Reads a batch of URLs, each through its own run of the chain."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from typing import cast
from weakref import WeakValueDictionary

import anyio

from researchpack.flow.call import current_call
from researchpack.flow.errors import NotFound, Refused, Rejected
from researchpack.flow.gather import gather
from researchpack.flow.link import Link
from researchpack.flow.offload import preload
from researchpack.provider import Context
from researchpack.read.allowance import Allowance
from researchpack.read.attempts import DIRECT, Attempts, make_page
from researchpack.read.convert import convert, warm_up
from researchpack.read.types import Fetched, Guide, Page, Reader, Reading, SiteReader
from researchpack.registry import Registry
from researchpack.store.cache import Cache, Kind
from researchpack.store.published import Published
from researchpack.text.urls import clean_url, host_of, page_name, without_password

FileReader = Callable[[str], Fetched | None]  # None if the name is not a file's

PAGES = Kind(
    "page",
    Page,
    ttl=3600,
    worth_keeping=lambda page: not page.private,
    may_store=lambda page: not page.no_store,
)


class Readers:
    def __init__(
        self,
        context: Context,
        registry: Registry,
        cache: Cache,
        published: Published,
        read_file: FileReader | None,
        guide: Guide,
    ) -> None:
        self._names = registry.scrape_chain  # now, so that a chain with no key stops start-up
        self._read_file = read_file
        self._guide = guide
        self._context = context
        self._registry = registry
        self._cache = cache
        self._new_attempts = partial(Attempts, context, published)
        self._in_flight: WeakValueDictionary[Hashable, Attempts] = WeakValueDictionary()

    async def read_all(
        self,
        urls: Sequence[str],
        on_page: Callable[[str, Page], None] | None = None,
        *,
        up_to: float = 95,
    ) -> list[Reading]:
        """One reading for each URL, in order. `on_page(url, page)` gets good ones as they come."""
        # Calls that share a read in flight also share what is learned on the way.
        scopes, allowance = current_call().caller.scopes, Allowance()
        tried = {
            u: self._in_flight.setdefault((u, scopes), self._new_attempts(allowance)) for u in urls
        }
        listening = True

        async def read(url: str) -> Reading:
            reading = await self.read(url, attempts=tried[url])
            allowance.spend(len(reading.text))
            if on_page and listening and reading.page:
                on_page(url, reading.page)
            return reading

        try:
            results = await gather(self._context.background, urls, read, label="pages", up_to=up_to)
        finally:
            listening = False  # stragglers finish into the cache alone
        return [
            result
            if isinstance(result, Reading)
            else Reading(without_password(url), *tried[url].outcome(result))
            for url, result in zip(urls, results, strict=True)
        ]

    async def read(
        self, url: str, *, paid: bool = True, attempts: Attempts | None = None
    ) -> Reading:
        """A good page, or a `ProviderError`. Without `paid`, no hosted reader is asked."""
        if self._read_file and (file := await anyio.to_thread.run_sync(self._read_file, url)):
            return Reading(
                url, make_page(file, await convert(file), "file", self._context.settings)
            )
        address, call = clean_url(self._guide.url_of(url)), current_call()
        read = partial(self._fetch, paid=paid, attempts=attempts or self._new_attempts())
        fetch = partial(self._guide.follow, address, read)
        name = page_name(address)
        way = (paid, call.caller.scopes)  # even an error may tell of private content
        page, age = await self._cache.get(PAGES, name, fetch, fresh=call.fresh, way=way)
        # A hurried copy keeps its offsets for calls like the first. One with more time reads anew.
        had = page.document.hurried
        if age is not None and had is not None and call.deadline - anyio.current_time() > 2 * had:
            page, age = await self._cache.get(PAGES, name, fetch, fresh=True, way=way)
        if page.private and not call.caller.may(f"{page.reader}:private"):
            raise NotFound("not found, or private")
        return Reading(without_password(url), page, age=age)

    async def download(self, url: str) -> bytes:
        """A file as it is, straight from its site: hosted readers give only text."""
        if self._read_file and (file := await anyio.to_thread.run_sync(self._read_file, url)):
            return cast(bytes, file.body)
        if DIRECT not in self._names:
            raise Refused("pictures are fetched from this machine: add direct to SCRAPE_CHAIN")
        address = clean_url(url)
        response = await self._registry.link(DIRECT, "read", Reader).run(
            lambda _: self._context.clients.fetch(address, {"Accept": "*/*"}), key=host_of(address)
        )
        if not response.is_success:
            error = NotFound if response.status_code in (404, 410) else Rejected
            raise error(f"the site did not give the file (HTTP {response.status_code})")
        return response.content

    async def _fetch(self, url: str, paid: bool, attempts: Attempts) -> Page:
        sites = [link for link in self._sites if link.provider.handles(url)]
        readers = [link for link in self._chain if paid or not link.provider.is_hosted]
        return await attempts.follow(url, sites, readers)

    @cached_property
    def _chain(self) -> list[Link[Reader]]:
        preload(self._context.background, warm_up)
        return [self._registry.link(name, "read", Reader) for name in self._names]

    @cached_property
    def _sites(self) -> list[Link[SiteReader]]:
        names = self._registry.site_readers
        return [self._registry.link(name, "read", SiteReader) for name in names]
