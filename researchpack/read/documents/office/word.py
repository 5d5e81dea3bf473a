"""DOCX: symbols, raised text, hidden text and the levels of numbered headings."""

import re
from functools import partial
from typing import Any

from lxml import etree

from researchpack.read.documents.office.package import (
    MARKS,
    Package,
    attribute,
    hidden_text_note,
    mark_runs,
    set_text,
)
from researchpack.read.documents.pdf.characters import in_symbol_font

_TEXT_PART = re.compile(r"word/(document|footnotes|endnotes|header|footer)[^/]*\.xml")
_PAGE_NUMBER = re.compile(r"(?:page|of|[\W\d])*+", re.I)
_OFF = ("0", "false", "off")
_NO_FILL = ("", "auto", "ffffff")
_TINY = ("1", "2")  # half-points
_LEAST_RISE = 6
_LONGEST_MOVED = 3  # characters; more are only lined up with a picture

Properties = dict[str, Any]  # their elements, by local name


class _Styles:
    def __init__(self, package: Package) -> None:
        has_styles = "word/styles.xml" in package.names
        styles = package.xml("word/styles.xml").iterfind("{*}style") if has_styles else ()
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._known: dict[tuple[str, str], Properties] = {}

    def properties(self, reference: Any, path: str) -> Properties:
        """What the named style sets under `path`, itself or by those that it is based on."""
        key = attribute(reference, "val"), path
        if key not in self._known:
            self._known[key] = {}  # styles may be based on each other
            if (style := self._styles.get(key[0])) is not None:
                inherited = self.properties(style.find("{*}basedOn"), path)
                self._known[key] = inherited | _own(style, path)
        return self._known[key]

    def of_paragraph(self, paragraph: Any, path: str) -> Properties:
        return self.properties(paragraph.find("{*}pPr/{*}pStyle"), path) | _own(paragraph, path)

    def of_run(self, inherited: Properties, run: Any) -> Properties:
        own = _own(run, "{*}rPr")
        return inherited | self.properties(own.get("rStyle"), "{*}rPr") | own


def edit(package: Package) -> None:
    styles, hidden = _Styles(package), 0
    roots = {name: package.xml(name) for name in package.names if _TEXT_PART.fullmatch(name)}
    for root in roots.values():
        on_white = _is_on_white(root)
        for paragraph in list(root.iter("{*}p")):
            _state_level(paragraph, styles)
            hidden += _edit_runs(paragraph, styles, on_white)
    margins = [root for root in roots.values() if root.tag.endswith(("}hdr", "}ftr"))]
    for name, root in roots.items():
        body = root.find("{*}body")
        if body is not None and body.find(".//{*}t") is not None:  # or a scan would pass for read
            _add_running_heads(body, margins)
        package.save(name, root)
    package.notes += hidden_text_note(hidden)


def _add_running_heads(body: Any, margins: list[Any]) -> None:
    """anydoc leaves them out. Each comes once, at the end, as it may be all that says "Draft"."""
    paragraphs = (p for root in margins for p in root.iter("{*}p") if p.find(".//{*}p") is None)
    texts = ("".join(x.text or " " for x in p.iter("{*}t", "{*}tab")).strip() for p in paragraphs)
    for text in dict.fromkeys(text for text in texts if not _PAGE_NUMBER.fullmatch(text)):
        element = body
        for tag in "prt":
            element = etree.SubElement(element, body.tag.removesuffix("body") + tag)
        element.text = f"Header or footer: {text}"


