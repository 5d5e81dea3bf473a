"""Tell tables of data from tables of layout, and square off merged cells."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from researchpack.read.html.code import is_gutter
from researchpack.read.html.layout import Element
from researchpack.read.html.marks import without_tags

_MAX_SPAN = 100
_MAX_GROWTH = 8  # merged and missing cells may multiply a table's size only so far
_MAX_CELL_BLOCKS = 8
_MAX_REPEATED_CELL = 300

_CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
_CURRENCY = frozenset({"$", "€", "£", "¥", "US$"})
_CLOSING = frozenset({")", "%", ")%", "%)"})
_FIGURE = re.compile(r"[-−–—($€£¥]*\d?[\d,.]*\)?")

Grid = list[list[Element | None]]


def data_rows(table: Element) -> list[list[Element]] | None:
    """The cells of a table of data, by row; None for a table that only arranges the page."""
    if table.attributes.get("role") in ("presentation", "none") or "equation" in table.classes:
        return None
    parts = table.child_elements("thead", "tbody", "tfoot")
    rows = [row.child_elements("td", "th") for part in parts for row in part.child_elements("tr")]
    rows = [row for row in rows if row]
    cells = [cell for row in rows for cell in row]
    headed = any(cell.tag == "th" for cell in cells)
    if not headed and (len(rows) < 2 or len(cells) == len(rows)):
        return None
    barred = ("table", "pre") if headed else ("table", "pre", "h1", "h2", "blockquote")
    if any(inner.tag in barred for inner in table.descendants()):
        return None
    if not headed and any(x.end - x.start > _MAX_CELL_BLOCKS or is_gutter(x) for x in cells):
        return None
    return rows


def drawn_rows(box: Element) -> list[list[Element]] | None:
    """The cells of a table made of other tags: by their roles, or as a grid under headers."""
    if box.attributes.get("role") in ("table", "grid"):
        rows = [list(_in_roles(row, _CELL_ROLES)) for row in _in_roles(box, ("row",))]
    else:
        boxes = box.child_elements("div")
        width = len(list(takewhile(lambda cell: "table-header" in cell.classes.split(), boxes)))
        if width < 2 or len(boxes) % width:
            return None
        rows = [boxes[at : at + width] for at in range(0, len(boxes), width)]
    cells = [cell for row in rows for cell in row]
    if len(rows) < 2 or not all(rows) or any(x.end - x.start > _MAX_CELL_BLOCKS for x in cells):
        return None
    is_whole = "".join(box.text().split()) == "".join("".join(map(Element.text, cells)).split())
    return rows if is_whole else None


def _in_roles(box: Element, roles: tuple[str, ...]) -> Iterator[Element]:
    for child in box.children:
        if isinstance(child, Element) and child.attributes.get("role") not in ("table", "grid"):
            yield from [child] if child.attributes.get("role") in roles else _in_roles(child, roles)


def table_html(rows: list[list[Element]], cells: dict[Element, str]) -> str:
    """From each cell's contents, which it changes."""
    filled = [row for row in _grid(rows) if any(x and cells[x].strip() for x in row)]
    if not filled or _is_ragged(filled):
        return "".join(f"<p>{' '.join(map(cells.__getitem__, x))}</p>" for x in rows)
    filled = _join_signs(filled, cells)
    filled = _without_empty_columns(filled, {x for x, html in cells.items() if html.strip()})
    width = max(map(len, filled))
    lines: list[str] = []
    for row in filled:
        is_banner = len(row) == width and row[0] is row[-1]  # one cell across the table
        tag, line = "td" if lines else "th", []
        for cell in row + [None] * (width - len(row)):
            html = cells[cell] if cell else ""
            if cell and (len(html) > _MAX_REPEATED_CELL or is_banner):
                cells[cell] = ""  # said once is enough
            line.append(f"<{tag}>{html}</{tag}>")
        lines.append(f"<tr>{''.join(line)}</tr>")
    return f"<table>{''.join(lines)}</table>"


def _grid(rows: list[list[Element]]) -> Grid:
    """A merged cell stands in every place that it covers, so that each row reads on its own."""
    room = _MAX_GROWTH * sum(map(len, rows)) + _MAX_SPAN
    places: list[dict[int, Element]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in places[top]:
                left += 1
            width, covered = _span(cell, "colspan"), places[top : top + _span(cell, "rowspan")]
            room -= width * len(covered)
            if room < 0:
                return [list(row) for row in rows]
            for line in covered:
                line.update(dict.fromkeys(range(left, left + width), cell))
            left += width
    return [[line.get(column) for column in range(max(line) + 1)] for line in places]


def _join_signs(rows: Grid, contents: dict[Element, str]) -> Grid:
    """Accounts give `$` and `)` columns of their own, to line the digits up: (612 | ) is -612."""

    def text(cell: Element | None) -> str:
        return without_tags(contents[cell]).strip() if cell and len(contents[cell]) < 100 else "?"

    joined = False
    for row in rows:
        for left, right in pairwise(dict.fromkeys(x for x in row if x and text(x))):
            before, after = text(left), text(right)
            if before in _CURRENCY and _FIGURE.fullmatch(after):
                contents[left], contents[right], joined = "", before + after, True
            elif before and after in _CLOSING and _FIGURE.fullmatch(before):
                contents[left], contents[right], joined = before + after, "", True
    return _folded(rows, contents) if joined else rows


def _folded(rows: Grid, contents: dict[Element, str]) -> Grid:
    """Columns under one heading are one, if no row has something different in each."""
    width = max(map(len, rows))
    filled = [[x if x and contents[x].strip() else None for x in row] for row in rows]
    first, *rest = zip(*(row + [None] * (width - len(row)) for row in filled), strict=True)
    columns = [list(first)]
    for column in rest:
        pairs = [(a, b) for a, b in zip(columns[-1], column, strict=True) if a and b]
        if pairs and all(a is b for a, b in pairs):
            columns[-1] = [a or b for a, b in zip(columns[-1], column, strict=True)]
        else:
            columns.append(list(column))
    return [list(row) for row in zip(*columns, strict=True)]


def _without_empty_columns(rows: Grid, filled: set[Element]) -> Grid:
    """A column stays if some cell with content begins in it."""
    used = {
        column
        for row in rows
        for column, cell in enumerate(row)
        if cell in filled and (column == 0 or cell is not row[column - 1])
    }
    return [[cell for column, cell in enumerate(row) if column in used] for row in rows]


def _is_ragged(rows: Grid) -> bool:
    """Whether padding every row to the widest would swell the table out of all proportion."""
    return max(map(len, rows)) * len(rows) > _MAX_GROWTH * sum(map(len, rows))


def _span(cell: Element, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()[:6]
    return max(1, min(int(value), _MAX_SPAN)) if value.isdecimal() else 1
