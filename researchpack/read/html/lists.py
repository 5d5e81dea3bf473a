"""The numbers and letters that a browser puts before a list's items, which the text refers to."""

import re

from researchpack.read.html.layout import Element

_ROMAN = (("m", 1000), ("cm", 900), ("d", 500), ("cd", 400), ("c", 100), ("xc", 90), ("l", 50))
_ROMAN_REST = (("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))
_OWN_MARK = re.compile(r"\s*(?:\(\w{1,4}\)|(?:\d{1,3}\.)+\d*\s|[a-z\d]{1,2}\))")


def items_of(listing: Element) -> list[Element]:
    """Frameworks wrap each item in a box of its own."""
    boxes = listing.child_elements("li", "div")
    return [x for box in boxes for x in ([box] if box.tag == "li" else box.child_elements("li"))]


def has_own_marks(items: list[Element]) -> bool:
    """Whether the items spell out their numbers, in which case a style turns the list's off."""
    return len(items) > 1 and all(_OWN_MARK.match(item.text()) for item in items)


def item_numbers(ordered: Element, items: list[Element]) -> dict[Element, int]:
    step = -1 if "reversed" in ordered.attributes else 1
    number = _number(ordered, "start", len(items) if step < 0 else 1)
    numbers = {}
    for item in items:
        numbers[item] = number = _number(item, "value", number)
        number += step
    return numbers


def marker(number: int, style: str | None) -> str:
    """In a style as the `type` attribute names it."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    text = ""
    if style in "iI":
        for letters, worth in _ROMAN + _ROMAN_REST:
            times, number = divmod(number, worth)
            text += letters * times
    while number:
        number, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) + text
    return text.upper() if style.isupper() else text


def _number(element: Element, name: str, default: int) -> int:
    stated = re.match(r"\s*(-?[0-9]{1,9})", element.attributes.get(name) or "")
    return int(stated[1]) if stated else default
