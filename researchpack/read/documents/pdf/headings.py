"""Which blocks are headings, and at what level, judged against the whole document's body text."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from researchpack.read.documents.pdf.lines import CAPTION
from researchpack.read.documents.pdf.types import Bookmarks, PdfBlock, PdfPage, Style

_NUMBERED = re.compile(r"((?:\d{1,2}|[A-Z]|[IVX]+)(?:\.\d{1,2})*)\.? +(?=\D)")
_NUMBERING = re.compile(r"^(?:(?:chapter|appendix|part) )?(?:[\d.: ]+|[a-z](?:\.\d+)*\.? )")
_CONTENTS_ENTRY = re.compile(r".{5,150}[^\d,] ?(?<=[ .])\d{1,3}$")
_NO_TITLE = re.compile(r"(?:\. ?){4}|=|//|\w@\w")
_NAMED = re.compile(r"\S+ [A-Z].*[^.]", re.DOTALL)
_WORD = re.compile(r"(?<![_^])[^\W\d_]{3}|[\u3040-\ud7a3]{2}")
_PAGE_NUMBER = re.compile(r"^\d+ |\D \d+$")
_NOT_LETTERS = re.compile(r"[\W_]+")
_USUAL_TITLE = re.compile(
    r"(table of )?contents|abstract|introduction|conclusions?|references|bibliography"
    r"|acknowledge?ments?|preface|foreword",
    re.IGNORECASE,
)
_WEIGHTS = {"plain": 0.01, "table": 0.2, "code": 0.2}  # as evidence of the body's style
_MARGIN = 0.09  # of the page's height
_MOST_WORDS = 24
_LARGER = 1.14


def body_style(pages: Sequence[PdfPage]) -> Style | None:
    """The style of most of the prose."""
    lengths: Counter[Style] = Counter()
    for page in pages:
        for block in page.blocks:
            weight = _WEIGHTS.get(block.kind, 1 if block.lines > 1 else 0.5)
            lengths[block.style] += math.ceil(weight * len(block.text))
    # Footnotes and references can outweigh the text that they belong to, so take the larger type.
    most = max(lengths.values(), default=0)
    common = [style for style, n in lengths.items() if n == most or n > max(0.4 * most, 200)]
    return max(common, key=lambda style: (round(style.size), lengths[style]), default=None)


def mark_headings(pages: Sequence[PdfPage], body: Style, bookmarks: Bookmarks) -> None:
    found: list[PdfBlock] = []
    for index, page in enumerate(pages):
        short = {n: x for n, x in enumerate(page.blocks) if x.lines < 5 and len(x.text) < 250}
        _mark_bookmarked(list(short.values()), bookmarks.get(index, []))
        for position, block in short.items():
            after = page.blocks[position + 1 : position + 5]
            if block.level or (_may_head(block, page, body) and _stands_out(block, after, body)):
                found.append(block)
    _give_levels(found)


def _mark_bookmarked(blocks: list[PdfBlock], bookmarks: list[tuple[str, int]]) -> None:
    """A bookmark has its heading's words, or in a reference the name with which that begins."""
    if not bookmarks:
        return
    prose = [block for block in reversed(blocks) if block.kind in ("text", "item")]
    code = [block for block in reversed(blocks) if block.kind == "code"]
    in_prose, in_code = ({title_key(block.text): block for block in own} for own in (prose, code))
    named = {block.text.split()[0]: block for block in prose if _NAMED.fullmatch(block.text)}
    for title, level in bookmarks:
        key = title_key(title)
        if key and (block := in_prose.get(key) or named.get(title) or in_code.get(key)):
            block.level = level


def title_key(title: str) -> str:
    return _NOT_LETTERS.sub("", _NUMBERING.sub("", title.casefold()))


