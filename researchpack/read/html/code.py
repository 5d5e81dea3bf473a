"""Recover the source of code from the markup that displays it."""

import re
from html import escape, unescape

from researchpack.read.html.layout import BLOCK_TAGS, Element
from researchpack.read.html.marks import SCRIPT_MARKS, scripted

_GUTTER = re.compile(
    r"lineno|line-?num(?:ber)?(?!s)|numbers-rows|gutter|\bln[t]?\b|blob-num|ln-numbers|^lines$",
    re.I,
)
_LINE = re.compile(r"(?:^|[\s-])line(?:\s|$)")
_STRUCK = ("del", "s", "strike")
_BLANK_START = re.compile(r"\A\s*\n")
_LANGUAGE = re.compile(
    r"(?:\blang(?:uage)?-|\bhighlight-(?:source-)?|brush: ?|sourceCode )([\w+#]+)"
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text", "undefined", "auto"})


def inline_code(element: Element) -> str:
    """Code can hold no Markdown, yet 2³¹ must not read as 231."""
    text = "".join([x[0] if isinstance(x, tuple) else inline_code(x) for x in element.children])
    return _scripted(element.tag, text)


def _scripted(tag: str, text: str) -> str:
    if tag in _STRUCK and text.strip() and text[0] != "-":  # a diff has its own mark
        return f"~~{text}~~"
    if tag not in SCRIPT_MARKS:
        return text
    return unescape(scripted(escape(text), SCRIPT_MARKS[tag], by_style=False))


def is_gutter(element: Element) -> bool:
    """Whether this is the line numbers beside some code."""
    return bool(_GUTTER.search(element.classes)) and not element.text().strip("0123456789 \n\t")


def code_text(pre: Element) -> str:
    """The lines of a `<pre>`, whether newlines, `<br>` or an element for each divide them."""
    parts: list[str] = []
    line_ended = False

    def read(element: Element) -> None:
        nonlocal line_ended
        for child in element.children:
            if isinstance(child, tuple):
                if element.tag in ("tbody", "tr"):
                    continue
                if line_ended and not child[0].startswith("\n"):
                    parts.append("\n")
                parts.append(child[0])
                line_ended = False
            elif child.tag == "br":
                parts.append("\n")
                line_ended = False
            elif (child.tag in SCRIPT_MARKS or child.tag in _STRUCK) and parts and not line_ended:
                parts.append(inline_code(child))
            elif child.tag != "button" and not is_gutter(child):
                is_line = child.tag in BLOCK_TAGS or _LINE.search(child.classes)
                if is_line and (line_ended or (parts and not parts[-1].endswith("\n"))):
                    parts.append("\n")
                    line_ended = False
                before = len(parts)
                read(child)
                if is_line and parts and (len(parts) == before or not parts[-1].endswith("\n")):
                    line_ended = True

    read(pre)
    code = _BLANK_START.sub("", "".join(parts).replace("\xa0", " ")).rstrip()
    # Line numbers in unmarked elements of their own come out as every other line.
    if code.startswith("1\n") and "\n" not in pre.text()[:2]:
        lines = code.split("\n")
        if all(line == str(number) for number, line in enumerate(lines[::2], 1)):
            return "\n".join(lines[1::2])
    return code


def code_language(*elements: Element) -> str:
    """The language named by the first of these elements that names one."""
    for element in elements:
        get = element.attributes.get
        stated = [get("data-language"), get("data-lang"), *_LANGUAGE.findall(element.classes)]
        for name in stated:
            if name and re.fullmatch(r"[\w+#-]+", name) and name.lower() not in _NO_LANGUAGE:
                return name.lower()
    return ""
