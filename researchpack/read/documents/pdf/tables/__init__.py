"""Finds a page's tables. They are made of the page's own words, each of which goes in one cell."""

from researchpack.read.documents.pdf.lines import CAPTION, rows_of
from researchpack.read.documents.pdf.order import regions
from researchpack.read.documents.pdf.tables.columns import cells_of, plain, span
from researchpack.read.documents.pdf.tables.grid import Grid, make_grid
from researchpack.read.documents.pdf.tables.judge import is_table
from researchpack.read.documents.pdf.tables.ruled import find_frames, row_rules
from researchpack.read.documents.pdf.tables.runs import find_runs
from researchpack.read.documents.pdf.types import Box, Drawing, Line, PdfBlock, bounds


def find_tables(
    lines: list[Line], drawing: Drawing
) -> tuple[list[PdfBlock], list[list[Line]], list[Line]]:
    """The tables, the other lines by the column in which they stand, and those that are turned."""
    rules = row_rules(drawing)
    grids: list[Grid] = []
    for frame in find_frames(lines, drawing, rules):
        inside = [line for line in lines if frame.holds(line)]
        grid = make_grid(inside, frame.across, frame.down) if inside else None
        if grid and is_table(grid, drawing, framed=True):
            if more := _beyond(frame, grid, lines):
                grid = make_grid(inside + more, frame.across, frame.down) or grid
            grids.append(grid)
            lines = _without(lines, grid)
    columns = []
    for region in regions([line for line in lines if not line.words[0].turned]):
        for run in find_runs([cells_of(row) for row in rows_of(region)]):
            if len(run) < 3:
                continue
            own = [line for row in run for line in row]
            box = Box(*bounds(own))
            level = (rule for rule in rules if box.top < rule.top < box.bottom)
            near = [rule for rule in level if rule.overlap(box) > box.width / 2]
            grid = make_grid(own, near, [])
            if grid and is_table(grid, drawing, framed=False):
                grids.append(grid)
                region = _without(region, grid)
        columns.append(region)
    for grid in grids:
        grid.spread_heads(drawing.across)
    turned = [line for line in lines if line.words[0].turned]
    return [grid.block() for grid in grids], columns, turned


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
            is_level = bool(more) and abs(row[0].y - edge) < 0.8 * row[0].style.size  # centred
            if len(filled) >= least:
                more, waiting = more + waiting, []
            elif (0 in filled and not is_level) or grid.ruled:
                break
            edge = row[0].y
    return more


def _without(lines: list[Line], grid: Grid) -> list[Line]:
    taken = {word for line in grid.lines for word in line.words}
    return [line for line in lines if line.words[0] not in taken]
