"""A ZIP of XML parts that is being edited, and the edits that several formats share."""

import html
import io
import posixpath
import re
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any
from zipfile import ZipFile

from lxml import etree

from researchpack.flow.errors import Final
from researchpack.read.limits import MAX_PAGES
from researchpack.text.counts import counted

BRACKET = "\U0010fffd"  # a private-use character stands in for "[", which anydoc would escape
STRIKE = "\U0010fffc"  # and another for "~~"
MARKS = {"superscript": "^", "subscript": "_"}

_COMMENTS = re.compile(r"(word|xl|ppt)/comments(/\w+|\d*)\.xml")


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.names = list(dict.fromkeys(archive.namelist()))
        self.edits: dict[str, bytes] = {}  # new content, by the name of the part
        self.notes: list[str] = []

    def xml(self, name: str) -> Any:
        return etree.fromstring(self.archive.read(name), etree.XMLParser(resolve_entities=False))

    def save(self, name: str, root: Any) -> None:
        self.edits[name] = etree.tostring(root, encoding="utf-8")

    def related(self, name: str) -> dict[str, str]:
        """The parts that this one refers to, by the ids that it knows them by."""
        folder, file = posixpath.split(name)
        if (relations := f"{folder}/_rels/{file}.rels") not in self.names:
            return {}
        return {
            each.get("Id"): posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
            for each in self.xml(relations)
            if (target := each.get("Target"))
        }

    def property(self, name: str) -> str | None:
        """A Dublin Core field, which each family of formats keeps in a part of its own."""
        parts = (
            n for n in self.names if n in ("docProps/core.xml", "meta.xml") or n[-4:] == ".opf"
        )
        try:
            value = self.xml(next(parts, "")).findtext(".//{*}" + name, "")
        except (KeyError, etree.XMLSyntaxError):
            return None
        return " ".join(value.split()) or None

    def count_comments(self) -> int:
        """Those of a DOCX, an XLSX or a PPTX."""
        roots = (self.xml(name) for name in self.names if _COMMENTS.fullmatch(name))
        return sum(1 for root in roots for _ in root.iter("{*}comment", "{*}cm"))

    def repacked(self) -> bytes | None:
        if not self.edits:
            return None
        buffer = io.BytesIO()
        with ZipFile(buffer, "w") as copy:
            for name in self.names:
                copy.writestr(name, self.edits.get(name) or self.archive.read(name))
        return buffer.getvalue()


def attribute(element: Any, name: str) -> str:
    """In whichever namespace, and "" if the element or the attribute is missing."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def marked(text: str, mark: str) -> str:
    """Raised or lowered text, written as it is for a web page."""
    from researchpack.read.html.marks import scripted

    return html.unescape(scripted(html.escape(text, quote=False), mark, by_style=False))


def mark_runs(runs: Iterable[Any], mark_of: Callable[[Any], str]) -> None:
    """Editors split even "-3" into runs, so neighbours are marked as one."""
    for mark, neighbours in groupby((run for run in runs if run.findtext("{*}t")), mark_of):
        if mark:
            first, *others = texts = [text for run in neighbours for text in run.iterfind("{*}t")]
            set_text(first, marked("".join(text.text or "" for text in texts), mark))
            for text in others:
                text.text = ""


def set_text(element: Any, text: str) -> None:
    element.text = text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def set_cell(cell: Any, text: str) -> None:
    """Give a sheet's cell a text of its own, in place of whatever it holds."""
    namespace = cell.tag[:-1]
    cell[:] = []
    cell.set("t", "inlineStr")
    set_text(etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t"), text)


def slide_marks(count: int) -> list[str]:
    if count > MAX_PAGES:
        raise Final(f"the presentation has {count:,} slides, over the limit of {MAX_PAGES:,}")
    return [f"{BRACKET}slide {number}]" for number in range(1, count + 1)]


def comments_note(count: int) -> list[str]:
    return [f"Left out {counted(count, 'comment')}."] if count else []


def hidden_text_note(characters: int) -> list[str]:
    return [f"Left out {counted(characters, 'character')} of hidden text."] if characters else []
