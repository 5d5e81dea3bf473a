"""What search providers are asked, and what comes of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from researchpack.flow.errors import Blocked, Malformed, ProviderError
from researchpack.search.filters import UNFILTERED, Filters
from researchpack.text.escape import one_line

LONGEST_SNIPPET = 1000


@dataclass(frozen=True)
class Query:
    text: str
    filters: Filters = UNFILTERED
    engine: str | None = None  # for a provider that fronts several

    @property
    def with_sites(self) -> str:
        """The text, with the site filter as operators."""
        wanted = " OR ".join(f"site:{site}" for site in self.filters.sites)
        unwanted = (f"-site:{site}" for site in self.filters.not_sites)
        wanted = f"({wanted})" if len(self.filters.sites) > 1 else wanted
        return " ".join(filter(None, (self.text, wanted, *unwanted)))


@dataclass(frozen=True)
class Abilities:
    """What a provider does itself with one query. The rest is applied locally, or reported.

    `filters` names any of: hour, recent (the past day, week, month or year), dates, site,
    language, region, page, size, type, color, file_type.
    """

    filters: frozenset[str] = frozenset()
    most_results: int | None = None  # in one request; None if its page size is fixed
    operators: bool = True  # False moves `site:` terms from the text into the filters

    @classmethod
    def of(
        cls, filters: str, most_results: int | None = None, operators: bool = True
    ) -> "Abilities":
        return cls(frozenset(filters.split()), most_results, operators)


@dataclass(frozen=True)
class Image:
    url: str
    thumbnail: str | None = None
    width: int | None = None
    height: int | None = None

    @classmethod
    def of(cls, url: str, thumbnail: Any = None, width: Any = None, height: Any = None) -> "Image":
        sides = (int(side) if str(side).isdecimal() else 0 for side in (width, height))
        return cls(one_line(url), one_line(thumbnail or "") or None, *(s or None for s in sides))


@dataclass(frozen=True)
class Hit:
    url: str  # for an image, the page that shows it
    title: str = ""
    snippet: str = ""
    date: str | None = None  # as the provider words it
    image: Image | None = None
    ranks: tuple[tuple[str, int], ...] = ()  # in a merged search: each engine that found it, where

    @classmethod
    def of(
        cls, item: Mapping[str, Any], url: str, snippet: str, date: str, image: Image | None = None
    ) -> "Hit":
        """From a provider's JSON object, given the names of its fields."""

        def text(field: str, limit: int | None = None) -> str:
            return one_line(str(item.get(field) or ""), limit)  # a title can be a number

        return cls(
            text(url), text("title"), text(snippet, LONGEST_SNIPPET), text(date) or None, image
        )


@dataclass(frozen=True)
class Results:
    """One provider's answer to one query, best first. No hits means a true "nothing found"."""

    hits: tuple[Hit, ...] = ()
    related: tuple[str, ...] = ()
    provider: str = ""  # this and `relaxed` are set by the engine
    relaxed: str | None = None  # the rewritten query that found these hits
    complete: bool = True  # False if something may have been missed; such results are not cached
    notes: tuple[str, ...] = ()  # what was refused, adapted or not honoured, in plain text
    lacked: tuple[
        str, ...
    ] = ()  # of the provider's `Abilities`, those that this answer went without

    @classmethod
    def of(cls, items: Iterable[Mapping[str, Any]], url: str, snippet: str, date: str) -> "Results":
        return cls(tuple(Hit.of(item, url, snippet, date) for item in items))


@dataclass(frozen=True)
class Answer:
    """What became of one requested query."""

    query: str
    results: Results = Results()
    error: ProviderError | None = None
    age: float | None = None  # seconds in the cache
    filters: Filters = UNFILTERED


class Barred(Blocked, Malformed):
    """A bot check in place of results. It is not retried, and counts against the breaker."""


class AskAgain(ProviderError):
    """A refusal taught the adapter a limit of the account, which it will keep to from now on."""

    code = "INVALID_INPUT"


@runtime_checkable
class Searcher(Protocol):
    sources: tuple[str, ...]
    engines: tuple[str, ...]

    async def search(self, query: Query) -> Results: ...


@runtime_checkable
class FilteringSearcher(Searcher, Protocol):
    def abilities(self, query: Query) -> Abilities: ...


@runtime_checkable
class BatchSearcher(Searcher, Protocol):
    @property
    def batch_sizes(self) -> tuple[int, int]:
        """Queries a request: as a rule, and at most."""

    async def search_batch(self, queries: Sequence[Query]) -> Sequence[Results | ProviderError]:
        """The queries of one batch have the same source."""
