"""Read the ticks and crosses that a comparison table draws instead of writing."""

import re

from selectolax.lexbor import LexborNode

_OFFERED = "(?:included|available|supported)"
# What an icon may be called in its label, and in its class or file name.
_MARKS = {
    "✗": (re.compile(f"no|(?:not |un){_OFFERED}|excluded"), {"times", "xmark", "cross", "close"}),
    "✓": (re.compile(f"yes|{_OFFERED}"), {"check", "checkmark", "tick"}),
}
_LABELS = ("aria-label", "alt", "title")
_NAMES = ("class", "data-icon", "href", "src")


def cell_mark(cell: LexborNode) -> str:
    """The mark that a cell with no visible text shows. Its hidden words are never passed on."""
    icons = [icon.attributes for icon in cell.css("svg, use, img, i, span")[:5]]
    if not icons:
        return ""
    labels = [cell.text(strip=True), *(icon.get(key) or "" for icon in icons for key in _LABELS)]
    for mark, (label, _) in _MARKS.items():
        if any(label.fullmatch(x.lower()) for x in labels):
            return mark
    names = " ".join((icon.get(key) or "")[-100:] for icon in icons for key in _NAMES).lower()
    words = re.findall("[a-z]+", names.replace("lucide-x", "cross"))
    marks = [mark for mark, (_, known) in _MARKS.items() if not known.isdisjoint(words)]
    if len(marks) == 1:
        return marks[0]
    # A drawing with no name may be a tick or a cross, but the cell is not empty.
    return "[icon]" if cell.css_first("svg") and not cell.css_first("a, button") else ""
