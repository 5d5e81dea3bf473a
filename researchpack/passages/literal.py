"""Find literal text in Markdown as a reader sees it, whatever its case, spacing and emphasis."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace

from researchpack.passages.cut import headings
from researchpack.text.markdown import LINK_TARGET, without_links, without_targets
from researchpack.text.words import ASCII_MARKS, INVISIBLE

AROUND_CHARS = 120  # shown on each side of a match, within its line
MOST_EXCERPTS = 1000  # more than a reply can show; the rest are counted

_MARKS = "*`~[]\\"
_ANY_MARK = re.compile(f"[{re.escape(_MARKS)}|]")
_TARGET = re.compile(rf"\]{LINK_TARGET}")
_UNSPACED = re.compile("[\u2e80-\u9fff\uff00-\uffef]")  # beside these, a space means nothing
_ALIKE = str.maketrans("’‘“”‐‑–—−İ⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "''\"\"-----i" + "0123456789" * 2)
_ODD_MARKS = re.compile(r"[^\x00-\x7f\w]+")
_LINE_REACH = 2000
_MARKS_REACH = 20


@dataclass(frozen=True)
class MatchingLine:
    offset: int
    text: str
    heading: str
    repeats: int = 0  # later places that read just the same


@dataclass(frozen=True)
class Occurrences:
    count: int
    excerpts: list[MatchingLine]


def find_literal(text: str, literal: str, offset: int = 0) -> Occurrences:
    everywhere = list(_spans(text, literal)) or _spans_among_marks(text, literal)
    spans = [span for span in everywhere if span[0] >= offset]
    outline = headings(text) if spans else []
    excerpts: dict[str, MatchingLine] = {}
    shown_to = 0
    for start, end in spans:
        if end <= shown_to:
            continue
        excerpt, shown_to = _excerpt(text, start, end)
        if first := excerpts.get(excerpt):
            excerpts[excerpt] = replace(first, repeats=first.repeats + 1)
            continue
        above = bisect(outline, start, key=lambda heading: heading.offset)
        excerpts[excerpt] = MatchingLine(start, excerpt, outline[above - 1].title if above else "")
        if len(excerpts) == MOST_EXCERPTS:
            break
    return Occurrences(len(spans), list(excerpts.values()))


def letters(text: str) -> bytes:
    """A text can hold a literal only if its letters hold the literal's. They are quick to scan."""
    shown = _ODD_MARKS.sub("", without_targets(text).replace("İ", "i"))
    return shown.casefold().encode(errors="replace").translate(None, ASCII_MARKS)


def _spans_among_marks(text: str, literal: str) -> list[tuple[int, int]]:
    """Where a mark that is asked for also serves Markdown, as `*` does in `f(*a*, *, *b*)`."""
    if not (asked := _ANY_MARK.findall(literal)):
        return []

    def has_marks(start: int, end: int) -> bool:
        before = text[max(start - _MARKS_REACH, 0) : start]
        before = before[len(before.rstrip(_MARKS + "| ")) :]
        after = _TARGET.sub("", text[end : end + _LINE_REACH])
        after = after.removesuffix(after.lstrip(_MARKS + "| "))
        marks = iter(before + _TARGET.sub("", text[start:end]) + after)
        return all(mark in marks for mark in asked)  # in their order

    return [span for span in _spans(text, literal, with_marks=False) if has_marks(*span)]


def _spans(text: str, literal: str, *, with_marks: bool = True) -> Iterator[tuple[int, int]]:
    # A mark that is asked for, as in `*args`, is text. A backslash may still escape another.
    asked = literal if with_marks else ""
    marks = re.escape("".join(mark for mark in _MARKS if mark not in asked))
    space = r"\s" if "|" in asked else r"\s|"
    unseen = rf"\]{LINK_TARGET}|\\(?=[^\w\s\\])" + f"|[{marks}{INVISIBLE}]"
    if not re.search(r"[_^]\d", literal):  # H_2O is H2O to a reader
        unseen += r"|[_^](?=\d)"
    lone_space = f" (?:(?={_UNSPACED.pattern})|(?<={_UNSPACED.pattern} ))"
    skipped = re.compile(rf"(?:{unseen}|[{space}])++(?<!\w )|{lone_space}")
    wanted = _plain(literal, skipped)[0].strip()
    plain, starts, shifts = _plain(text, skipped)
    at = plain.find(wanted) if wanted else -1
    while at >= 0:
        last = at + len(wanted) - 1
        yield at + shifts[bisect(starts, at)], last + shifts[bisect(starts, last)] + 1
        at = plain.find(wanted, last + 1)


def _plain(text: str, skipped: re.Pattern[str]) -> tuple[str, list[int], list[int]]:
    """The text to search, the places where it parts from the original, and by how much."""
    starts: list[int] = []
    shifts = [0]

    def gap(found: re.Match[str]) -> str:
        beside = text[found.start() - 1 : found.start()] + text[found.end() : found.end() + 1]
        space = " " if re.search(r"[\s|]", found[0]) and not _UNSPACED.search(beside) else ""
        shifts.append(shifts[-1] + len(found[0]) - len(space))
        starts.append(found.end() - shifts[-1])
        return space

    return skipped.sub(gap, text).translate(_ALIKE).lower(), starts, shifts


def _excerpt(text: str, start: int, end: int) -> tuple[str, int]:
    """The words around a match, and a place that they reach."""
    line_start = max(start - _LINE_REACH, text.rfind("\n", max(start - _LINE_REACH, 0), start) + 1)
    rest = text[end : end + _LINE_REACH].partition("\n")[0]
    # The match is marked with non-characters, to be found again once the links' targets have gone.
    line = without_links(f"{text[line_start:start]}\ufdd0{text[start:end]}\ufdd1{rest}")
    before, _, line = line.partition("\ufdd0")
    match, _, after = line.partition("\ufdd1")
    if len(before) > AROUND_CHARS:
        before = "…" + re.sub(r"^\S{0,20} ", "", before[-AROUND_CHARS:])
    reach = len(rest)
    if len(after) > AROUND_CHARS:
        after = re.sub(r" \S{0,20}$", "", after[:AROUND_CHARS]) + "…"
        reach = len(after) - 1
    return " ".join(f"{before}{match}{after}".split()), end + reach
