"""Drop what the model lets through beside a text: teasers, credits, buttons and repeats."""

import re
from itertools import compress

from researchpack.read.html.columns import totals
from researchpack.read.html.layout import HEADINGS
from researchpack.read.html.metadata import Metadata
from researchpack.read.html.model import CERTAIN, PageKind
from researchpack.read.html.outline import DATE, Outline
from researchpack.read.html.structure import is_caption

_CONTROL = re.compile(
    r"\W*(?:edit(?: source)?|click to expand|more options|skip to (?:main )?content|advertisement"
    r"|code: select all|share|reply|quote|add to (?:cart|bag|quote)|\d+ likes?"
    r"|(?:expand|collapse) (?:all|description)|(?:show|read) (?:more|less))\W*",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"^\w+\.? ?\d|\d ?%|\d[.,]\d")
_NEARLY_ALL = 0.7
_LEAST_TEXT = 300
_LINE_SIZE = 60
_SECTION_SIZE = 300
_FEW_SECTIONS = 3
_SHARE = 0.2  # of the text that is beyond doubt
# Chances, from 0 to 255.
_LIKELY = 100
_BESIDE_TEXT = 140
_BESIDE_STORY = 190
_BESIDE_DATED_STORY = 215


def drop_outliers(
    outline: Outline, kind: PageKind, chances: bytes, metadata: Metadata, kept: list[bool]
) -> None:
    """Beside a text that is beyond doubt, a mass of doubtful blocks is comments or teasers."""
    sure = totals([chance >= CERTAIN for chance in chances], outline.sizes)
    if sure[-1] < _LEAST_TEXT or kind in (PageKind.THREAD, PageKind.PRODUCT):
        return
    box = outline.groups[outline.holder(sure, 0.8)]
    if kind is PageKind.STORY:
        least = _BESIDE_DATED_STORY if metadata.published else _BESIDE_STORY
    elif outline.size(box.start, box.end) < 1.4 * sure[-1]:
        least = _BESIDE_TEXT
    else:
        return
    outside = (*range(outline.headed_from(box.start)), *range(box.end, len(kept)))
    spared = _sectioned(outline, chances, kept, sure[-1])
    for block in outside:
        kept[block] &= chances[block] >= least or block in spared


def _sectioned(outline: Outline, chances: bytes, kept: list[bool], sure: int) -> set[int]:
    """Likely prose under headings of its own, as a paper's body is after its abstract.

    Comments have no headings, or dated or repeated ones, and a teaser's is a link.
    """
    sections = []
    for start, end in outline.sections:
        heading = outline.blocks[start]
        if outline.tags[start] in HEADINGS and not (heading.linked or DATE.search(heading.text)):
            likely = [x for x in range(start + 1, end) if kept[x] and chances[x] >= _LIKELY]
            doubted = sum(outline.sizes[x] for x in likely if chances[x] < CERTAIN)
            if doubted > _SECTION_SIZE and outline.copies[heading.text] == 1:
                sections.append((doubted, [start, *likely]))
    if len(sections) < _FEW_SECTIONS or sum(size for size, _ in sections) < _SHARE * sure:
        return set()
    return {block for _, section in sections for block in section}


def drop_inserts(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """A photograph's credit and a lone link to another story are set into a text, not part of it.

    A caption that says something, or gives a figure, stays. So does a list of links.
    """
    if max(chances) < CERTAIN:
        return
    blocks = outline.blocks
    links = [False, *(block.linked > _NEARLY_ALL for block in blocks), False]
    for number in compress(range(len(kept)), kept):
        if chances[number] >= CERTAIN or outline.tags[number] in ("h1", "li", "td", "th", "dt"):
            continue
        block = blocks[number]
        if links[number + 1]:
            kept[number] = links[number] or links[number + 2]
        elif block.size < _LINE_SIZE and is_caption(outline, number):
            kept[number] = bool(_FIGURE.search(block.text))


def drop_tail(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """After a text's end come the titles of boxes that were dropped, and links to other stories."""
    numbers, sizes = list(compress(range(len(kept)), kept)), outline.sizes
    prose = sum(sizes[x] for x in numbers if chances[x] >= CERTAIN and sizes[x] > _LINE_SIZE)
    if prose < 2 * _LEAST_TEXT:
        return
    for number in reversed(numbers):
        block, tag, chance = outline.blocks[number], outline.tags[number], chances[number]
        if tag in ("li", "td", "th", "dd", "pre"):
            return
        if block.linked > _NEARLY_ALL:
            is_stray = tag in HEADINGS or chance < CERTAIN
        elif tag in HEADINGS:
            is_stray = chance < CERTAIN or block.size < _LINE_SIZE
        else:
            is_stray = block.size < _LINE_SIZE and (
                block.text[-1] in ":：" or chance < _BESIDE_TEXT
            )
        if not is_stray:
            return
        kept[number] = False


def drop_controls(outline: Outline, kept: list[bool]) -> None:
    """Buttons' captions, and the initials that stand in for a member's picture."""
    for number in compress(range(len(kept)), kept):
        block = outline.blocks[number]
        if block.size <= 2:
            owner = outline.elements[block.owner]
            names = owner.classes + outline.elements[owner.parent].classes
            kept[number] = "avatar" not in names.lower()
        elif block.size < 25 and outline.tags[number] in ("div", "summary"):
            kept[number] = not _CONTROL.fullmatch(block.text)


def drop_repeats(outline: Outline, kept: list[bool]) -> None:
    """A page may set a paragraph twice: for wide and narrow screens, or as a pull quote."""
    first: dict[str, int] = {}
    for number in compress(range(len(kept)), kept):
        if outline.sizes[number] > 2 * _LINE_SIZE and outline.tags[number] in ("p", "div"):
            template = outline.template_of[number]
            kept[number] = first.setdefault(outline.blocks[number].text, template) == template


def drop_echoes(outline: Outline, kept: list[bool]) -> None:
    """A card often has its title twice, for a style sheet to show one or the other."""
    blocks, templates = outline.blocks, outline.template_of
    for block in compress(range(len(kept)), kept):
        tag = outline.tags[block]
        if tag in HEADINGS or (blocks[block].linked == 1 and tag not in ("p", "dt", "dd", "td")):
            for earlier in range(max(0, block - 4), block):
                if outline.tags[earlier] in ("th", "li"):  # a pager or a table of contents
                    continue
                same = blocks[earlier].text == blocks[block].text
                if same and kept[earlier] and templates[earlier] != templates[block]:
                    kept[block] = False
