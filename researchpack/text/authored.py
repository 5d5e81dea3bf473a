"""Markdown that a user or an agent wrote, made fit to stand inside a report of ours."""

import re
from functools import cache
from typing import TYPE_CHECKING

from researchpack.text.escape import defuse
from researchpack.text.markdown import code_block

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

TOP_HEADING = 3  # the report's own are levels 1 and 2

_HEADING = re.compile(r"#+")
# A code span or an escape, which stay; or the mark that opens a tag, an image or a definition.
_ACTIVE = re.compile(
    r"((?<!`)(`++).+?(?<!`)\2(?!`)|\\.|<https?://[^\s<>]*>)"
    r"|<(?=[A-Za-z/!?])|!(?=\[)|\[(?=[^\]\[]*\]:)"
)
_PLAIN = re.compile(r"[^\W\d_][^\n<\[]*")  # most entries, which then need no parser
_END = "\n\n## End"


def authored(text: str) -> str:
    """Tables, lists, code, links and emphasis stay. HTML, images and link definitions become
    text, headings move below ours, and a code block that was left open is closed."""
    written = defuse(text).strip()
    if _PLAIN.fullmatch(written):
        return written
    lines, verbatim = written.split("\n"), set[int]()
    for token in _parser(html=False).parse(written + _END):
        start, end = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            verbatim.update(range(start, end))
            if end > len(lines) + 1:
                lines.append(token.markup)
        elif token.type == "heading_open" and start < len(lines):
            if "#" in token.markup:
                level = min(len(token.markup) + TOP_HEADING - 1, 6)
                lines[start] = _HEADING.sub("#" * level, lines[start], count=1)
            else:  # underlined: a blank line makes that a rule, or text
                lines[end - 1] = "\n" + lines[end - 1]
    text = "\n".join(
        line if number in verbatim else _ACTIVE.sub(lambda m: m[1] or f"\\{m[0]}", line)
        for number, line in enumerate(lines)
    )
    return text if _is_contained(text) else code_block(written, "")


def is_paragraph(text: str) -> bool:
    if _PLAIN.fullmatch(text):
        return True
    kinds = [token.type for token in _parser(html=False).parse(text)]
    return kinds == ["paragraph_open", "inline", "paragraph_close"]


def _is_contained(text: str) -> bool:
    """The parser has the last word, since the marks above were found line by line."""
    found: dict[str, object] = {}
    blocks = _parser(html=True).parse(text + _END, found)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    active = any(token.type in ("html_block", "html_inline", "image") for token in tokens)
    top = [token.map for token in blocks if token.tag in ("h1", "h2") and token.map]
    last_line = text.count("\n") + 2
    return not active and not found.get("references") and top == [[last_line, last_line + 1]]


@cache
def _parser(*, html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": html}).enable("table")
