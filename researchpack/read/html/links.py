"""A page's links, from its tree alone: a crawler needs no layout."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchpack.read.html.tree import assemble
from researchpack.read.links import absolute, distinct_links
from researchpack.read.types import PageLink
from researchpack.text.urls import page_name

_LINKS = "a[href], area[href], frame[src], iframe[src], link[rel=next][href]"


def html_links(html: str, url: str, *, anchors: bool = False) -> list[PageLink]:
    """Those in menus that open on a click too, and the addresses of frames."""
    return tree_links(assemble(html)[0], url, anchors=anchors)


def tree_links(tree: LexborHTMLParser, url: str, *, anchors: bool = False) -> list[PageLink]:
    """As `html_links`. The tree is left as it is."""
    has_code = bool(tree.css_first("a script, a style"))
    labels: dict[str, str] = {}
    for node in tree.css(_LINKS):
        get = node.attrs.get
        address = (get("href") or get("src") or "").strip()
        address = address if anchors else page_name(address)
        if not labels.get(address):  # a manual links to many places in a few pages
            labels[address] = _label(_without_code(node) if has_code else node).strip()
    return distinct_links(labels.items(), url, base_url(tree, url), anchors=anchors)


def base_url(tree: LexborHTMLParser, url: str) -> str:
    base = next((href for base in tree.tags("base") if (href := base.attrs.get("href"))), "")
    return absolute(base, url.strip())


def _without_code(link: LexborNode) -> LexborNode:
    if link.css_first("script, style"):
        link = link.clone()
        link.strip_tags(["script", "style"])
    return link


def _label(link: LexborNode) -> str:
    if link.tag == "a" and (text := link.text(separator=" ")).strip():
        return text
    get = (link.css_first("img[alt]") or link).attrs.get
    return get("aria-label") or get("alt") or get("title") or ""
