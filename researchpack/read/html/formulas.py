"""Formulas as TeX, from MathML, from pictures, and from what KaTeX and MathJax have drawn."""

import re
from itertools import islice
from unicodedata import normalize
from urllib.parse import unquote, unquote_plus

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchpack.read.html.layout import Element

_PATTERNS = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msub", "munder"), "{}_{{{}}}"),
    **dict.fromkeys(("msup", "mover"), "{}^{{{}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{{{}}}^{{{}}}"),
}
_ACCENTS = {"¯": "bar", "‾": "bar", "―": "bar", "^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde"}
_ACCENTS |= {"→": "vec", "\u20d7": "vec", "˙": "dot", "¨": "ddot"}
_ENCLOSURES = {"top": "overline", "bottom": "underline", "radical": "sqrt"}
_ENCLOSURES |= dict.fromkeys(("updiagonalstrike", "horizontalstrike"), "cancel")
_UNSEEN = dict.fromkeys(range(0x2061, 0x2065)) | {0x200B: None}  # such as "invisible times"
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
_LONGEST_SYMBOL = 12
_MOST_DEPTH = 60
_FORMULA_CLASS = re.compile(r"(?<![a-z])(?:(?:la)?tex|math|equation|formula|eeimg)(?![a-z])", re.I)
_RENDERER = re.compile(
    r"[?&](?:latex|tex|formula|math|chl)=([^&]+)|(?:\.(?:la)?tex|tex\.cgi|(?:svg|png|gif)\.image)\?(.+)"
)
_LOOKS_LIKE_TEX = re.compile(r"(?<![\w:])\\(?:[a-zA-Z]{2}|[(\[])|\\[a-zA-Z]+\{|[_^]\{|^\$.+\$$")
# Symbols and short names around a relation or a power, with no word among them: "n = 4k".
_EQUATION = re.compile(r"(?!.*(?<![\\A-Za-z])[A-Za-z]{4}).*[\w)}] ?[=^≤≥≈] ?[-\w({\\].*")
_DELIMITED = re.compile(r"\$\$?(.+?)\$\$?|\\[(\[](.+)\\[)\]]")


def formula(element: Element) -> str:
    """A `<math>` element or a TeX script, as TeX between dollar signs."""
    get = element.attributes.get
    sources = (x for x in element.descendants() if "tex" in (x.attributes.get("encoding") or ""))
    source = element if element.tag == "script" else next(sources, None)
    tex = " ".join((source.text() if source else get("alttext") or _tex(element)).split())
    mark = "$$" if get("display") == "block" or "display" in (get("type") or "") else "$"
    return f"{mark}{tex}{mark}" if tex else ""


def pictured_formula(image: Element, classes_around: str) -> str:
    """The TeX of a picture that stands for a formula, or ""."""
    get = image.attributes.get
    tex, address = (get("alt") or "").strip(), get("src") or ""
    drawn = _RENDERER.search(address)
    is_marked = _FORMULA_CLASS.search(image.classes) or "math" in classes_around.split()
    if not (drawn or is_marked or _LOOKS_LIKE_TEX.search(tex) or _EQUATION.fullmatch(tex[:300])):
        return ""
    if drawn and not tex:
        tex = unquote_plus(drawn[1]) if drawn[1] else unquote(drawn[2]).replace("&space;", " ")
    tex = " ".join(tex.split())
    if delimited := _DELIMITED.fullmatch(tex):
        tex = (delimited[1] or delimited[2]).strip()
    return f"${tex}$" if tex else ""


def stands_for_words(image: Element, holder: Element) -> bool:
    """Whether a small picture is a symbol in the middle of a sentence, as "mu" is in "5 μg"."""
    if len(image.attributes.get("alt") or "") > _LONGEST_SYMBOL or len(holder.children) > 200:
        return False
    at = holder.children.index(image)
    before = holder.children[at - 1] if 0 < at < len(holder.children) - 1 else None
    return isinstance(before, tuple) and bool(before[0].strip())


def drawn_formulas(tree: LexborHTMLParser, names: str) -> list[LexborNode]:
    """Those that were drawn without `<math>`, or are yet to be drawn. `names` are the page's."""
    selector = ", ".join(kind for clue, kind in _DRAWN.items() if clue in names)
    return list({x.mem_id: x for x in tree.css(selector)}.values()) if selector else []


