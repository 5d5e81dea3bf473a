"""Search a caller's collections, without the network. Methods raise `StoreError`."""

import logging
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

import anyio
from anyio.abc import TaskGroup
from anyio.to_thread import run_sync

from researchpack.flow.call import Progress, current_call
from researchpack.flow.errors import NotFound, ProviderError
from researchpack.flow.offload import GRACE
from researchpack.index.keywords import absent_from
from researchpack.index.terms import MOST_QUERY_TERMS
from researchpack.library import index, log_pages
from researchpack.library.collections import Collections
from researchpack.library.index_files import IndexFiles, PageSource
from researchpack.library.ranking import Candidate, LibraryPage, Ranking, rank
from researchpack.library.types import Collection, KeptPage
from researchpack.logs.book import Logbook
from researchpack.logs.entries import Unreadable
from researchpack.passages.literal import Occurrences, find_literal
from researchpack.passages.models import LocalModels
from researchpack.passages.rank import Closest, facets
from researchpack.store.types import BrokenStore
from researchpack.text.urls import clean_url, url_key
from researchpack.text.words import keywords, words

T = TypeVar("T")

CANDIDATES = 40  # passages for a facet, beside their neighbours
MOST_CANDIDATES = 200
LATEST_LOGS = 20  # that count as collections without being named; each must be read whole
INDEXING_SHARE = 0.8  # of the time that is left, which a search may spend waiting for its indexes
LINES_A_PAGE = 3  # that `find` shows, when several pages match

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Searched:
    """What a search covered."""

    collections: list[Collection]
    unindexed: list[str] = field(default_factory=list)  # names of those that it covered in part
    older_logs: int = 0  # left out


@dataclass(frozen=True)
class LibraryResults:
    searched: Searched
    ranking: Ranking


@dataclass(frozen=True)
class LiteralResults:
    searched: Searched
    found: list[tuple[int, LibraryPage, Occurrences]]  # each with its place in the list of pages
    possible: int  # pages in that list, which may hold the text
    examined: int  # the place up to which they were read


