"""Keep the parser's work linear.

HTML's parsing algorithm is quadratic in the depth of open elements, in unclosed formatting tags
and in the attributes of one tag. A quick pass over the source bounds all three.
"""

import re
from collections import Counter
from collections.abc import Iterator

MAX_OPEN_TAGS = 400
MAX_ATTRIBUTES = 500

# Most pages are too small to be slow whatever their shape, and are spared the pass.
_FEW_TAGS = 10_000
_FEW_NODES = 500_000
_HUGE_TAG = 20_000
_LEFT_OPEN = re.compile(  # a formatting tag that is closed at once does no harm
    r"<(?=[bcefinstu](?!pan|vg|cript))"  # most tags fail this, which is quicker to tell
    r"([bisu]|big|code|em|font|nobr|small|strike|strong|tt)\b(?![^>]{0,300}+>[^<]*+</\1>)[^>]*+",
    re.IGNORECASE | re.ASCII,
)
_TAG = re.compile("<[a-zA-Z][^>]*+")


def _closed_element(depth: int) -> str:
    """A pattern for a common element, after its `<`, that holds only text and more of its kind."""
    inner = f"(?:[^<]++|<{_closed_element(depth - 1)})*+" if depth else "[^<]*+"
    attributes = r"""(?:\ [\w-]++="[^"<>]*+"){0,8}+"""
    return f"(?P<tag{depth}>span|code|a|em|p|li|dt|td){attributes}>{inner}</(?P=tag{depth})>"


# Most of a long page's tags are in small closed elements, which do no harm and are passed over.
_TOKEN = re.compile(
    rf"""<(?:
        {_closed_element(3)}
      | !--(?:[^-]++|-(?!-!?>))*+
      | (?P<raw>script|style|textarea|title|xmp)(?=[\s/>])(?:[^<]++|<(?!/(?P=raw)))*+
      | (?P<end>/?)(?P<name>[a-z][^\s/>]*+)(?P<rest>(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+)>?
    )""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""[^\s=/]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param"}
    | {"source", "track", "wbr", "html", "head", "body"}
)
_CELL = {"p", "td", "th"}
# Tags whose end tag is optional, and the open tags that each one ends.
_ENDS = {
    "p": {"p"},
    "li": {"p", "li"},
    "dt": {"p", "dt", "dd"},
    "dd": {"p", "dt", "dd"},
    "td": _CELL,
    "th": _CELL,
    "tr": _CELL | {"tr"},
    "tbody": _CELL | {"tr", "thead", "tbody"},
    "option": {"option"},
}
_SCOPES = frozenset({"table", "ul", "ol", "dl", "select"})  # nothing is ended from inside these
_LOOK_BACK = 10


def bound_nesting(html: str) -> tuple[str, bool]:
    """HTML that is safe to parse, and whether tags past the limit had to go. All text stays."""
    if _is_small(html):
        return html, False
    scan = _Scan()
    for token in _TOKEN.finditer(html):
        if token["name"]:
            scan.read(token)
    if scan.skipped or scan.crowded or len(scan.edits) > MAX_OPEN_TAGS:
        html = _edited(html, scan.edits)
    return html, bool(scan.skipped)


class _Scan:
    """Follows the open tags, and notes the edits that would make the parser agree with it."""

    def __init__(self) -> None:
        self.edits: list[tuple[int, int, str]] = []
        self.skipped: Counter[str] = Counter()
        self.crowded = False
        self._stack: list[str] = []
        self._open: Counter[str] = Counter()

    def read(self, token: re.Match[str]) -> None:
        end, name, rest = token.group("end", "name", "rest")
        name = name.lower()
        if _is_crowded(rest):
            self.crowded = True
            self.edits.append((*token.span("rest"), ""))
        elif name in _VOID:
            pass
        elif not end:
            if not (
                rest[-1:] == "/" and (name == "svg" or self._open["svg"] or self._open["math"])
            ):
                self._start(name, token)
        elif self.skipped.get(name):
            self.skipped[name] -= 1
            self.edits.append((*token.span(), " "))
        elif self._open[name]:
            self._close(name, token.start())

    def _start(self, name: str, token: re.Match[str]) -> None:
        if name in _ENDS:
            for outer in self._stack[:-_LOOK_BACK:-1]:
                if outer in _ENDS[name]:
                    self._close(outer, token.start())
                elif outer in _SCOPES:
                    break
        # A little room is held back so that hidden text stays hidden.
        room = MAX_OPEN_TAGS + _LOOK_BACK * ("hidden" in token[0] or "style" in token[0])
        if len(self._stack) < room:
            self._stack.append(name)
            self._open[name] += 1
        else:
            self.skipped[name] += 1
            self.edits.append((*token.span(), " "))

    def _close(self, name: str, position: int) -> None:
        while (inner := self._stack.pop()) != name:
            self._open[inner] -= 1
            if inner not in _ENDS:  # the parser might keep or reopen it, so end it in so many words
                self.edits.append((position, position, f"</{inner}>"))
        self._open[name] -= 1


def _is_small(html: str) -> bool:
    tags = html.count("<")
    if tags > _FEW_TAGS:
        return False
    risky = {tag[0] for tag in _LEFT_OPEN.finditer(html)}
    risky.update(_huge_tags(html))
    # At any tag the parser may reopen three copies of each distinct formatting tag.
    return 3 * len(risky) * tags < _FEW_NODES and not any(map(_is_crowded, risky))


def _huge_tags(html: str) -> Iterator[str]:
    """Each spans a whole step with no `>` in it, so most of a page needs no closer look."""
    step, at = _HUGE_TAG // 2, 0
    while at + step < len(html):
        end = html.find(">", at)
        end = len(html) if end < 0 else end
        if end >= at + step:
            tags = _TAG.findall(html, html.rfind(">", 0, at) + 1, end)
            yield from (tag for tag in tags if len(tag) > _HUGE_TAG)
        at = max(at + step, end)


def _is_crowded(tag: str) -> bool:
    return len(tag) > 2 * MAX_ATTRIBUTES and len(_ATTRIBUTE.findall(tag)) > MAX_ATTRIBUTES


def _edited(html: str, edits: list[tuple[int, int, str]]) -> str:
    parts: list[str] = []
    position = 0
    for start, end, replacement in edits:
        parts += html[position:start], replacement
        position = end
    return "".join(parts) + html[position:]
