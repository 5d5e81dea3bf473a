"""ODT, ODS and ODP: raised and hidden text, dates, and a mark on each slide."""

from bisect import bisect_right
from itertools import accumulate
from typing import Any

from lxml import etree

from researchpack.read.documents.office.package import (
    Package,
    attribute,
    comments_note,
    hidden_text_note,
    marked,
    slide_marks,
)
from researchpack.read.documents.office.struck import struck_out

# Titles are written first, so the mark must pass for one.
_FRAME = (
    '<frame xmlns="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"'
    ' xmlns:p="urn:oasis:names:tc:opendocument:xmlns:presentation:1.0" p:class="title"><text-box>'
    '<p xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0">{}</p></text-box></frame>'
)


def edit(package: Package) -> None:
    manifest = "META-INF/manifest.xml"
    if manifest in package.names and b"encryption-data" in package.archive.read(manifest):
        return  # anydoc says so
    content = package.xml("content.xml")
    roots = [package.xml("styles.xml"), content] if "styles.xml" in package.names else [content]
    styles = {attribute(s, "name"): s for root in roots for s in root.iterfind("*/{*}style")}
    hiding = {name for name in styles if _value(styles, name, "display") in ("none", "false")}
    marks = {name: _mark(_value(styles, name, "text-position")) for name in styles}
    hidden, comments = 0, len(content.findall(".//{*}annotation"))
    etree.strip_elements(content, "{*}annotation", with_tail=False)  # anydoc writes them in line
    for element in list(content.iter("{*}span", "{*}p", "{*}h", "{*}section", "{*}table")):
        style = attribute(element, "style-name")
        if style in hiding or attribute(element, "display") == "none":
            hidden += len("".join(element.itertext()).strip())
            element.tag = "hidden"
            element.clear(keep_tail=True)
        elif marks.get(style) and element.tag.endswith("}span") and element.text:
            element.text = marked(element.text, marks[style])
    etree.strip_elements(content, "hidden", with_tail=False)
    for cell in content.iterfind("{*}body/{*}spreadsheet//{*}table-cell"):
        if (date := attribute(cell, "date-value")) and len(cell):  # 03/05/24 could be either month
            cell[-1].clear()
            cell[-1].text = date.removesuffix("T00:00:00").replace("T", " ")
    _mark_struck(content, styles)
    slides = content.findall("{*}body/{*}presentation/{*}page")
    for slide, mark in zip(slides, slide_marks(len(slides)), strict=True):
        slide.insert(0, etree.fromstring(_FRAME.format(mark)))
    package.save("content.xml", content)
    package.notes += hidden_text_note(hidden) + comments_note(comments)


def _mark_struck(content: Any, styles: dict[str, Any]) -> None:
    """anydoc marks struck text, but not in a sheet."""
    keys = ("text-line-through-style", "text-line-through-type")
    lines = {n: _value(styles, n, keys[0]) or _value(styles, n, keys[1]) for n in styles}
    if not any(line not in ("", "none") for line in lines.values()):
        return
    for table in content.iterfind("{*}body/{*}spreadsheet/{*}table"):
        _state_styles(table)
    for text in content.xpath("*/*[local-name()='spreadsheet']//*[local-name()='p']//text()"):
        holder = text.getparent()
        around = [*([] if text.is_tail else [holder]), *holder.iterancestors()]
        stated = filter(None, (lines.get(attribute(each, "style-name")) for each in around))
        if next(stated, "none") != "none":
            setattr(holder, "tail" if text.is_tail else "text", struck_out(text))


def _state_styles(table: Any) -> None:
    """A cell with no style of its own has its column's."""
    columns = list(table.iter("{*}table-column"))
    ends = list(accumulate(map(_width, columns)))
    for row in table.iter("{*}table-row"):
        at = 0
        for cell in row.iterchildren("{*}table-cell", "{*}covered-table-cell"):
            if not attribute(cell, "style-name") and (n := bisect_right(ends, at)) < len(ends):
                style = attribute(columns[n], "default-cell-style-name")
                cell.set(table.tag.removesuffix("table") + "style-name", style)
            at += _width(cell)


def _width(element: Any) -> int:
    return int(attribute(element, "number-columns-repeated") or 1)


def _value(styles: dict[str, Any], name: str, key: str) -> str:
    """From the style, or the nearest of its parents that sets it."""
    seen = set()
    while name in styles and name not in seen:
        seen.add(name)
        for properties in styles[name].iterchildren("{*}text-properties", "{*}table-properties"):
            if value := attribute(properties, key):
                return value
        name = attribute(styles[name], "parent-style-name")
    return ""


def _mark(position: str) -> str:
    """It is "super", "sub" or a percentage, and then a size."""
    height = position.partition(" ")[0]
    return "" if not height.strip("0%") else "_" if height.startswith(("sub", "-")) else "^"
