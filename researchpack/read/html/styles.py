"""Read CSS, as far as it hides text."""

import re
from enum import IntEnum
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError


class Hiding(IntEnum):
    """From the mildest to the most final."""

    UNREADABLE = 1  # its own type has no size or colour, which its children may set again
    UNSHOWN = 2  # switched off, as a page is until its script has run
    CONCEALED = 3  # drawn where or so that nobody can read it


class Rule(NamedTuple):
    hiding: Hiding
    selector: str


_UNSHOWN = re.compile(r";(?:display:none|(?:content-)?visibility:(?:hidden|collapse))[;!]")
_ZERO = r"(?:0++|0?\.0\d*+)(?:px|pt|r?em|%)?[;!/]"  # or as good as
_FAR = r"(?:\d{4}|999|\d{3,}(?:r?em|v[wh]))"
_CONCEALED = re.compile(
    rf";(?:(?:margin-)?(?:left|right|top|bottom)|text-indent):-{_FAR}"
    r"|;(?:left|right|top):(?:9\d{3}|\d{5,})px|;transform:translate[xy]?\((?:0,)?-9{3,}px"
    r"|;clip:rect\([01][^1-9]|;clip-path:(?:inset\((?:50|100)%|circle\(0(?:px|%)?)\)"
)
_NO_ROOM = re.compile(rf";(?:max-)?(?:width|height):(?:{_ZERO}|1px)")
_NO_BOX = re.compile(rf"(?=.*;width:{_ZERO})(?=.*;height:{_ZERO})")
_NO_TYPE = re.compile(
    rf";font(?:-size)?:(?:{_ZERO}|(?:1|0?\.\d+)p[xt])"
    r"|;color:(?:transparent|(?:rgb|hsl)a\([\d,.%]+,0\)|#\w{6}00[;!])"
)
_COLOUR = re.compile(r";(color|background)(?:-color)?:(#\w+|rgba?\([\d,.]+\)|white|black)(?=[;!])")
_SAME_COLOUR = {
    **dict.fromkeys(("#fff", "#ffffff", "rgb(255,255,255)"), "white"),
    **dict.fromkeys(("#000", "#000000", "rgb(0,0,0)"), "black"),
}
_CLEAR = re.compile(rf";opacity:{_ZERO}")
_ANIMATED = re.compile("transform|transition|animation|will-change")
_MAY_HIDE = re.compile(  # begins with a fixed character, which is far quicker to look for
    r":(?:(?<!margin:)(?<!padding:)(?<!border:)\s*+"
    r"(?:none|hidden|collapse|rect|inset|circle|scale|transl|[-.0/]|1p|\d{4})|(?<=[^-]color:)"
    r"|(?<=^color:)|(?<=color :))",
    re.IGNORECASE,
)

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_ALWAYS = re.compile(r"@(?:layer[\w\s.-]*|media\s+(?:only\s+)?(?:screen|all)\s*)\{")
# One or two steps of tags, classes and ids. Longer selectors are slow to match.
_SELECTOR = re.compile(r"(?:[\w.#-]++[ >]++)?[\w.#-]*[.#][\w-]++")
_NAME = re.compile(r"[.#]([\w-]+)")
_MAX_SEARCHES = 50  # each reads the whole page
# Class names that mean the same in every style sheet, which we never fetch.
_CONVENTIONS = {
    Hiding.UNSHOWN: ".hidden .d-none .is-hidden .invisible",
    Hiding.CONCEALED: """.sr-only .visually-hidden .visuallyhidden .screen-reader-text .ruby>.rt
    div.ttc
    .katex-html span.MathJax .MathJax_Preview .MathJax_CHTML .MathJax_SVG""",  # drawn formulas
}


class StyleSheets:
    """The rules in a page's `<style>` elements, by the class or id that each one ends with."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self.texts: list[str] = []
        self.displayed: set[str] = set()  # names that some other rule may show again
        # Most are never used, so they are judged on demand.
        self.styles: dict[str, list[tuple[str, str]]] = {}  # selectors, each with its style
        self._rules: dict[str, list[Rule]] = {}
        self._matches: dict[str, set[int]] = {}
        for hiding, selectors in _CONVENTIONS.items():
            self._add(selectors.split(), "display:none" if hiding is Hiding.UNSHOWN else "top:-999")
        for sheet in tree.tags("style"):
            if sheet.attributes.get("media") in (None, "", "all", "screen") and not (
                sheet.parent and sheet.parent.tag == "noscript"
            ):
                self.texts.append(sheet.text())
                self._read(self.texts[-1])

    def rules(self, name: str) -> list[Rule]:
        """Those that may hide an element with this class or id."""
        if name not in self._rules:
            by_selector: dict[str, list[str]] = {}
            for selector, style in self.styles.get(name, ()):
                if len(selector) < 200 and _SELECTOR.fullmatch(selector):
                    by_selector.setdefault(selector, []).append(style)
            self._rules[name] = [
                Rule(hiding, selector)
                for selector, styles in by_selector.items()
                if (hiding := style_hiding(";".join(styles)))
            ]
        return self._rules[name]

    def matches(self, selector: str, node: LexborNode) -> bool:
        if selector not in self._matches and len(self._matches) < _MAX_SEARCHES:
            try:
                self._matches[selector] = {x.mem_id for x in self._tree.css(selector)}
            except SelectolaxError:
                self._matches[selector] = set()
        return node.mem_id in self._matches.get(selector, ())

    def _read(self, css: str) -> None:
        depth = 0  # above 0 inside @media and the like, where a rule holds only at times
        for rule in _ALWAYS.sub("", _COMMENT.sub("", css)).split("}"):
            selectors, opened, style = rule.rpartition("{")
            if not opened:
                depth = max(0, depth - 1)
            elif "{" in selectors:
                depth += selectors.count("{")
            shows = "display" in style and "none" not in style
            if shows and (depth or selectors.count(".") > selectors.count(",") + 1):
                for selector in selectors.split(","):
                    self.displayed.update(_NAME.findall(selector.strip().rpartition(" ")[2]))
            if not depth and _MAY_HIDE.search(style):
                self._add(selectors.rpartition(";")[2].split(","), style)

    def _add(self, selectors: list[str], style: str) -> None:
        for selector in selectors:
            selector = selector.strip()
            name = selector.rpartition(".")[2].rpartition("#")[2]
            self.styles.setdefault(name, []).append((selector, style))


def style_hiding(style: str) -> Hiding | None:
    if not _MAY_HIDE.search(style):
        return None
    style = f";{''.join(_COMMENT.sub('', style).lower().split())};"
    if _CONCEALED.search(style) or (";width:0" in style and _NO_BOX.match(style)):
        return Hiding.CONCEALED
    if _UNSHOWN.search(style):
        return Hiding.UNSHOWN
    # A box of no height but with padding holds a video; one that is animated is about to appear.
    if "overflow:hidden" in style and "padding-" not in style and _NO_ROOM.search(style):
        return Hiding.UNSHOWN
    if _CLEAR.search(style) and not _ANIMATED.search(style):
        return Hiding.UNSHOWN
    if ";transform:scale(0)" in style and "transition" not in style:
        return Hiding.UNSHOWN
    if "background" not in style:
        return Hiding.UNREADABLE if _NO_TYPE.search(style) else None
    colours = {part: _SAME_COLOUR.get(colour, colour) for part, colour in _COLOUR.findall(style)}
    blends_in = len(colours) == 2 and colours["color"] == colours["background"]
    return Hiding.UNREADABLE if blends_in else None
