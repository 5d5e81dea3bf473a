"""smart-scrape-links as a table: a row a page, a column a facet, and each answer's place."""

from dataclasses import dataclass

from researchpack.passages.cut import Passage, sentences
from researchpack.read.types import Reading
from researchpack.render.evidence import EvidenceReply, share_read
from researchpack.render.fit import fit
from researchpack.render.reply import cached
from researchpack.render.scrape import requested
from researchpack.research.evidence import Evidence, Match, quotable
from researchpack.text.escape import blocks, fence, inline, lines
from researchpack.text.markdown import without_marks

# The answers in a cell and the characters of each, from the roomiest form to the tightest.
CELL_SIZES = ((3, 200), (2, 200), (1, 120))
UNJUDGED = (
    "> `closest` cells were ranked, not judged, and may not answer. `layout=quotes` shows more."
)


@dataclass(frozen=True, kw_only=True)
class TableReply(EvidenceReply):
    def shown_texts(self) -> dict[str, str]:
        return {}  # a cell is too little to count as a part that was read

    def render(self) -> str:
        examined = list({r.url: r for r in self.readings if r.url in self.evidence}.values())
        if not examined:
            return super().render()
        facets = self.evidence[examined[0].url].facets
        columns = ["Page", *(inline(facet, 80) for facet in facets)]
        has_notes = any(map(self._notes, examined))
        if has_notes:
            columns.append("Notes")
        failed = [self.header(r) for r in self.readings if r.url not in self.evidence]
        caution = UNJUDGED if any(self.evidence[r.url].lines for r in examined) else None

        def row(reading: Reading, most: int, chars: int) -> str:
            cells = [_cell(self.evidence[reading.url], facet, most, chars) for facet in facets]
            if has_notes:
                cells.append(self._notes(reading))
            return _row([requested(reading.url), *cells])

        def frame(rows: list[str]) -> str:
            left = len(examined) - len(rows)
            cut = f"> The last {left} rows do not fit: ask for those URLs again." if left else None
            table = fence(lines(_row(columns), "|" + "---|" * len(columns), *rows))
            return blocks(lines(self.status(), caution, cut), table, *failed)

        for size in CELL_SIZES:
            text, shown = fit((row(r, *size) for r in examined), frame, self.report.budget)
            if len(shown) == len(examined):
                break
        return text

    def _notes(self, reading: Reading) -> str:
        notes = (
            *(
                f"Passages disagree ({' and '.join(map(_place, each.passages))})"
                for each in self.evidence[reading.url].contradictions
            ),
            *(inline(note, 200) for note in (reading.page.document.notes if reading.page else ())),
            reading.age is not None and cached(reading.age),
        )
        return "; ".join(note for note in notes if note)


def _cell(evidence: Evidence, facet: str, most: int, chars: int) -> str:
    if facet in evidence.closest.missing:
        return "nowhere in the text"
    if facet in evidence.denied:
        is_whole = evidence.share_read == 1
        return "not found" + ("" if is_whole else f" in the {share_read(evidence)} read")
    matches = [match for match in evidence.matches if match.facet == facet and match.part == 1]
    if not matches:
        return "no passage matches"
    if closest := evidence.lines.get(facet):
        quotes = (f"{_quoted(text, chars)} ({_place(passage)})" for passage, text in closest[:most])
        return f"{'weak match' if facet in evidence.closest.weak else 'closest'}: " + "; ".join(
            quotes
        )
    if not (best := matches[0]).confirmed:
        return f"{'weak match' if best.faint else 'closest'}: {_answer(best, chars)}"
    distinct = list({match.label or match.passage: match for match in matches[::-1]}.values())
    answers = [_answer(match, chars) for match in sorted(distinct, key=matches.index)]
    more = [f"{len(answers) - most} more"] if len(answers) > most else []
    return "; ".join([*answers[:most], *more])


def _answer(match: Match, chars: int) -> str:
    """The checked label or, if there is none, the page's most telling sentence."""
    text = quotable(match.passage)
    start, end = (sentences(text) or [(0, 0)])[match.key_sentence]
    quote = text[start:end]
    if match.passage.kind == "table":
        quote = quote.strip("| ").replace(" | ", " · ")
    said = inline(match.label) if match.label else _quoted(quote, chars)
    tag = f" [{match.tag}]" if match.tag else ""
    return f"{said}{tag} ({_place(match.passage)})"


def _quoted(text: str, chars: int) -> str:
    return f"“{inline(without_marks(text, keep_ticks=True), chars)}”"


def _place(passage: Passage) -> str:
    if passage.kind == "byline":
        return "page metadata"
    page = "" if passage.page is None else f"{passage.page_unit} {passage.page}, "
    return f"{page}offset={passage.start}"


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