def restore_formulas(tree: LexborHTMLParser, drawn: list[LexborNode]) -> None:
    """Give each its `<math>`."""
    for node in reversed(drawn):
        if _precedes_its_source(node):
            continue
        if math := node.css_first("math"):
            if "MathJax" in (node.attrs.get("class") or "") and math.mem_id != node.mem_id:
                node.replace_with(math)  # the rest is a drawing of it
        elif tex := _stated(node) or _described(node) or _drawn(node, 0):
            math = tree.create_node("math")
            math.insert_child(tex)
            node.replace_with(math)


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


def _tex(element: Element) -> str:
    """MathML that comes without its source."""
    tag, get = element.tag.rpartition(":")[2], element.attributes.get
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    if tag == "mtext":
        return rf"\text{{{text}}}" if (text := element.text()).strip() else " "
    parts = [
        _tex(x) if isinstance(x, Element) else x[0].strip().translate(_UNSEEN)
        for x in element.children
        if isinstance(x, Element) or x[0].strip()
    ]
    if tag == "mfenced":
        between = "".join((get("separators", ",") or "").split())
        marks = [between[at : at + 1] or between[-1:] for at in range(len(parts) - 1)]
        inside = "".join(part + mark for part, mark in zip(parts, [*marks, ""], strict=False))
        return _literal(get("open", "(") or "") + inside + _literal(get("close", ")") or "")
    if tag == "mfrac" and re.fullmatch("0[a-z]*", get("linethickness") or ""):
        return "{{{} \\atop {}}}".format(
            *parts,
            "",
        )
    if tag == "mmultiscripts" and element.child_elements("mprescripts") and len(parts) == 4:
        return "{{}}_{{{2}}}^{{{3}}}{0}".format(*parts)
    if tag == "mspace":  # with a prefix it cannot close itself, and holds what follows
        return " " + "".join(parts)
    if tag == "menclose":
        name = _ENCLOSURES.get(get("notation") or "", "boxed")
        return rf"\{name}{{{''.join(parts)}}}"
    if tag == "mi" and len(name := "".join(parts)) > 1:
        return f" {name} "  # or "sin x" would read as one name
    return _literal("".join(parts)) if tag == "mo" else _composed(tag, parts)


def _composed(tag: str, parts: list[str]) -> str:
    if tag == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if pattern := _PATTERNS.get(tag, _PATTERNS["msubsup"] if tag == "mmultiscripts" else None):
        base, *rest = parts or [""]
        if pattern.startswith("{}") and re.fullmatch(r"\w+(?:[-−+=]\w+)+|\\frac.*", base):
            base = f"{{{base}}}"
        return pattern.format(base.strip(), *rest, "", "")
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    return {"mtr": " & ", "mtable": r" \\ "}.get(tag, "").join(parts)


def _literal(operator: str) -> str:
    return f"\\{operator}" if operator in ("{", "}") else operator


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


def _drawn(node: LexborNode, depth: int) -> str:
    """MathJax names its boxes as MathML does. KaTeX stacks them, from the lowest up."""
    if node.is_text_node or depth > _MOST_DEPTH:
        return node.text().translate(_UNSEEN).strip()
    if not node.is_element_node or node.tag in ("defs", "title", "style"):
        return ""
    classes = node.attrs.get("class") or ""
    code = node.attrs.get("data-c") or classes.partition("mjx-c")[2].partition(" ")[0]
    if re.fullmatch("1?[0-9A-F]{2,4}", code) and not node.first_child:
        letter = chr(int(code, 16)).encode(errors="ignore").decode()
        return normalize("NFKC", letter).translate(_UNSEEN)
    names = classes.split()
    if {"mfrac", "msupsub"}.intersection(names) and (stack := node.css_first(".vlist")):
        rows = [(row, tex) for row in stack.iter() if (tex := _drawn(row, depth + 1))]
        if "mfrac" in names:
            return _composed("mfrac", [tex for _, tex in reversed(rows)])
        # A script that is not raised above the line's own -2.7em is a subscript.
        marks = (
            "_" if re.search(r"top: ?-2\.[0-6]", x.attrs.get("style") or "") else "^"
            for x, _ in rows
        )
        return "".join(f"{mark}{{{tex}}}" for mark, (_, tex) in zip(marks, rows, strict=True))
    tag = node.attrs.get("data-mml-node") or (node.tag or "").removeprefix("mjx-")
    children = list(node.iter(include_text=True))
    if node.tag == "mjx-mfrac":
        children = [x for x in map(node.css_first, ("mjx-num", "mjx-den")) if x]
    if node.tag == "mjx-msubsup" and len(children) == 2:  # one box holds both, the upper first
        children[1:] = list(children[1].iter())[::-1]
    parts = [tex for child in children if (tex := _drawn(child, depth + 1))]
    return _composed("msqrt" if "sqrt" in names else tag, parts)