def _edit_runs(paragraph: Any, styles: _Styles, on_white: bool) -> int:
    """Returns how many hidden characters were dropped."""
    look = partial(styles.of_run, styles.of_paragraph(paragraph, "{*}rPr"))
    marks, hidden = {}, 0
    for run in list(paragraph.iter(paragraph.tag[:-1] + "r")):
        if next(run.iterancestors(paragraph.tag), None) is not paragraph:
            continue  # it is in a text box, whose paragraphs have their own turn
        properties = look(run)
        is_white = on_white and _is_white(properties) and not _has_backdrop(paragraph, styles)
        if "vanish" in properties and attribute(properties["vanish"], "val") not in _OFF:
            hidden += len("".join(run.itertext("{*}t")).strip())
            run.clear()
        elif is_white or attribute(properties.get("sz"), "val") in _TINY:
            for text in run.iterfind("{*}t"):  # a picture in the run is still seen
                hidden += len((text.text or "").strip())
                set_text(text, " ")
        else:
            _spell_out(run, attribute(properties.get("rFonts"), "ascii"))
        marks[run] = _mark(properties, run)
    mark_runs(marks, marks.__getitem__)
    return hidden


def _mark(properties: Properties, run: Any) -> str:
    """Text converted from a PDF is moved up by half-points, not set as a script."""
    shift = attribute(properties.get("position"), "val")
    is_moved = shift.isdecimal() and int(shift[:5]) >= _LEAST_RISE
    moved = "^" if is_moved and len(run.findtext("{*}t") or "") <= _LONGEST_MOVED else ""
    return MARKS.get(attribute(properties.get("vertAlign"), "val"), moved)


def _spell_out(run: Any, font: str) -> None:
    """anydoc reads only `t` elements, and takes their codes for letters in any font."""
    for child in run.iterchildren("{*}t", "{*}sym", "{*}noBreakHyphen"):
        if child.tag.endswith("}t"):
            child.text = in_symbol_font(child.text or "", font)
            continue
        text = "-"
        if child.tag.endswith("}sym"):
            text = in_symbol_font(chr(int(attribute(child, "char"), 16)), attribute(child, "font"))
            if "\ue000" <= text <= "\uf8ff":  # of a font that we do not know
                text = "\ufffd"
        child.tag = run.tag[:-1] + "t"
        set_text(child, text)


def _state_level(paragraph: Any, styles: _Styles) -> None:
    """anydoc takes a level that only the style names for the first, and so counts 1.2 as 3."""
    numbering = styles.properties(paragraph.find("{*}pPr/{*}pStyle"), "{*}pPr/{*}numPr")
    if "ilvl" not in numbering:
        return
    if (own := paragraph.find("{*}pPr/{*}numPr")) is None:
        own = etree.SubElement(paragraph.find("{*}pPr"), paragraph.tag[:-1] + "numPr")
    for name in numbering.keys() - _own(paragraph, "{*}pPr/{*}numPr").keys():
        etree.SubElement(own, numbering[name].tag, numbering[name].attrib)


def _is_on_white(root: Any) -> bool:
    """Whether the pages have no colour, and no floating shape that text might lie on."""
    is_coloured = attribute(root.find("{*}background"), "color").lower() not in _NO_FILL
    return not is_coloured and next(root.iter("{*}anchor", "{*}pict"), None) is None


def _is_white(properties: Properties) -> bool:
    is_marked = "highlight" in properties or _is_filled(properties.get("shd"))
    return attribute(properties.get("color"), "val").lower() == "ffffff" and not is_marked


def _has_backdrop(paragraph: Any, styles: _Styles) -> bool:
    """A table's or a box's colours may come from many places, so any is taken to have one."""
    is_boxed = next(paragraph.iterancestors("{*}tc", "{*}txbxContent"), None) is not None
    return is_boxed or _is_filled(styles.of_paragraph(paragraph, "{*}pPr").get("shd"))


def _is_filled(shading: Any) -> bool:
    is_patterned = attribute(shading, "val") not in ("", "clear", "nil")
    return is_patterned or attribute(shading, "fill").lower() not in _NO_FILL


def _own(element: Any, path: str) -> Properties:
    return {child.tag.rpartition("}")[2]: child for child in element.iterfind(path + "/*")}
