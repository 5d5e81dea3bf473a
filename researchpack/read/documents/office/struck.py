"""What is struck out in a sheet, by a cell's style or within its text."""

import re
from functools import cached_property
from typing import Any

from researchpack.read.documents.office.package import (
    STRIKE,
    Package,
    attribute,
    set_cell,
    set_text,
)
from researchpack.text.counts import counted

_STYLES, _STRINGS = "xl/styles.xml", "xl/sharedStrings.xml"
_NAMED_CELLS = 20


class StruckCells:
    """Text is marked. A number is only named, as text would lose its format, such as a date's."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._styles = _struck_styles(package.xml(_STYLES)) if _STYLES in package.names else set()
        self._unmarked: list[str] = []

    def may_be_in(self, sheet: bytes) -> bool:
        pattern = rf"""\ss=["'](?:{"|".join(self._styles)})["']"""
        return bool(self._styles and re.search(pattern.encode(), sheet))

    def mark(self, sheet: Any) -> None:
        cells = sheet.iter("{*}c") if self._styles else ()
        for cell in [cell for cell in cells if cell.get("s") in self._styles]:
            value, text = cell.findtext("{*}v"), cell.find("{*}is")
            if cell.get("t") == "s":
                text = self._strings.get(value or "")
            if text is not None:
                _strike_cell(cell, text)
            elif value:
                self._unmarked.append(re.sub("[^A-Z0-9]", "", cell.get("r", ""))[:10])

    def notes(self) -> list[str]:
        if not (cells := self._unmarked):
            return []
        named = ", ".join(cells[:_NAMED_CELLS]) + (" and more" if cells[_NAMED_CELLS:] else "")
        return [f"Struck out, but not marked so: {counted(len(cells), 'value')} ({named})."]

    @cached_property
    def _strings(self) -> dict[str, Any]:
        strings = self._package.xml(_STRINGS) if _STRINGS in self._package.names else ()
        return {str(number): text for number, text in enumerate(strings)}


def strike_runs(text: Any) -> None:
    for run in text.iterfind("{*}r"):
        if _is_struck(run.find("{*}rPr")) and (words := run.find("{*}t")) is not None:
            set_text(words, struck_out(words.text or ""))


def _strike_cell(cell: Any, text: Any) -> None:
    """Other cells may share its text, so it gets a copy. A run with its own font keeps that."""
    written = ""
    for run in [text, *text.iterfind("{*}r")]:
        words, font = (run.findtext("{*}t") or "").replace(STRIKE, ""), run.find("{*}rPr")
        written += struck_out(words) if font is None or _is_struck(font) else words
    set_cell(cell, written)


def _struck_styles(styles: Any) -> set[str]:
    fonts = enumerate(styles.iterfind("{*}fonts/{*}font"))
    struck = {str(number) for number, font in fonts if _is_struck(font)}
    formats = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(number) for number, each in formats if each.get("fontId") in struck}


def _is_struck(font: Any) -> bool:
    strike = None if font is None else font.find("{*}strike")
    return strike is not None and attribute(strike, "val") not in ("0", "false")


def struck_out(text: str) -> str:
    """Markdown's marks must touch the words, and lie within a line."""
    return re.sub(r"\S(?:.*\S)?", rf"{STRIKE}\g<0>{STRIKE}", text)
