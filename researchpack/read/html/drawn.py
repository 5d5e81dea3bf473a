"""Read back the formulas that KaTeX and MathJax have drawn without their MathML."""

import re
from itertools import islice, zip_longest
from unicodedata import normalize

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchpack.read.html.formulas import UNSEEN, composed

_SOURCES = ("data-math", "data-latex", "data-tex", "data-formula", "data-expr", "data-equation")
# By a part of a tag's, class's or attribute's name, which is far quicker to look for.
_DRAWN = {
    "katex": ".katex",
    "mjx-": "mjx-container, .mjx-chtml",
    "MathJax": ".MathJax_SVG, span.MathJax, .MathJax_CHTML, .mjpage",
    "data-math": "[data-math]:empty",
    "data-latex": "[data-latex]:empty",
    "ql-formula": ".ql-formula",
    "mwe-math": ".mwe-math-element",
    "role=math": "[role=math]",
    "d-math": "d-math",
    "object": "object[type*=svg]",
}
_MOST_DEPTH = 60
_STACKS = frozenset({"mfrac", "msupsub", "op-limits", "accent", "overline", "mtable"})
_NEGATIONS = {"\ue020=": "≠", "∈/": "∉", "\ue020": r"\not "}  # KaTeX lays a stroke over a sign
# MathJax draws these parts from the top down; here they are in MathML's order.
_PARTS = {
    "mjx-mfrac": ("mjx-num", "mjx-den"),
    "mjx-mroot": ("mjx-sqrt > mjx-box", "mjx-root"),
    "mjx-mover": ("mjx-base", "mjx-over"),
    "mjx-munderover": ("mjx-base", "mjx-under", "mjx-over"),
}
_RAISED = re.compile(r"translate\([-\d.]+, ?[\d.]*[1-9]")


def drawn_formulas(tree: LexborHTMLParser, names: str) -> list[LexborNode]:
    """Those that were drawn without `<math>`, or are yet to be drawn. `names` are the page's."""
    selector = ", ".join(kind for clue, kind in _DRAWN.items() if clue in names)
    return list({x.mem_id: x for x in tree.css(selector)}.values()) if selector else []


def restore_formulas(tree: LexborHTMLParser, drawn: list[LexborNode]) -> None:
    """Give each its `<math>`."""
    for node in reversed(drawn):
        if _precedes_its_source(node) or _is_other_picture(node):
            continue
        if math := node.css_first("math"):
            if "MathJax" in (node.attrs.get("class") or "") and math.mem_id != node.mem_id:
                node.replace_with(math)  # the rest is a drawing of it
        elif tex := _stated(node) or _described(node) or _negated(_drawn(node, 0)):
            math = tree.create_node("math")
            math.insert_child(tex)
            node.replace_with(math)


def _is_other_picture(node: LexborNode) -> bool:
    """In place of a formula's source, a chart has words such as "Your browser lacks SVG"."""
    text = node.text() if node.tag == "object" else ""
    return bool(re.search(r"[^\W\d_]{4}", text)) and not re.search(r"[\\^_=]", text)


def _precedes_its_source(drawing: LexborNode) -> bool:
    """MathJax 2 leaves the TeX in a script, after the drawing or the box that centres it."""
    nodes = (drawing, drawing.parent, drawing.parent and drawing.parent.parent)
    last = next((x.next for x in nodes if x and x.next), None)
    return bool(last and last.tag == "script" and "math/tex" in (last.attrs.get("type") or ""))


def _described(node: LexborNode) -> str:
    """The source that a drawing gives to those who cannot see it."""
    if node.tag in ("object", "d-math"):
        return node.text().strip()
    if title := node.css_first("svg > title"):
        return title.text()
    named = node.css_first("[aria-label], [alt], .ql-formula") or node
    return next(filter(None, map(named.attrs.get, ("aria-label", "alt", "data-value"))), "")


def _stated(node: LexborNode) -> str:
    """The source that a drawing, or a wrapper of nothing else, keeps in an attribute."""
    holder: LexborNode | None = node.css_first("[data-latex]") or node
    for _ in range(3):
        if not holder:
            break
        if source := next(filter(None, map(holder.attrs.get, _SOURCES)), None):
            return source
        is_alone = holder.parent and len(list(islice(holder.parent.iter(), 2))) == 1
        holder = holder.parent if is_alone else None
    return ""


