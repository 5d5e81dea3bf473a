"""A table's cells, from its lines of text and whatever rules it has."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import chain, pairwise, takewhile

from researchpack.read.documents.pdf.grouping import covered
from researchpack.read.documents.pdf.lines import CAPTION, merged, rows_of
from researchpack.read.documents.pdf.tables.columns import (
    LEADER,
    Row,
    cells_of,
    find_cuts,
    is_figure,
    parted,
    plain,
    span,
)
from researchpack.read.documents.pdf.tables.records import (
    Record,
    are_whole_rows,
    body_records,
    head_records,
    holds_several,
    record_of,
    spaced_records,
)
from researchpack.read.documents.pdf.types import Box, Line, PdfBlock, bounds
from researchpack.read.documents.pdf.writing import inline, run_on, text_of

_AMOUNT = re.compile(r"\W*\d+(?:[.,]\d+)+\W*")
_HANGING = re.compile(r"(?<=\d) \)")  # accounts set it apart, so that the digits line up
_MOST_COLUMNS = 60
_DEEPEST_HEAD = 5  # rows


@dataclass
class Grid:
    records: list[Record]
    cuts: list[float]
    ruled: bool  # between its columns

    @property
    def lines(self) -> list[Line]:
        return [line for record in self.records for cell in record.values() for line in cell]

    @property
    def columns(self) -> list[int]:
        return sorted(set[int]().union(*self.records))

    def column(self, index: int) -> list[Line]:
        return [line for record in self.records for line in record.get(index, [])]

    def spread_heads(self, rules: list[Box]) -> None:
        """A heading that is underlined across several columns goes to the first of them."""
        self.records.insert(0, {})  # for a heading that was taken for part of the row beneath it
        head = list(takewhile(lambda record: 0 not in record, self.records[:_DEEPEST_HEAD]))
        lines = [line for record in head for cell in record.values() for line in cell]
        for rule in filter(Box(*bounds(self.lines)).holds, rules) if lines else ():
            over = [x for x in lines if rule.left < x.x < rule.right and x.baseline < rule.top]
            if not over or any(row[1:] for row in rows_of(over)):
                continue
            reach = 2 * over[0].style.size
            first = bisect_left(self.cuts, rule.left + reach)
            is_near = rule.top - max(line.baseline for line in over) < reach
            if is_near and 0 < first < bisect_left(self.cuts, rule.right - reach):
                _move(over, head, first)
                lines = [line for line in lines if line not in over]
        self.records = [record for record in self.records if record]

    def block(self) -> PdfBlock:
        columns, lines = self.columns, self.lines
        rows = [[_cell_text(record.get(c, [])) for c in columns] for record in self.records]
        if not _is_head(self.records[0], rows[0]):
            rows.insert(0, [""] * len(columns))
        rows.insert(1, ["---"] * len(columns))
        text = inline("\n".join(f"| {' | '.join(row)} |" for row in rows))
        order = sorted(line.order for line in lines)[len(lines) // 2]
        return PdfBlock(*bounds(lines), "table", text, lines[-1].style, order, len(self.records))


def _move(lines: list[Line], records: list[Record], column: int) -> None:
    """Make the lines a cell of the first record that has any of them, or of the one above."""
    at = next(n for n, x in enumerate(records) if any(line in lines for line in chain(*x.values())))
    if any(line not in lines for line in records[at].get(column, ())):
        at -= 1
    for record in records:
        rest = {n: [line for line in cell if line not in lines] for n, cell in record.items()}
        record.clear()
        record.update({n: cell for n, cell in rest.items() if cell})
    records[at].setdefault(column, []).extend(lines)


def _is_head(record: Record, texts: list[str]) -> bool:
    """A list of terms has no head, and nor has a table that goes on from the page before."""
    label, *values = texts
    if not label or all(cell[0].style.bold for cell in record.values()):
        return True
    is_sentence = texts[-1].endswith(".") and texts[-1].count(" ") > 3
    return not (label.endswith(":") or is_sentence or any(map(_AMOUNT.fullmatch, values)))


def _cell_text(lines: list[Line]) -> str:
    if len(lines) == 1:
        text = text_of(lines[0])
    else:
        text = run_on([text_of(merged(row)) for row in rows_of(lines)])
    return LEADER.sub(" ", _HANGING.sub(")", text)).strip().replace("|", "\\|")


def make_grid(lines: list[Line], across: list[Box], down: list[Box]) -> Grid | None:
    """Every line goes into a cell, except a title or a note that the table's frame encloses."""
    left, _, right, _ = bounds(lines)
    inner = [rule for rule in down if left + 2 < rule.left < right - 2]
    ruled = [(a + b) / 2 for a, b in covered([(rule.left, rule.left) for rule in inner], 4)]
    bands = _bands(lines, across, inner)
    are_items = (len(band) < 3 and all(len(row) == 1 for row in band) for band in bands)
    if down and not inner and len(bands) > 3 and all(are_items):
        return Grid([record_of(band, []) for band in bands], [], ruled=True)  # a list in boxes
    for end in (0, -1):
        while bands and _is_aside(bands[end], inner, right - left):
            del bands[end]
    rows = [row for band in bands for row in band]
    if len(rows) < 2 or len(ruled) > _MOST_COLUMNS:
        return None
    cuts = find_cuts([cells_of(row) for row in rows] if ruled else rows, ruled)
    if not 0 < len(cuts) < _MOST_COLUMNS:
        return None
    bands = [[parted(row, cuts, 0.4) for row in band] for band in bands]
    records = _records(bands, cuts, bool(ruled))
    if ruled:
        _merge_across(records, [left, *cuts, right], inner)
    if across:
        _merge_down(records, across)
    return Grid([record for record in records if record], cuts, bool(ruled))


