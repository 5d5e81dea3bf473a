"""Whether text that lines up is a table. A chart, a formula, a list or a page's layout is not."""

import re
from itertools import pairwise

from researchpack.read.documents.pdf.lines import MARKER
from researchpack.read.documents.pdf.order import is_prose
from researchpack.read.documents.pdf.tables.columns import is_figure, plain, span
from researchpack.read.documents.pdf.tables.grid import Grid
from researchpack.read.documents.pdf.types import Box, Drawing, Line, bounds

_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxlc]+")
_LEADS_TO_PAGE = re.compile(r"\. ?\. ?\. ?\d+$")
_MATHS = re.compile(r"[=∑∫∂√∈→≡≈]|\ufffd")
_ALPHANUMERIC = re.compile(r"[\w☐☒✓✔]")
_COLUMN_OF_PROSE = 20  # lines
_MOST_BARS = 200


def is_table(grid: Grid, drawing: Drawing, *, framed: bool) -> bool:
    """The fewer rules it has, the more its text must look like a table's."""
    if _is_chart(grid, drawing) or _is_page_layout(grid):
        return False
    if len(grid.columns) == 1:
        return grid.ruled and not any(line.style.monospaced for line in grid.lines)
    rows = sum(len(record) > 1 for record in grid.records)
    if grid.ruled:
        return rows > 0 and len(grid.records) > 1
    spans = [span(line, grid.cuts) for line in grid.lines]
    ragged = sum(first < last for first, last in spans) > len(spans) / 4 or _density(grid) < 0.4
    if rows < (2 if framed else 3) or ragged or _is_contents(grid) or _is_paragraph(grid):
        return False
    if len(grid.columns) == 2:
        if not any(_ALPHANUMERIC.search(plain(line)) for line in grid.column(grid.columns[1])):
            return False  # the corners of a box, drawn as characters
        typed = all(line.style.monospaced for line in grid.lines)
        if typed and (not _figures(grid.lines) or rows < len(grid.records) / 2):
            return False  # commands in a shaded box
    return framed or _stands_without_rules(grid, rows / len(grid.records))


def _stands_without_rules(grid: Grid, full_rows: float) -> bool:
    lines = grid.lines
    is_formula = sum(bool(_MATHS.search(plain(line))) for line in lines) > len(lines) / 6
    typed = sum(line.style.monospaced for line in lines) > len(lines) / 2
    is_code = typed and (_figures(lines) < 0.4 or _density(grid) < 0.7)
    if is_formula or is_code:
        return False
    if len(grid.columns) > 2:
        return full_rows > 0.5
    first, second = map(grid.column, grid.columns)
    is_list = all(MARKER.fullmatch(plain(line)) or is_figure(line) for line in first)
    are_pairs = full_rows > 0.7 and len(second) < 1.5 * len(first)
    return _figures(second) > 0.5 or (are_pairs and not is_list)


def _figures(lines: list[Line]) -> float:
    return sum(map(is_figure, lines)) / len(lines)


def _density(grid: Grid) -> float:
    return sum(map(len, grid.records)) / (len(grid.records) * len(grid.columns))


def _is_chart(grid: Grid, drawing: Drawing) -> bool:
    """A chart's labels line up too, but sparsely, among curves or bars of many lengths."""
    lines, density = grid.lines, _density(grid)
    first = grid.columns[0]
    labelled = sum(first in record for record in grid.records) > 0.8 * len(grid.records)
    headed = max(map(len, grid.records[:3])) >= max(len(grid.columns) - 1, 3)
    if grid.ruled and (density > 0.6 or (labelled and headed)):
        return False
    box, size = Box(*bounds(lines)), lines[0].style.size
    for curve in filter(box.holds, drawing.curves):
        if 2 * size < curve.height < box.height and 4 * size < curve.width < box.width:
            return True
    if density > 0.6:
        return False
    bars = [
        fill
        for fill in filter(box.holds, drawing.fills)
        if min(fill.colour) < 240
        and 2 * size < max(fill.width, fill.height)
        and fill.width < 0.9 * box.width
    ][:_MOST_BARS]
    if grid.ruled:  # where a fill with text in it is a shaded cell
        bars = [bar for bar in bars if not any(map(bar.holds, lines))]
    return density < 0.2 or len({(round(bar.width), round(bar.height)) for bar in bars}) > 3


def _is_page_layout(grid: Grid) -> bool:
    """Rules around and between a page's columns make a grid too."""
    cells = (cell for record in grid.records for cell in record.values())
    few = len(grid.records) < 4 and len(grid.columns) < 4
    return few and any(len(cell) > _COLUMN_OF_PROSE and is_prose(cell) for cell in cells)


def _is_paragraph(grid: Grid) -> bool:
    """Whether the first column's sentences run on from row to row."""
    first = grid.columns[0]
    starts = [record[first][0].words for record in grid.records if first in record]
    running = sum(len(words) > 3 and words[0].text[0].islower() for words in starts)
    return running > len(grid.records) / 3


def _is_contents(grid: Grid) -> bool:
    """Titles, each with dots that lead to a page number, or with one no less than the last."""
    columns = grid.columns
    last = [plain(line) for line in grid.column(columns[-1])]
    if len(columns) < 5 and sum(bool(_LEADS_TO_PAGE.search(x)) for x in last) > len(last) / 2:
        return True
    pages = list(filter(_PAGE_NUMBER.fullmatch, last))
    if len(columns) > 3 or len(pages) < 0.9 * len(last):
        return False
    numbers = [int(page) for page in pages if page.isdecimal()]
    return all(a <= b for a, b in pairwise(numbers)) and _figures(grid.column(columns[-2])) < 0.5
