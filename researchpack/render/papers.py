"""The reply of paper-search."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from researchpack.papers.service import SourceAnswer
from researchpack.papers.types import POOL, Paper
from researchpack.render.fit import Fitted
from researchpack.render.listing import ListReply
from researchpack.render.reply import Source, cached, duration, error_line
from researchpack.text.escape import block_quote, blocks, href, inline, lines, link
from researchpack.text.markdown import code_block

SHOWN_AUTHORS = 3
ABSTRACT_CHARS = (300, 2000)  # in the tightest budget, and in the widest
LONG_CITATION = 1500  # characters; a longer one is shown only if it leaves room for others
ENTRY_CHARS = 400  # as a rule, without the abstract and the citation


@dataclass(frozen=True, kw_only=True)
class PapersReply(ListReply):
    papers: list[Paper]  # from `offset` on
    total: int
    answers: list[SourceAnswer]
    offset: int = 0
    style: str | None = None
    citations: list[str] = field(default_factory=list)  # one for each paper, in that style
    notes: tuple[str, ...] = ()

    @property
    def is_error(self) -> bool:
        return all(answer.error for answer in self.answers)

    def sources(self) -> Iterable[Source]:
        return (Source(paper.url, paper.title) for paper in self.papers)

    def fitted(self) -> Fitted:
        first = self.answers[0].error
        failure = error_line("paper-search", first) if first and self.is_error else None
        counts = ", ".join(f"{a.source} {a.found}" for a in self.answers if not a.error)
        opening = blocks(f"## Papers ({self.total} found)", failure, block_quote(self._notes()))
        footer = f"*{duration(self.report.seconds)}{counts and f' | {counts}'}*"
        entries, urls = map(self._entry, range(len(self.papers))), [p.url for p in self.papers]
        return self.listing(opening, self._continuation, entries, footer, urls, fenced=True)

    def _notes(self) -> Iterator[str]:
        # The call's notices name sources that were at fault, even if a retry then worked.
        named = tuple(f"⚠️ {answer.source}:" for answer in self.answers)
        yield from (notice for notice in self.report.notices if not notice.startswith(named))
        for answer in self.answers:
            if answer.error:
                yield f"❌ Not searched: {answer.source} ({inline(str(answer.error), 300)})"
            elif answer.local:
                options = ", ".join(answer.local)
                yield f"Applied here to the most relevant results of {answer.source}: {options}."
        yield from map(inline, self.notes)
        if not self.total and not self.is_error:
            yield "No papers matched. Try fewer words, or fewer filters."
        if ages := [answer.age for answer in self.answers if answer.age is not None]:
            count = f"{len(ages)} of {len(self.answers)} sources"
            yield f"{count} {cached(max(ages))}; `fresh=true` searches again."

    def _continuation(self, shown: int) -> str:
        end = self.offset + shown
        if not self.papers:
            return f"`offset={self.offset}` is past the last paper." if self.total else ""
        if not shown:
            return "No paper fits in max_chars; raise it."
        span = f"Papers {self.offset + 1}-{end} of {self.total}"
        if end < self.total:
            return f"{span}. For more, repeat with `offset={end}`."
        if any(answer.found >= POOL for answer in self.answers):
            return f"{span}. Each source gives its first {POOL}; narrow `years` to find others."
        return f"{span}." if self.offset else ""

    def _entry(self, index: int) -> str:
        paper = self.papers[index]
        flag = " ⚠️ **RETRACTED**" if paper.retracted else ""
        title = f"**{self.offset + index + 1}. {link(paper.title, paper.url, 300)}**{flag}"
        facts = (
            _authors(paper),
            inline(paper.date, 30) or str(paper.year or ""),
            inline(paper.venue, 120),
            "preprint" if paper.kind == "preprint" else "",
            f"cited by {paper.cited_by:,}" if paper.cited_by else "",
        )
        handles = (
            paper.doi and f"DOI: {inline(paper.doi, 200)}",
            paper.arxiv_id and f"arXiv: {inline(paper.arxiv_id, 40)}",
            paper.pdf_url and f"PDF: {href(paper.pdf_url)}",
            f"via {', '.join(paper.sources)}",
        )
        return lines(
            title + self.report.seen_mark(paper.url),
            " • ".join(filter(None, facts)),
            " | ".join(filter(None, handles)),
            self._citation(index),
            paper.abstract and f"> {inline(paper.abstract, self._abstract_chars())}",
        )

    def _citation(self, index: int) -> str | None:
        if not self.style:
            return None
        text = self.citations[index]
        if len(text) > self._longest_citation:
            return f"_Its citation has {len(text):,} characters; raise max_chars to see it._"
        paper, style = self.papers[index], self.style
        cited = code_block(text, style) if style == "bibtex" else f"{style.upper()}: {text}"
        is_partial = paper.more_authors or paper.sources == ("serper",)
        return lines(
            cited, "_The record is incomplete: check this citation._" if is_partial else ""
        )

    @property
    def _longest_citation(self) -> int:
        return max(self.report.budget // 4, LONG_CITATION)

    def _abstract_chars(self) -> int:
        cited = sum(len(text) for text in self.citations if len(text) <= self._longest_citation)
        room = self.report.budget - cited - 2 * ENTRY_CHARS
        least, most = ABSTRACT_CHARS
        return max(least, min(room // len(self.papers) - ENTRY_CHARS, most))


def _authors(paper: Paper) -> str:
    names = ", ".join(inline(str(name), 80) for name in paper.authors[:SHOWN_AUTHORS])
    has_more = paper.more_authors or len(paper.authors) > SHOWN_AUTHORS
    return f"{names} et al." if names and has_more else names
