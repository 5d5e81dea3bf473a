"""The blocks that a URL's `#anchor` stands for."""

from urllib.parse import unquote

from researchpack.read.html.layout import BLOCK_TAGS, HEADINGS, Element, Layout

_SECTIONS = frozenset({"section", "article", "main", "dl", "li", "tr", "table"})
_TITLE_SIZE = 100


def anchored_blocks(layout: Layout, anchor: str, content_end: int) -> range:
    """The page's last section stops at `content_end`, rather than run on into the footer."""
    target = _target(layout, anchor)
    if not target or target.start == len(layout.blocks):
        return range(0)
    elements, start = layout.elements, target.start
    boxes = [target, *_ancestors(elements[layout.blocks[start].owner], elements)]
    is_box = target.tag in BLOCK_TAGS and target.end > start
    limit = content_end if start < content_end else len(layout.blocks)
    headings = [x for x in elements if x.tag in HEADINGS and x.end > start]

    if is_box and target.tag in _SECTIONS:
        return range(start, target.end)
    if headings and headings[0].start <= start and not (is_box and target.end > headings[0].end):
        # Tags compare as their levels do.
        ends = (x.start for x in headings if x.start > start and x.tag <= headings[0].tag)
        return range(start, min(next(ends, limit), limit))
    if term := next((x for x in boxes if x.tag == "dt"), None):
        return range(term.start, _definition_end(term, elements[term.parent]))
    if is_box and (target.end > start + 1 or layout.blocks[start].size > _TITLE_SIZE):
        return range(start, target.end)
    if item := next((x for x in boxes[:4] if x.tag in ("li", "tr") and x.start == start), None):
        return range(start, item.end)
    # A bare place in the text, or a title that is no heading: read on to the next heading.
    return range(start, min(next((x.start for x in headings if x.start > start + 1), limit), limit))


def _target(layout: Layout, anchor: str) -> Element | None:
    named: dict[str, Element] = {}
    for element in layout.elements:
        get = element.attributes.get
        for name in (get("id"), element.tag == "a" and get("name")):
            if name:
                named.setdefault(unquote(name).removeprefix("user-content-"), element)
    anchor = anchor.removeprefix("user-content-")
    in_any_case = (x for name, x in named.items() if name.lower() == anchor.lower())
    return named.get(anchor) or next(in_any_case, None)


def _ancestors(element: Element, elements: list[Element]) -> list[Element]:
    """The element and those around it, innermost first."""
    found = [element]
    while found[-1] is not elements[0]:
        found.append(elements[found[-1].parent])
    return found


def _definition_end(term: Element, terms: Element) -> int:
    """Several terms may share a definition, and one may have several."""
    defined = False
    for part in terms.child_elements("dt", "dd"):
        if part.start > term.start:
            if defined and part.tag == "dt":
                return part.start
            defined = part.tag == "dd"
    return terms.end
