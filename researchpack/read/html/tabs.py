"""Give each tab's panel its label, without which nothing says which panel is which."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

LABEL = "data-label-of-tab"  # the attribute of a panel, for the writer

_NAMED = "data-named-a-panel"
_STRIPS = "[role=tablist], [class*=tab i], .nav-pills, #tabs > ul"
_STRIP_CLASS = re.compile(r"(?<![a-z])tab(?!le|oo|ul|index)|Tab(?!le)|nav-pills")
_PANEL_CLASS = re.compile(r"(?<![a-z])tab(?!le)|Tab(?!le)|pane|content|code|language-")
_OFF = re.compile(r"display: ?none| (?:is-)?hidden(?!\S)| d-none(?!\S)")
_BY_WIDTH = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|none|hidden)")
_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_TITLES = ("data-title", "data-label", "data-tab-title", "data-tab-name")
_BOXES = ("div", "section", "pre", "li", "figure", "table")
_MOST_STRIPS = 2000
_MOST_SWITCHES = 50
_MOST_TABS = 30
_LONGEST_LABEL = 80
_REACH = 3  # levels between a strip and its panels

_Pairs = list[tuple[LexborNode, LexborNode | None]]  # each tab, with its panel


def label_tabs(tree: LexborHTMLParser) -> None:
    by_id: dict[str | None, LexborNode] = {}
    has_tabs = False
    for strip in tree.css(_STRIPS)[:_MOST_STRIPS]:
        get = strip.attrs.get
        if not (get("role") == "tablist" or _STRIP_CLASS.search(get("class") or "tab")):
            continue
        if title := next(filter(None, map(get, _TITLES)), None):  # a panel, for a script to list
            if len(title) < min(_LONGEST_LABEL, len(_text_of(strip))):
                strip.attrs[LABEL] = title
        elif tabs := _tabs(strip):
            by_id = by_id or _by_id(tree) | {None: strip}
            has_tabs |= _name(_by_reference(tabs, by_id) or _by_order(strip, tabs, _are_panels))
        if not title:
            has_tabs |= _name(_side_by_side(strip, _are_panels))
    for strip in _switches(tree):
        if tabs := _tabs(strip):
            has_tabs |= _name(_by_order(strip, tabs, _are_alternatives))
        has_tabs |= _name(_side_by_side(strip, _are_alternatives))
    for tab in reversed(tree.css(f"[{_NAMED}]")) if has_tabs else ():
        tab.decompose()  # or the strip would say them all once more


def _name(pairs: _Pairs) -> bool:
    """Whether several panels now say their labels."""
    said = []
    for tab, panel in pairs:
        if panel and LABEL not in panel.attrs and (label := _label(tab)):
            panel.attrs[LABEL] = label  # which also marks it as one that a click would show
            if panel.text(strip=True):
                said.append(tab)
    for tab in said if said[1:] else ():
        tab.attrs[_NAMED] = ""
    return len(said) > 1


def _by_id(tree: LexborHTMLParser) -> dict[str | None, LexborNode]:
    """A panel that names its tab is found under "of" and the tab's id."""
    panels = tree.css("[role=tabpanel][aria-labelledby]")
    by_tab = {f"of {panel.attrs['aria-labelledby']}": panel for panel in panels}
    return {node.id: node for node in reversed(tree.css("[id]"))} | by_tab


def _switches(tree: LexborHTMLParser) -> list[LexborNode]:
    """Menus and rows of buttons, which may be tabs though nothing calls them so."""
    seconds = [x for x in tree.tags("button")[:_MOST_STRIPS] if _follows_a_button(x)]
    seconds += [x for x in tree.tags("input")[:_MOST_STRIPS] if x.attrs.get("type") == "radio"]
    rows = {row.mem_id: row for button in seconds if (row := button.parent)}
    return [*rows.values(), *tree.tags("select")][:_MOST_SWITCHES]


def _follows_a_button(node: LexborNode) -> bool:
    before = node.prev
    before = before.prev if before and before.is_text_node else before
    return bool(before and before.tag == "button")


