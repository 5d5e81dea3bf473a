"""The blocks that a URL's `#anchor` stands for."""

import re
from urllib.parse import unquote

from researchpack.read.html.layout import BLOCK_TAGS, HEADINGS, Element, Layout

_REGIONS = frozenset({"section", "article", "main"})
_SECTIONS = _REGIONS | {"dl", "li", "tr", "table"}
_NUMBERED = re.compile(r"((?:section|appendix|page)-)[\w.]+")
_TITLE_SIZE = 100


def anchored_blocks(layout: Layout, anchor: str, content_end: int) -> range:
    """The page's last section stops at `content_end`, rather than run on into the footer."""
    target = _target(layout, anchor)
    if not target:
        return range(0)
    elements = layout.elements
    target = _heading_before(target, elements[target.parent]) or target
    start = target.start + _ends_its_block(target, elements[target.parent])
    if start >= len(layout.blocks):
        return range(0)
    boxes = [target, *_ancestors(elements[layout.blocks[start].owner], elements)]
    is_box = target.tag in BLOCK_TAGS and target.end > start
    limit = content_end if start < content_end else len(layout.blocks)
    headings = [x for x in elements if x.tag in HEADINGS and x.end > start]

    if elements[layout.blocks[start].box].tag == "pre" and (like := _next_like(target, elements)):
        return range(start, max(like.end, start + 1))
    if is_box and target.tag in _SECTIONS:
        return range(start, target.end)
    # An empty anchor at the head of a post stands for the post, and not for its author's name.
    post = next((x for x in boxes if x.tag == "article" and x.start == start), None)
    if post and target.end == target.start and elements[target.parent].end >= post.end:
        return range(start, post.end)
    if headings and headings[0].start <= start and not (is_box and target.end > headings[0].end):
        # Tags compare as their levels do. A heading with nothing under it is read with the next.
        ends = (x.start for x in headings if x.start > start + 1 and x.tag <= headings[0].tag)
        return range(start, min(next(ends, limit), limit))
    term = next((x for x in boxes if x.tag == "dt"), None)
    if term and not (is_box and target.end > term.end):  # a post may open with its author's card
        end = _definition_end(term, elements[term.parent])
        if not any(x.tag == "dd" and term.end <= x.start < x.end <= end for x in elements):
            # Some manuals leave the definition empty, and write its words after the list.
            ends = (x.start for x in elements if x.tag == "dt" and x.start > end)
            heading = next((x.start for x in headings if x.start >= end), limit)
            end = max(end, min(next(ends, limit), heading, limit))
        return range(term.start, end)
    if is_box and (target.end > start + 1 or layout.blocks[start].size > _TITLE_SIZE):
        return range(start, target.end)
    if item := next((x for x in boxes[:4] if x.tag in ("li", "tr") and x.start == start), None):
        return range(start, item.end)
    # A bare place in the text, or a title that is no heading: read on to the next heading or rule.
    breaks = (x for x in elements if x.tag in HEADINGS or x.tag == "hr")
    end = next((x.start for x in breaks if x.start > start + 1), limit)
    # A section that starts at that place is read whole, as "Skip to content" means it to be.
    whole = (x.end for x in boxes if x.tag in _REGIONS and x.start == start)
    return range(start, min(max([end, *whole]), limit))


def _next_like(target: Element, elements: list[Element]) -> Element | None:
    """In pages of plain text, as an old RFC has, `section-2` runs on to `section-3` or the end."""
    name = _name(target)
    if not (numbered := _NUMBERED.fullmatch(name)):
        return None
    later = (x for x in elements[elements.index(target) + 1 :] if _name(x).startswith(numbered[1]))
    return next((x for x in later if not _name(x).startswith(f"{name}.")), elements[0])


def _name(element: Element) -> str:
    return element.attributes.get("id") or element.attributes.get("name") or ""


def _heading_before(target: Element, parent: Element) -> Element | None:
    """A permalink may follow its heading, in a box that holds just the two."""
    first, *rest = [x for x in parent.children if isinstance(x, Element)] or [target]
    is_pair = first.tag in HEADINGS and rest == [target] and len(target.text().strip()) < 2
    return first if is_pair and target.attributes.get("href") else None


def _ends_its_block(target: Element, parent: Element) -> bool:
    """An empty anchor after an unclosed paragraph's last word stands for what comes next."""
    if target.end == target.start or target.text().strip() or parent.tag != "p":
        return False
    after = parent.children[parent.children.index(target) + 1 :]
    return not any((x.text() if isinstance(x, Element) else x[0]).strip() for x in after)


def spells_out(anchor: str, name: str) -> bool:
    """Whether an anchor is a name from code in full, as `os.path.join` is for `join()`."""
    name = name.strip().removesuffix("()")
    before = anchor.removesuffix(name)
    # A plain word after a hyphen is only the end of a heading's words.
    return before != anchor and (
        before[-1:] in ("", ".") or (before[-1] == "-" and not name.isalpha())
    )


def _target(layout: Layout, anchor: str) -> Element | None:
    named: dict[str, Element] = {}
    for element in layout.elements:
        get = element.attributes.get
        for name in (get("id"), element.tag == "a" and get("name")):
            if name:
                named.setdefault(unquote(name).removeprefix("user-content-"), element)
    anchor = anchor.removeprefix("user-content-")
    in_any_case = (x for name, x in named.items() if name.lower() == anchor.lower())
    in_full = (x for name, x in named.items() if spells_out(name, anchor))
    return named.get(anchor) or next(in_any_case, None) or next(in_full, None)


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
