"""XLSX: filtered rows, formulas without a result, and raised or struck text."""

import re
from collections import Counter
from typing import Any
from xml.parsers import expat

from researchpack.read.documents.office.package import (
    MARKS,
    Package,
    attribute,
    mark_runs,
    set_cell,
)
from researchpack.read.documents.office.struck import StruckCells, strike_runs
from researchpack.text.counts import counted

_ON = ("1", "true")
# A sheet is large as a tree, so one is built only where there may be something to edit.
_WORTH_EDITING = re.compile(
    rb"""hidden=["'][1t]|vertAlign|[<:]strike\b"""
    rb"|(?:[/:]f>|<(?:\w+:)?f [^<>]*/>)\s*+(?:</|<[\w:]*v ?/>|<[\w:]*v>0?<)"
)


def edit(package: Package) -> None:
    counts: Counter[str] = Counter()
    hidden_sheets, is_uncalculated = set(), False
    if "xl/workbook.xml" in package.names:
        workbook, parts = package.xml("xl/workbook.xml"), package.related("xl/workbook.xml")
        sheets = workbook.iterfind("{*}sheets/{*}sheet")
        hidden = (sheet for sheet in sheets if "hidden" in sheet.get("state", "").lower())
        hidden_sheets = {parts.get(attribute(sheet, "id")) for sheet in hidden}
        is_uncalculated = attribute(workbook.find("{*}calcPr"), "fullCalcOnLoad") in _ON
    counts["sheet"] = len(hidden_sheets)
    struck = StruckCells(package)
    for name in package.names:
        if not (name.startswith(("xl/worksheets/", "xl/sharedStrings")) and name.endswith(".xml")):
            continue
        content = package.archive.read(name)
        expat.ParserCreate().Parse(content, True)  # anydoc would skip a damaged sheet in silence
        if name not in hidden_sheets and (
            _WORTH_EDITING.search(content) or struck.may_be_in(content)
        ):
            root = package.xml(name)
            for text in root.iter("{*}si", "{*}is"):
                mark_runs(text.iterfind("{*}r"), _mark_of)
                strike_runs(text)
            counts += _show_rows(root, _filtered_ranges(package, name, root))
            counts["column"] += _hidden_columns(root)
            counts["formula"] += _show_formulas(root, is_uncalculated)
            struck.mark(root)
            package.save(name, root)
    package.notes += _notes(counts) + struck.notes()


def _notes(counts: Counter[str]) -> list[str]:
    notes = []
    if shown := counts["shown"]:
        notes.append(f"Includes {counted(shown, 'row')} that a filter or a closed group hides.")
    nouns = (noun for noun in ("sheet", "row", "column") if counts[noun])
    if hidden := ", ".join(counted(counts[noun], f"hidden {noun}") for noun in nouns):
        notes.append(f"Left out {hidden}, which totals may still count.")
    if formulas := counts["formula"]:
        notes.append(
            f"The file has no result for {counted(formulas, 'formula')}, shown as written."
        )
    return notes


def _filtered_ranges(package: Package, name: str, sheet: Any) -> list[range]:
    """The rows under the sheet's own filter, and under those of its tables."""
    tables = (part for part in package.related(name).values() if part.startswith("xl/tables/"))
    roots = [sheet, *(package.xml(table) for table in tables if table in package.names)]
    corners = (re.findall(r"\d+", attribute(root.find("{*}autoFilter"), "ref")) for root in roots)
    return [range(int(rows[0]), int(rows[-1]) + 1) for rows in corners if rows]


def _show_rows(sheet: Any, filtered: list[range]) -> Counter[str]:
    """A filter or a group is only the last reader's view. A row hidden by itself stays hidden."""
    counts: Counter[str] = Counter()
    for number, row in enumerate(sheet.iter("{*}row"), 1):
        if row.get("hidden") in _ON and any(map(str.strip, row.itertext())):
            is_filtered = any(int(row.get("r", number)) in rows for rows in filtered)
            is_shown = is_filtered or row.get("outlineLevel", "0") != "0"
            row.set("hidden", "0" if is_shown else "1")
            counts["shown" if is_shown else "row"] += 1
    return counts


def _hidden_columns(sheet: Any) -> int:
    """Of those that hold anything: the unused ones are often hidden to the sheet's end."""
    hidden = (column for column in sheet.iterfind("{*}cols/{*}col") if column.get("hidden") in _ON)
    spans = [range(int(column.get("min", 0)), int(column.get("max", 0)) + 1) for column in hidden]
    if not spans:
        return 0
    used = {cell.get("r", "").rstrip("0123456789") for cell in sheet.iter("{*}c") if len(cell)}
    numbers = (sum((ord(c) - 64) * 26**at for at, c in enumerate(name[::-1])) for name in used)
    return sum(any(number in span for span in spans) for number in numbers)


def _show_formulas(sheet: Any, is_uncalculated: bool) -> int:
    """Programs that write sheets leave a result out, or put 0 for each and ask for a recount."""
    cells = [formula.getparent() for formula in sheet.iterfind("*/*/{*}c/{*}f")]
    if not (is_uncalculated and all(cell.findtext("{*}v") in (None, "", "0") for cell in cells)):
        cells = [cell for cell in cells if _lacks_result(cell)]
    for cell in cells:
        set_cell(cell, "=" + (cell.findtext("{*}f") or "(a copied formula)"))
    return len(cells)


def _lacks_result(cell: Any) -> bool:
    result = cell.findtext("{*}v")
    return result is None or (not result and cell.get("t") != "str")  # "" is a text's result


def _mark_of(run: Any) -> str:
    return MARKS.get(attribute(run.find("{*}rPr/{*}vertAlign"), "val"), "")
