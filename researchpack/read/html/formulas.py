"""Formulas as TeX, from MathML and from pictures."""

import re
from urllib.parse import unquote, unquote_plus

from researchpack.read.html.layout import Element

_PATTERNS = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msub", "munder"), "{}_{{{}}}"),
    **dict.fromkeys(("msup", "mover"), "{}^{{{}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{{{}}}^{{{}}}"),
}
_ACCENTS = {"¯": "bar", "‾": "bar", "―": "bar", "^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde"}
_ACCENTS |= {"→": "vec", "\u20d7": "vec", "˙": "dot", "¨": "ddot", "ˉ": "bar", "–": "bar"}
_ACCENTS |= {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot", "": "bar"}
_ENCLOSURES = {"top": "overline", "bottom": "underline", "radical": "sqrt"}
_ENCLOSURES |= dict.fromkeys(("updiagonalstrike", "horizontalstrike"), "cancel")
UNSEEN = dict.fromkeys(range(0x2061, 0x2065)) | {0x200B: None}  # such as "invisible times"
_ORNAMENT = re.compile(r"\.(?:png|gif|jpe?g|svg|webp)$|\b(?:icon|logo|spacer|external)\b", re.I)
_LONGEST_SYMBOL = 12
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
    alt = image.attributes.get("alt") or ""
    if len(alt) > _LONGEST_SYMBOL or _ORNAMENT.search(alt) or len(holder.children) > 200:
        return False
    at = holder.children.index(image)
    before = holder.children[at - 1] if 0 < at < len(holder.children) - 1 else None
    return isinstance(before, tuple) and bool(before[0].strip())


def _tex(element: Element) -> str:
    """MathML that comes without its source."""
    tag, get = element.tag.rpartition(":")[2], element.attributes.get
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    if tag == "mtext":
        return rf"\text{{{text}}}" if (text := element.text()).strip() else " "
    parts = [
        _tex(x) if isinstance(x, Element) else x[0].strip().translate(UNSEEN)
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
    return _literal("".join(parts)) if tag == "mo" else composed(tag, parts)


def composed(tag: str, parts: list[str]) -> str:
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
