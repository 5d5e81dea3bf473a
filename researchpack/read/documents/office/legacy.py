"""RTF, whose raised and hidden text can be edited, and DOC, PPT and XLS, whose cannot."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from researchpack.read.documents.office.package import hidden_text_note, marked
from researchpack.text.counts import counted

_UNEDITED = (
    "In this old format, raised text is not marked (10^6 reads as 106),"
    " and hidden text may be shown."
)

# An XLS row record whose flags say that it has no height.
_HIDDEN_ROW = re.compile(rb"\x08\x02\x10\x00.{12}[\x20-\x3f\x60-\x7f\xa0-\xbf\xe0-\xff]\x01", re.S)
_TOKEN = re.compile(
    r"(?P<text>[^\\{}\r\n]+|\\'\w\w|\\u-?\d+ ?|\\[\\{}~_])"
    r"|\\(?P<word>[a-z]+|\*)(?P<number>-?\d+)? ?|\\?.",
    re.S | re.I,
)
_MARKS = {"super": "^", "sub": "_", "nosupersub": ""}
_NOT_TEXT = ("*", "stylesheet", "listtable", "pict", "fldinst")


class _Look(NamedTuple):
    mark: str = ""
    is_hidden: bool = False
    is_text: bool = True


def edit(body: bytes, kind: str) -> tuple[bytes, tuple[str, ...]]:
    """What anydoc is to read, and notes on what that lacks."""
    if kind == "rtf" and not re.search(rb"\\bin\d", body):  # raw bytes would be taken for markup
        source, hidden = _edit_rtf(body.decode("latin-1"))  # one character a byte, and back
        return source.encode("latin-1"), tuple(hidden_text_note(hidden))
    if kind != "xlsx":  # anydoc's name for any workbook
        return body, (_UNEDITED,)
    rows = len(_HIDDEN_ROW.findall(body))
    note = f"Left out {counted(rows, 'hidden or filtered row')}, which totals may still count."
    return body, (note,) if rows else ()


def _edit_rtf(source: str) -> tuple[str, int]:
    pieces, hidden = [], 0
    for look, tokens in groupby(_looks(source), lambda pair: pair[0]):
        text = "".join(token for _, token in tokens)
        if look.is_hidden:
            hidden += len(text.strip())
            text = "{}"  # which ends the control word before it, as the text did
        elif look.mark:
            text = "{" + (f"{look.mark}({text})" if "\\" in text else marked(text, look.mark)) + "}"
        pieces.append(text)
    return "".join(pieces), hidden


def _looks(source: str) -> Iterator[tuple[_Look, str]]:
    """Each token, and how it looks if it is text."""
    plain = _Look()
    groups = [plain]
    for token in _TOKEN.finditer(source):
        look, word = groups[-1], token["word"]
        if token[0] == "{":
            groups.append(look)
        elif token[0] == "}" and len(groups) > 1:
            groups.pop()
        elif word in _MARKS:
            groups[-1] = look._replace(mark=_MARKS[word])
        elif word == "v":
            groups[-1] = look._replace(is_hidden=token["number"] != "0")
        elif word == "plain":
            groups[-1] = _Look(is_text=look.is_text)
        elif word == "footnote":
            groups[-1] = plain
        elif word in _NOT_TEXT:
            groups[-1] = _Look(is_text=False)
        yield look if token["text"] and look.is_text else plain, token[0]
