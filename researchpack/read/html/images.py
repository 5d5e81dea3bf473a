"""Write a picture as its formula, its word or its address, or leave it out."""

from html import escape

from researchpack.read.html.formulas import pictured_formula, stands_for_words
from researchpack.read.html.layout import Element
from researchpack.read.html.markdown import escape_tex, escape_text
from researchpack.read.links import absolute

_PICTURE_HOLDERS = frozenset({"p", "figure", "td", "article", "main", "body"})
_ICON_WIDTH = 64


def image_html(element: Element, elements: list[Element], base_url: str) -> str:
    """Only a described picture within the text is worth its address; an emoji is text."""
    get = element.attributes.get
    alt = " ".join((get("alt") or "").split())
    if "emoji" in element.classes or (len(alt) == 1 and not alt.isascii()):
        return escape_text(alt)
    holder = elements[element.parent]
    if tex := pictured_formula(element, f"{holder.classes} {elements[holder.parent].classes}"):
        return escape_tex(tex)
    width = (get("width") or "")[:6]
    if not alt or "avatar" in element.classes or alt.lower().startswith(("avatar", "profile p")):
        return ""
    if width.isdecimal() and int(width) <= _ICON_WIDTH:
        return f" {escape_text(alt)} " if stands_for_words(element, holder) else ""
    if not {holder.tag, elements[holder.parent].tag} & _PICTURE_HOLDERS:
        return ""
    source = get("data-src") or get("src")
    if not source or not (address := absolute(source, base_url)):
        return ""
    return f'<img alt="{escape(alt)}" src="{escape(address)}">'
