"""Cut passages into the pieces that are ranked and shown: sentences, rows, items and code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from researchpack.passages.cut import CELL, Passage, sentences, table_header
from researchpack.text.escape import one_line
from researchpack.text.markdown import open_ticks, without_links
from researchpack.text.size import text_size

LEAST_SIZE = 70  # by `text_size`; a shorter sentence says too little without the next
LONGEST_SENTENCE = 600  # beyond which its lines stand alone: it is a table or a listing
LONGEST_LEAD, LONGEST_PLAIN_TERM = 200, 80
TERM_REACH = 3  # passages after a term that are taken for its definition
TELLING_HEADING, LONGEST_HEADING = 24, 70  # a shorter one is shown with the heading above it

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,9}[.)]) ")
_MARKED_AS_TERM = re.compile(r"[`*]|\\?-")
_ENDS_AS_PROSE = re.compile(r"""[.:!?,;。：！？，；।؟]["'”’»)\]]*$""")

Series = Literal["list", "table", ""]


@dataclass(slots=True, unsafe_hash=True)  # it changes only while it is being cut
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
    leads: tuple[str, ...]  # what it needs above it: its term, its list's opening or its header
    opens: bool  # a paragraph, list or table
    closes: bool = True
    goes_on: Series = ""  # what the next sentence continues
    ticks: str = ""  # of the code block that it begins inside

    @property
    def unclosed(self) -> str:
        """The marks of the code block that it ends inside."""
        if not self.ticks and not open_ticks(self.text.partition("\n")[0]):
            return ""
        ticks = self.ticks
        for line in self.text.split("\n"):
            ticks = open_ticks(line.strip(), ticks)
        return ticks


def without_title(passages: Sequence[Passage]) -> tuple[str, list[Passage]]:
    """A heading over the whole page tells none of its passages from another."""
    tops = {passage.headings[0] for passage in passages if passage.headings and passage.end}
    if len(tops) != 1 or not passages[len(passages) // 10].headings:
        return "", list(passages)
    return tops.pop(), [replace(p, headings=p.headings[1:]) if p.end else p for p in passages]


def cut_sentences(passages: Sequence[Passage], source: int = 0, first: int = 0) -> list[Sentence]:
    """The sentences of one page's passages, which need not be all of them."""
    cut: list[Sentence] = []
    number, context, place = 0, _Context(), ""
    for position, (last, passage) in enumerate(pairwise([None, *passages]), first):
        assert passage
        if not last or last.number + 1 != passage.number or passage.kind == "byline":
            number, last = number + 1, None
        last_place = place
        if not last or last.place != passage.place:
            place = _place(passage)
        is_turned = last and last.page != passage.page and passage.text[0].islower()
        if not last or place != last_place:
            context, last = _Context(), None
        run: Sentence | None = None
        spans = _spans(passage)
        for at, (start, end) in enumerate(spans):
            text = passage.text[start:end]
            text = text if passage.kind == "code" else without_links(text)
            gap = passage.text[spans[at - 1][1] : start] if at else _gap(last, passage)
            is_last, is_apart = at == len(spans) - 1, gap.count("\n") > 1
            is_alone = is_apart and (is_last or passage.text.startswith(("\n\n", "\r\n\r"), end))
            is_term = is_alone and passage.kind == "text" and _is_term(text)
            continues = context.read(passage, text, gap, is_term)
            if run and _joins(run, text, is_last) and not (is_term and context.term == text):
                run.text, run.end = run.text + gap + text, passage.start + end
                continue
            opens = is_apart and not continues and not (is_turned and not at)
            if cut and cut[-1].number == number:
                cut[-1].closes = opens and not cut[-1].text.endswith(":")
                cut[-1].goes_on = continues
            number += 1
            span = passage.start + start, passage.start + end
            run = Sentence(source, number, position, *span, text, place, gap, context.leads, opens)
            if passage.kind == "code":
                # Where the index left out the block's start, its marks are a guess.
                guess = "" if open_ticks(text.partition("\n")[0]) else "```"
                run.ticks = cut[-1].unclosed if last else guess
            cut.append(run)
    return cut


@dataclass
class _Context:
    """What the sentences so far in a section mean for the next."""

    series: Series = ""
    series_lead: str = ""
    term: str = ""
    term_at: int = 0  # the number of its passage
    previous: str = ""

    @property
    def leads(self) -> tuple[str, ...]:
        rows = self.series_lead.split("\n") if self.series == "table" else [self.series_lead]
        return tuple(filter(None, (self.term, *rows)))

    def read(self, passage: Passage, text: str, gap: str, is_term: bool) -> Series:
        """Takes in the next sentence, and says which list or table it continues, if any."""
        before, previous, self.previous = self.series, self.previous, text
        if is_term:  # several in a row share a definition: -f, --force
            both = self.term + gap + text
            is_shared = previous and self.term.endswith(previous) and len(both) <= LONGEST_LEAD
            self.term, self.term_at = both if is_shared else text, passage.number
        elif passage.number > self.term_at + TERM_REACH:
            self.term = ""
        if passage.kind == "table":
            self.series, self.series_lead = "table", _header(passage)
            if text == (first := self.series_lead.partition("\n")[0]) or not text.strip("|-: "):
                self.series_lead = first  # its second row is still to come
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


def _place(passage: Passage) -> str:
    headings = tuple(one_line(heading, LONGEST_HEADING) for heading in passage.headings[-2:])
    if headings and len(headings[-1]) >= TELLING_HEADING:
        headings = headings[-1:]
    return (passage if headings == passage.headings else replace(passage, headings=headings)).place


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


def _joins(run: Sentence, text: str, is_last: bool) -> bool:
    if CELL.fullmatch(text) and len(run.text) < LONGEST_SENTENCE:
        return True
    return text_size(run.text) < LEAST_SIZE or (is_last and 2 * text_size(text) < LEAST_SIZE)


def _is_term(paragraph: str) -> bool:
    """Whether it names what follows, as an option, a signature or a caption does."""
    longest = LONGEST_LEAD if _MARKED_AS_TERM.match(paragraph) else LONGEST_PLAIN_TERM
    if len(paragraph) > longest or _ITEM.match(paragraph) or CELL.fullmatch(paragraph):
        return False
    return not _ENDS_AS_PROSE.search(paragraph[-6:])


def _header(passage: Passage) -> str:
    header = passage.table_header or table_header(passage.text, 0, len(passage.text)) or ""
    return without_links(header) if header.strip("| ") else ""
