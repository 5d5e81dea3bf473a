"""Runs a batch of queries, each through its own run of the chain."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import anyio

from researchpack.flow.batcher import Batcher
from researchpack.flow.call import current_call
from researchpack.flow.chain import ChainFailed, run_chain
from researchpack.flow.errors import Empty, ProviderError, Rejected, TooLarge
from researchpack.flow.gather import gather
from researchpack.flow.link import Link, OnStart, Step
from researchpack.provider import Context
from researchpack.registry import Registry
from researchpack.search.filters import Filters
from researchpack.search.fitting import Fit
from researchpack.search.fusion import merge
from researchpack.search.queries import ScopedQuery
from researchpack.search.routes import Route, Router
from researchpack.search.types import (
    Abilities,
    Answer,
    AskAgain,
    Barred,
    BatchSearcher,
    FilteringSearcher,
    Query,
    Results,
    Searcher,
)
from researchpack.store.cache import Cache, Kind
from researchpack.store.published import Published

SEARCHES = Kind("search", Results, ttl=1800, worth_keeping=lambda results: results.complete)
HEAD_START = 0.3  # seconds that the next provider has before a relaxed query runs beside it
LAST_CHANCE = 2.0  # seconds more that the query as written has once the relaxed one has hits
OUTRUN = "A provider was too slow with the query as written; engines=NAME asks one alone"


class Searchers:
    def __init__(
        self, context: Context, registry: Registry, cache: Cache, published: Published
    ) -> None:
        self._background = context.background
        self._router = Router(context.settings, registry)
        self._cache = cache
        self._published = published
        self._batchers: dict[tuple[str, str], Batcher[Searcher, Query, Results]] = {}

    async def search_all(
        self, queries: Sequence[ScopedQuery], *, up_to: float = 95
    ) -> list[Answer]:
        """An answer for each query. Raises `Rejected` if their engines or source are not set up."""
        # Each engine of a merge is an item of the batch, so a late one cannot cost the others.
        engines = {f: self._merged_engines(f) for f in {query.filters for query in queries}}
        plans = [{e: _only(query, e) for e in engines[query.filters]} for query in queries]
        items = [item for plan in plans for item in plan.values()]
        results = await gather(self._background, items, self._cached, label="queries", up_to=up_to)
        outcomes = iter(results)
        answers = []
        for query, plan in zip(queries, plans, strict=True):
            by_engine = {engine: _answer(query, next(outcomes)) for engine in plan}
            answers.append(by_engine.get("") or merge(by_engine))
        return answers

    async def search(self, query: ScopedQuery) -> Answer:
        """Hits or a true "nothing found". Otherwise a `ProviderError`."""
        if query.filters.strategy != "merge":
            return _answer(query, await self._cached(query))
        [answer] = await self.search_all([query], up_to=0)
        if answer.error:
            raise answer.error
        return answer

    def _merged_engines(self, filters: Filters) -> list[str]:
        routes = self._router.routes(filters)
        return [route.name for route in routes] if filters.strategy == "merge" else [""]

    async def _cached(self, query: ScopedQuery) -> tuple[Results, float | None]:
        name = repr(replace(query, filters=replace(query.filters, newest_first=False)))
        work = partial(self._written_or_relaxed, query)
        results, age = await self._cache.get(SEARCHES, name, work, fresh=current_call().fresh)
        await self._published.add(hit.url for hit in results.hits)
        return results, age

    async def _written_or_relaxed(self, query: ScopedQuery) -> Results:
        if not (text := query.relaxed()):
            return await self._whole_or_shortened(query)
        doubt, certainty = anyio.Event(), anyio.Event()
        patience = anyio.CancelScope()

        async def ask_relaxed() -> Results:
            await doubt.wait()
            with anyio.move_on_after(HEAD_START):
                await certainty.wait()
            try:
                found = await self._whole_or_shortened(replace(query, text=text))
            except ProviderError:
                return Results(complete=False)
            if found.hits:
                patience.deadline = anyio.current_time() + LAST_CHANCE
            return replace(found, relaxed=text)

        relaxed = self._background.create_task(ask_relaxed())
        written = Results(complete=False, notes=(OUTRUN,))
        try:
            with patience:
                written = await self._whole_or_shortened(query, on_empty=doubt.set)
            if written.hits:
                return written
            certainty.set()
            found = await relaxed
        finally:
            relaxed.cancel()
        notes = tuple(dict.fromkeys(written.notes + found.notes))
        return replace(found, complete=found.complete and written.complete, notes=notes)

    async def _whole_or_shortened(
        self, query: ScopedQuery, on_empty: Callable[[], None] = lambda: None
    ) -> Results:
        try:
            return await self._ask(query, on_empty)
        except ChainFailed as failure:
            refused = any(type(error) in (Rejected, TooLarge) for error in failure.errors.values())
            if not refused or not (text := query.shortened()):
                raise
            results = await self._ask(replace(query, text=text), on_empty)
            note = f"Shortened to {len(text)} characters after a refusal ({failure})"
            return replace(results, notes=(note, *results.notes))

    async def _ask(self, query: ScopedQuery, on_empty: Callable[[], None]) -> Results:
        empty: list[Results] = []

        async def ask(route: Route, on_start: OnStart) -> Results:
            request = partial(
                self._request, route.link, Query(query.text, query.filters, route.engine)
            )
            try:
                results = await request(on_start)
            except AskAgain:
                results = await request(on_start)
            results = replace(
                results,
                hits=tuple(filter(query.wants, results.hits)),
                provider=route.link.name,
                notes=tuple(f"{route.link.name}: {note}" for note in results.notes),
            )
            if results.hits:
                return results
            empty.append(results)
            on_empty()
            raise Empty("no results")

        routes = self._router.routes(query.filters)
        errors: dict[str, ProviderError] = {}
        try:
            results = await run_chain([Step(r.link, partial(ask, r)) for r in routes], errors)
        except ChainFailed:
            if not empty:
                raise
            results = Results(
                complete=len(empty) == len(routes) and all(each.complete for each in empty),
                notes=tuple(note for each in empty for note in each.notes),
            )
        # Outages are reported once for the call. A refusal belongs to its query.
        refusals = [
            f"{name}: passed over ({error})"
            for name, error in errors.items()
            if isinstance(error, Rejected) and not isinstance(error, Empty | Barred)
        ]
        return replace(results, notes=(*refusals, *results.notes))

    async def _request(self, link: Link[Searcher], query: Query, on_start: OnStart) -> Results:
        searcher = link.provider
        able = searcher.abilities(query) if isinstance(searcher, FilteringSearcher) else Abilities()
        fit = Fit(query, able)
        if not isinstance(searcher, BatchSearcher):
            return fit.finish(await link.run(lambda _: searcher.search(fit.sent), on_start))
        key = link.name, query.filters.source
        if key not in self._batchers:
            usual, most = searcher.batch_sizes
            self._batchers[key] = Batcher(
                link, searcher.search_batch, self._background, usual=usual, most=most
            )
        return fit.finish(await self._batchers[key].submit(fit.sent, on_start))


def _only(query: ScopedQuery, engine: str) -> ScopedQuery:
    if not engine:
        return query
    return replace(query, filters=replace(query.filters, engines=(engine,), strategy="fallback"))


def _answer(query: ScopedQuery, outcome: tuple[Results, float | None] | ProviderError) -> Answer:
    if isinstance(outcome, ProviderError):
        return Answer(query.text, error=outcome, filters=query.filters)
    results, age = outcome
    return Answer(query.text, results, age=age, filters=query.filters)