class Library:
    def __init__(
        self,
        collections: Collections,
        logbook: Logbook,
        folder: Path,
        models: LocalModels,
        background: TaskGroup,
    ) -> None:
        self._collections = collections
        self._logbook = logbook
        self._logs = log_pages.LogPages(logbook)
        self._files = IndexFiles(folder)
        self._models = models
        self._background = background

    async def scope(self, owner: str, name: str | None = None) -> Searched:
        """The collection of that name, and the log of that name. With no name, all of them."""
        stored, logs = await self.prune(owner)
        chosen = [each for each in stored if name in (None, each.name)]
        for log_name in logs[:LATEST_LOGS] if name is None else {name}.intersection(logs):
            try:
                saved = await self._logs.get(owner, log_name)
            except Unreadable:
                if name:
                    raise
                continue
            if saved and (saved.pages or name):
                chosen.append(saved)
        if name and not chosen:
            names = ", ".join(f'"{n}"' for n in [each.name for each in stored][:5] + logs[:3])
            hint = f"Your latest: {names}" if names else "Make one with crawl-site"
            raise NotFound(f'there is no collection named "{name}". {hint}')
        return Searched(chosen, older_logs=0 if name else len(logs[LATEST_LOGS:]))

    async def search(
        self, owner: str, name: str | None, query: str, deadline: float = math.inf
    ) -> LibraryResults:
        """The passages closest to the query, whose facets are separated by `|`."""
        asked = facets(query)
        wanted = max(2, min(CANDIDATES, MOST_CANDIDATES // max(len(asked), 1)))

        def look_up(db: Connection) -> list[list[Candidate]]:
            from researchpack.library.candidates import candidates  # NumPy is slow to import

            return [candidates(db, facet, wanted) for facet in asked]

        searched, answers = await self._ask(await self.scope(owner, name), look_up, deadline)
        found = {
            facet: [(each.name, c) for each, lists in answers for c in lists[at]]
            for at, facet in enumerate(asked)
        }
        refiner = self._models.refiner(len(asked))
        ranking = await run_sync(rank, found, wanted * 3 // 2, refiner, abandon_on_cancel=True)
        closest = await self._with_absent(ranking.closest, query, searched, deadline)
        return LibraryResults(searched, replace(ranking, closest=closest))

    async def find(
        self, owner: str, name: str | None, literal: str, start: int, room: int, deadline: float
    ) -> LiteralResults:
        """Pages with the most matches come first. It stops once their lines would fill `room`."""
        holding = partial(index.pages_holding, literal=literal)
        searched, answers = await self._ask(await self.scope(owner, name), holding, deadline)
        possible = [(count, page, each) for each, pages in answers for count, page in pages]
        possible.sort(key=lambda entry: (-entry[0], entry[1].url))
        found, at = [], start
        with anyio.move_on_at(deadline):
            while at < len(possible) and room > 0:
                _, page, collection = possible[at]
                for kept in await self._pages(collection, [page.url]):
                    lines = await run_sync(find_literal, kept.text, literal, abandon_on_cancel=True)
                    if lines.count:
                        found.append((at, LibraryPage(collection.name, *page), lines))
                        room -= sum(len(line.text) for line in lines.excerpts[:LINES_A_PAGE])
                at += 1
        return LiteralResults(searched, found, len(possible), at)

    async def page(
        self, owner: str, name: str | None, url: str
    ) -> tuple[Searched, LibraryPage, str]:
        """The newest stored copy, and its text."""
        collections = (await self.scope(owner, name)).collections
        copies = [(kept, each) for each in collections for kept in await self._pages(each, [url])]
        for each in [] if copies else collections:
            stamps = await self._source(each).stamps(each)
            urls = await run_sync(_spellings, url, [stamp.url for stamp in stamps])
            copies += [(kept, each) for kept in await self._pages(each, urls[:1])]
        if not copies:
            raise NotFound("no collection has a copy of that URL; raw-scrape-links can read it")
        kept, collection = max(copies, key=lambda copy: copy[0].fetched)
        page = LibraryPage(collection.name, kept.url, kept.title or "", kept.fetched)
        return Searched([replace(collection, pages=1, about={})]), page, kept.text

    async def refresh(self, owner: str, name: str, on_progress: Progress | None = None) -> None:
        """Index what is new in a crawl or a folder. A search does so too, but then has to wait."""
        if collection := await self._collections.get(owner, name):
            await self._refresh(collection, on_progress)

    async def prune(self, owner: str) -> tuple[list[Collection], list[str]]:
        """Delete the indexes of what has been deleted. Gives the collections and logs left."""
        stored, logs = await self._collections.all(owner), await self._logbook.names(owner)
        kept = [(each.kind, each.name) for each in stored] + [(log_pages.KIND, n) for n in logs]
        await self._files.keep_only(owner, kept)
        return stored, logs

    async def _ask(
        self, scope: Searched, work: Callable[[Connection], T], deadline: float
    ) -> tuple[Searched, list[tuple[Collection, T]]]:
        """Each index's answer. One that is not up to date in time answers with what it has."""
        now, answers, whole = anyio.current_time(), [], list[Collection]()

        async def ask(collection: Collection) -> T:
            def if_current(db: Connection) -> list[T]:
                return [work(db)] if index.state(db) == _state_of(collection) else []

            if found := await self._files.read(collection, if_current):
                whole.append(collection)
                return found[0]
            with anyio.move_on_at(now + INDEXING_SHARE * (deadline - now)) as waiting:
                await self._refresh(collection, current_call().advance)
            if waiting.cancelled_caught:
                self._background.start_soon(self._refresh_quietly, collection)
            answer = await self._files.read(collection, work)
            if not waiting.cancelled_caught:
                whole.append(collection)
            return answer

        with anyio.move_on_at(deadline + GRACE):  # those not reached are named with the unindexed
            for collection in scope.collections:
                try:
                    answers.append((collection, await ask(collection)))
                except BrokenStore:  # the damaged index has been deleted
                    answers.append((collection, await ask(collection)))
        unindexed = [each.name for each in scope.collections if each not in whole]
        return replace(scope, unindexed=unindexed), answers

    async def _with_absent(
        self, closest: Closest, query: str, searched: Searched, deadline: float
    ) -> Closest:
        """The ranker saw only some passages. Whether a term occurs nowhere, the indexes know."""
        named = {word for term in closest.absent for word in words(term)}
        plain = [word for word in keywords(query) if word.isascii() and word not in named]
        absent = [] if searched.unindexed else closest.absent + plain[:MOST_QUERY_TERMS]
        with anyio.move_on_at(deadline + GRACE) as looking:
            for collection in searched.collections:
                if absent:
                    absent = await self._files.read(collection, partial(absent_from, texts=absent))
        if looking.cancelled_caught:
            absent = []
        if set(closest.absent) <= set(absent):
            return replace(closest, absent=absent)
        return replace(closest, absent=absent, missing=[], weak=closest.weak + closest.missing)

    async def _refresh(self, collection: Collection, on_progress: Progress | None = None) -> None:
        try:
            await self._files.refresh(collection, self._source(collection), on_progress)
        except BrokenStore:  # the damaged index has been deleted
            await self._files.refresh(collection, self._source(collection), on_progress)

    async def _refresh_quietly(self, collection: Collection) -> None:
        try:
            await self._refresh(collection)
        except Exception as error:  # it would stop the server; the next search reports it
            log.warning("indexing failed: %s", error)

    async def _pages(self, collection: Collection, urls: Sequence[str]) -> list[KeptPage]:
        return await self._source(collection).pages(collection, urls)

    def _source(self, collection: Collection) -> PageSource:
        return self._logs if collection.kind == log_pages.KIND else self._collections


def _state_of(collection: Collection) -> tuple[str, int]:
    return collection.id, collection.revision


def _spellings(typed: str, urls: list[str]) -> list[str]:
    with suppress(ProviderError):  # a local file's is no web address
        typed = clean_url(typed)
    key = url_key(typed)
    return [url for url in urls if url_key(url) == key]