def _tabs(strip: LexborNode) -> list[LexborNode]:
    """The labels in a strip that holds little else."""
    children = [x for x in islice(strip.iter(), 4 * _MOST_TABS) if x.is_element_node]
    if len(children) > 2 * _MOST_TABS or strip.css_first("pre, table, [role=tabpanel]"):
        return []
    tabs = strip.css("[role=tab]") or strip.css("a, button, label") or strip.css("li") or children
    if not 1 < len(tabs) <= _MOST_TABS or all(map(_leads_away, tabs)):
        return []
    sizes = [len(_text_of(tab)) for tab in tabs]
    is_bare = len(_text_of(strip)) < sum(sizes) + _LONGEST_LABEL
    return tabs if is_bare and max(sizes) <= _LONGEST_LABEL else []


def _leads_away(tab: LexborNode) -> bool:
    """Whether it is a plain link to another page, or to a name in code."""
    if tab.tag != "a" or tab.attrs.get("role") == "tab":
        return False
    is_code = bool(tab.parent and tab.parent.tag == "code")
    return is_code or not (tab.attrs.get("href") or "#").startswith(("#", "javascript:"))


def _by_reference(tabs: list[LexborNode], by_id: dict[str | None, LexborNode]) -> _Pairs:
    pairs = []
    for tab in tabs:
        sources = (tab, tab.css_first("a") or tab)
        names = (node.attrs.get(key) or "" for node in sources for key in _REFERENCES)
        panels = (by_id.get(name.removeprefix("#")) for name in (*names, f"of {tab.id}"))
        pairs.append((tab, next((x for x in panels if x and _is_panel(x)), None)))
    found = [panel.mem_id for _, panel in pairs if panel]
    if len(set(found)) < len(found):  # one panel, which a script fills for the chosen tab
        return [pair for pair in pairs if pair[0].attrs.get("aria-selected") == "true"]
    return pairs if found else []


def _by_order(
    strip: LexborNode, tabs: list[LexborNode], fit: Callable[[list[LexborNode]], bool]
) -> _Pairs:
    for panels in _series_after(strip):
        if len(panels) == len(tabs) and fit(panels):
            return list(zip(tabs, panels, strict=True))
    return []


def _side_by_side(box: LexborNode, fit: Callable[[list[LexborNode]], bool]) -> _Pairs:
    """Tabs with no strip of their own, in the box that goes on to hold their panels."""
    parts = (x for x in islice(box.iter(), 4 * _MOST_TABS) if x.is_element_node)
    parts = (x for x in parts if x.tag != "input")
    runs = [list(run) for _, run in groupby(parts, lambda x: x.tag in ("button", "label"))]
    if len(runs) != 2 or not 1 < len(runs[0]) == len(runs[1]) or runs[0][0].tag in _BOXES:
        return []
    return list(zip(*runs, strict=True)) if fit(runs[1]) else []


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
    return [node for node in near if node.tag in _BOXES]


def _are_panels(boxes: list[LexborNode]) -> bool:
    return all(map(_is_panel, boxes)) or _are_alternatives(boxes)


def _are_alternatives(boxes: list[LexborNode]) -> bool:
    """Whether they are alike, and all but one are switched off."""
    are_off = [
        "hidden" in box.attrs
        or "x-cloak" in box.attrs
        or bool(_OFF.search(f"{box.attrs.get('style')}; {box.attrs.get('class')}"))
        for box in boxes
    ]
    if are_off.count(False) != 1 or len({box.tag for box in boxes}) != 1:
        return False
    classes = [box.attrs.get("class") or "" for box in boxes]
    if any(map(_BY_WIDTH.search, classes)):  # the screen's width switches these, and no click
        return False
    names = [set(x.split()) - {"hidden", "is-hidden", "d-none", "active"} for x in classes]
    is_alike = not all(names) or bool(set.intersection(*names))
    return is_alike or all(box.css_first("pre") for box in boxes)


def _is_panel(node: LexborNode) -> bool:
    get = node.attrs.get
    names = f"{get('role')} {get('class')} {get('id')}"
    return node.tag in _BOXES and bool(node.tag == "pre" or _PANEL_CLASS.search(names))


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
