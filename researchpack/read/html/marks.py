"""Write raised, struck and marginal text so that it keeps its meaning in a line of Markdown."""

import re
from functools import lru_cache
from html import unescape

from researchpack.read.html.hidden import NOTE
from researchpack.read.html.layout import Attributes, Element

SCRIPT_MARKS = {"sup": "^", "sub": "_"}

# Raised text that reads as well on the line: an ordinal's ending, a sign, a bracketed reference.
_AS_IT_IS = re.compile(r"(?i:st|nd|rd|th)|ère|ème|er|re|TM|SM|[^\w+−-]+|[.,]\d\d|[\[(].*[\])]")
_WORD = re.compile(r"[A-Za-z]{3}")
_LONGEST_SCRIPT = 20
_TAG = re.compile("<[^<>]*>")
_LINE = re.compile(r"(?<![^>])(?:[^<>]|</?(?:a|b|i|q)\b[^<>]*>)++")
_NOTE_ATTRIBUTES = (
    "title",
    "data-footnote",
    "data-footnote-content",
    "data-note",
    "data-content",
    "data-bs-content",
    "data-tooltip",
)
_NOTE_CHARS = 15  # less is only a note's number


def without_tags(html: str) -> str:
    return _TAG.sub("", html)


def scripted(html: str, mark: str, *, by_style: bool) -> str:
    """Raised or lowered text, which would otherwise run into its neighbour: 10² as 102."""
    if " [note: " in html:
        return inline_note(html)
    text = without_tags(html).strip()
    if not text or len(text) > _LONGEST_SCRIPT or text[0] == mark or _AS_IT_IS.fullmatch(text):
        return html
    if _WORD.search(text) and (by_style or mark == "^" or not text.islower()):
        return f" {html}"  # a label in small type
    if "<a " in html:
        return mark + html.lstrip()
    is_simple = re.fullmatch(r"[-−–+]?\d+|[^\W\d]", text)
    return (mark + text if is_simple else f"{mark}({text})") + " " * html.endswith(" ")


def exponent(html: str, before: str) -> str:
    """Hard against a number, a raised word is a power and no label: 2^(bits-1)."""
    word = html.lstrip()
    return f"^({word})" if before[-1].isdecimal() and word.islower() and " " not in word else html


def struck(html: str, *, has_blocks: bool) -> str:
    """Markdown can strike out only what lies within a line."""
    html = html.replace("<del>", "").replace("</del>", "")
    if not has_blocks:
        return f"<del>{html}</del>"
    return _LINE.sub(lambda line: f"<del>{line[0]}</del>" if line[0].strip() else line[0], html)


def is_note(element: Element) -> bool:
    """Whether it is a note, or the mark that a script shows one from."""
    toggles = element.attributes.get("data-toggle"), element.attributes.get("data-bs-toggle")
    return _names_a_note(element.classes) or "popover" in toggles


@lru_cache(1024)
def _names_a_note(classes: str) -> bool:
    return bool(NOTE.search(classes))


def carried_note(attributes: Attributes) -> str:
    """The words that a note's mark keeps for a script to show, unless it links to them."""
    if len(attributes.get("href") or "") > 1:
        return ""
    words = max((attributes.get(name) or "" for name in _NOTE_ATTRIBUTES), key=len)
    return unescape(without_tags(words)) if len(words) > 2 * _NOTE_CHARS else ""


def inline_note(html: str) -> str:
    """A note that a browser shows in the margin or on a click must not run into its sentence."""
    if " [note: " in html:
        return re.sub(r"^(?=\d)", "^", html)  # it holds a note, and that note's number
    return f" [note: {html.strip()}]" if len(without_tags(html)) > _NOTE_CHARS else html
