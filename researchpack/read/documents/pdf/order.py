"""Reading order: cut the page into bands, and bands that share a gutter into columns.

White space alone cannot tell columns of text from a table, or from terms beside their meanings.
Columns are drawn one after the other, or else both are full of prose.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import TypeVar

from researchpack.read.documents.pdf.grouping import Span, covered
from researchpack.read.documents.pdf.types import Line, PdfBlock

Part = TypeVar("Part", Line, PdfBlock)

_GUTTER = 6.0  # points
_PROSE_WIDTH = 11  # times the size: about five words
_DEEPEST = 12


def regions(parts: Sequence[Part], depth: int = 0) -> list[list[Part]]:
    """The parts in groups that are each read from the top down."""
    found: list[list[Part]] = [[]]
    for section in _sections(parts):
        sides: list[list[Part]] = _columns(section) if depth < _DEEPEST else []
        if not sides:
            found[-1] += section
            continue
        for side in sides:
            found += regions(side, depth + 1)
        found.append([])
    return [region for region in found if region]


def _bands(parts: Sequence[Part]) -> list[list[Part]]:
    bands: list[list[Part]] = []
    bottom = 0.0
    for part in sorted(parts, key=lambda part: part.top):
        if not bands or part.top > bottom:
            bands.append([])
            bottom = part.bottom
        bands[-1].append(part)
        bottom = max(bottom, part.bottom)
    return bands


def _sections(parts: Sequence[Part]) -> list[list[Part]]:
    """Bands, joined for as long as some gutter runs through them all."""
    sections: list[list[Part]] = []
    spans: list[Span] = []
    for band in _bands(parts):
        own = covered([(part.left, part.right) for part in band], _GUTTER)
        both = covered(spans + own, _GUTTER)
        if len(both) > 1 and len(spans) > 1 and not _starts_afresh(sections[-1], band):
            sections[-1] += band
            spans = both
            continue
        # The second column may begin higher than the first.
        while len(own) > 1 and sections and _heads_second_column(sections[-1], band, own):
            band = sections.pop() + band
            own = covered([(part.left, part.right) for part in band], _GUTTER)
        sections.append(band)
        spans = own
    return sections


def _heads_second_column(above: list[Part], band: list[Part], spans: list[Span]) -> bool:
    first = min(band, key=lambda part: part.left)
    near = band[0].top - above[-1].bottom < 3 * first.style.size
    return near and all(p.left > spans[1][0] - _GUTTER / 2 and p.order > first.order for p in above)


def _starts_afresh(section: list[Part], band: list[Part]) -> bool:
    """Whether white space right across the page sets the band apart, as it does a page's foot."""
    gap = band[0].top - max(part.bottom for part in section[-20:])
    if gap < 1.8 * min(part.style.size for part in (band[0], section[-1])):
        return False
    left, right = min(section, key=lambda p: p.left), max(section, key=lambda p: p.left)
    first = min(band, key=lambda part: part.left)
    return not (left.order < first.order < right.order and len(section) > 2) and not (
        first.left > left.right and len(section) > 2 and first.order > right.order
    )


def _columns(section: list[Part]) -> list[list[Part]]:
    """What lies on each side of the first gutter that parts columns."""
    if len(section) < 2:
        return []
    drawn = sorted(section, key=lambda part: part.order)
    for (_, edge), _ in pairwise(covered([(part.left, part.right) for part in section], _GUTTER)):
        left = [part for part in section if part.left <= edge]
        right = [part for part in section if part.left > edge]
        crossings = sum((a.left <= edge) != (b.left <= edge) for a, b in pairwise(drawn))
        rows = min(_height(left), _height(right))
        in_turn = crossings <= max(1, rows / 2)
        if in_turn and (isinstance(section[0], PdfBlock) or not _are_cells(left, right)):
            return [left, right]
        if rows >= 4 and is_prose(left) and is_prose(right):
            return [left, right]
    return []


def _height(parts: Sequence[Line | PdfBlock]) -> int:
    """In lines."""
    blocks = sum(part.lines for part in parts if isinstance(part, PdfBlock))
    return blocks or len({round(part.bottom) for part in parts})


def _are_cells(left: list[Part], right: list[Part]) -> bool:
    """Whether the sides are level row for row, and one is short, as in a table drawn by column."""
    if is_prose(left) and is_prose(right) and min(len(left), len(right)) > 1:
        return False
    fewer, more = sorted(({round(p.bottom) for p in side} for side in (left, right)), key=len)
    return sum(bool({y - 1, y, y + 1} & more) for y in fewer) > 0.7 * len(fewer)


def is_prose(parts: list[Part]) -> bool:
    """Whether most lines are long, and fill the width of the column that they begin."""
    start = min(part.left for part in parts)
    widths = [
        part.width
        for part in parts
        if part.left < start + 3 * part.style.size
        for _ in range(part.lines if isinstance(part, PdfBlock) else 1)
    ]
    usual = median(widths)
    return usual > _PROSE_WIDTH * median(p.style.size for p in parts) and usual > 0.8 * max(widths)
