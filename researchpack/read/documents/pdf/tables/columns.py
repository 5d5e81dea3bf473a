"""Where a table's columns part, and which of its text is figures."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from researchpack.read.documents.pdf.lines import MARKER, make_line, merged
from researchpack.read.documents.pdf.types import Line

Row = list[Line]

LEADER = re.compile(r"(?: ?[.·…_]){4,} ?")
_FIGURE = re.compile(r"[(\[<>≤≥~±$€£¥+−–-]* ?[.,]?\d[\d.,:/%±–− ()-]*[)\]*†‡§¶%a-zKMB]{0,3}")
_CURRENCY = frozenset("$€£¥")


def plain(line: Line) -> str:
    """Its words, less the marks of notes."""
    if len(line.words) == 1:
        return line.words[0].text
    return " ".join([word.text for word in line.words if word.style.size > 0.8 * line.style.size])


def is_figure(line: Line) -> bool:
    return bool(_FIGURE.fullmatch(plain(line)))


def cells_of(row: Row) -> Row:
    """The row with each bullet or currency sign beside its text, and close figures apart."""
    cells: Row = []
    for line in (part for whole in row for part in _before_currency(whole)):
        if cells and len(cells[-1].words) == 1 and _belongs_to(cells[-1], line):
            line = merged([cells.pop(), line])
        cells += _figures_apart(line) if len(line.words) > 1 else [line]
    return cells


def _belongs_to(sign: Line, line: Line) -> bool:
    text, near = sign.words[0].text, line.left - sign.right < 3 * line.style.size
    return text in _CURRENCY or bool(near and MARKER.fullmatch(text) and _is_words(line))


def _figures_apart(line: Line) -> Row:
    wide = 0.4 * line.style.size
    ends = [
        index
        for index, (a, b) in enumerate(pairwise(line.words), 1)
        if (b.left - a.right > wide and _FIGURE.fullmatch(a.text) and _FIGURE.fullmatch(b.text))
        or (a.text.endswith("....") and b.text[0] != ".")
    ]
    return split(line, ends)


def _before_currency(line: Line) -> Row:
    """In accounts, the next column's `$` may stand hard against a figure."""
    words = line.words
    if not 1 < len(words) < 20 or _CURRENCY.isdisjoint([word.text for word in words[1:]]):
        return [line]
    if not all(w.text in {*_CURRENCY, ")", "—"} or _FIGURE.fullmatch(w.text) for w in words):
        return [line]
    if words[0].text not in _CURRENCY and words[-1].text in ("€", "£", "¥"):
        return [line]  # it follows its own figure: 12,50 €
    return split(line, [at for at, word in enumerate(words) if at and word.text in _CURRENCY])


def _is_words(line: Line) -> bool:
    return any(len(word.text) > 1 and word.text[:2].isalpha() for word in line.words)


def split(line: Line, ends: list[int]) -> Row:
    if not ends:
        return [line]
    return [make_line(line.words[start:end]) for start, end in pairwise([0, *ends, None])]


def find_cuts(rows: Sequence[Row], ruled: Sequence[float] = ()) -> list[float]:
    """The fewest places that part the rows' cells, beside those where a rule does.

    A heading may span columns, so a cut may cross some cells if it passes between more.
    """
    gaps = [(a.right, b.left) for row in rows for a, b in pairwise(row) if a.right < b.left]
    gaps = [gap for gap in gaps if not any(gap[0] - 1 <= x <= gap[1] + 1 for x in ruled)]
    cells = [line for row in rows if row[1:] or ruled for line in row]
    lefts, rights = sorted(x.left for x in cells), sorted(x.right for x in cells)
    places = [(a + b) / 2 for a, b in pairwise(sorted({*lefts, *rights})) if b - a > 1]
    crossed = {x: bisect_left(lefts, x) - bisect_right(rights, x) for x in places}
    # Where columns are ruled, only a clear gutter parts them further.
    least, cost = (max(2, len(rows) / 3), 2.0) if ruled else (0, 1.0)
    cuts = list(ruled)
    while gaps and places:
        starts, ends = (sorted(side) for side in zip(*gaps, strict=True))
        gains = {
            x: bisect_left(starts, x) - bisect_right(ends, x) - cost * crossed[x] for x in places
        }
        places = [x for x in places if gains[x] > least]
        if places:
            best = max(places, key=lambda x: (gains[x], -crossed[x], x))
            cuts.append(best)
            gaps = [gap for gap in gaps if not gap[0] < best < gap[1]]
    return sorted(cuts)


def span(line: Line, cuts: list[float]) -> tuple[int, int]:
    """The first and last column that a line reaches well into."""
    margin = min(0.3 * line.width, line.style.size)
    return bisect_left(cuts, line.left + margin), bisect_left(cuts, line.right - margin)


def parted(row: Row, cuts: list[float], least: float) -> Row:
    """The row's lines, split at each space that lies on a cut and is at least so wide, in ems."""
    lines = []
    for line in row:
        if not (inside := cuts[bisect_right(cuts, line.left) : bisect_left(cuts, line.right)]):
            lines.append(line)
            continue
        ends = [
            index
            for index, (a, b) in enumerate(pairwise(line.words), 1)
            if b.left - a.right > least * line.style.size and any(a.x < x < b.x for x in inside)
        ]
        lines += split(line, ends)
    return lines
