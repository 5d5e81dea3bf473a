"""The reply of search-and-read: numbered sources, each with its best passages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from researchpack.passages.cut import Passage
from researchpack.read.types import Reading
from researchpack.render.log_text import count
from researchpack.render.places import label
from researchpack.render.reply import Source, cached, duration
from researchpack.render.search import SearchReply
from researchpack.research.selection import Cited, Excerpt, Selection
from researchpack.text.escape import blocks, fence, href, inline, lines, link, one_line
from researchpack.text.size import head, leading, weigh

LISTED_FAILURES = 5
LEAST_PASSAGE = 100  # characters of the best one that are worth showing, if it must be cut
_ALSO_READ = "Also read, with no passage shown:"


@dataclass(frozen=True, kw_only=True)
class ContextReply(SearchReply):
    question: str
    selection: Selection
    unread: list[Reading]  # the hits that were tried in vain
    tool: str = "search-and-read"

    def sources(self) -> Iterable[Source]:
        return (Source(s.url, s.title, s.page.document.text) for s in self.selection.sources)

    def render(self) -> str:
        if not self.selection.sources:
            return self._leads()
        frame = self._compose([])
        room = self.report.budget - weigh(frame) - 10  # the count of passages grows
        return self._compose(list(self._fitting(room)))

    def _compose(self, shown: list[tuple[Excerpt, str]]) -> str:
        selection = self.selection
        passages = f"{len(shown)} of {len(selection.excerpts)} passages"
        if not selection.matched:
            passages = f"no passage has the question's words, so these are the first {passages}"
        dropped = f", {count(selection.duplicates, 'duplicate')} dropped" * bool(
            selection.duplicates
        )
        summary = (
            f"Read {len(selection.sources)} of {len(self.ranking)} results; {passages}{dropped}. "
            "For more of a page, call raw-scrape-links with its `offset` or a `focus`."
        )
        bodies, silent = [], []
        for source in selection.sources:
            if own := [
                (excerpt, text) for excerpt, text in shown if excerpt.source == source.number
            ]:
                bodies.append(self._block(source, _in_page_order(own, source.title)))
            else:
                silent.append(_mention(source))
        also_read = lines(_ALSO_READ, *silent) if silent else None
        return blocks(self._opening(summary), *bodies, also_read, self._footer())

    def _fitting(self, room: int) -> Iterator[tuple[Excerpt, str]]:
        """A source's first passage also pays for its heading, less the mention that it replaces."""
        headings = {
            source.number: weigh(self._block(source, "")) - weigh(_mention(source))
            for source in self.selection.sources
        }
        titles = {source.number: source.title for source in self.selection.sources}
        for position, excerpt in enumerate(self.selection.excerpts):
            text = lines(excerpt.passage.table_header, excerpt.passage.text)
            frame = headings.get(excerpt.source, 0) + weigh(_label(excerpt, titles[excerpt.source]))
            left = room - frame - 3
            if not position and weigh(text) > left > LEAST_PASSAGE:
                text = head(text, left - weigh("…")) + "…"
            if weigh(text) <= left:
                room = left - weigh(text)
                headings.pop(excerpt.source, None)
                yield excerpt, text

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
        room = self.report.budget - weigh(opening + self._footer()) - 4
        return blocks(opening, lines(*leading(entries, room, "\n")), self._footer())

    def _opening(self, summary: str) -> str:
        reasons = (
            f"- {href(one_line(reading.url, 200))}: {inline(str(reading.error), 120)}"
            for reading in self.unread[:LISTED_FAILURES]
        )
        failures = leading(reasons, self.report.budget // 5, "\n")
        more = len(self.unread) - len(failures)
        title = "Not read (raw-scrape-links waits longer and tries every reader):"
        unread = (
            lines(title, *failures, f"- {more} not listed" * bool(more)) if self.unread else None
        )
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


def _mention(source: Cited) -> str:
    return f"- [{source.number}] {href(source.url)}"


def _in_page_order(shown: list[tuple[Excerpt, str]], title: str) -> str:
    entries, above = [], None
    for excerpt, text in sorted(shown, key=lambda each: each[0].passage.start):
        entries.append(lines(_label(excerpt, title, above), text))
        above = excerpt.passage
    return blocks(*entries)


def _label(excerpt: Excerpt, title: str, above: Passage | None = None) -> str:
    others = " ".join(f"[{number}]" for number in sorted(excerpt.also_in))
    return label(excerpt.passage, title, above, others and f"also in {others}")
