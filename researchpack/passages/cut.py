"""Cut a Markdown page into numbered passages, each a slice of the page that knows its place."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from researchpack.text.markdown import LINK, open_ticks
from researchpack.text.size import text_size

MAX_PASSAGE_SIZE = 1000  # by `text_size`
_JOIN_BELOW_SIZE = 160  # a label, a lead-in or a list item says little without what follows
_MAX_TITLE_CHARS = 200

LineKind = Literal["text", "table", "code", "heading", "marker", "comment", "byline"]

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_MARKER = re.compile(r"\[(page|slide) (\d{1,9})\]")
_TIMESTAMP = re.compile(r"\[((?:\d{1,3}:)?\d{1,3}:\d\d)\] ")
_COMMENT = re.compile(
    r"- \*\*([^*\n]{1,100})\*\*(?= \*\*\[| _\()"
    r"((?: \*\*\[[^\]\n]{1,40}\]\*\*)*)(?: _\(.*\)_)?\s*$"
)
# A table's cell on a line of its own, as in a PDF's text. It belongs to the line above.
CELL = re.compile(r"(?:[-–—$€£%()\s]|\d[\d,.]*+(?<!\.))++")
_AMOUNT = re.compile(r"\d[.,]\d|[$€£] ?\d")
_TABLE_RULE = re.compile(r"[ \t|:-]+\r?\n")
_SENTENCE_END = re.compile(
    r"""[.!?…]["'”’»)\]]*\s+(?![a-z]|\. )|[。！？；।॥؟۔።။។]["”’」』）]*\s*"""
    # A long line was only wrapped, as in a PDF, unless a new block or item follows it.
    r"|\n(?:(?<![^\n]{45}\n)|(?=[ \t\r]{0,40}(?:\n|[-*+•>|] |\d{1,9}[.)] )))"
)
_BREAKS = (_SENTENCE_END, re.compile(r"\n"), re.compile(r"[,;:]\s+|[，、،]"), re.compile(r"\s+"))
_LINE_BREAKS = (re.compile(r"\n"), *_BREAKS)


@dataclass(frozen=True)
class Heading:
    level: int
    title: str
    offset: int


@dataclass(frozen=True)
class Passage:
    number: int  # from 1, in page order
    start: int
    end: int
    text: str  # page[start:end], unless it is the byline
    headings: tuple[str, ...] = ()  # outermost first
    page: int | None = None  # of a PDF, or a slide's number
    page_unit: str = "page"  # or "slide"
    author: str | None = None  # of a comment, with any role: "u/name [OP]"
    timestamp: str | None = None  # in a transcript: "12:34"
    kind: LineKind = "text"  # or "table" or "code"
    table_header: str | None = None  # for rows that were cut off from it

    @property
    def place(self) -> str:
        """Where a reader would find it: "Install › Linux, page 3". Empty if nothing is known."""
        parts = (
            " › ".join(self.headings[-2:]),
            self.page is not None and f"{self.page_unit} {self.page}",
            self.author and f"comment by {self.author}",
            self.timestamp and f"at {self.timestamp}",
        )
        return ", ".join(part for part in parts if part)

    @property
    def in_context(self) -> str:
        """The text beneath what else it is about: its headings, author and table header."""
        context = (*self.headings[-2:], self.author, self.table_header)
        return "\n".join([*filter(None, context), self.text])


class _Place(NamedTuple):
    """The fields of that name in a `Passage`."""

    headings: tuple[str, ...] = ()
    page: int | None = None
    page_unit: str = "page"
    author: str | None = None
    timestamp: str | None = None


class _Block(NamedTuple):
    kind: LineKind
    start: int
    end: int


def headings(text: str) -> list[Heading]:
    """The page's headings in order, leaving out look-alikes in code."""
    return [_heading(text, block) for block in _blocks(text) if block.kind == "heading"]


def cut_passages(text: str) -> list[Passage]:
    """Passages never cross a heading, a page or a comment, and cut tables and code at lines."""
    passages: list[Passage] = []
    for place, blocks in _sections(text):
        for kind, block_start, block_end in _join_short(text, blocks):
            header = table_header(text, block_start, block_end) if kind == "table" else None
            breaks = _BREAKS if kind == "text" else _LINE_BREAKS
            for start, end in _split(text, block_start, block_end, breaks):
                passages.append(
                    Passage(
                        len(passages) + 1,
                        start,
                        end,
                        text[start:end],
                        *place,
                        kind,
                        header if start > block_start else None,
                    )
                )
    return passages


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, list item or short line."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    spans = (_trim(text, *span) for span in zip([0, *ends], [*ends, len(text)], strict=True))
    return [(start, end) for start, end in spans if start < end]


def _blocks(text: str) -> Iterator[_Block]:
    """Runs of lines of one kind. A block starts at its first visible character."""
    current: _Block | None = None
    ticks = ""
    offset = 0
    for line in text.split("\n"):
        content = line.strip().lstrip("\ufeff")
        end = offset + len(line.rstrip())
        start, offset = end - len(content), offset + len(line) + 1
        if current and ticks and _is_indented(text, current) and _COMMENT.match(content):
            ticks = ""  # one comment's unclosed code must not swallow the next comment
        if current and ticks:
            current = current._replace(end=end) if content else current
            if not (ticks := open_ticks(content, ticks)):
                yield current
                current = None
            continue
        if current and _is_underlined(text, current, line):
            current = _Block("heading", current.start, end)
            continue
        kind = _kind(line, content)
        continues = kind in ("text", "table") and not _TIMESTAMP.match(content)
        if current and continues and kind == current.kind:
            current = _Block(current.kind, current.start, end)
            continue
        if current:
            yield current
        current = _Block(kind, start, end) if kind else None
        ticks = open_ticks(content) if kind == "code" else ""
    if current:
        yield current