def _bands(lines: list[Line], across: list[Box], down: list[Box]) -> list[list[Row]]:
    """The rows of text between each horizontal rule and the next."""
    levels = sorted({rule.top for rule in across})
    by_level: dict[int, list[Line]] = {}
    for line in lines:
        y = line.y
        walls = sorted([rule.left for rule in down if rule.top < y < rule.bottom])
        by_level.setdefault(bisect_left(levels, y), []).extend(parted([line], walls, 0.1))
    return [
        [row if down else cells_of(row) for row in rows_of(by_level[level])]
        for level in sorted(by_level)
    ]


def _records(bands: list[list[Row]], cuts: list[float], ruled: bool) -> list[Record]:
    """A band is one row, unless it has figures under figures or is the body under a ruled head."""
    records: list[Record] = []
    rows = sum(map(len, bands))
    columns = {} if ruled else record_of([row for band in bands for row in band], cuts)
    widths = {index: max(line.width for line in lines) for index, lines in columns.items()}
    for index, band in enumerate(bands):
        is_most = len(bands) < 4 and len(band) > max(2, rows / 2)
        is_body = is_most and not ruled and (index > 0 or len(bands) == 1)
        if is_body or holds_several(band, cuts):
            head = 0 if index else _head_length(band, cuts)
            records += head_records(band[:head], cuts) if head else []
            records += body_records(band[head:], cuts)
        elif index and len(widths) > 2 and are_whole_rows(band, cuts, widths):
            records += [record_of([row], cuts) for row in band]
        else:
            records += spaced_records(band, cuts) if index else head_records(band, cuts)
    return records


def _is_aside(band: list[Row], down: list[Box], width: float) -> bool:
    first = band[0][0]
    if any(rule.top < first.y < rule.bottom for rule in down):
        return False
    prose = all(len(row) == 1 for row in band) and max(row[0].width for row in band) > 0.6 * width
    are_notes = bool(down) and len(band) > 3 and all(len(row) < 3 for row in band)
    return prose or are_notes or bool(CAPTION.match(plain(first)))


def _head_length(rows: list[Row], cuts: list[float]) -> int:
    """How many lines make the head. Its last line is often the first with a label."""
    labelled = next((n for n, row in enumerate(rows) if span(row[0], cuts)[0] == 0), 0)
    first = rows[labelled]
    heads = len(first) > 1 and not any(map(is_figure, first))
    return min(labelled + heads, len(rows) - 1) if 0 < labelled < 4 else 0


def _merge_across(records: list[Record], edges: list[float], down: list[Box]) -> None:
    """Move text that is centred in a cell of several columns to the first of them."""
    for record in records:
        for column in sorted(record):
            if column == 0 or column - 1 in record:
                continue
            line = record[column][0]
            walls = [rule.left for rule in down if rule.top < line.y < rule.bottom]
            start = max((x for x in walls if x < line.x), default=edges[0])
            end = min((x for x in walls if x > line.x), default=edges[-1])
            first, last = bisect_left(edges, start + 4) - 1, bisect_left(edges, end - 4) - 1
            alone = not any(first <= other <= last for other in record if other != column)
            centred = abs(line.x - (start + end) / 2) < line.style.size
            crosses = span(line, edges[1:-1])[1] > column
            if first < column and alone and centred and (crosses or not is_figure(line)):
                record[first] = record.pop(column)


def _merge_down(records: list[Record], across: list[Box]) -> None:
    """Move text to the first row of its cell, where a rule between rows leaves its column out."""
    extents = [bounds(line for cell in record.values() for line in cell) for record in records]
    middles = [(top + bottom) / 2 for _, top, _, bottom in extents]
    between = [[rule for rule in across if a < rule.top < b] for a, b in pairwise(middles)]
    for index in range(len(records) - 1, 0, -1):
        rules, above = between[index - 1], records[index - 1]
        for column, cell in list(records[index].items()) if rules else ():
            if any(rule.left < cell[0].x < rule.right for rule in rules):
                continue
            upper = above.get(column)
            wraps = upper and cell[0].baseline - upper[-1].baseline < 1.4 * cell[0].style.size
            if not is_figure(cell[0]) and (wraps or not upper):
                above.setdefault(column, []).extend(records[index].pop(column))
