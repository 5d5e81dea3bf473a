"""Manuals: a long page is kept whole without asking the model, less its generator's links."""

from collections import Counter

from researchpack.read.html.layout import HEADINGS, Block, Element, Layout
from researchpack.read.html.metadata import Metadata
from researchpack.read.html.model import stated_kind

_LONG = 6000  # letters
_MAIN_SHARE = 0.7  # of the page's text
_MANY_ENTRIES = 10
_WORD_SIZE = 12
_PAGER_SIZE = 300
_STEPS = frozenset({"prev", "next", "up", "p", "n", "u", "h"})
_PHRASES = frozenset({"a", "code", "em", "span"})  # most of a manual's elements
_WRAPPERS = frozenset({"div", "section", "summary"})
_FURNITURE = frozenset({"nav", "footer", "form", "navigation", "search", "contentinfo"})


def manual_text(layout: Layout, metadata: Metadata) -> list[bool] | None:
    """Which blocks are text, if this is a long, undated page that marks its own main part."""
    if metadata.published or stated_kind(metadata):
        return None
    main = next((x for x in layout.elements if "main" in (x.tag, x.attributes.get("role"))), None)
    if main is None:
        return None
    sizes = [block.size for block in layout.blocks]
    if sum(sizes[main.start : main.end]) < max(_LONG, _MAIN_SHARE * sum(sizes)):
        return None
    parts = [x for x in layout.elements if x.tag not in _PHRASES]
    inside = [x for x in parts if main.start <= x.start < x.end <= main.end]
    is_reference = sum(map(is_entry, inside)) >= _MANY_ENTRIES
    if any(x.tag == "time" for x in inside) or not (is_reference or is_plain(metadata)):
        return None
    kept = [main.start <= block < main.end for block in range(len(sizes))]
    for part in inside:
        is_furniture = part.tag in _FURNITURE or part.attributes.get("role") in _FURNITURE
        if is_furniture and 5 * (part.end - part.start) < main.end - main.start:
            kept[part.start : part.end] = [False] * (part.end - part.start)
    drop_entry_links(layout.elements, layout.blocks, kept)
    return kept


def drop_entry_links(elements: list[Element], blocks: list[Block], kept: list[bool]) -> None:
    """Drop links such as "source" beside each entry: one word, which leads elsewhere each time."""
    links: dict[str, dict[int, str | None]] = {}
    for number, block in enumerate(blocks):
        if block.size < _WORD_SIZE and block.linked == 1 and elements[block.box].tag in _WRAPPERS:
            link = elements[block.owner]
            if link.tag == "a" and link.classes and block.text.strip("[]").isalpha():
                links.setdefault(block.text, {})[number] = link.attributes.get("href")
    for targets in links.values():
        if len(set(targets.values())) > 2:
            for number in targets:
                kept[number] = False


def drop_pagers(layout: Layout, kept: list[bool]) -> None:
    """Drop "Prev | Up | Next", which a manual marks by `rel` or `accesskey` in any language."""
    elements = layout.elements
    steps: Counter[Element] = Counter()
    for link in elements:
        if link.tag == "a" and (
            link.attributes.get("rel") in _STEPS or link.attributes.get("accesskey") in _STEPS
        ):
            bar = elements[link.parent]
            while bar.tag not in ("table", "p", "div", "ul", "body"):
                bar = elements[bar.parent]
            steps[bar] += 1
    for bar, count in steps.items():
        blocks = layout.blocks[bar.start : bar.end]
        if count > 1 and len(blocks) < len(kept) and sum(x.size for x in blocks) < _PAGER_SIZE:
            for number, block in enumerate(blocks, bar.start):
                kept[number] &= elements[block.box].tag in HEADINGS


def is_entry(box: Element) -> bool:
    """Whether this is a sample, a term, or a signature set as a heading."""
    return box.tag in ("pre", "dt") or (box.tag in HEADINGS and "code" in box.classes)


def is_plain(metadata: Metadata) -> bool:
    """A page of news or of a shop describes itself to search engines. Many manuals do not."""
    return not (metadata.description or metadata.types.strip())
