"""What the search tools share."""

import re
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from researchpack.flow.call import Call
from researchpack.render.reply import Report
from researchpack.search.filters import (
    Filters,
    Strategy,
    parse_language,
    parse_region,
    parse_sites,
)
from researchpack.search.queries import Scope, scoped
from researchpack.search.types import Answer
from researchpack.text.dates import Years, parse_period
from researchpack.tools.base import Fetching, R_co
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import AsList, Offset, Term, Text, Texts, choice, readable_by

LEAST_CHARS, CHARS_A_QUERY = 12_000, 1200  # of a list of results, unless `max_chars` is given


def _names(values: list[str] | None) -> list[str]:
    return re.findall(r"[\w-]+", " ".join(values or ()).lower())


SourceName = Annotated[Literal["web", "news", "google-docs"], choice("web")]
StrategyName = Annotated[
    Strategy,
    choice("fallback", any="fallback", fast="fastest", balanced="merge"),
    Field(description="merge asks all engines."),
]
Engines = Annotated[
    Annotated[list[Text], AsList] | None,
    AfterValidator(_names),
    Field(description="E.g. serper, bing."),
]
TimeRange = Annotated[
    Term,
    readable_by(parse_period),
    Field(description="week, 3 months, 2025, since 2025-03-01, or DATE..DATE."),
]
Site = Annotated[Term, readable_by(parse_sites), Field(description="Domains; -x.com excludes.")]
YearRange = Annotated[Term, readable_by(Years.parse)]
Language = Annotated[Term, readable_by(parse_language), Field(description="E.g. de.")]
Region = Annotated[Term, readable_by(parse_region), Field(description="E.g. US.")]
PerQuery = Annotated[int, Field(ge=1, le=100)] | None
PageNumber = Annotated[int, Field(ge=1, le=100, description="Further results, by a new search.")]


def typed_filters(
    *,
    time_range: str | None = None,
    site: str | None = None,
    language: str | None = None,
    region: str | None = None,
    engines: list[str] | None = None,
    **others: Any,
) -> Filters:
    """From a tool's parameters. `others` are fields of `Filters`."""
    sites, not_sites = parse_sites(site) if site else ((), ())
    return Filters(
        period=parse_period(time_range) if time_range else None,
        sites=sites,
        not_sites=not_sites,
        language=parse_language(language) if language else None,
        region=parse_region(region) if region else None,
        engines=tuple(engines or ()),
        **others,
    )


@dataclass(frozen=True)
class Searching(Fetching[R_co]):
    keywords: Annotated[
        Texts, Field(description="Distinct queries, sent as written; operators work.")
    ]
    _: KW_ONLY
    source: SourceName = "web"
    time_range: TimeRange = None
    site: Site = None
    language: Language = None
    region: Region = None
    sort: Annotated[Literal["relevance", "date"], choice("relevance", newest="date")] = "relevance"
    results_per_query: PerQuery = None
    page: PageNumber = 1
    engines: Engines = None
    strategy: StrategyName = "fallback"
    offset: Offset = 0

    def filters(self) -> Filters:
        return typed_filters(
            source=self.source,
            time_range=self.time_range,
            site=self.site,
            language=self.language,
            region=self.region,
            newest_first=self.sort == "date",
            count=self.results_per_query,
            page=self.page,
            engines=self.engines,
            strategy=self.strategy,
        )

    def report(self, call: Call) -> Report:
        """Few of the lower ranks are ever opened, so by default they wait behind `offset`."""
        report = Report.of(call)
        usual = min(max(CHARS_A_QUERY * len(self.keywords), LEAST_CHARS), call.max_chars)
        return replace(report, max_chars=usual) if self.max_chars is None else report

    async def search(self, engine: Engine, scope: Scope = "web", up_to: float = 95) -> list[Answer]:
        queries = scoped(self.keywords, scope, self.filters())
        return await engine.searchers.search_all(queries, up_to=up_to)
