"""The reply of search-and-read: numbered sources, each with its best passages."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from researchpack.passages.packing import Packed, pack
from researchpack.read.types import Reading
from researchpack.render.fit import Fitted, fit
from researchpack.render.focus import cautions
from researchpack.render.reply import Source, cached
from researchpack.render.scrape import address
from researchpack.render.search import SearchReply
from researchpack.research.selection import Cited, Selection
from researchpack.text.counts import counted
from researchpack.text.escape import blocks, fence, href, inline, lines, link, one_line
from researchpack.text.size import leading, weigh
from researchpack.text.words import words

LISTED_FAILURES = 5
WRONG_PAGES = "⚠️ The search may have found the wrong pages. Try other `keywords`, or a `site`."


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
        text = self._compose(self._packed()) if sources else self._leads()
        return Fitted(text, [source.url for source in sources])

    def shown_texts(self) -> dict[str, str]:
        sources = self.selection.sources
        packed = self._packed() if sources else {}
        return {s.url: packed[s.number].text for s in sources if s.number in packed}

    def _packed(self) -> dict[int, Packed]:
        selection = self.selection
        costs = {
            source.number: weigh(self._block(source, "x")) - weigh(_mention(source))
            for source in selection.sources
        }
        notes = {
            at: "also in " + " ".join(f"[{number}]" for number in sorted(numbers))
            for at, numbers in selection.also_in.items()
        }
        room = self.report.budget - weigh(self._compose({}))
        return pack(selection.closest.sentences, room, costs.__getitem__, notes)

    def _compose(self, packed: dict[int, Packed]) -> str:
        sources = self.selection.sources
        bodies = [self._block(s, packed[s.number].text) for s in sources if s.number in packed]
        silent = lines(*(_mention(source) for source in sources if source.number not in packed))
        also_read = lines("Also read, with no passage shown:", fence(silent)) if silent else None
        return blocks(self._opening(self._summary()), *bodies, also_read, self._footer())

    def _summary(self) -> str:
        selection, closest = self.selection, self.selection.closest
        read = f"Read {len(selection.sources)} of {len(self.ranking)} results"
        if selection.duplicates:
            read += f", {counted(selection.duplicates, 'duplicate')} dropped"
        if not selection.matched:
            shown = "No passage has the question's words, so these are the pages' openings."
        else:
            shown = "Closest passages; raw-scrape-links reads on from an `offset`."
        if selection.is_off_topic:
            closest = replace(closest, weak=[])
        named = {word for term in closest.absent for word in words(term)}
        unnamed = [word for word in selection.unmentioned if word not in named]
        closest = replace(closest, absent=closest.absent + unnamed)
        warning = WRONG_PAGES if selection.is_off_topic else None
        return lines(f"{read}. {shown}", warning, *cautions(closest, "the pages read"))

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

        def frame(shown: list[str]) -> str:
            return blocks(opening, fence(lines(*shown)) if shown else None, footer)

        return fit(entries, frame, budget).text

    def _opening(self, summary: str) -> str:
        reasons = (
            f"- {href(one_line(reading.url, 200))}: {inline(str(reading.error), 120)}"
            for reading in self.unread[:LISTED_FAILURES]
        )
        failures = leading(reasons, self.report.budget // 5, "\n")
        if more := len(self.unread) - len(failures):
            failures.append(f"- {more} not listed")
        title = "Not read (raw-scrape-links waits longer and tries every reader):"
        unread = lines(title, fence(lines(*failures))) if failures else None
        return blocks(f"# {inline(self.question, 200)}", self.status(), summary, unread)

    def _block(self, source: Cited, passages: str) -> str:
        facts = (
            source.page.reader != "direct" and f"via {source.page.reader}",
            source.age is not None and cached(source.age),
            self.report.seen_mark(source.url).strip(),
        )
        notes = (f"Note: {inline(note, 200)}" for note in source.page.document.notes)
        # The title and date are the site's words, so they stand inside the fence.
        title = f"[{source.number}] **{inline(source.title or 'Untitled', 120)}**"
        title += f" · {inline(source.date, 30)}" if source.date else ""
        about = " · ".join(fact for fact in facts if fact)
        return lines(f"## {address(source.url)}", about, *notes, fence(lines(title, passages)))

    def _footer(self) -> str:
        credits = ", ".join(f"{name} {count}" for name, count in self.report.credits.items())
        return credits and f"*Credits used: {credits}*"


def _mention(source: Cited) -> str:
    return f"- [{source.number}] {address(source.url)}"
