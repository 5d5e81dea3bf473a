"""Put a note that a click would show after its mark, where it reads as one in the margin does."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchpack.read.html.styles import Hiding, style_hiding

NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z*†‡]|[ivx]{2,4})[\])]?")

_REFERENCES = ("href", "popovertarget", "commandfor", "aria-describedby", "aria-details")
_MOST_MARKS = 300
_LONGEST_NOTE = 2000
_WRAPPERS = 3  # around a mark, such as a link and a span


def open_notes(tree: LexborHTMLParser) -> None:
    by_id: dict[str | None, LexborNode] | None = None
    kinds = tree.tags("sup"), tree.tags("button"), tree.css("[role=doc-noteref], span[class*=note]")
    marks = {mark.mem_id: mark for kind in kinds for mark in kind[:_MOST_MARKS]}
    for mark in marks.values():
        if not NOTE_MARK.fullmatch(mark.text(strip=True)):
            continue
        note = None
        for node in _in_sentence(mark):
            names = [name.removeprefix("#") for name in map(node.attrs.get, _REFERENCES) if name]
            if names and by_id is None:
                by_id = {x.id: x for x in tree.css("[id]")}
            targets = [target for name in names if by_id and (target := by_id.get(name))]
            for target in targets:
                if "role" not in target.attrs:
                    target.attrs["role"] = "doc-footnote"  # in case a style sheet closes it
            near = (*targets, node.next)
            if note := note or next((x for x in near if x and _is_closed(x)), None):
                last = node
        if note and len(words := " ".join(note.text().split())) < _LONGEST_NOTE:
            shown = tree.create_node("span")
            shown.attrs["class"] = "footnote"
            shown.insert_child(words)
            last.insert_after(shown)
            note.attrs["style"] = "clip:rect(0,0,0,0)"  # so that no other rule opens it too


def _in_sentence(mark: LexborNode) -> list[LexborNode]:
    """A mark's link, the mark and its wrappers, if they follow words as a page number does not."""
    nodes = [*islice(mark.iter(), 1), mark]
    for _ in range(_WRAPPERS):
        if before := nodes[-1].prev:
            return nodes if before.tag != "button" and before.text(strip=True) else []
        if not (parent := nodes[-1].parent) or parent.tag not in ("a", "span", "sup", "button"):
            break
        nodes.append(parent)
    return []


def _is_closed(node: LexborNode) -> bool:
    if not node.is_element_node or node.css_first("form, h1, style, script"):
        return False
    get = node.attrs.get
    if hiding := style_hiding(get("style") or ""):
        return hiding is Hiding.UNSHOWN
    is_tooltip = get("role") == "tooltip" or "tooltip" in (get("class") or "")
    return is_tooltip or node.tag == "dialog" or "hidden" in node.attrs or "popover" in node.attrs
