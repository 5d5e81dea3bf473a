"""Patents from Serper's Google Patents, or else from a web search of that site."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from anyio.abc import TaskGroup

from researchpack.flow.call import current_call
from researchpack.flow.chain import run_chain
from researchpack.flow.errors import ProviderError
from researchpack.flow.gather import gather
from researchpack.papers.types import Patent, PatentSource, number_in
from researchpack.registry import Registry
from researchpack.search.filters import Filters
from researchpack.search.queries import ScopedQuery
from researchpack.search.service import Searchers
from researchpack.search.types import Hit
from researchpack.store.cache import Cache, Kind
from researchpack.text.dates import ANY_YEAR, Years, year_of
from researchpack.text.words import FILLER, words

SITE = "patents.google.com/patent"
FILTERED_PAGES = 3  # of Serper's, for each of ours, when filters will thin them out

_CHECKED = ("office", "assignee", "inventor", "years")  # on each of Serper's results
_DOTTED_FORM = re.compile(r" (?:[A-Z]\.){2,}$")  # S.A., N.V.
_LEGAL_FORMS = frozenset(
    "inc incorporated corp corporation co company ltd limited llc gmbh ag sa plc bv nv the".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class PatentQuery:
    text: str = ""
    office: str = ""  # US, EP, WO, ...
    assignee: str = ""
    inventor: str = ""
    cpc: str = ""
    years: Years = ANY_YEAR  # of publication
    page: int = 1

    @property
    def terms(self) -> str:
        """Plain words: Serper is not known to pass Google Patents' fields on."""
        return " ".join(filter(None, (self.text, self.assignee, self.inventor, self.cpc)))

    def named(self, *names: str) -> list[str]:
        """Which of these filters are set."""
        return [name for name in names if getattr(self, name)]

    def admits(self, patent: Patent) -> bool:
        return (
            patent.number.startswith(self.office)
            and _names(self.assignee, patent.assignee)
            and _names(self.inventor, patent.inventor)
            and self.years.admits(year_of(patent.publication_date or patent.grant_date))
        )


@dataclass(frozen=True)
class PatentResults:
    patents: list[Patent]
    via: str
    has_more: bool
    notes: tuple[str, ...] = ()  # in plain text
    age: float | None = None  # seconds in the cache


PATENTS = Kind("patents", tuple[Patent, ...], ttl=1800)


@dataclass(frozen=True)
class PatentSources:
    registry: Registry
    cache: Cache
    background: TaskGroup
    searchers: Searchers

    async def search(self, query: PatentQuery) -> PatentResults:
        if not self.registry.provider("serper").is_configured:
            return await self._on_the_web(query, "SERPER_API_KEY is not set")
        try:
            return await self._on_serper(query)
        except ProviderError as error:
            return await self._on_the_web(query, f"the patent search failed ({error})")

    async def _on_serper(self, query: PatentQuery) -> PatentResults:
        span = FILTERED_PAGES if query.named(*_CHECKED) else 1
        pages = range((query.page - 1) * span + 1, query.page * span + 1)
        work = partial(self._page, query.terms)
        results = await gather(self.background, pages, work, label="pages")
        failures = [result for result in results if isinstance(result, ProviderError)]
        if len(failures) == span:
            raise failures[0]
        answers = [result for result in results if not isinstance(result, ProviderError)]
        found = list({p.number or p.url: p for patents, _ in answers for p in patents}.values())
        kept = list(filter(query.admits, found))
        notes = list(_on_filters(query, found, kept))
        if failures:
            notes.append(f"{len(failures)} of {span} pages of results are missing ({failures[0]}).")
        age = max((age for _, age in answers if age is not None), default=None)
        return PatentResults(kept, "serper", bool(answers[-1][0]), tuple(notes), age)

    async def _page(self, terms: str, page: int) -> tuple[tuple[Patent, ...], float | None]:
        link = self.registry.link("serper", "search", PatentSource)
        work = partial(run_chain, [link.step(lambda serper: serper.search_patents(terms, page))])
        return await self.cache.get(PATENTS, f"{page} {terms}", work, fresh=current_call().fresh)

    async def _on_the_web(self, query: PatentQuery, why: str) -> PatentResults:
        filters = Filters(sites=(f"{SITE}/{query.office}".rstrip("/"),), page=query.page)
        [answer] = await self.searchers.search_all([ScopedQuery(query.terms, filters=filters)])
        if answer.error:
            raise answer.error
        results = answer.results
        notes = [f"A web search of Google Patents, as {why}. Read a result for its dates and PDF."]
        if as_terms := query.named("assignee", "inventor", "cpc"):
            notes.append(f"Sent as search terms, and not checked: {', '.join(as_terms)}.")
        if query.years:
            notes.append("Not applied: years.")
        if results.relaxed and results.hits:
            notes.append(f"No results as written; relaxed to: {results.relaxed}")
        if not (results.complete or results.hits):
            notes.append("Not every provider could be asked.")
        found: dict[str, Patent] = {}
        for patent in map(_patent, results.hits):  # each has a page for every language
            found.setdefault(patent.number, patent)
        patents = [patent for patent in found.values() if patent.number]
        all_notes = (*notes, *results.notes)
        return PatentResults(patents, results.provider, bool(results.hits), all_notes, answer.age)


def _on_filters(query: PatentQuery, found: list[Patent], kept: list[Patent]) -> Iterator[str]:
    if found and (checked := query.named(*_CHECKED)):
        yield f"Applied here: {', '.join(checked)}; {len(kept)} of {len(found)} results passed."
    # A firm's patents may be filed under another name, or in another script.
    others = Counter(p.assignee or "none" for p in found if not _names(query.assignee, p.assignee))
    if others:
        listed = "; ".join(f"{name[:80]} ({count})" for name, count in others.most_common(3))
        yield f"Left out for their assignee: {listed}."
    if query.inventor and len(kept) < len(found):
        yield "Results name only the first inventor; to find a co-inventor, name them in query."
    if query.cpc:
        yield "cpc was sent as a search term; results do not show their classes."


def _patent(hit: Hit) -> Patent:
    number = number_in(hit.url)
    title = hit.title.removeprefix(f"{number} - ").removesuffix(" - Google Patents")
    return Patent(number, title, hit.url, hit.snippet)


def _names(wanted: str, stated: str) -> bool:
    """Google Inc. is Google LLC, "Page, L." is Lawrence Page, and IBM is its three words."""
    need, have = _name_words(wanted), _name_words(stated)
    if need == ["".join(word[0] for word in have if word not in FILLER)]:
        return True
    shares_a_word = not need or not set(need).isdisjoint(have)
    return shares_a_word and all(
        any(word in (other, other[0]) or other == word[0] for other in have) for word in need
    )


def _name_words(name: str) -> list[str]:
    return [word for word in words(_DOTTED_FORM.sub("", name)) if word not in _LEGAL_FORMS]
