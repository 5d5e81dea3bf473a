"""Give each tab's panel its label, without which nothing says which panel is which."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

LABEL = "data-label-of-tab"  # the attribute of a panel, for the writer

_STRIPS = "[role=tablist], [class*=tab i]"
_STRIP_CLASS = re.compile(r"(?<![a-z])tab(?!le|oo|ul|index)|Tab(?!le)")
_PANEL_CLASS = re.compile(r"(?<![a-z])tab(?!le)|Tab(?!le)|pane|content|code|language-")
_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_MOST_STRIPS = 2000
_MOST_TABS = 30
_LONGEST_LABEL = 80
_REACH = 3  # levels between a strip and its panels


def label_tabs(tree: LexborHTMLParser) -> None:
    by_id: dict[str | None, LexborNode] = {}
    for strip in tree.css(_STRIPS)[:_MOST_STRIPS]:
        is_marked = strip.attrs.get("role") == "tablist"
        if not (is_marked or _STRIP_CLASS.search(strip.attrs.get("class") or "")):
            continue
        if not (tabs := _tabs(strip)):
            continue
        by_id = by_id or {node.id: node for node in reversed(tree.css("[id]"))} | {None: strip}
        for tab, panel in _by_reference(tabs, by_id) or _by_order(strip, tabs):
            if panel and (label := _label(tab)):
                panel.attrs[LABEL] = label  # which also marks it as one that a click would show


def _tabs(strip: LexborNode) -> list[LexborNode]:
    """The labels in a strip that holds little else."""
    children = [x for x in islice(strip.iter(), 4 * _MOST_TABS) if x.is_element_node]
    if len(children) > 2 * _MOST_TABS or strip.css_first("pre, table, [role=tabpanel]"):
        return []
    tabs = strip.css("[role=tab]") or strip.css("a, button, label") or strip.css("li") or children
    if not 1 < len(tabs) <= _MOST_TABS:
        return []
    sizes = [len(_text_of(tab)) for tab in tabs]
    is_bare = len(_text_of(strip)) < sum(sizes) + _LONGEST_LABEL
    return tabs if is_bare and max(sizes) <= _LONGEST_LABEL else []


def _by_reference(
    tabs: list[LexborNode], by_id: dict[str | None, LexborNode]
) -> list[tuple[LexborNode, LexborNode | None]]:
    pairs = []
    for tab in tabs:
        sources = (tab, tab.css_first("a") or tab)
        names = (node.attrs.get(key) or "" for node in sources for key in _REFERENCES)
        panels = (by_id.get(name.removeprefix("#")) for name in names)
        pairs.append((tab, next((x for x in panels if x and _is_panel(x)), None)))
    found = [panel.mem_id for _, panel in pairs if panel]
    if len(set(found)) < len(found):  # one panel, which a script fills for the chosen tab
        return [pair for pair in pairs if pair[0].attrs.get("aria-selected") == "true"]
    return pairs if found else []


def _by_order(
    strip: LexborNode, tabs: list[LexborNode]
) -> list[tuple[LexborNode, LexborNode | None]]:
    for panels in _series_after(strip):
        if len(panels) == len(tabs) and all(map(_is_panel, panels)):
            return list(zip(tabs, panels, strict=True))
    return []


def _series_after(strip: LexborNode) -> Iterator[list[LexborNode]]:
    """What follows a strip or its wrappers, and what that holds."""
    node: LexborNode | None = strip
    for _ in range(_REACH):
        if not node:
            return
        series = _boxes(_following(node))
        yield [box for box in series if box.attrs.get("role") == "tabpanel"]
        for _ in range(_REACH):
            yield series
            series = _boxes(series[0].iter()) if series else []
        node = node.parent


def _following(node: LexborNode) -> Iterator[LexborNode]:
    while following := node.next:
        yield (node := following)


def _boxes(nodes: Iterator[LexborNode]) -> list[LexborNode]:
    near = islice(nodes, 4 * _MOST_TABS)
    return [node for node in near if node.tag in ("div", "section", "pre", "li", "figure")]


def _is_panel(node: LexborNode) -> bool:
    get = node.attrs.get
    names = f"{get('role')} {get('class')} {get('id')}"
    return node.tag in ("div", "section", "pre", "li", "figure") and bool(
        node.tag == "pre" or _PANEL_CLASS.search(names)
    )


def _label(tab: LexborNode) -> str:
    """Its words, less those that it hides itself."""
    seen = tab.clone()
    for unseen in reversed(seen.css("svg, style, script, [hidden], [style*=none], .sr-only")):
        if unseen.mem_id == seen.mem_id:
            return ""
        unseen.decompose()
    return _text_of(seen)


def _text_of(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())
