"""The reply of search-and-read: numbered sources, each with its best passages."""

from collections.abc import Iterable
from dataclasses import dataclass

from researchpack.read.types import Reading
from researchpack.render.fit import Fitted, fit, fit_text
from researchpack.render.log_text import count
from researchpack.render.places import label
from researchpack.render.reply import Source, cached, duration
from researchpack.render.search import SearchReply
from researchpack.research.selection import Cited, Excerpt, Selection
from researchpack.text.escape import blocks, fence, href, inline, lines, link, one_line
from researchpack.text.size import leading, weigh

LISTED_FAILURES = 5
LEAST_PASSAGE = 100  # characters of the best one that are worth showing, if it must be cut


@dataclass(frozen=True, kw_only=True)
class ContextReply(SearchReply):
    question: str
    selection: Selection
    unread: list[Reading]  # the hits that were tried in vain
    tool: str = "search-and-read"

    def sources(self) -> Iterable[Source]:
        return (Source(s.url, s.title, s.page.document.text) for s in self.selection.sources)

    def fitted(self) -> Fitted:
        sources = self.selection.sources
        return Fitted(self._passages() if sources else self._leads(), [s.url for s in sources])

    def _passages(self) -> str:
        budget = self.report.budget
        entries = [
            (e, lines(e.passage.table_header, e.passage.text)) for e in self.selection.excerpts
        ]

        def cut_short(part: str) -> str:
            return self._compose(
                [(entries[0][0], part + "…")] if weigh(part) > LEAST_PASSAGE else []
            )

        texts = (text for _, text in entries)
        text, best = fit(texts, lambda shown: self._compose(entries[: len(shown)]), budget)
        if entries and not best:
            return fit_text(entries[0][1], cut_short, budget)
        shown, spare = entries[: len(best)], budget - weigh(text)
        for entry in entries[len(best) + 1 :]:  # a shorter one may still have room
            if weigh(entry[1]) < spare and weigh(more := self._compose([*shown, entry])) <= budget:
                text, spare = more, budget - weigh(more)
                shown.append(entry)
        return text

    def _compose(self, shown: list[tuple[Excerpt, str]]) -> str:
        selection = self.selection
        passages = f"{len(shown)} of {len(selection.excerpts)} passages"
        if not selection.matched:
            passages = f"no passage has the question's words, so these are the first {passages}"
        if selection.duplicates:
            passages += f", {count(selection.duplicates, 'duplicate')} dropped"
        summary = (
            f"Read {len(selection.sources)} of {len(self.ranking)} results; {passages}. "
            "For more of a page, call raw-scrape-links with its `offset` or a `focus`."
        )
        bodies, silent = [], []
        for source in selection.sources:
            if own := [entry for entry in shown if entry[0].source == source.number]:
                bodies.append(self._block(source, _in_page_order(own, source.title)))
            else:
                silent.append(f"- [{source.number}] {href(source.url)}")
        also_read = lines("Also read, with no passage shown:", *silent) if silent else None
        return blocks(self._opening(summary), *bodies, also_read, self._footer())

    def _leads(self) -> str:
        summary = "No page could be read. These snippets are leads, not evidence."
        opening = self._opening(summary if self.ranking else "")
        entries = (
            lines(
                f"- {link(hit.title, hit.url)}",
                *(f"  > {inline(s, 300)}" for s in hit.snippets[:1]),
            )
            for hit in self.ranking
        )
        footer, budget = self._footer(), self.report.budget
        return fit(entries, lambda shown: blocks(opening, lines(*shown), footer), budget).text

    def _opening(self, summary: str) -> str:
        reasons = (
            f"- {href(one_line(reading.url, 200))}: {inline(str(reading.error), 120)}"
            for reading in self.unread[:LISTED_FAILURES]
        )
        failures = leading(reasons, self.report.budget // 5, "\n")
        if more := len(self.unread) - len(failures):
            failures.append(f"- {more} not listed")
        title = "Not read (raw-scrape-links waits longer and tries every reader):"
        unread = lines(title, *failures) if failures else None
        return blocks(f"# {inline(self.question, 200)}", self.status(), summary, unread)

    def _block(self, source: Cited, passages: str) -> str:
        facts = (
            f"[{source.number}] **{inline(source.title or 'Untitled', 120)}**",
            source.date and inline(source.date, 30),
            source.page.reader != "direct" and f"via {source.page.reader}",
            source.age is not None and cached(source.age),
            self.report.seen_mark(source.url).strip(),
        )
        notes = (f"Note: {inline(note, 200)}" for note in source.page.document.notes)
        about = " · ".join(fact for fact in facts if fact)
        return lines(f"## {href(source.url)}", about, *notes, fence(passages))

    def _footer(self) -> str:
        credits = ", ".join(f"{name} {count}" for name, count in self.report.credits.items())
        return f"*{duration(self.report.seconds)} | credits used: {credits or 0}*"


def _in_page_order(shown: list[tuple[Excerpt, str]], title: str) -> str:
    entries, above = [], None
    for excerpt, text in sorted(shown, key=lambda each: each[0].passage.start):
        others = " ".join(f"[{number}]" for number in sorted(excerpt.also_in))
        place = label(excerpt.passage, title, above, others and f"also in {others}")
        entries.append(lines(place, text))
        above = excerpt.passage
    return blocks(*entries)
