"""Complete what was kept in part: a list or row with a gap misstates the page."""

from itertools import pairwise

from researchpack.read.html.layout import HEADINGS, Element, Layout

_MOST_ITEMS = 60
_MOST_CELLS = 3
_ONLY_A_LINK = 0.8
_SENTENCE_SIZE = 40


def complete_list(listing: Element, layout: Layout, kept: list[bool]) -> None:
    """An item with a link in it, such as an ingredient for sale, belongs with the rest."""
    items = range(listing.start, listing.end)
    if len(items) <= _MOST_ITEMS and 2 * sum(kept[listing.start : listing.end]) > len(items):
        for number in items:
            block = layout.blocks[number]
            kept[number] |= block.linked < _ONLY_A_LINK and layout.elements[block.box].tag == "li"


def complete_row(row: Element, kept: list[bool]) -> None:
    """A label keeps its value."""
    if row.end - row.start == len(row.child_elements("td", "th")) <= _MOST_CELLS:
        kept[row.start : row.end] = [True] * (row.end - row.start)


def complete_section(section: Element, layout: Layout, kept: list[bool]) -> None:
    """A part with prose under a heading follows a kept part that is boxed and headed alike."""
    for before, part in pairwise(section.child_elements("div", "section")):
        if not (before.end > before.start and kept[before.start] and part.end > part.start):
            continue
        blocks = layout.blocks[part.start : part.end]
        first, heading = (layout.elements[layout.blocks[x.start].box].tag for x in (before, part))
        is_alike = first == heading and set(before.classes.split()) & set(part.classes.split())
        has_prose = any(x.size > _SENTENCE_SIZE and not x.linked for x in blocks[1:])
        if is_alike and heading in HEADINGS and has_prose and not any(kept[part.start : part.end]):
            kept[part.start : part.end] = [True] * len(blocks)
