"""The numbers and letters that a browser puts before a list's items, which the text refers to."""

import re

from researchpack.read.html.layout import Element

_ROMAN = (("m", 1000), ("cm", 900), ("d", 500), ("cd", 400), ("c", 100), ("xc", 90), ("l", 50))
_ROMAN_REST = (("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))


def item_numbers(ordered: Element) -> dict[Element, int]:
    items = ordered.child_elements("li")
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