def _negated(tex: str) -> str:
    for drawing, sign in _NEGATIONS.items():
        tex = tex.replace(drawing, sign)
    return tex


def _drawn(node: LexborNode, depth: int) -> str:
    if node.is_text_node or depth > _MOST_DEPTH:
        return node.text().translate(UNSEEN).strip(" \n").replace("\xa0", " ")
    if not node.is_element_node or node.tag in ("defs", "title", "style"):
        return ""
    classes = node.attrs.get("class") or ""
    code = node.attrs.get("data-c") or classes.partition("mjx-c")[2].partition(" ")[0]
    if re.fullmatch("1?[0-9A-F]{2,4}", code) and not node.first_child:
        letter = chr(int(code, 16)).encode(errors="ignore").decode()
        return (normalize("NFKC", letter) if letter.isalnum() else letter).translate(UNSEEN)
    names = classes.replace("katex-", "").split()  # a prefix that later versions add
    if (kind := next(filter(_STACKS.__contains__, names), "")) and node.css_first(".vlist"):
        return _stacked(node, kind, depth + 1)
    tag = node.attrs.get("data-mml-node") or (node.tag or "").removeprefix("mjx-")
    parts = [_drawn(child, depth + 1) for child in _in_order(node, tag)]
    if tag != "mover":  # whose bar may be a plain line
        parts = [part for part in parts if part not in ("", "√")]
    if "sqrt" in names:
        return composed("mroot", parts[::-1]) if parts[1:] else composed("msqrt", parts)
    is_word = ("mop" in names or tag == "mi") and re.fullmatch("[a-z]{2,}", "".join(parts))
    return f" {is_word[0]} " if is_word else composed(tag.replace("itable", "mtable"), parts)


def _in_order(node: LexborNode, tag: str) -> list[LexborNode]:
    """The parts of one of MathJax's boxes, which it names as MathML does."""
    children = list(node.iter(include_text=True))
    if tag in ("msubsup", "munderover"):
        if len(children) == 2 and children[1].tag == "mjx-script":
            return [children[0], *list(children[1].iter())[::-1]]
        if len(children) == 3 and _RAISED.match(children[1].attrs.get("transform") or ""):
            return [children[0], children[2], children[1]]
    return [x for x in map(node.css_first, _PARTS.get(node.tag or "", ())) if x] or children


def _stacked(node: LexborNode, kind: str, depth: int) -> str:
    """KaTeX stacks boxes from the lowest up, and a table's in columns from the top down."""
    if kind == "mtable":
        columns = [[tex for _, tex in _rows(column, depth)] for column in node.iter()]
        lines = zip_longest(*filter(None, columns), fillvalue="")
        return composed("mtable", [composed("mtr", list(line)) for line in lines])
    rows = _rows(node, depth)
    parts = [tex for _, tex in rows]
    if kind == "mfrac" or not parts:
        return composed("mfrac", parts[::-1])
    if kind in ("accent", "overline"):
        return composed("mover", [*parts, ""][:2])
    # A lone script that is not raised above the line's own -2.7em is a subscript.
    is_low = re.search(r"top: ?-(?:[01]|2\.[0-6])", rows[0][0].attrs.get("style") or "")
    if kind == "op-limits" and parts[1:]:
        sign = parts.pop(1 if is_low else 0)
        return sign.strip() + _scripts(parts, is_low=bool(is_low))
    return _scripts(parts, is_low=bool(is_low))


def _scripts(parts: list[str], *, is_low: bool) -> str:
    marks = "_^" if is_low or parts[1:] else "^"
    return "".join(f"{mark}{{{tex}}}" for mark, tex in zip(marks, parts, strict=False))


def _rows(node: LexborNode, depth: int) -> list[tuple[LexborNode, str]]:
    stack = node.css_first(".vlist")
    return [(row, tex) for row in (stack.iter() if stack else ()) if (tex := _drawn(row, depth))]
