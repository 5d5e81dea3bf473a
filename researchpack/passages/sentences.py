"""Cut passages into the pieces that are ranked and shown: sentences, rows, items and code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from researchpack.passages.cut import Passage, sentences
from researchpack.text.markdown import without_links
from researchpack.text.size import text_size

LEAST_SIZE = 100  # by `text_size`; a shorter sentence says too little without the next
LONGEST_SENTENCE = 600  # beyond which its lines stand alone: it is a table or a listing
LONGEST_LEAD = 200
TERM_REACH = 3  # passages after a term that are taken for its definition

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,9}[.)]) ")
# A line to itself that names a function, an option or a word: `--soft`, **Latency**.
_TERM = re.compile(r"(?:\*{0,2}`|\*\*|\*?class\b|\\?--?\w)[^\n]*(?<![.:!?,;])")

Series = Literal["list", "table", ""]


@dataclass(frozen=True)
class Sentence:
    """A sentence or a row, a few short ones, or a block of code."""

    source: int  # which of the ranked pages it is on, from 0
    number: int  # the next sentence on the page has the next number
    passage: int  # the position of its passage among those ranked
    start: int
    end: int
    text: str  # without link targets
    place: str
    gap: str  # the white space before it
    lead: str = ""  # what it needs above it: its table's header, its term or its list's opening
    opens: bool = True  # a paragraph, list or table
    closes: bool = True
    goes_on: Series = ""  # what the next sentence continues


def without_title(passages: Sequence[Passage]) -> tuple[str, list[Passage]]:
    """A heading over the whole page tells none of its passages from another."""
    tops = {passage.headings[0] for passage in passages if passage.headings and passage.end}
    if len(tops) != 1 or not passages[len(passages) // 10].headings:
        return "", list(passages)
    return tops.pop(), [replace(p, headings=p.headings[1:]) if p.end else p for p in passages]


def cut_sentences(passages: Sequence[Passage], source: int = 0, first: int = 0) -> list[Sentence]:
    """The sentences of one page's passages, which need not be all of them."""
    pieces = list(_pieces(passages, first))
    cut = []
    for piece, after in zip(pieces, [*pieces[1:], None], strict=False):
        follows = after if after and after.number == piece.number + 1 else None
        cut.append(
            Sentence(
                source,
                piece.number,
                piece.passage,
                piece.start,
                piece.end,
                piece.text,
                piece.place,
                piece.gap,
                piece.lead,
                piece.opens,
                closes=not follows or follows.opens,
                goes_on=follows.continues if follows else "",
            )
        )
    return cut


@dataclass
class _Piece:
    number: int
    passage: int
    start: int
    end: int
    text: str
    place: str
    gap: str
    lead: str
    opens: bool
    continues: Series


def _pieces(passages: Sequence[Passage], first: int) -> Iterator[_Piece]:
    number, last, context = 0, None, _Context()
    for position, passage in enumerate(passages, first):
        place = passage.place
        follows = last and last.number + 1 == passage.number and passage.kind != "byline"
        if not (last and follows and last.place == place):
            number, context, last = number + (not follows), _Context(), None
        run: _Piece | None = None
        spans = _spans(passage)
        for at, (start, end) in enumerate(spans):
            text = passage.text[start:end]
            text = text if passage.kind == "code" else without_links(text)
            gap = passage.text[spans[at - 1][1] : start] if at else _gap(last, passage)
            stands_alone = passage.text.startswith(("\n\n", "\r\n\r"), end) or at == len(spans) - 1
            is_term = stands_alone and gap.count("\n") > 1 and _is_term(text)
            continues = context.read(passage, text, gap, is_term)
            is_remnant = at == len(spans) - 1 and 2 * text_size(text) < LEAST_SIZE
            if run and not is_term and (is_remnant or text_size(run.text) < LEAST_SIZE):
                run.text, run.end = run.text + gap + text, passage.start + end
                continue
            if run:
                yield run
            number += 1
            opens = gap.count("\n") > 1 and not continues
            span = passage.start + start, passage.start + end
            run = _Piece(number, position, *span, text, place, gap, context.lead, opens, continues)
        if run:
            yield run
        last = passage


@dataclass
class _Context:
    """What the sentences so far in a section mean for the next."""

    series: Series = ""
    series_lead: str = ""
    term: str = ""
    term_at: int = 0  # the number of its passage
    previous: str = ""

    @property
    def lead(self) -> str:
        return self.series_lead or self.term

    def read(self, passage: Passage, text: str, gap: str, is_term: bool) -> Series:
        """Takes in the next sentence, and says which list or table it continues, if any."""
        before, previous, self.previous = self.series, self.previous, text
        if is_term:
            self.term, self.term_at = text, passage.number
        elif passage.number > self.term_at + TERM_REACH:
            self.term = ""
        if passage.kind == "table":
            self.series, self.series_lead = "table", passage.table_header or _header(passage)
            self.series_lead = without_links(self.series_lead)
            return "table" if passage.table_header or gap.count("\n") == 1 else ""
        if "\n" in gap and _ITEM.match(text) and not passage.author:
            self.series = "list"
            if before == "list":
                return "list"
            is_announced = previous.endswith(":")
            self.series_lead = previous if is_announced and len(previous) <= LONGEST_LEAD else ""
            return "list" if is_announced else ""
        if before == "list" and (gap.count("\n") < 2 or gap.endswith(" ")):
            return "list"
        self.series, self.series_lead = "", ""
        return ""


def _spans(passage: Passage) -> list[tuple[int, int]]:
    text = passage.text
    if passage.kind == "code":
        return [(0, len(text))]
    if passage.kind == "table":
        return [line.span() for line in _LINE.finditer(text)]
    spans = []
    for start, end in sentences(text):
        if end - start > LONGEST_SENTENCE:
            spans += [line.span() for line in _LINE.finditer(text, start, end)]
        else:
            spans.append((start, end))
    return spans


def _gap(last: Passage | None, passage: Passage) -> str:
    """Passages do not keep the white space between them, but its width tells enough."""
    width = passage.start - last.end if last else 2
    if width == 1 and passage.kind == "text" and not _ITEM.match(passage.text):
        return " "
    return "\n\n" + " " * min(width - 2, 8) if width > 1 else "\n" * width


def _is_term(text: str) -> bool:
    return len(text) <= LONGEST_LEAD and _TERM.fullmatch(text) is not None


def _header(passage: Passage) -> str:
    first, _, rest = passage.text.partition("\n")
    return first.rstrip() if rest.lstrip("|: ").startswith("-") else ""
