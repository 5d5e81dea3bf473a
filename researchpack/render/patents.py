"""The reply of patent-search."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import starmap

from researchpack.papers.patents import PatentResults
from researchpack.papers.types import Patent
from researchpack.render.fit import Fitted
from researchpack.render.listing import ListReply
from researchpack.render.reply import Source, cached, duration
from researchpack.text.escape import block_quote, blocks, href, inline, lines, link


@dataclass(frozen=True, kw_only=True)
class PatentsReply(ListReply):
    results: PatentResults
    page: int = 1
    offset: int = 0

    def sources(self) -> Iterable[Source]:
        return (Source(patent.url, patent.title) for patent in self.results.patents)

    def fitted(self) -> Fitted:
        patents, via = self.results.patents[self.offset :], self.results.via
        heading = f"## Patents ({len(self.results.patents)} on page {self.page})"
        opening = blocks(heading, block_quote(self._notes()))
        entries = starmap(self._entry, enumerate(patents, self.offset + 1))
        footer = f"*{duration(self.report.seconds)}{via and f' | via {via}'}*"
        urls = [patent.url for patent in patents]
        return self.listing(opening, self._continuation, entries, footer, urls, fenced=True)

    def _notes(self) -> Iterator[str]:
        yield from self.report.notices
        yield from map(inline, self.results.notes)
        if not self.results.patents:
            yield "No patents matched. Try other words, or fewer filters."
        if self.results.age is not None:
            yield f"Results {cached(self.results.age)}; `fresh=true` searches again."

    def _continuation(self, shown: int) -> str:
        end, total = self.offset + shown, len(self.results.patents)
        if end >= total:
            reset = " and no offset" if self.offset else ""
            more = f"For more, repeat with `page={self.page + 1}`{reset}."
            return more if self.results.has_more else ""
        if not shown:
            return "No patent fits in max_chars; raise it."
        return f"Patents {self.offset + 1}-{end} of {total}. For more, repeat with `offset={end}`."

    def _entry(self, rank: int, patent: Patent) -> str:
        title = f"**{rank}. {link(patent.title or patent.number, patent.url, 200)}**"
        return lines(
            f"{title} {inline(patent.number, 40)}{self.report.seen_mark(patent.url)}",
            _fields(Assignee=patent.assignee, Inventor=patent.inventor),
            _fields(
                Priority=patent.priority_date,
                Filed=patent.filing_date,
                Published=patent.publication_date,
                Granted=patent.grant_date,
            ),
            patent.pdf_url and f"PDF: {href(patent.pdf_url)}",
            patent.snippet and f"> {inline(patent.snippet, 500)}",
        )


def _fields(**values: str) -> str:
    return " | ".join(f"{name}: {inline(value, 120)}" for name, value in values.items() if value)
