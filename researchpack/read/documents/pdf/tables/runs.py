"""Runs of rows whose cells line up: tables that have few rules or none."""

import re
from collections.abc import Iterator

from researchpack.read.documents.pdf.lines import CAPTION
from researchpack.read.documents.pdf.tables.columns import Row, plain
from researchpack.read.documents.pdf.types import Line

_SENTENCE = re.compile(r" \S+ [a-z]{4,}\.$|\bfollow.*:$")
_FARTHEST = 3.2  # times the size, from one row to the next
_MOST_BETWEEN = 4  # lines of one cell between rows of several


def find_runs(rows: list[Row]) -> Iterator[list[Row]]:
    run: list[Row] = []
    waiting: list[Row] = []
    before: list[Row] = []
    for row in _without_running_heads(rows):
        last = (waiting or run or [row])[-1][0]
        far = row[0].baseline - last.baseline > _FARTHEST * min(last.style.size, row[0].style.size)
        ends = CAPTION.match(plain(row[0])) or (run and not _fits(row, run))
        if run and (far or ends or _is_sentence(row, last, run) or len(waiting) > _MOST_BETWEEN):
            yield run + _tail(run, waiting)
            run, waiting = [], []
        if len(row) > 1 and not CAPTION.match(plain(row[0])):
            run += [*(waiting if run else _top(before, row)), row]
            waiting, before = [], []
        else:
            (waiting if run else before).append(row)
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


def _is_sentence(row: Row, above: Line, run: list[Row]) -> bool:
    """A note, or the words that bring in the next table, after a blank line."""
    line = row[0]
    is_apart = line.baseline - above.baseline > 1.8 * line.style.size
    at_margin = line.left < min(each[0].left for each in run) + line.style.size
    return len(row) == 1 and is_apart and at_margin and bool(_SENTENCE.search(plain(line)))


def _fits(row: Row, run: list[Row]) -> bool:
    """A line of prose starts in the first column, and runs on through the second."""
    model = max(run[-6:], key=len)
    line = row[0]
    crosses = line.left < model[0].right and line.right > model[1].x
    return not (crosses and len(line.words) > 5)


def _top(before: list[Row], first: Row) -> list[Row]:
    """The first lines of a column's heading that is taller than the others."""
    top: list[Row] = []
    for row in reversed(before):
        line = row[0]
        under = [x for x in (top[0] if top else first[1:]) if x.overlap(line) > 0]
        if len(under) != 1 or under[0].style != line.style or line.left < first[0].right:
            break
        is_in_line = min(abs(line.x - under[0].x), abs(line.right - under[0].right)) < 2
        if not is_in_line or under[0].baseline - line.baseline > 1.4 * line.style.size:
            break
        top.insert(0, row)
    return top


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
