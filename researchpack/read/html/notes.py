"""Put a note that a click would show after its mark, where it reads as one in the margin does."""

import re
from collections.abc import Iterable
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchpack.read.html.hidden import Visibility
from researchpack.read.html.styles import Hiding, style_hiding

NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z*†‡]|[ivx]{2,4})[\])]?")

_REFERENCES = ("href", "popovertarget", "commandfor", "aria-describedby", "aria-details")
# The tip itself, and not the words that show it: "has-tooltip", "tooltip-trigger".
_TIP = re.compile(r"(?<!has-)(?<!with-)tooltip(?![-_]*(?:trigger|toggle|link|wrap|target|term))")
_MOST_MARKS = 300
_LONGEST_NOTE = 2000
_WRAPPERS = 3  # around a mark, such as a link and a span


def open_notes(tree: LexborHTMLParser) -> None:
    by_id: dict[str | None, LexborNode] | None = None
    notes: dict[int, tuple[LexborNode, LexborNode]] = {}  # each, and what it is to follow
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
            fresh = (x for x in near if x and x.mem_id not in notes)
            if note := note or next(filter(_is_closed, fresh), None):
                last = node
        if note:
            notes[note.mem_id] = note, last
    if notes:
        _show(tree, notes.values())


def _show(tree: LexborHTMLParser, notes: Iterable[tuple[LexborNode, LexborNode]]) -> None:
    visibility = Visibility(tree)
    for note, last in notes:
        if len(" ".join(note.text().split())) < _LONGEST_NOTE:
            words = " ".join(_words_once_open(note, visibility).split())
            shown = tree.create_node("span")
            shown.attrs["class"] = "footnote"
            shown.insert_child(words)
            last.insert_after(shown)
            note.attrs["style"] = "clip:rect(0,0,0,0)"  # so that no other rule opens it too


def _words_once_open(note: LexborNode, visibility: Visibility) -> str:
    """A click opens the note and its wrappers, but not what is hidden in some other way."""
    size, words, pending = len(note.text(strip=True)), [], [note]
    while pending:
        node = pending.pop()
        if node.is_text_node:
            words.append(node.text())
        elif node.is_element_node:
            hiding = visibility.hiding(node, node.tag or "", node.attributes)
            if not hiding or (hiding is Hiding.UNSHOWN and len(node.text(strip=True)) == size):
                pending += reversed(list(node.iter(include_text=True)))
    return "".join(words)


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
    is_tooltip = get("role") == "tooltip" or bool(_TIP.search(get("class") or ""))
    return is_tooltip or node.tag == "dialog" or "hidden" in node.attrs or "popover" in node.attrs
