"""A page's links, from its tree alone: a crawler needs no layout."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchpack.read.html.components import expose_shadow_roots
from researchpack.read.html.layout import parse
from researchpack.read.links import absolute, distinct_links
from researchpack.read.types import PageLink

_LINKS = "a[href], area[href], frame[src], iframe[src], link[rel=next][href]"


def html_links(html: str, url: str) -> list[PageLink]:
    """Those in menus that open on a click too, and the addresses of frames."""
    tree, _ = parse(expose_shadow_roots(html))
    tree.strip_tags(["script", "style"])
    nodes = ((x.attrs.get("href") or x.attrs.get("src") or "", x) for x in tree.css(_LINKS))
    found = ((address, _label(node)) for address, node in nodes)
    return distinct_links(found, url, base_url(tree, url))


def base_url(tree: LexborHTMLParser, url: str) -> str:
    base = next((href for base in tree.tags("base") if (href := base.attrs.get("href"))), "")
    return absolute(base, url.strip())


def _label(link: LexborNode) -> str:
    if link.tag == "a" and (text := link.text(separator=" ")).strip():
        return text
    get = (link.css_first("img[alt]") or link).attrs.get
    return get("aria-label") or get("alt") or get("title") or ""
