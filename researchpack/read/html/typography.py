"""Styles that change what text means: raised, lowered, struck out, or a list's lettering."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal

from researchpack.read.html.layout import Element

Effect = Literal["sup", "sub", "del", "1", "a", "A", "i", "I"]

_LISTED = r"(?:list-style[\w-]*:[^;{}]{0,20}|counter\([\w-]+,)"
_DECLARED: dict[Effect, str] = {  # in a style without its spaces
    "del": r"text-decoration[\w-]*:[^;{}]{0,40}line-through",
    "sup": r"(?:vertical-align|font-variant-position):super|font-feature-settings:.sups",
    "sub": r"(?:vertical-align|font-variant-position):sub\b|font-feature-settings:.subs",
    "a": rf"{_LISTED}lower-(?:alpha|latin)",
    "A": rf"{_LISTED}upper-(?:alpha|latin)",
    "i": rf"{_LISTED}lower-roman",
    "I": rf"{_LISTED}upper-roman",
    "1": rf"{_LISTED}decimal",
}
# Class names that mean the same in every style sheet, which we never fetch.
_FORMER = "(?:old|was|original|previous|before|compare(?:-at)?)"
_WORDS = r"(?:\S*(?:[-_]|(?-i:(?<![A-Z])(?=[A-Z]))))?"  # whole ones: gold-price is no old price
_CONVENTIONS: dict[Effect, str] = {
    "del": r"(?!(?:\S*[-_])?(?:no[nt]?|has|with(?:out)?)[-_])"
    r"(?:\S*[-_])?(?:line-?through|strike-?through|strike-?out|struck|crossed-?out)\S*"
    rf"|(?:\S*(?:text|price)[-_]+)?strike|{_WORDS}{_FORMER}[-_]*price|\S*price(?:\S*[-_])?{_FORMER}",
    "sup": r"(?:ltx_)?sup|super(?:script)?|align-super|textsuperscript"
    r"|footnote-?(?:anchor|ref|reference|marker)|fn-?ref|noteref",
    "sub": "(?:ltx_|align-)?sub|(?:text)?subscript",
    "a": r"(?:list-\[?)?lower-?(?:alpha|latin)\]?|(?:list-)?alpha(?:-list)?",
    "A": r"(?:list-\[?)?upper-?(?:alpha|latin)\]?",
    "i": r"(?:list-\[?)?lower-?roman\]?|(?:list-)?roman(?:-list)?",
    "I": r"(?:list-\[?)?upper-?roman\]?",
}
_ROLES: dict[str | None, Effect] = {
    "deletion": "del",
    "superscript": "sup",
    "doc-noteref": "sup",
    "subscript": "sub",
}
# Each of those names has one of these in it, which are far quicker to look for.
_TELLING = re.compile("through|strike|struck|crossed|price|su[pb]|note|fn|alpha|latin|roman")
_EFFECTS = list(_DECLARED)
_DECLARATION = re.compile("|".join(f"({x})" for x in _DECLARED.values()))
_CONVENTION = re.compile("|".join(f"({x})" for x in _CONVENTIONS.values()), re.IGNORECASE)
_SHIFTED = re.compile(r"(?<![\w-])(top|bottom):(-?)(?:0?\.[2-9]\d*r?e[mx]|1ex|[2-9][.\d]*p[tx])")
_LIFTED = re.compile(r"vertical-align:(?:(?:text-)?top|[1-9]\d?[.\d]*(?:%|p[tx])|0?\.\d+em)")
_SMALLER = re.compile(
    r"font-size:(?:[4-8]\d[.\d]*%|0?\.[4-8]\d*r?em|smaller|x+-small|[5-8](?:\.\d+)?pt|(?:[6-9]|1[01])px)"
)
_CLUES = ("line-through", "super", "-alpha", "-latin", "-roman")
_SCRIPT = re.compile(r"[-−–+]?\d{1,3}|[^\W\d]")
_STEP = re.compile(r"[.#]?[\w-]+|\[[\w-]+(?:=[\w-]+)?\]|:(?:first|last)-child")
_SELECTOR = re.compile(rf"(?:(?:{_STEP.pattern})++[ >]*+){{1,5}}")
_MARKER = re.compile(r"(?:::?before|::marker)$")
_LONGEST_RULE = 1000
_MOST_RULES = 100  # for one clue
_MOST_CLUES = 50
_MOST_FOR_A_NAME = 10
_PRICE_BLOCKS = 3
_ANCESTORS = 15  # that a selector's earlier steps are looked for in

_Steps = list[frozenset[str]]  # a selector: at each step, a tag, ".classes", "#id" and so on


class Typography:
    """By inline styles, conventional class names, and plain rules in the page's `<style>`."""

    def __init__(self, css: str, elements: list[Element]) -> None:
        self._css = css
        self._elements = elements
        self._clues: set[str] = set()
        self._rules: dict[str, list[tuple[_Steps, Effect]]] = {}  # by last tag or class, or ""
        self._by_style: dict[str, Effect | None] = {}
        self._by_names: dict[tuple[str, str], list[tuple[_Steps, Effect]]] = {}
        self._read_rules(_CLUES)

    def effect(self, element: Element) -> Effect | None:
        if len(attributes := element.attributes) > bool(element.classes):
            if style := attributes.get("style"):
                if style not in self._by_style:
                    self._by_style[style] = _declared(style)
                if effect := self._by_style[style]:
                    return effect
                if "text-decoration" in style:  # which overrules a sheet's
                    return None
            if effect := _ROLES.get(attributes.get("role")):
                return effect
            if attributes.get("data-a-strike") == "true":
                return "del"
        # There are too many ways to move text to seek them all, so its own rules are sought.
        if self._css and element.classes and element.tag != "div" and _may_be_script(element):
            self._read_rules(f".{name}" for name in element.classes.split())
        key = element.tag, element.classes
        if (rules := self._by_names.get(key)) is None:
            rules = self._by_names[key] = self._candidates(*key)
        for steps, effect in rules:
            if self._matches(steps, element) and (steps or _is_plausible(effect, element)):
                return effect
        return None

    def _read_rules(self, clues: Iterable[str]) -> None:
        """Style sheets are long and such rules are few, so only those with a clue are parsed."""
        for clue in clues:
            if clue in self._clues or len(self._clues) == _MOST_CLUES:
                continue
            self._clues.add(clue)
            for selectors, style in islice(_rules_with(clue, self._css), _MOST_RULES):
                if effect := _declared(style):
                    for selector in selectors.split(","):
                        self._add(selector.strip(), effect)

    def _add(self, selector: str, effect: Effect) -> None:
        if len(effect) == 1:  # an item's marker, which a counter may draw
            selector = _MARKER.sub("", selector)
        selector = selector.replace('"', "").replace("'", "")
        if _SELECTOR.fullmatch(selector):
            steps = [_STEP.findall(step) for step in selector.replace(">", " ").split()]
            key = next((name for name in reversed(steps[-1]) if name[0] not in "#[:"), "")
            self._rules.setdefault(key, []).append((list(map(frozenset, steps)), effect))
            self._by_names.clear()

    def _candidates(self, tag: str, classes: str) -> list[tuple[_Steps, Effect]]:
        """The rules that may apply, with the most particular first."""
        names = classes.split()[:_ANCESTORS]
        rules: list[tuple[_Steps, Effect]] = []
        if self._rules:
            keys = ("", tag, *(f".{name}" for name in names))
            rules = [rule for key in keys for rule in self._rules.get(key, ())[:_MOST_FOR_A_NAME]]
            rules.sort(key=lambda rule: -sum(map(len, rule[0])))
        if not _TELLING.search(classes.lower()):
            return rules
        return rules + [([], effect) for name in names if (effect := _conventional(name[:60]))]

    def _matches(self, steps: _Steps, element: Element) -> bool:
        left = list(steps)
        for level in range(_ANCESTORS):
            if not left:
                break
            parent = self._elements[element.parent]
            if all(_has(name, element, parent) for name in left[-1]):
                left.pop()
            elif not level:
                return False
            element = parent
        return not left


