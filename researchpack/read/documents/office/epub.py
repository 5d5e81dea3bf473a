"""EPUB: blocks, ruby, and text that is raised by its tag or by a class in a style sheet."""

import re
from functools import partial

from researchpack.read.documents.office.package import Package

_RAISES = re.compile(
    rb"vertical-align: *(?:(?P<sup>super)|(?P<sub>sub))"
    rb"|(?<![\w-])top: *(?:(?P<up>-)|(?P<down>))0?\.[2-6]\d*em"  # as LibreOffice does it
)
_MARKS = {"sup": "^", "up": "^", "sub": "_", "down": "_"}
_CLASS = re.compile(rb"\.([\w-]+)\s*(?:,|$)")
_INLINE = re.compile(
    rb"<(su[pb]|span)(\s[^<>]*+)?(?<!/)>((?:[^<]|</?(?:a|b|i|em)\b[^<>]*+>){1,200}+)</\1>"
)
# anydoc runs the text of these together, although many books make each paragraph a div.
_BLOCK = re.compile(
    rb"(?=</?(?:div|d[td]|section|article|aside|address|center|header|footer|figcaption)[\s/>])"
)
_RUBY = re.compile(rb"<rp\b[^<>]*>[^<]*</rp>|<rt\b[^<>]*>([^<]*)</rt>")
_CLASSES = re.compile(rb"""class=["']([^"']*)""")


def edit(package: Package) -> None:
    sheets = (package.archive.read(name) for name in package.names if name.endswith(".css"))
    rules = (block.rpartition(b"{") for sheet in sheets for block in sheet.split(b"}"))
    classes = {
        name: mark
        for selectors, _, declarations in rules
        if (mark := _mark_in(declarations))
        for name in _CLASS.findall(selectors)
    }
    for name in package.names:
        if name.endswith(("html", ".htm", ".xml")):
            page = _BLOCK.sub(b"<p/>", package.archive.read(name))
            page = _RUBY.sub(lambda ruby: b"(%s)" % ruby[1] if ruby[1] else b"", page)
            package.edits[name] = _INLINE.sub(partial(_marked, classes), page)


def _mark_in(declarations: bytes) -> str:
    found = _RAISES.search(declarations)
    return _MARKS[found.lastgroup or ""] if found else ""


def _marked(classes: dict[bytes, str], element: re.Match[bytes]) -> bytes:
    tag, attributes, inner = element.groups(b"")
    mark = _MARKS.get(tag.decode(), "")
    if not mark:
        names = b" ".join(_CLASSES.findall(attributes)).split()
        mark = next((classes[name] for name in names if name in classes), _mark_in(attributes))
    if not mark:
        return element[0]
    from researchpack.read.html.marks import scripted

    text = scripted(inner.decode(errors="surrogateescape"), mark, by_style=tag == b"span")
    return text.encode(errors="surrogateescape")
