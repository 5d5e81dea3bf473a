"""A draft's Markdown as paragraphs of the text that its reader sees, with their links."""

from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Self

from researchpack.drafts.addresses import Linked, address_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

CODE = "\ue000"  # stands for each character of a code span


@dataclass
class Prose:
    """A paragraph, a heading or a table's cell."""

    line: int
    text: str = ""
    outside_code: str = ""  # the same, where no mark inside code can pass for one of the draft's
    links: list[Linked] = field(default_factory=list)
    block_quote: int = 0  # the same for the paragraphs of one block quote
    row: int = 0  # and for the cells of one row
    is_heading: bool = False
    is_code_block: bool = False  # one that is not quoted

    def write(self, text: str, *, is_code: bool = False) -> None:
        self.text += text
        self.outside_code += CODE * len(text) if is_code else text

    def extend(self, gap: str, other: Self) -> None:
        at = len(self.text) + len(gap)
        self.links += [Linked(at + start, at + end, url) for start, end, url in other.links]
        self.text += gap + other.text
        self.outside_code += gap + other.outside_code


def paragraphs(markdown: str) -> list[Prose]:
    found: list[Prose] = []
    depth = block_quote = row = line = 0
    is_heading = False
    for number, token in enumerate(_parser().parse(markdown), 1):
        line = token.map[0] + 1 if token.map else line
        if token.tag == "blockquote":
            depth += token.nesting
            block_quote = (block_quote or number) if depth else 0
        elif token.tag == "tr":
            row = number if token.nesting > 0 else 0
        elif token.type.startswith("heading"):
            is_heading = token.nesting > 0
        elif token.type in ("inline", "fence"):
            prose = Prose(line, block_quote=block_quote, row=row, is_heading=is_heading)
            if token.children is None:
                prose.is_code_block = not block_quote
                prose.write(token.content, is_code=True)
            _write(prose, token.children or [])
            found.append(prose)
    return found


def _write(prose: Prose, tokens: list["Token"]) -> None:
    start, target = 0, ""
    is_in_url: list[bool] = []  # for each open emphasis
    for token in tokens:
        if token.type == "link_open":
            start, target = len(prose.text), str(token.attrs["href"])
        elif token.type == "link_close":
            if url := address_of(target):
                prose.write("·" * (start == len(prose.text)))  # with no text it would have no place
                prose.links.append(Linked(start, len(prose.text), url))
            elif (number := prose.text[start:]).isdecimal():  # it leads to the reference list
                prose.text, prose.outside_code = prose.text[:start], prose.outside_code[:start]
                prose.write(f"[{number}]")
        elif token.type in ("softbreak", "hardbreak"):
            prose.write("\n")
        elif token.type in ("text", "code_inline"):
            prose.write(token.content, is_code=token.type == "code_inline")
        elif token.tag in ("em", "strong") and "_" in token.markup:
            if token.nesting > 0:
                is_in_url.append("://" in prose.text[-300:].rpartition(" ")[2])
            if is_in_url[-1] if token.nesting > 0 else is_in_url.pop():
                prose.write(token.markup)  # no emphasis, but part of a bare URL


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # In plain text, an indented paragraph is no code. `references` reads the definitions.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    vars(parser)["normalizeLink"] = str  # addresses stay as they were typed
    return parser.disable(["code", "reference"])
