"""Crawls as long work: a call leaves an order in the store, and any replica carries it out."""

import hashlib
import logging
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import partial
from typing import Any

import anyio

from researchpack.crawl.crawler import Crawler
from researchpack.crawl.frontier import load_leads
from researchpack.crawl.orders import is_done, next_order, order_of
from researchpack.crawl.parsing import convert_page
from researchpack.crawl.scope import page_key, site_of
from researchpack.crawl.summary import CrawlSummary, summarise
from researchpack.crawl.types import CrawlOrder
from researchpack.crawl.visitor import SiteVisitor
from researchpack.flow.call import current_call
from researchpack.flow.errors import NotFound, ProviderError, Refused
from researchpack.library.collections import CollectionGone, Collections, LibraryFull
from researchpack.library.search import Library
from researchpack.library.types import Collection
from researchpack.logs.book import LONGEST_NAME
from researchpack.provider import Context
from researchpack.read.attempts import DIRECT
from researchpack.read.convert import WARM_UP_PAGE
from researchpack.read.pool import WorkerPool
from researchpack.read.service import Readers
from researchpack.registry import Registry
from researchpack.store.long_work import LongWork
from researchpack.store.types import StoreError

KIND = "crawl"
INDEX_INTERVAL = 0.5  # seconds

log = logging.getLogger(__name__)


def name_for(url: str) -> str:
    """The site and the folder, such as docs.python.org/3/library."""
    site, *segments = page_key(url).partition("?")[0].casefold().split("/")
    if segments and segments[-1].rpartition(".")[2] in ("html", "htm", "php", "aspx", "xml", "txt"):
        segments.pop()
    name = "/".join([site, *segments])
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 9]}-{digest}"


class Crawls:
    """Of the current call's caller. Methods raise `ProviderError` and `StoreError`."""

    def __init__(
        self,
        context: Context,
        registry: Registry,
        readers: Readers,
        collections: Collections,
        library: Library,
        long_work: LongWork,
    ) -> None:
        self._context = context
        self._registry = registry
        self._readers = readers
        self._collections = collections
        self._library = library
        self._long_work = long_work
        self._workers = WorkerPool()

    async def crawl(self, name: str, asked: Mapping[str, Any], until: float) -> CrawlSummary:
        """Start, continue or repeat a crawl. `asked` has the given fields of the plan."""
        if DIRECT not in self._registry.scrape_chain:
            raise Refused("a crawl contacts the site itself, so SCRAPE_CHAIN must have direct")
        collection = await self._open(name, asked.get("url"))
        order = next_order(collection, asked)
        await self._collections.write(collection, about={"order": asdict(order)})
        work, how_far = partial(self._work, name), partial(self._how_far, name)
        # Work that was just ending has not seen the order.
        while await self._long_work.attend(f"{KIND}:{name}", work, until, how_far):
            if is_done(await self._get(name)):
                break
        return await self.summary(name)

    async def summary(self, name: str) -> CrawlSummary:
        collection = await self._get(name)
        order, has_ended = order_of(collection), is_done(collection)
        if not order:
            raise NotFound(f'"{name}" has not been crawled')
        state = await self._collections.state(collection)
        stamps = await self._collections.stamps(collection)
        if has_ended:
            await self._collections.write(collection, about={"reported": order.id})
        return await anyio.to_thread.run_sync(
            lambda: summarise(collection, order.plan, load_leads(state), stamps, has_ended)
        )

    async def delete(self, name: str) -> Collection:
        """Of any kind. A crawl on another replica ends at its next write."""
        owner = current_call().caller.id
        collection = await self._collections.delete(owner, name)
        await self._long_work.stop(f"{KIND}:{name}")
        await self._library.prune(owner)
        if not collection:
            raise NotFound(f'there is no crawl or folder named "{name}"')
        return collection

    async def _get(self, name: str) -> Collection:
        if collection := await self._collections.get(current_call().caller.id, name):
            return collection
        raise CollectionGone(f'there is no collection named "{name}": give a url to crawl')

    async def _open(self, name: str, url: str | None) -> Collection:
        owner = current_call().caller.id
        if url:
            collection = await self._collections.create(owner, name, KIND, url)
        else:
            collection = await self._get(name)
        sites = {site_of(x) for x in (collection.source, collection.about.get("folder")) if x}
        if collection.kind != KIND or (url and site_of(url) not in sites):
            raise Refused(f'"{name}" holds {collection.source}: choose another collection')
        return collection

    async def _how_far(self, name: str) -> tuple[float, str]:
        collection = await self._get(name)
        order, about = order_of(collection), collection.about
        assert order
        read = max(about.get("read", 0) - order.read_before, 0)
        total = min(order.plan.max_pages, read + about.get("waiting", 0))
        if about.get("carrying_out") != order.id:
            return 0, "starting"
        # Against the limit, as the number of addresses known may yet grow.
        return 1 + 94 * read / order.plan.max_pages, f"{read:,} of {total:,} pages"

    async def _work(self, name: str) -> None:
        current_call().fresh = True  # a browser's copy from the cache would hide a change
        while not is_done(collection := await self._get(name)):
            try:
                await self._carry_out(collection)
            except ProviderError:
                with suppress(ProviderError):
                    if not (now := await self._get(name)).pages and now.id == collection.id:
                        await self._collections.delete(now.owner, name)
                raise

    async def _carry_out(self, collection: Collection) -> None:
        """Until it is done, or another order replaces it."""
        order = order_of(collection)
        assert order
        state = await self._collections.state(collection)
        leads = await anyio.to_thread.run_sync(load_leads, state)
        del state
        ending: dict[str, Any] = {"done": order.id}
        with ExitStack() as manners:
            readers = self._readers if self._has_other_readers() else None
            visitor = SiteVisitor(self._context, self._workers, readers, manners)
            crawler = Crawler(order, self._collections, collection, leads, visitor, self._workers)
            try:
                await self._run(crawler, order)
            except LibraryFull as error:
                ending["stopped"] = str(error)
        if order_of(crawler.saver.collection) == order:
            await self._index(collection)
            await self._collections.write(collection, about=ending)

    async def _run(self, crawler: Crawler, order: CrawlOrder) -> None:
        saver = crawler.saver

        async def keep_saving() -> None:
            while order_of(saver.collection) == order:
                await saver.save_soon()
            tasks.cancel_scope.cancel()

        async def keep_indexing() -> None:
            while True:
                await anyio.sleep(INDEX_INTERVAL)
                await self._index(saver.collection)

        try:
            async with self._workers.kept_running(), anyio.create_task_group() as tasks:
                for each in (keep_saving, keep_indexing, self._warm_up, self._warm_up):
                    tasks.start_soon(each)
                await crawler.crawl()
                await saver.save()
                tasks.cancel_scope.cancel()
        except ExceptionGroup as group:
            error: Exception = group
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            raise error from None

    async def _warm_up(self) -> None:
        """A worker takes longer to start than robots.txt and the first page to arrive."""
        with suppress(ProviderError):
            await self._workers.run(convert_page, WARM_UP_PAGE)

    async def _index(self, collection: Collection) -> None:
        try:
            await self._library.refresh(collection.owner, collection.name)
        except (StoreError, ProviderError) as error:  # a search will try again, and report it
            log.debug("indexing failed: %s", error)

    def _has_other_readers(self) -> bool:
        may_pay = self._context.settings.crawl_hosted_readers
        others = (name for name in self._registry.scrape_chain if name != DIRECT)
        return any(may_pay or not self._registry.provider(name).reader_url for name in others)