def _kind(line: str, content: str) -> LineKind | None:
    if not content or _UNDERLINE.fullmatch(content):
        return None
    if content[0].isalpha():
        return "text"
    if content[0] == "|":
        return "table"
    if open_ticks(content):
        return "code"
    if _HEADING.match(line.lstrip("\ufeff")):
        return "heading"
    if _MARKER.fullmatch(content):
        return "marker"
    return "comment" if _COMMENT.match(content) else "text"


def _is_underlined(text: str, block: _Block, line: str) -> bool:
    return (
        block.kind == "text"
        and _UNDERLINE.fullmatch(line.rstrip()) is not None
        and block.end - block.start <= _MAX_TITLE_CHARS
        and "\n" not in text[block.start : block.end]
    )


def _heading(text: str, block: _Block) -> Heading:
    source = text[block.start : block.end]
    if hashed := _HEADING.match(source):
        level, title = len(hashed[1]), hashed[2]
        if (unclosed := title.rstrip("#")).endswith(" "):
            title = unclosed
    else:
        level, title = 1 if source.endswith("=") else 2, source.partition("\n")[0]
    title = LINK.sub(lambda link: link["text"].strip("#¶"), title[: 5 * _MAX_TITLE_CHARS])
    title = title.replace("**", "")
    return Heading(level, " ".join(title.split())[:_MAX_TITLE_CHARS], block.start)


def _sections(text: str) -> Iterator[tuple[_Place, list[_Block]]]:
    """Blocks that share a place."""
    place = _Place()
    trail: list[Heading] = []
    body: list[_Block] = []
    unused: _Block | None = None  # a heading with nothing beneath it yet
    for block in _blocks(text):
        moved = place
        if block.kind == "heading" and not (place.author and _is_indented(text, block)):
            heading = _heading(text, block)
            if unused and heading.level <= trail[-1].level:
                body.append(unused._replace(kind="text"))  # or its words would be in no passage
            trail = [*(above for above in trail if above.level < heading.level), heading]
            moved = place._replace(headings=tuple(h.title for h in trail), author=None)
            unused = block
        elif block.kind == "marker" and (marker := _MARKER.match(text, block.start)):
            moved = place._replace(page=int(marker[2]), page_unit=marker[1])
        elif block.kind == "comment" and (comment := _COMMENT.match(text, block.start, block.end)):
            moved = place._replace(author=comment[1] + comment[2].replace("*", ""))
        elif timestamp := _TIMESTAMP.match(text, block.start):
            moved = place._replace(timestamp=timestamp[1])
        elif place.author and not _is_indented(text, block):
            moved = place._replace(author=None)
        if moved is not place:
            yield place, body
            place, body = moved, []
        if block is not unused and block.kind != "marker":
            is_plain = block.kind in ("text", "table", "code")
            body.append(block if is_plain else block._replace(kind="text"))
            unused = None
    yield place, [unused._replace(kind="text")] if unused else body


def _is_indented(text: str, block: _Block) -> bool:
    return text[block.start - 1 : block.start] in (" ", "\t")


def _join_short(text: str, blocks: list[_Block]) -> list[_Block]:
    joined: list[_Block] = []
    for block in blocks:
        last = joined[-1] if joined else None
        if (
            last
            and last.kind == block.kind == "text"
            and text_size(text[last.start : last.end])
            < (MAX_PASSAGE_SIZE if CELL.fullmatch(text, *block[1:]) else _JOIN_BELOW_SIZE)
        ):
            joined[-1] = _Block("text", last.start, block.end)
        else:
            joined.append(block)
    return joined


def table_header(text: str, start: int, end: int) -> str | None:
    """The first row; and the second too, if the first only groups the columns that it names."""
    first_end = text.find("\n", start, min(end, start + MAX_PASSAGE_SIZE))
    if not (rule := first_end > 0 and _TABLE_RULE.match(text, first_end + 1, end)):
        return None
    first = text[start:first_end].rstrip()
    second = text[rule.end() : min(end, rule.end() + MAX_PASSAGE_SIZE)].partition("\n")[0].rstrip()
    names = [cell.strip() for cell in first.split("|")[2:-1]]
    is_grouped = any(names) and any(b in ("", a) for a, b in pairwise(names))
    return f"{first}\n{second}" if is_grouped and second and not _AMOUNT.search(second) else first


def _split(
    text: str, start: int, end: int, breaks: tuple[re.Pattern[str], ...]
) -> Iterator[tuple[int, int]]:
    """Slices of about equal size, each ending at the best kind of break within its reach."""
    if (size := text_size(text[start:end])) <= MAX_PASSAGE_SIZE:
        yield _trim(text, start, end)
        return
    reach = (end - start) * MAX_PASSAGE_SIZE // size
    aim = (end - start) // math.ceil(size / MAX_PASSAGE_SIZE)
    while end - start > reach:
        cut = start + reach
        for pattern in breaks:
            if cuts := [m.end() for m in pattern.finditer(text, start + aim // 3, start + reach)]:
                cut = min((abs(at - start - aim), at) for at in cuts)[1]
                break
        if not text[start:cut].isspace():
            yield _trim(text, start, cut)
        start = cut
    yield _trim(text, start, end)


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())
