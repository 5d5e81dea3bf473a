"""Tell which elements a reader cannot see."""

import re
from collections.abc import Iterable
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchpack.read.html.layout import Attributes
from researchpack.read.html.styles import Hiding, Rule, StyleSheets, style_hiding
from researchpack.read.html.tabs import LABEL

HIDDEN_TAGS = frozenset({"noscript", "dialog"})  # which need no attribute to be so
SWITCHES = frozenset({"hidden", "style", "id", "aria-hidden", "popover"})
_SHOWN_WHEN_WIDE = re.compile(
    r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table|contents|visible)"
)
_STREAMED_ID = re.compile(r"\w*S:\w+")  # React sends late content hidden, then moves it into place
_FOLDED = re.compile(r"accordi[oa]n|collaps|expand|faq|spoiler|tab-?(?:pane|content)")
NOTE = re.compile(r"(?:foot|side|margin|end)[-_]?note|\b(?:mfn|refbody|fn-text)\b", re.I)
_READ_ON = re.compile(
    r"\W*(?:(?:read|show) more|continue reading|weiterlesen|lire la suite)\W*", re.I
)
_FOR_SCREEN_READERS = re.compile(r"sr-|hidden|screen|a11y", re.I)
_FIGURE = re.compile(r"\D{0,12}\d.{0,20}")
_CAPTION_CHARS = 200
_MAX_RULES = 20  # for one element


class Visibility:
    """What one page hides, by attributes, inline styles and simple rules in `<style>`."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree, self._sheets = tree, StyleSheets(tree)
        self.css = "".join(self._sheets.texts)
        self._class_rules: dict[str, list[Rule]] = {"": []}
        self._inline: dict[str, Hiding | None] = {}

    @cached_property
    def _controlled(self) -> set[str]:
        controls = self._tree.css("[aria-controls]")
        return {name for x in controls for name in (x.attrs["aria-controls"] or "").split()}

    def hiding(self, node: LexborNode, tag: str, attributes: Attributes) -> Hiding | None:
        """How an element is hidden. One that a click or the page's stream will show is not."""
        classes = attributes.get("class") or ""
        hiding = None
        if self.is_styled(classes):
            hiding = self._rule_hiding(node, self._class_rules[classes])
        if not SWITCHES.isdisjoint(attributes):
            hiding = self._own_hiding(node, attributes, classes) or hiding
        if tag == "noscript" and node.css_first("blockquote"):  # a post, for a script to embed
            return hiding
        if tag == "noscript" or (tag == "dialog" and "open" not in attributes):
            return hiding or Hiding.UNSHOWN
        if hiding and "id" in attributes and _is_only_a_place(node):
            return None
        if hiding is None or hiding is Hiding.CONCEALED:
            return hiding
        shows = self._opens(node, attributes) if hiding is Hiding.UNSHOWN else _restyles(node)
        return None if shows else hiding

    @property
    def classes(self) -> Iterable[str]:
        """All that it has been asked about."""
        return self._class_rules.keys()

    def is_styled(self, classes: str) -> bool:
        """Whether some rule may hide an element for one of these classes."""
        if (rules := self._class_rules.get(classes)) is None:
            rules = self._class_rules[classes] = self._rules(".", classes.split(), classes)
        return bool(rules)

    def _own_hiding(self, node: LexborNode, attributes: Attributes, classes: str) -> Hiding | None:
        get = attributes.get
        if style := get("style"):
            if style not in self._inline:
                self._inline[style] = style_hiding(style)
            if hiding := self._inline[style]:
                return hiding
        if get("hidden", "until-found") != "until-found" or "popover" in attributes:
            return Hiding.UNSHOWN
        if (identity := get("id") or "") in self._sheets.styles and (
            hiding := self._rule_hiding(node, self._rules("#", [identity], classes))
        ):
            return hiding
        if get("aria-hidden") == "true" and not _is_for_the_eye(node, classes):
            return self._rule_hiding(node, self._class_rules[classes]) or Hiding.UNSHOWN
        return None

    def _rules(self, sign: str, names: list[str], classes: str) -> list[Rule]:
        """The rules for these classes or this id. One that always applies has no selector."""
        sheets = self._sheets
        if sheets.styles.keys().isdisjoint(names):
            return []
        rules = [
            Rule(hiding, "" if selector == sign + name else selector)
            for name in names
            for hiding, selector in sheets.rules(name)[:_MAX_RULES]
        ]
        if rules and (
            _SHOWN_WHEN_WIDE.search(classes)
            or not sheets.displayed.isdisjoint([*names, *classes.split()])
        ):
            rules = [rule for rule in rules if rule.hiding is not Hiding.UNSHOWN]
        return sorted(rules, reverse=True)[:_MAX_RULES]

    def _rule_hiding(self, node: LexborNode, rules: list[Rule]) -> Hiding | None:
        for hiding, selector in rules:
            if not selector or self._sheets.matches(selector, node):
                return hiding
        return None

    def _opens(self, node: LexborNode, attributes: Attributes) -> bool:
        """Whether this is streamed content, a tab, a folded section or a note."""
        identity = attributes.get("id") or ""
        if identity in self._controlled or _STREAMED_ID.fullmatch(identity):
            return True
        if LABEL in attributes or NOTE.search(
            f"{attributes.get('class')} {attributes.get('role')}"
        ):
            return True
        if _is_other_sample(node):
            return True
        values = [value[:200] for key, value in attributes.items() if value and key != "style"]
        if _FOLDED.search(" ".join(values).lower()):
            return True
        control = _neighbour(node, "prev")
        if control and any("aria-expanded" in x.attributes for x in (control, *control.iter())):
            return True
        near = filter(None, (control, _neighbour(node, "next")))
        return any(x.tag in ("a", "button") and _READ_ON.fullmatch(x.text()) for x in near)


def _is_only_a_place(node: LexborNode) -> bool:
    """Whether it has nothing to hide, and is there for links to lead to."""
    if node.tag == "a":
        return node.text(strip=True) in ("", "#", "¶", "§") and not node.css_first("img")
    return node.tag in ("span", "div") and not node.first_child


def _is_for_the_eye(node: LexborNode, classes: str) -> bool:
    """Whether `aria-hidden` marks something plainly on show, rather than a decoy or a copy.

    That is a card's second link, a slide, a price, the visible twin of a spoken text, or the page
    behind a dialogue.
    """
    if node.tag == "a" and "tabindex" in node.attributes:
        return True
    if "slid" in classes or (node.parent and "aria-label" in node.parent.attributes):
        return True
    if not (text := node.text(strip=True)):
        return False
    twins = filter(None, (_neighbour(node, "prev"), _neighbour(node, "next")))
    return bool(
        _FIGURE.fullmatch(text)
        or any(_FOR_SCREEN_READERS.search(x.attributes.get("class") or "") for x in twins)
        or node.css_first("main, h1")
    )


def _is_other_sample(node: LexborNode) -> bool:
    """Whether this is code beside its like: the same sample in another language."""
    code = node.css_first("pre")
    if not code or len(node.text(strip=True)) > len(code.text(strip=True)) + _CAPTION_CHARS:
        return False
    near = filter(None, (_neighbour(node, "prev"), _neighbour(node, "next")))
    return any(other.tag == node.tag and other.css_first("pre") for other in near)


def _neighbour(node: LexborNode, side: str) -> LexborNode | None:
    near: LexborNode | None = getattr(node, side)
    if near and not near.is_element_node:
        near = getattr(near, side)
    return near if near and near.is_element_node else None


def _restyles(node: LexborNode) -> bool:
    return any(child.attributes.keys() & {"class", "style"} for child in node.iter())
