"""Styles that change what text means: raised, lowered, struck out, or a list's lettering."""

import re
from functools import lru_cache
from typing import Literal

from researchpack.read.html.layout import Element

Effect = Literal["sup", "sub", "del", "a", "A", "i", "I"]

_DECLARED: dict[Effect, str] = {
    "del": r"text-decoration[\w-]*:[^;{}]{0,40}line-through",
    "sup": r"vertical-align: ?super|font-variant-position: ?super",
    "sub": r"vertical-align: ?sub\b|font-variant-position: ?sub",
    "a": r"list-style[\w-]*:[^;{}]{0,20}lower-(?:alpha|latin)",
    "A": r"list-style[\w-]*:[^;{}]{0,20}upper-(?:alpha|latin)",
    "i": r"list-style[\w-]*:[^;{}]{0,20}lower-roman",
    "I": r"list-style[\w-]*:[^;{}]{0,20}upper-roman",
}
# Class names that mean the same in every style sheet, which we never fetch.
_CONVENTIONS: dict[Effect, str] = {
    "del": r"(?:\S*[-_])?(?:line-?through|strike-?through|strike-?out|struck|crossed-?out)\S*"
    r"|(?:\S*(?:text|price)[-_]+)?strike|\S*(?:old|was|compare(?:-at)?)[-_]*price"
    r"|\S*price[-_]+(?:old|was|compare(?:-at)?)",
    "sup": r"sup|super(?:script)?|align-super|textsuperscript"
    r"|footnote-?(?:anchor|ref|reference|marker)|fn-?ref|noteref",
    "sub": "subscript|textsubscript",
    "a": r"(?:list-\[?)?lower-?(?:alpha|latin)\]?",
    "A": r"(?:list-\[?)?upper-?(?:alpha|latin)\]?",
    "i": r"(?:list-\[?)?lower-?roman\]?",
    "I": r"(?:list-\[?)?upper-?roman\]?",
}
# Each of those names has one of these in it, which are far quicker to look for.
_TELLING = re.compile("through|strike|struck|crossed|price|su[pb]|note|fn|lower|upper")
_EFFECTS = list(_DECLARED)
_DECLARATION = re.compile("|".join(f"({x})" for x in _DECLARED.values()), re.IGNORECASE)
_CONVENTION = re.compile("|".join(f"({x})" for x in _CONVENTIONS.values()), re.IGNORECASE)
_SHIFTED = re.compile(r"(?<![\w-])(top|bottom): ?(-?)(?:0?\.[2-9]\d*r?em|[2-9](?:\.\d+)?p[tx])")
_LIFTED = re.compile(r"vertical-align: ?(?:(?:text-)?top|[1-9]\d?(?:\.\d+)?(?:%|p[tx])|0?\.\d+em)")
_SMALLER = re.compile(r"font-size: ?(?:[4-8]\d(?:\.\d+)?%|0?\.[4-8]\d*em|smaller)")
_CLUES = (
    "line-through",
    ":super",
    ": super",
    ":sub",
    ": sub",
    "-alpha",
    "-latin",
    "-roman",
    "top:-0.",
    "top:-.",
)
_SELECTOR = re.compile(r"(?:[\w.#-]++[ >]++){0,3}[\w.#-]++")
_NAME = re.compile(r"[.#]?[\w-]+")
_LONGEST_RULE = 1000
_MOST_RULES = 500
_MOST_FOR_A_NAME = 10
_ANCESTORS = 15  # that a selector's earlier steps are looked for in

_Steps = list[frozenset[str]]  # a selector: at each step, a tag, ".classes" and "#id"


class Typography:
    """By inline styles, conventional class names, and plain rules in the page's `<style>`."""

    def __init__(self, css: str, elements: list[Element]) -> None:
        self._elements = elements
        self._rules: dict[str, list[tuple[_Steps, Effect]]] = {}
        self._by_style: dict[str, Effect | None] = {}
        self._by_names: dict[tuple[str, str], list[tuple[_Steps, Effect]]] = {}
        for selectors, style in _rules_with_clues(css):
            if effect := _declared(style):
                for selector in filter(_SELECTOR.fullmatch, map(str.strip, selectors.split(","))):
                    names = [_NAME.findall(step) for step in selector.replace(">", " ").split()]
                    if names and all(names):
                        rule = list(map(frozenset, names)), effect
                        self._rules.setdefault(names[-1][-1], []).append(rule)

    def effect(self, element: Element) -> Effect | None:
        if element.attributes and (style := element.attributes.get("style")):
            if style not in self._by_style:
                self._by_style[style] = _declared(style)
            if effect := self._by_style[style]:
                return effect
        key = element.tag, element.classes
        if (rules := self._by_names.get(key)) is None:
            rules = self._by_names[key] = self._candidates(*key)
        for steps, effect in rules:
            if self._matches(steps, element) and (steps or _is_plausible(effect, element)):
                return effect
        return None

    def _candidates(self, tag: str, classes: str) -> list[tuple[_Steps, Effect]]:
        """The rules that may apply, with the most particular first."""
        names = classes.split()[:_ANCESTORS]
        rules: list[tuple[_Steps, Effect]] = []
        if self._rules:
            keys = (tag, *(f".{name}" for name in names))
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
            names = {element.tag, f"#{element.attributes.get('id')}"}
            if left[-1] <= names.union(f".{name}" for name in element.classes.split()):
                left.pop()
            elif not level:
                return False
            element = self._elements[element.parent]
        return not left


def _rules_with_clues(css: str) -> list[tuple[str, str]]:
    """Style sheets are long and such rules are few, so only they are parsed."""
    rules: list[tuple[str, str]] = []
    for clue in _CLUES:
        at = css.find(clue)
        while at >= 0 and len(rules) < _MOST_RULES:
            before = css[max(at - _LONGEST_RULE, 0) : at].rpartition("}")[2]
            selectors, _, style = before.rpartition("{")
            style += css[at : at + _LONGEST_RULE].partition("}")[0]
            rules.append((re.split(r"\{|;|\*/", selectors)[-1], style))
            at = css.find(clue, at + 1)
    return rules


def _is_plausible(effect: Effect, element: Element) -> bool:
    """A box that is named for the old price may hold the new one too."""
    if effect != "del" or "line-through" in element.classes:
        return True
    return len(re.findall(r"\d[\d.,]*", element.text())) < 2


@lru_cache(4096)
def _conventional(name: str) -> Effect | None:
    found = _CONVENTION.fullmatch(name)
    return _EFFECTS[(found.lastindex or 1) - 1] if found else None


def _declared(style: str) -> Effect | None:
    if found := _DECLARATION.search(style):
        return _EFFECTS[(found.lastindex or 1) - 1]
    # Word processors raise text by moving smaller type.
    if "relative" in style and "font-size" in style and (shift := _SHIFTED.search(style)):
        return "sup" if (shift[1] == "top") == bool(shift[2]) else "sub"
    return "sup" if _LIFTED.search(style) and _SMALLER.search(style) else None
