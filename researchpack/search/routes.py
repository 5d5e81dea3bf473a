"""Which providers a search goes to, and in what order."""

from collections.abc import Iterable
from dataclasses import dataclass

from researchpack.flow.errors import Rejected
from researchpack.flow.link import Link
from researchpack.provider import Provider
from researchpack.registry import KEYLESS_SEARCHERS, SEARCHERS, Registry
from researchpack.search.filters import Filters
from researchpack.search.types import Searcher
from researchpack.settings import Settings

_SPELLINGS = {"duck": "duckduckgo", "ddg": "duckduckgo", "searx": "searxng"}


@dataclass(frozen=True)
class Route:
    link: Link[Searcher]
    name: str  # as `engines` takes it
    engine: str | None = None  # for a provider that fronts several

    def expected_wait(self) -> tuple[bool, float]:
        """Healthy before failing, then by recent latency, guessed until there is some."""
        link = self.link
        latency = link.latency() or link.policy.patience / 2
        return link.breaker.reason is not None, latency + link.gate.delay()


class Router:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        self._settings = settings
        self._registry = registry
        self._chain = registry.search_chain

    def routes(self, filters: Filters) -> list[Route]:
        """Raises `Rejected`, with the remedy, if the search cannot be made as asked."""
        if filters.source == "google-docs":
            return [self._google_docs(filters)]
        named = [self._route(name) for name in filters.engines or self._chain]
        able = [route for route in named if filters.source in route.link.provider.sources]
        if filters.engines and (unable := [route.name for route in named if route not in able]):
            raise Rejected(f"engines: {unable[0]} does not search {filters.source}")
        if not able:
            unset = set(self._settings.search_chain) - set(self._chain)
            remedies = [self._registry.provider(name).remedy for name in SEARCHERS if name in unset]
            remedy = " or ".join([*remedies, "add ddgs, which needs no key, to SEARCH_CHAIN"])
            raise Rejected(f"no provider in use searches {filters.source}; {remedy}")
        if filters.strategy == "merge":
            able = [each for route in able for each in self._each_engine(route)]
        if filters.strategy == "fastest":
            able.sort(key=Route.expected_wait)
        return list({route.link.name: route for route in able}.values())

    def _google_docs(self, filters: Filters) -> Route:
        if set(filters.engines) - {"google-docs"}:
            raise Rejected("engines: google-docs is a source with one engine, so leave this out")
        if not (docs := self._registry.provider("google-docs")).is_configured:
            raise Rejected(f"source: google-docs is not set up; {docs.remedy}")
        return Route(self._registry.link(docs.name, "search", Searcher), docs.name)

    def _route(self, name: str) -> Route:
        name = _SPELLINGS.get(name, name)
        if not (serving := self._serving(name, self._chain)):
            raise Rejected(f"engines: {self._why_not(name)}. In use: {self._in_use()}")
        provider = serving[0]
        if name in provider.engines:
            return self._engine(provider.name, name)
        return Route(self._registry.link(provider.name, "search", Searcher), provider.name)

    def _serving(self, name: str, among: Iterable[str]) -> list[Provider]:
        """The providers that a name may stand for, with those that front such an engine first."""
        providers = [self._registry.provider(each) for each in among]
        fronting = [each for each in providers if name in each.engines]
        return fronting + [each for each in providers if name in (each.name, each.alias)]

    def _engine(self, provider: str, engine: str) -> Route:
        """Engines are blocked and slow one by one, so each has a link of its own."""
        link = self._registry.link(provider, f"search:{engine}", Searcher, f"{provider}/{engine}")
        return Route(link, engine, engine)

    def _each_engine(self, route: Route) -> list[Route]:
        engines = () if route.engine else route.link.provider.engines
        return [self._engine(route.name, engine) for engine in engines] or [route]

    def _why_not(self, name: str) -> str:
        if name == "google-docs":
            return "google-docs is a source, so use source=google-docs"
        if serving := self._serving(name, {*SEARCHERS, *KEYLESS_SEARCHERS}):
            return f"{name} is not set up; {' or '.join(map(_remedy, serving))}"
        return f"there is no engine named {name}"

    def _in_use(self) -> str:
        providers = map(self._registry.provider, self._chain)
        engines = [name for each in providers for name in (*each.engines, each.alias) if name]
        return ", ".join(dict.fromkeys([*self._chain, *engines]))


def _remedy(provider: Provider) -> str:
    return f"add {provider.name} to SEARCH_CHAIN" if provider.is_configured else provider.remedy
