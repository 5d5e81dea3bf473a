"""Recognise a long page of a manual, which is kept whole without asking the model."""

from collections import Counter

from researchpack.read.html.layout import Element, Layout
from researchpack.read.html.metadata import Metadata
from researchpack.read.html.posts import is_discussion

_LONG = 6000  # letters
_MAIN_SHARE = 0.7  # of the page's text
_MANY_ENTRIES = 10
_FURNITURE = frozenset({"nav", "footer", "form", "navigation", "search", "contentinfo"})


def manual_text(layout: Layout, metadata: Metadata) -> list[bool] | None:
    """Which blocks are text, if this is a long, undated page that marks its own main part."""
    if metadata.published or is_discussion(metadata) or "product" in metadata.types:
        return None
    main = next((x for x in layout.elements if "main" in (x.tag, x.attributes.get("role"))), None)
    if main is None:
        return None
    sizes = [block.size for block in layout.blocks]
    if sum(sizes[main.start : main.end]) < max(_LONG, _MAIN_SHARE * sum(sizes)):
        return None
    inside = list(main.descendants())
    tags = Counter([x.tag for x in inside])
    is_reference = tags["pre"] + tags["dt"] >= _MANY_ENTRIES
    if tags["time"] or not (is_reference or is_plain(metadata)):
        return None
    kept = [main.start <= block < main.end for block in range(len(sizes))]
    for part in filter(_is_furniture, inside):
        if 5 * (part.end - part.start) < main.end - main.start:
            kept[part.start : part.end] = [False] * (part.end - part.start)
    return kept


def is_plain(metadata: Metadata) -> bool:
    """A page of news or of a shop describes itself to search engines. Many manuals do not."""
    return not (metadata.description or metadata.types.strip())


def _is_furniture(element: Element) -> bool:
    return element.tag in _FURNITURE or element.attributes.get("role") in _FURNITURE
