"""Finds and reads a task's pages: on the web, or in one of the caller's collections."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple, Protocol

import anyio

from researchpack.flow.call import current_call
from researchpack.flow.errors import NotFound, ProviderError, TimedOut
from researchpack.library.search import Library
from researchpack.read.service import Readers
from researchpack.read.types import Reading
from researchpack.research.gather import Gatherer
from researchpack.research.source_score import date_of
from researchpack.search.filters import Filters, within
from researchpack.search.queries import scoped
from researchpack.search.service import Searchers
from researchpack.text.secrets import mask_urls

TASK_SECONDS, GRACE_SECONDS = 45, 3
UNREAD = "Could not read"

Admits = Callable[[str], bool]  # asked before a URL is read


class SourcePage(NamedTuple):
    url: str
    title: str
    text: str
    date: str = ""


@dataclass
class Haul:
    pages: list[SourcePage] = field(default_factory=list)  # best first
    problems: list[str] = field(default_factory=list)
    outage: str = ""  # why no search was answered


class Finder(Protocol):
    @property
    def tool(self) -> str:
        """The name under which its calls are logged."""

    async def find(
        self, queries: Sequence[str], links: Sequence[str], wanted: int, admits: Admits
    ) -> Haul: ...


@dataclass(frozen=True)
class WebFinder:
    searchers: Searchers
    readers: Readers
    filters: Filters
    has_free_reader: bool
    tool = "research"

    async def find(
        self, queries: Sequence[str], links: Sequence[str], wanted: int, admits: Admits
    ) -> Haul:
        haul = Haul()
        async with anyio.create_task_group() as tasks:
            for url in links:
                if self._is_on_site(url) and admits(url):
                    tasks.start_soon(self._follow, url, haul)
            if queries:
                await self._search(queries, wanted, admits, haul)
        return haul

    async def _search(
        self, queries: Sequence[str], wanted: int, admits: Admits, haul: Haul
    ) -> None:
        now = anyio.current_time()
        call = replace(current_call(), started=now, timeout=TASK_SECONDS, grace=GRACE_SECONDS)
        gatherer = Gatherer(
            self.searchers, self.readers, call, wanted, self.has_free_reader, admits
        )
        found = await gatherer.run(scoped(queries, "web", self.filters))
        failed = [answer for answer in found.answers if answer.error]
        haul.problems += [f"The search for {each.query} failed: {each.error}" for each in failed]
        if len(failed) == len(found.answers):
            haul.outage = f"searching failed ({failed[0].error})"
        pages = []
        for hit, reading in found.tried:
            if reading.page:
                document = reading.page.document
                title, date = document.title or hit.title, date_of(hit, document)
                pages.append(SourcePage(hit.url, title, document.text, date or ""))
            else:
                haul.problems.append(_unread(reading))
        haul.pages[:0] = pages

    async def _follow(self, url: str, haul: Haul) -> None:
        reading = Reading(url, error=TimedOut("timed out"))
        with anyio.move_on_after(TASK_SECONDS / 3):
            try:
                reading = await self.readers.read(url, paid=not self.has_free_reader)
            except ProviderError as error:
                reading = Reading(url, error=error)
        if page := reading.page:
            title, date = page.document.title, page.document.published
            haul.pages.append(SourcePage(url, title or "", reading.text, date or ""))
        else:
            haul.problems.append(_unread(reading))

    def _is_on_site(self, url: str) -> bool:
        sites, not_sites = self.filters.sites, self.filters.not_sites
        return (not sites or within(url, sites)) and not within(url, not_sites)


@dataclass(frozen=True)
class CollectionFinder:
    library: Library
    owner: str
    name: str
    tool = "library-search"

    async def find(
        self, queries: Sequence[str], links: Sequence[str], wanted: int, admits: Admits
    ) -> Haul:
        haul, urls = Haul(), list[str]()
        if queries:
            found = await self.library.search(self.owner, self.name, " | ".join(queries))
            hits = dict.fromkeys(hit.page.url for hit in found.ranking.hits)
            urls = list(islice(filter(admits, hits), wanted))
        for url in [*urls, *filter(admits, links)]:
            with suppress(NotFound):  # a link may lead out of the collection
                _, page, text = await self.library.page(self.owner, self.name, url)
                haul.pages.append(SourcePage(page.url, page.title, text))
        return haul


def _unread(reading: Reading) -> str:
    return mask_urls(f"{UNREAD} {reading.url} ({reading.error})")
