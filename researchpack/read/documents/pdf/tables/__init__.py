"""Finds a page's tables. They are made of the page's own words, each of which goes in one cell."""

import re
from itertools import pairwise

from researchpack.read.documents.pdf.lines import MARKER, rows_of
from researchpack.read.documents.pdf.order import regions
from researchpack.read.documents.pdf.tables.columns import cells_of, is_figure, plain, span
from researchpack.read.documents.pdf.tables.frames import find_frames, row_rules
from researchpack.read.documents.pdf.tables.grid import CAPTION, Grid, make_grid
from researchpack.read.documents.pdf.tables.records import Record
from researchpack.read.documents.pdf.tables.runs import find_runs
from researchpack.read.documents.pdf.types import Block, Box, Drawing, Line, bounds

_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxlc]+")
_LEADS_TO_PAGE = re.compile(r"\. ?\. ?\. ?\d+$")
_MATHS = re.compile(r"[=∑∫∂√∈→≡≈]|\ufffd")


def find_tables(
    lines: list[Line], drawing: Drawing
) -> tuple[list[Block], list[list[Line]], list[Line]]:
    """The tables, the other lines by the column in which they stand, and those that are turned."""
    rules = row_rules(drawing)
    grids: list[Grid] = []
    for frame in find_frames(lines, drawing, rules):
        inside = [line for line in lines if frame.holds(line)]
        grid = make_grid(inside, frame.across, frame.down) if inside else None
        if grid and _is_table(grid, drawing, framed=True):
            if more := _beyond(frame, grid, lines):
                grid = make_grid(inside + more, frame.across, frame.down) or grid
            grids.append(grid)
            lines = _without(lines, grid)
    columns = []
    for region in regions([line for line in lines if not line.words[0].turned]):
        for run in find_runs([cells_of(row) for row in rows_of(region)]):
            own = [line for row in run for line in row]
            box = Box(*bounds(own))
            near = [
                x for x in rules if box.top < x.top < box.bottom and x.overlap(box) > box.width / 2
            ]
            grid = make_grid(own, near, []) if len(run) > 2 else None
            if grid and _is_table(grid, drawing, framed=False):
                grids.append(grid)
                region = _without(region, grid)
        columns.append(region)
    return (
        [grid.block() for grid in grids],
        columns,
        [line for line in lines if line.words[0].turned],
    )


def _beyond(frame: Box, grid: Grid, lines: list[Line]) -> list[Line]:
    """Rows that go on above the first rule or below the last, as they do in a striped table."""
    rows = rows_of(x for x in lines if frame.left < x.x < frame.right and not frame.holds(x))
    above = [row for row in reversed(rows) if row[0].y < frame.top]
    below = [row for row in rows if row[0].y > frame.bottom]
    least = max(2, len(grid.cuts) if grid.ruled else len(grid.cuts) / 2)
    more: list[Line] = []
    for edge, side in ((frame.top, above), (frame.bottom, below)):
        waiting: list[Line] = []  # the further lines of a cell, if a whole row comes after them
        for row in side:
            spans = [span(line, grid.cuts) for line in cells_of(row)]
            filled = {first for first, last in spans if first == last}
            near = abs(row[0].y - edge) < 2.4 * row[0].style.size
            if not near or len(filled) < len(spans) or CAPTION.match(plain(row[0])):
                break
            waiting += row
            if len(filled) >= least:
                more, waiting = more + waiting, []
            elif 0 in filled or grid.ruled:
                break
            edge = row[0].y
    return more


def _without(lines: list[Line], grid: Grid) -> list[Line]:
    taken = {word for line in grid.lines for word in line.words}
    return [line for line in lines if line.words[0] not in taken]


def _is_table(grid: Grid, drawing: Drawing, *, framed: bool) -> bool:
    records, columns, lines = grid.records, grid.columns, grid.lines
    full = sum(len(record) > 1 for record in records)
    if len(columns) == 1:
        return _is_boxed_list(grid, drawing)
    if full < (2 if framed else 3) and not (grid.ruled and full and len(records) > 1):
        return False
    if _is_chart(grid, drawing):
        return False
    if grid.ruled:
        return True
    crossing = sum(first < last for first, last in (span(line, grid.cuts) for line in lines))
    if crossing > len(lines) / 4 or sum(map(len, records)) < 0.4 * len(records) * len(columns):
        return False
    first = grid.column(columns[0])
    if _is_contents(grid) or _runs_down(first, records):
        return False
    if framed:
        return True
    figures = sum(map(is_figure, lines)) / len(lines)
    if sum(bool(_MATHS.search(plain(line))) for line in lines) > len(lines) / 6:
        return False
    if figures < 0.4 and sum(line.style.monospaced for line in lines) > len(lines) / 2:
        return False  # code
    listed = all(MARKER.fullmatch(plain(line)) or is_figure(line) for line in first)
    if len(columns) == 2:
        second = grid.column(columns[1])
        if sum(map(is_figure, second)) > len(second) / 2:
            return True
        return not listed and full > 0.7 * len(records) and len(second) < 1.5 * len(first)
    return full > len(records) / 2


def _is_chart(grid: Grid, drawing: Drawing) -> bool:
    """A chart's labels line up too, but among lines and bars that hold no text."""
    lines = grid.lines
    box, size = Box(*bounds(lines)), lines[0].style.size
    shapes = [
        x for x in drawing.curves if box.holds(x) and x.width < box.width and x.height < box.height
    ]
    cells = sum(map(len, grid.records))
    dense = cells > 0.6 * len(grid.records) * len(grid.columns)
    if any(shape.height > 2 * size and shape.width > 4 * size for shape in shapes) and not (
        dense and grid.ruled
    ):
        return True
    if dense:
        return False
    bars = [
        x
        for x in drawing.fills
        if box.holds(x) and min(x.colour) < 240 and max(x.width, x.height) > 2 * size
    ]
    lengths = {
        (round(bar.width), round(bar.height))
        for bar in bars[:200]
        if not (grid.ruled and any(map(bar.holds, lines))) and bar.width < 0.9 * box.width
    }
    return len(lengths) > max(
        3, len(grid.columns) if grid.ruled and cells > 30 else 0
    ) or cells < 0.2 * len(grid.records) * len(grid.columns)


def _is_boxed_list(grid: Grid, drawing: Drawing) -> bool:
    short = all(len(cell) < 3 for record in grid.records for cell in record.values())
    return grid.ruled and len(grid.records) > 3 and short and not _is_chart(grid, drawing)


def _runs_down(first: list[Line], records: list[Record]) -> bool:
    """Whether the first column is a paragraph, whose sentences run on from row to row."""
    starts = [record[min(record)][0] for record in records]
    running = sum(len(x.words) > 3 and x.words[0].text[0].islower() for x in starts if x in first)
    return running > len(records) / 3


def _is_contents(grid: Grid) -> bool:
    """Titles, each with a page number that is no less than the last."""
    last = [plain(line) for line in grid.column(grid.columns[-1])]
    if len(grid.columns) < 5 and sum(bool(_LEADS_TO_PAGE.search(x)) for x in last) > len(last) / 2:
        return True
    if len(grid.columns) > 3 or sum(bool(_PAGE_NUMBER.fullmatch(x)) for x in last) < 0.9 * len(
        last
    ):
        return False
    numbers = [int(text) for text in last if text.isdecimal()]
    titles = grid.column(grid.columns[-2])
    return (
        all(a <= b for a, b in pairwise(numbers)) and sum(map(is_figure, titles)) < len(titles) / 2
    )
