"""Part the neighbours that only a style sheet, which we never fetch, sets apart."""

import re
from functools import lru_cache

from researchpack.read.html.layout import Element
from researchpack.read.html.marks import exponent

_CENTS = re.compile(r"[$€£]\s*\d[\d,]*\^\d\d$")
# Punctuation that belongs to the word before it, and to the word after it.
_CLINGS_BACK = re.compile(r"""(?:<[bi]>)*(?:[.,;:)(\["](?![^\W_])|[”’!?]|'s\b|[-–—][^\W\d])""")
_CLINGS_ON = re.compile(r"""(?:[(“‘]|\s")(?:</[bi]>)*$""")
_CONTROLS = ("button", "label", "time")
_BADGE = re.compile(r"(?<![a-z])(?:badge|pill|chip|type|req|required|optional|deprecated)(?![a-z])")


def placed(element: Element, html: str, parts: list[str], touches: bool) -> list[str]:
    """What to add to `parts` for an inline element, which may touch the element before it."""
    if html[0] == "^" and _CENTS.search("".join(parts[-3:])[-20:] + html):
        return [f".{html[1:]}"]
    if element.tag == "sup" and html[0] == " ":
        return [exponent(html, parts[-1])]
    if html.isdecimal() and _marks_a_note(element, parts[-1]):
        is_pager = touches and parts[-1].isdecimal()
        return [" ", html] if is_pager else [f"^{html}"]
    if html in ("^C", "^F") and "°" in "".join(parts[-2:])[-2:]:
        return [html[1]]
    is_apart = touches and (_is_control(element) or _stand_apart(parts[-1], html))
    return [" ", html] if is_apart else [html]


def _marks_a_note(number: Element, before: str) -> bool:
    """A number to click, hard against another, is raised by a style sheet that we never fetch."""
    if number.tag == "button":
        return before[-1].isalnum()
    return before[-1].isdecimal() and (number.tag == "a" or bool(number.child_elements("a")))


def _is_control(element: Element) -> bool:
    # Sphinx gives a signature's brackets the class "optional".
    return element.tag in _CONTROLS or (_is_badge(element.classes) and element.text()[:1].isalpha())


@lru_cache(1024)
def _is_badge(classes: str) -> bool:
    return bool(_BADGE.search(classes))


def _stand_apart(before: str, after: str) -> bool:
    """Whether touching elements are separate words that a style sheet spaces out."""
    if _CLINGS_BACK.match(after) or _CLINGS_ON.search(before[-12:]):
        return False
    if before.endswith(("</a>", "</del>")) or after.startswith(("<a ", "<del>")):
        return True
    if before.endswith("</b>") and after.startswith("<i>") and after[3].isupper():
        return True
    last, first = before[-1], after[0]
    if len(before) == 1 or len(after) == 1 or not (last.isalnum() or last in ":)%"):
        return False
    return (
        first.isupper() or first in "$€£" or first.isdigit() or (first.isalpha() and last.isdigit())
    )
