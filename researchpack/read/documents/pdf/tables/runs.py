"""Runs of rows whose cells line up: tables that have few rules or none."""

from collections.abc import Iterator

from researchpack.read.documents.pdf.tables.columns import Row, plain
from researchpack.read.documents.pdf.tables.grid import CAPTION

_FARTHEST = 3.2  # times the size, from one row to the next
_MOST_BETWEEN = 4  # lines of one cell between rows of several


def find_runs(rows: list[Row]) -> Iterator[list[Row]]:
    run: list[Row] = []
    waiting: list[Row] = []
    for row in _without_running_heads(rows):
        last = (waiting or run or [row])[-1][0]
        far = row[0].baseline - last.baseline > _FARTHEST * min(last.style.size, row[0].style.size)
        ends = CAPTION.match(plain(row[0])) or (run and not _fits(row, run))
        if run and (far or ends or len(waiting) > _MOST_BETWEEN):
            yield run + _tail(run, waiting)
            run, waiting = [], []
        if len(row) > 1 and not CAPTION.match(plain(row[0])):
            run += [*waiting, row]
            waiting = []
        elif run:
            waiting.append(row)
    if run:
        yield run + _tail(run, waiting)


def _without_running_heads(rows: list[Row]) -> list[Row]:
    """A title and a page number look like a row, but stand apart at the top or the bottom."""

    def is_head(row: Row, second: Row, third: Row) -> bool:
        step = abs(row[0].baseline - second[0].baseline)
        apart = step > max(2 * row[0].style.size, 1.2 * abs(second[0].baseline - third[0].baseline))
        return apart and len(row) < 4 and (plain(row[0]).isdecimal() or plain(row[-1]).isdecimal())

    if len(rows) < 3:
        return rows
    return rows[is_head(*rows[:3]) : len(rows) - is_head(*rows[:-4:-1])]


def _fits(row: Row, run: list[Row]) -> bool:
    """A line of prose starts in the first column, and runs on through the second."""
    model = max(run[-6:], key=len)
    line = row[0]
    crosses = line.left < model[0].right and line.right > model[1].x
    return not (crosses and len(line.words) > 5)


def _tail(run: list[Row], waiting: list[Row]) -> list[Row]:
    """The last lines of the last row's cells."""
    tail, last = [], run[-1][0]
    for row in waiting:
        line = row[0]
        wraps = line.left > run[-1][0].right or line.words[0].text[0].islower()
        if not wraps or line.baseline - last.baseline > 1.4 * line.style.size:
            break
        tail.append(row)
        last = line
    return tail
