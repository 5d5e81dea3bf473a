"""Asks every paper source at once, and makes one list of their answers."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import anyio
from anyio.abc import TaskGroup

from researchpack.flow.call import current_call
from researchpack.flow.chain import run_alone
from researchpack.flow.errors import ProviderError, Rejected, TimedOut
from researchpack.flow.gather import gather
from researchpack.flow.link import Link
from researchpack.papers.bibtex import with_keys
from researchpack.papers.merge import combine, merge
from researchpack.papers.terms import has_any
from researchpack.papers.types import DoiRegistry, Paper, PaperQuery, PaperSource
from researchpack.registry import Registry
from researchpack.store.cache import Cache, Kind
from researchpack.store.published import Published
from researchpack.text.dates import ANY_YEAR

# arXiv is known to send stray empty pages, so "nothing" is not kept.
PAPERS = Kind("papers", tuple[Paper, ...], ttl=1800, worth_keeping=bool)

P = TypeVar("P")
_Found = tuple[tuple[Paper, ...], float | None]  # and their seconds in the cache


@dataclass(frozen=True)
class SourceAnswer:
    source: str
    found: int = 0  # that passed the filters
    error: ProviderError | None = None
    age: float | None = None  # seconds in the cache
    local: tuple[str, ...] = ()  # the options that were applied to its answer, not by it


@dataclass(frozen=True)
class PaperSources:
    registry: Registry
    cache: Cache
    background: TaskGroup
    published: Published

    async def search(
        self, query: PaperQuery, wanted: Sequence[str] = (), unwanted: Sequence[str] = ()
    ) -> tuple[list[Paper], list[SourceAnswer]]:
        """From the `wanted` sources or all, without the papers that have an `unwanted` term."""
        links = [self._link(name) for name in self._names(wanted)]
        work = partial(self._search, query)
        results = await gather(self.background, links, work, label="sources", up_to=80)
        rankings, answers = [], []
        for link, result in zip(links, results, strict=True):
            if isinstance(result, ProviderError):
                answers.append(SourceAnswer(link.name, error=result))
                continue
            found, age = result
            rankings.append([paper for paper in found if query.years.admits(paper.year)])
            local = tuple(sorted(_options(query) - link.provider.paper_abilities))
            answers.append(SourceAnswer(link.name, len(rankings[-1]), None, age, local))
        papers = [
            paper
            for paper in merge(rankings)
            if (paper.pdf_url or not query.pdf_only)
            and not has_any(f"{paper.title} {paper.abstract}", unwanted)
        ]
        await self.published.add(url for paper in papers for url in (paper.url, paper.pdf_url))
        if query.newest_first:
            papers.sort(key=lambda paper: paper.date or str(paper.year or ""), reverse=True)
        return list(with_keys(papers)), answers

    async def with_publishers_records(self, papers: Sequence[Paper]) -> list[Paper]:
        """For citing: other sources guess at surnames, and arXiv knows only the preprint."""
        dois = sorted({paper.doi for paper in papers if _lacks_publishers_record(paper)})
        if not dois or "crossref" not in self.registry.paper_sources:
            return list(papers)
        call, link = current_call(), self.registry.link("crossref", "papers", DoiRegistry)
        with anyio.move_on_at(min(call.deadline, anyio.current_time() + call.grace)):
            records, _ = await self._ask(link, dois, lambda crossref: crossref.look_up(dois))
            by_doi = {record.doi: record for record in records}
            return [
                replace(combine([paper, by_doi[paper.doi]]), key=paper.key, sources=paper.sources)
                if paper.doi in by_doi
                else paper
                for paper in papers
            ]
        raise TimedOut("no answer in time")

    def _names(self, wanted: Sequence[str]) -> list[str]:
        usable = self.registry.paper_sources
        if missing := [name for name in wanted if name not in usable]:
            remedy = "SERPER_API_KEY and PAPER_SOURCES" if "serper" in missing else "PAPER_SOURCES"
            raise Rejected(f"sources: {missing[0]} is not set up; see {remedy}")
        if not usable:
            raise Rejected("no paper source is set up; see PAPER_SOURCES")
        return [name for name in usable if name in (wanted or usable)]

    def _link(self, name: str) -> Link[PaperSource]:
        """Serper's plan has one rate for all its kinds of search."""
        return self.registry.link(name, "search" if name == "serper" else "papers", PaperSource)

    async def _search(self, query: PaperQuery, link: Link[PaperSource]) -> _Found:
        can = link.provider.paper_abilities  # what it cannot apply must not make it be asked again
        sent = PaperQuery(
            query.text,
            query.years if "years" in can else ANY_YEAR,
            query.pdf_only and "pdf_only" in can,
            query.newest_first and "sort" in can,
        )
        return await self._ask(link, sent, lambda source: source.search_papers(sent))

    async def _ask(
        self, link: Link[P], about: object, work: Callable[[P], Awaitable[Sequence[Paper]]]
    ) -> _Found:
        async def ask() -> tuple[Paper, ...]:
            papers = await run_alone(link, work)
            return tuple(replace(paper, sources=(link.name,)) for paper in papers if paper.title)

        return await self.cache.get(PAPERS, f"{link.name} {about}", ask, fresh=current_call().fresh)


def _options(query: PaperQuery) -> set[str]:
    asked = {"years": query.years, "pdf_only": query.pdf_only, "sort": query.newest_first}
    return {name for name, value in asked.items() if value}


def _lacks_publishers_record(paper: Paper) -> bool:
    # arXiv's DOIs are not Crossref's, and a comma would end the DOI in its filter.
    is_known = paper.doi and not paper.doi.startswith("10.48550/") and "," not in paper.doi
    return bool(is_known) and "crossref" not in paper.sources
