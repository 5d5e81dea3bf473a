"""Keyless search: several engines' result pages, each tried until one has results."""

from collections import defaultdict
from dataclasses import replace

import anyio

from researchpack.flow import errors
from researchpack.flow.breaker import FAILURES_TO_REST, Breaker
from researchpack.flow.limits import Policy
from researchpack.provider import Context, Provider
from researchpack.search.types import Abilities, Barred, Query, Results

from .ddgs_engines import locale, scrape

_REMEDY = "try later, or set SERPER_API_KEY or another search key"
# For each source, the package's engines that search it all, and the filters that each one lacks.
_ENGINES = {
    "web": {"duckduckgo": "", "yahoo": "year language region", "startpage": "language"},
    "news": {"duckduckgo": "", "yahoo": "year language region", "bing": "day year"},
    "images": {"duckduckgo": "", "bing": "language region size type color"},
}


class Ddgs(Provider):
    alias = "duckduckgo"
    sources = ("web", "news", "images")

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self._breakers = {source: {e: Breaker() for e in _ENGINES[source]} for source in _ENGINES}
        self._probing = anyio.Lock()

    def policy(self, role: str) -> Policy:
        # A burst from one address is what gets it blocked.
        return Policy(18, concurrency=min(self.settings.concurrency_search, 4))

    def abilities(self, query: Query) -> Abilities:
        filters = query.filters
        where = "language region" if locale(filters) else ""
        # To it, transparency is one more type.
        color = "" if filters.color == "transparent" and filters.image_type else "color"
        return Abilities.of(f"recent site page size type {color} {where}")

    async def search(self, query: Query) -> Results:
        breakers = self._breakers[query.filters.source]
        if all(breaker.resting for breaker in breakers.values()):
            # Asking prolongs a block, so one query tries one engine while the others wait for it.
            is_first = not self._probing.locked()
            async with self._probing:
                if is_first:
                    probe = min(breakers, key=lambda engine: breakers[engine].failures)
                    return await self._first_with_hits(query, probe)
        return await self._first_with_hits(query)

    async def _first_with_hits(self, query: Query, probe: str | None = None) -> Results:
        failures: dict[str, errors.ProviderError] = {}
        nothing = None
        for engine, breaker in self._breakers[query.filters.source].items():
            if breaker.reason and engine != probe and not breaker.admit():
                failures[engine] = breaker.reason
                continue
            try:
                results = await self._ask(engine, breaker, query)
            except errors.ProviderError as error:
                failures[engine] = error
                continue
            if results.hits:
                return results
            notes = (f"{_summary(failures)}; {_REMEDY}",) if failures else ()
            # An engine that has begun to doubt us may also say that it found nothing.
            nothing = nothing or Results(complete=False, notes=notes)
        if nothing:
            return nothing
        cause = failures[probe or next(iter(failures))]
        raise type(cause)(f"{_summary(failures)}; {_REMEDY}", retry_after=cause.retry_after)

    async def _ask(self, engine: str, breaker: Breaker, query: Query) -> Results:
        filters = query.filters
        lacked = _ENGINES[filters.source][engine].split()
        if filters.period and filters.period.covering() in lacked:
            lacked.append("recent")
            query = replace(query, filters=replace(filters, period=None))
        try:
            hits = await anyio.to_thread.run_sync(
                scrape, engine, query, self.settings.ddgs_base_url, abandon_on_cancel=True
            )
        except errors.ProviderError as error:
            breaker.fail(error, weight=FAILURES_TO_REST if isinstance(error, Barred) else 1)
            raise
        breaker.succeed()
        return Results(hits, lacked=tuple(lacked))


def _summary(failures: dict[str, errors.ProviderError]) -> str:
    engines = defaultdict(list)
    for engine, error in failures.items():
        engines[str(error)].append(engine)
    return "; ".join(f"{reason} at {', '.join(names)}" for reason, names in engines.items())
