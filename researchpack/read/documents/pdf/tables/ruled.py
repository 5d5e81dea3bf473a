"""The areas that rules mark out as tables: lattices, and stacks of rules of one width."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise

from researchpack.read.documents.pdf.drawing import THIN, joined
from researchpack.read.documents.pdf.lines import CAPTION, rows_of
from researchpack.read.documents.pdf.order import is_prose
from researchpack.read.documents.pdf.tables.columns import cells_of, plain
from researchpack.read.documents.pdf.types import Box, Drawing, Fill, Line, bounds

_SHORTEST = 8.0  # points
_MOST_RULES = 1500  # more are a drawing
_SAME_WIDTH = 6.0  # points at each end


@dataclass(eq=False)
class RuledBox(Box):
    across: list[Box]
    down: list[Box]


def row_rules(drawing: Drawing) -> list[Box]:
    """Horizontal rules, and the edges of shading, which part rows as well."""
    shades = [fill for fill in drawing.fills if min(fill.colour) < 250][:_MOST_RULES]
    outer: list[Fill] = []
    for fill in shades:  # Word shades each line of a cell again
        if not any(fill.colour == other.colour and other.holds(fill) for other in outer[-16:]):
            outer.append(fill)
    edges = [Box(f.left - 1, y, f.right + 1, y) for f in outer for y in (f.top, f.bottom)]
    return joined(drawing.across + edges) if edges else drawing.across


def find_frames(lines: list[Line], drawing: Drawing, stacked: list[Box]) -> list[RuledBox]:
    """Lattices first, the smallest before any that surrounds it."""
    across = [rule for rule in drawing.across if rule.width > _SHORTEST]
    down = [rule for rule in drawing.down if rule.height > _SHORTEST]
    if len(stacked) < 2 or len(across) + len(down) > _MOST_RULES:
        return []
    lattices = _lattices(across, down)
    loose = [
        RuledBox(rule.left, rule.top, rule.right, rule.top, [rule], [])
        for rule in stacked
        if rule.width > 6 * _SHORTEST and not any(_surrounds(x, rule) for x in lattices)
    ]
    frames: list[RuledBox] = []
    for frame in sorted(lattices + loose, key=lambda frame: frame.top):
        above = next((x for x in reversed(frames) if _same_width(x, frame)), None)
        if above and _continues(above, frame, lines):
            above.bottom = max(above.bottom, frame.bottom)
            above.across += frame.across
            above.down += frame.down
        else:
            frames.append(frame)
    frames = [frame for frame in frames if frame.height > 2 * _SHORTEST]
    for frame in frames:
        if not frame.down:
            frame.across = [rule for rule in stacked if frame.holds(rule)]
    return sorted(frames, key=lambda frame: (not frame.down, frame.width * frame.height))


def _surrounds(lattice: RuledBox, rule: Box) -> bool:
    level = lattice.top - THIN < rule.top < lattice.bottom + THIN
    return level and len(lattice.down) > 2 and lattice.overlap(rule) > 0.9 * rule.width


def _same_width(one: Box, other: Box) -> bool:
    return max(abs(one.left - other.left), abs(one.right - other.right)) < _SAME_WIDTH


def _lattices(across: list[Box], down: list[Box]) -> list[RuledBox]:
    """Each set of rules that touch one another."""
    levels = [rule.top for rule in across]
    groups: dict[Box, list[Box]] = {}
    for upright in down:
        near = across[
            bisect_left(levels, upright.top - THIN) : bisect_right(levels, upright.bottom + THIN)
        ]
        group = groups[upright] = [upright]
        for rule in near:
            if rule.left - THIN <= upright.left <= rule.right + THIN:
                other = groups.setdefault(rule, [rule])
                if other is not group:
                    smaller, group = sorted((group, other), key=len)
                    group += smaller
                    groups.update(dict.fromkeys(smaller, group))
    return [
        RuledBox(*bounds(group), [x for x in group if x.width], [x for x in group if x.height])
        for group in {id(group): group for group in groups.values()}.values()
        if len(group) > 2
    ]


def _continues(above: RuledBox, below: RuledBox, lines: list[Line]) -> bool:
    """Whether what lies between two frames is rows of a table."""
    gap = Box(above.left, above.bottom, above.right, below.top)
    inside = [x for x in lines if gap.top < x.y < gap.bottom and gap.overlap(x) > 0]
    if not inside:
        return gap.height < (THIN * 2 if above.down and below.down else 3 * _SHORTEST)
    size = inside[0].style.size
    if any(x.left < gap.left - size or x.right > gap.right + size for x in inside):
        return False
    rows = [cells_of(row) for row in rows_of(inside)]
    if any(CAPTION.match(plain(row[0])) for row in rows):
        return False
    heights = [gap.top, *(row[0].y for row in rows), gap.bottom]
    if any(b - a > 4 * size for a, b in pairwise(heights)):
        return False
    single = [row[0] for row in rows if len(row) == 1]
    if len(single) == len(rows):  # a heading inside the table
        return (
            len(rows) < 3
            and gap.height < 4 * size
            and not (above.down and below.down)
            and single[0].width < 0.7 * gap.width
        )
    if sum(line.width > 0.75 * gap.width for line in single) > min(len(rows) / 5, 1):
        return False
    sides = [[x for x in inside if (x.x < gap.x) == side] for side in (True, False)]
    return len(rows) < 10 or not all(side and is_prose(side) for side in sides)
