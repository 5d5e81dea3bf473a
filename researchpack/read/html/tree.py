"""Parse a page into the tree that a browser would have once the page had loaded."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from researchpack.read.html.components import (
    decode_addresses,
    expose_shadow_roots,
    fill_posts,
    fill_slots,
)
from researchpack.read.html.nesting import bound_nesting
from researchpack.read.html.notes import open_notes

# Most of a Sphinx page's tags only keep a word of code unbroken, or colour it: "k", "nf", "s2".
_SPHINX_CLASS = r"(?:pre|[a-z][a-z\d]?)"
# A bare "<" or "&" would join what follows it in a tag or an entity.
_ESCAPED = r"([^<&]*+(?:&[#\w]++;[^<&]*+)*+)"
_SPHINX_SPAN = re.compile(
    rf'<span class="(?<![<&]<span class="){_SPHINX_CLASS}">'
    rf'(?:<span class="pre">{_ESCAPED}</span>|{_ESCAPED})</span>'
)
_SPHINX_RULE = re.compile(rf"\.{_SPHINX_CLASS}(?![\w-])")
_RAW_TEXT = re.compile(r"<(?i:(style|textarea|xmp)\b((?:[^<]++|<(?!/\1))*+))")
_SPHINX_COLOURS = "_static/pygments.css"
_HEAD_SIZE = 4000
_MENUS = (
    "nav, header, footer, #footer, [role=navigation], [role=menu], [role=banner],"
    "[role=contentinfo], .sub-menu, .dropdown-menu, .mega-menu"
)
_MENU_LINKS = 10
_MAX_MENUS = 60  # each look reads all that a menu holds, and they may hold each other
_SENTENCE_SIZE = 60


def parse(html: str) -> tuple[LexborHTMLParser, bool]:
    """The page's tree, and whether it had to be flattened."""
    if _SPHINX_COLOURS in html[:_HEAD_SIZE] and _spans_are_idle(html):
        html = "".join(filter(None, _SPHINX_SPAN.split(html)))
    html, flattened = bound_nesting(html.lstrip("\ufeff"))
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS), flattened


def _spans_are_idle(html: str) -> bool:
    """Not if one of the page's own styles may hide or raise them, or it shows them as source."""
    return not any(
        _SPHINX_RULE.search(text) or "<span" in text for _, text in _RAW_TEXT.findall(html)
    )


def assemble(html: str) -> tuple[LexborHTMLParser, bool]:
    """As `parse`, with the parts that a browser would go on to put in place."""
    exposed = expose_shadow_roots(html)
    tree, flattened = parse(exposed)
    if exposed is not html:
        fill_slots(tree)
    decode_addresses(tree, html)
    fill_posts(tree, html)
    open_notes(tree)
    return tree, flattened


def drop_menus(tree: LexborHTMLParser) -> None:
    """Remove long marked-up menus unread: they are never content, and are much of a page's bulk."""
    spare_links = len(tree.tags("a"))
    for menu in tree.css(_MENUS)[:_MAX_MENUS]:
        if menu.parent is None:  # it was inside an earlier one
            continue
        links = len(menu.css("a"))
        if (
            _MENU_LINKS <= links < spare_links  # a page that is one menu keeps it
            and len(menu.text(strip=True)) < _SENTENCE_SIZE * links
            and not menu.css_first("main, article, h1, pre, time")
        ):
            spare_links -= links
            menu.decompose()