def _may_head(block: PdfBlock, page: PdfPage, body: Style) -> bool:
    """Whether the block's words and place are those of a heading."""
    text, size = block.text, block.style.size
    if block.kind != "text" or len(text.split()) > _MOST_WORDS or text.endswith((",", ";")):
        return False
    if sum(map(str.isalpha, text)) < len(text) / 2 or text[0].islower() or not _WORD.search(text):
        return False
    if CAPTION.match(text) or _NO_TITLE.search(text):
        return False
    in_margin = not _MARGIN * page.height < block.y < (1 - _MARGIN) * page.height
    numbered_head = block is page.blocks[0] and _PAGE_NUMBER.search(text) and size <= body.size
    return size >= _LARGER * body.size or not (numbered_head or (in_margin and size < body.size))


def _stands_out(block: PdfBlock, after: list[PdfBlock], body: Style) -> bool:
    text, style = block.text, block.style
    if _USUAL_TITLE.fullmatch(text) and after:
        return True
    if after and after[0].style.size > 1.2 * style.size and after[0].kind == "text":
        return False  # a line above a title
    if style.size >= 1.5 * body.size:
        return True
    if not after or not block.uniform or _lists_pages(after):
        return False
    numbered, words = bool(_NUMBERED.match(text)), len(text.split())
    if text.endswith(".") and words > (8 if numbered else 6):
        return False
    if style.size >= _LARGER * body.size:
        return after[0].style != style or after[0].lines < 3
    content = next((other for other in after[:3] if _is_content(other, style)), None)
    return content is not None and block.lines < 4 and _differs(block, after[0], content, body)


def _differs(block: PdfBlock, following: PdfBlock, content: PdfBlock, body: Style) -> bool:
    """Whether text no larger than the body's is set apart by weight, capitals or its font."""
    text, style = block.text, block.style
    numbered, words = bool(_NUMBERED.match(text)), len(text.split())
    if style.size < 0.88 * min(body.size, content.style.size):
        return False
    if style.bold and not body.bold:
        return words < 16 or not text.endswith(":")
    differs = style.font != body.font or style.colour != body.colour
    if style.size < 0.88 * body.size:
        return False
    if text.isupper() and len(text) > 5 and not text.endswith("."):
        return differs or numbered or block.lines == 1
    if text.endswith((".", ":", ".)")) or block.lines > 2 or style.monospaced > body.monospaced:
        return False
    if numbered:
        return differs or bool(re.match(r"\d+\.\d", text))
    return differs and words <= 10 and following is content and content.style.font != style.font


def _lists_pages(blocks: list[PdfBlock]) -> bool:
    """Whether a table of contents goes on here: its entries look like headings too."""
    lines = [line for block in blocks[:2] for line in block.text.split("\n")[:2]]
    return len(lines) > 1 and all(_CONTENTS_ENTRY.match(line) for line in lines[:2])


def _is_content(block: PdfBlock, heading: Style) -> bool:
    return block.kind != "text" or (len(block.text) > 40 and block.style != heading)


def _give_levels(headings: list[PdfBlock]) -> None:
    """A heading that is not bookmarked takes the level of those that look like it, or its rank."""
    known: dict[tuple[int, bool], Counter[int]] = {}
    for block in headings:
        if block.level:
            known.setdefault(_rank(block), Counter())[block.level] += 1
    levels, level = {}, 0
    counts = Counter(map(_rank, headings))
    for rank in sorted(counts, reverse=True):
        levels[rank] = known[rank].most_common(1)[0][0] if rank in known else level + 1
        # The sizes of a title page would otherwise use up the levels.
        level = levels[rank] if counts[rank] > 1 or rank in known or not level else level
    section = None
    for block in headings:
        if block.level:
            section = block
            continue
        number = _NUMBERED.match(block.text)
        depth = number[1].count(".") + 1 if number else 0
        if section and _rank(block) not in known and block.style.size <= section.style.size:
            depth = max(depth, section.level + 1)
        block.level = min(max(levels[_rank(block)], depth), 6)


def _rank(block: PdfBlock) -> tuple[int, bool]:
    return round(block.style.size), block.style.bold