def _has(name: str, element: Element, parent: Element) -> bool:
    """Whether an element fits one part of a selector's step."""
    match name[0]:
        case ".":
            return name[1:] in element.classes.split()
        case "#":
            return name[1:] == element.attributes.get("id")
        case "[":
            key, equals, value = name[1:-1].partition("=")
            return element.attributes.get(key) == value if equals else key in element.attributes
        case ":":
            siblings = parent.children if "first" in name else reversed(parent.children)
            return element is next((x for x in islice(siblings, 5) if isinstance(x, Element)), None)
    return name == element.tag


def _rules_with(clue: str, css: str) -> Iterator[tuple[str, str]]:
    at = css.find(clue)
    while at >= 0:
        rule = css[max(at - _LONGEST_RULE, 0) : at].rpartition("}")[2]
        rule += css[at : at + _LONGEST_RULE].partition("}")[0]
        selectors, _, style = rule.rpartition("{")
        yield re.split(r"\{|;|\*/", selectors)[-1], style
        at = css.find(clue, at + 1)


def _may_be_script(element: Element) -> bool:
    return len(text := element.bare_text()) < 5 and bool(_SCRIPT.fullmatch(text))


def _is_plausible(effect: Effect, element: Element) -> bool:
    """A box that is named for the old price may hold the new one too, and "sub" a subtitle."""
    if effect == "sub" and "script" not in element.classes.lower():
        return _may_be_script(element)
    if effect != "del" or "line-through" in element.classes:
        return True
    is_small = element.end - element.start <= _PRICE_BLOCKS
    return is_small and len(re.findall(r"\d[\d.,]*", element.text())) < 2


@lru_cache(4096)
def _conventional(name: str) -> Effect | None:
    found = _CONVENTION.fullmatch(name)
    return _EFFECTS[(found.lastindex or 1) - 1] if found else None


def _declared(style: str) -> Effect | None:
    style = "".join(style.lower().split())
    if found := _DECLARATION.search(style):
        return _EFFECTS[(found.lastindex or 1) - 1]
    # Word processors raise text by moving smaller type.
    if "relative" in style and "font-size" in style and (shift := _SHIFTED.search(style)):
        return "sup" if (shift[1] == "top") == bool(shift[2]) else "sub"
    return "sup" if _LIFTED.search(style) and _SMALLER.search(style) else None
