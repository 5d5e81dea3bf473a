"""Which lines of text make one row of a table, where no rule says."""

from itertools import pairwise

from researchpack.read.documents.pdf.grouping import grouped
from researchpack.read.documents.pdf.tables.columns import Row, is_figure, span
from researchpack.read.documents.pdf.types import Line

Record = dict[int, list[Line]]  # the lines of each cell, by its column


def record_of(rows: list[Row], cuts: list[float]) -> Record:
    record: Record = {}
    for row in rows:
        for line in row:
            record.setdefault(span(line, cuts)[0], []).append(line)
    return record


def holds_several(rows: list[Row], cuts: list[float]) -> bool:
    """Whether lines between two rules are rows of their own: figures stand under figures."""
    figures = [{span(x, cuts)[0] for x in row if is_figure(x)} - {0} for row in rows]
    labelled = [own for own, row in zip(figures, rows, strict=True) if own and row[0].x < cuts[0]]
    stacked = sum(bool(a & b) for a, b in pairwise(filter(None, figures)))
    return stacked > 1 or any(a & b for a, b in pairwise(labelled))


def are_whole_rows(rows: list[Row], cuts: list[float], widths: dict[int, float]) -> bool:
    """Whether each line fills all columns, and did not wrap: in one, the next word had room."""
    records = [record_of([row], cuts) for row in rows]
    if len(rows) < 2 or any(len(record) < len(widths) for record in records):
        return False
    return all(
        any(_has_room(above[n][-1], below[n][0], width) for n, width in widths.items())
        for above, below in pairwise(records)
    )


def _has_room(line: Line, below: Line, width: float) -> bool:
    return line.width + line.style.size + below.words[0].width < width


def head_records(rows: list[Row], cuts: list[float]) -> list[Record]:
    """A heading's lines are one cell, unless the upper stands over several columns."""

    def goes_on(above: list[Row], row: Row) -> bool:
        spans = [span(line, cuts) for upper in above for line in upper]
        starts = [span(line, cuts)[0] for line in row]
        over_several = any(sum(a <= start <= b for start in set(starts)) > 1 for a, b in spans)
        in_gutter = len(row) > 2 * len(above[-1]) and any(
            row[0].right < x.left < row[-1].left and all(x.overlap(line) < 0 for line in row)
            for x in above[-1]
        )
        lighter = above[0][0].style.bold and not row[0].style.bold
        return not (over_several or in_gutter or (lighter and starts[0] == 0 and len(row) > 1))

    return [record_of(group, cuts) for group in grouped(rows, goes_on)]


def spaced_records(rows: list[Row], cuts: list[float]) -> list[Record]:
    """The lines between two rules are one row, unless blank lines part several that have labels."""
    records = [record_of(group, cuts) for group in grouped(rows, _is_close)]
    labelled = all(0 in x and not x[0][0].words[0].text[0].islower() for x in records)
    return records if labelled and sum(len(x) > 1 for x in records) > 1 else [record_of(rows, cuts)]


def _is_close(above: list[Row], row: Row) -> bool:
    return row[0].top - above[-1][0].bottom <= 0.9 * row[0].style.size


def body_records(rows: list[Row], cuts: list[float]) -> list[Record]:
    """Each line starts a row, unless it goes on with the cells above."""
    steps = [b[0].baseline - a[0].baseline for a, b in pairwise(rows)]
    size, lines = rows[0][0].style.size, [record_of([row], cuts) for row in rows]
    tight = 1.2 * min((step for step in steps if step > 0.9 * size), default=size)
    close = [pair for pair, step in zip(pairwise(lines), steps, strict=True) if step < tight]
    # Where rows are set farther apart than the lines of a cell, the spacing tells them apart.
    spaced = len(close) < 0.75 * len(steps) and not any(_both_figures(*pair) for pair in close)
    spaced = spaced and tight < 2.1 * size
    records = lines[:1]
    for step, cells in zip(steps, lines[1:], strict=True):
        if step < tight and _goes_on(records[-1], cells, spaced or step < 0.8 * size):
            for column, more in cells.items():
                records[-1].setdefault(column, []).extend(more)
        else:
            records.append(cells)
    return records


def _both_figures(record: Record, cells: Record) -> bool:
    shared = record.keys() & cells.keys()
    return any(is_figure(record[c][-1]) and (c or is_figure(cells[c][0])) for c in shared)


def _goes_on(record: Record, cells: Record, close: bool) -> bool:
    shared = record.keys() & cells.keys()
    if _both_figures(record, cells):
        return False
    if not shared:
        return close
    runs_on = [_runs_on(record[column], cells[column][0]) for column in shared]
    if 0 not in cells:
        return close or not any(is_figure(lines[0]) for lines in cells.values())
    if len(cells) == 1 or len(record) == 1:
        return all(runs_on) or (close and record[min(shared)][-1].style == cells[0][0].style)
    return all(runs_on) or (close and any(runs_on))


def _runs_on(cell: list[Line], line: Line) -> bool:
    first, last, following = cell[0].words[0].text, cell[-1].words[-1].text, line.words[0].text
    in_lower_case = following[0].islower() or following[0] == "("
    return (in_lower_case and not first[0].islower()) or last.endswith((",", "-", "/", "&"))
