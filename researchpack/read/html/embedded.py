"""Content that a page carries as JSON-LD, for when its script would have to draw it."""

from collections.abc import Iterable, Iterator
from html import escape, unescape

from researchpack.read.html.metadata import Item, author_names, items_in
from researchpack.read.html.payload import as_html, paragraphs

_BODIES = ("articleBody", "text")
_REPLIES = ("acceptedAnswer", "suggestedAnswer", "comment")
_MAX_REPLY_DEPTH = 20


def article_body(items: Iterable[Item]) -> str:
    return as_html(max((_field(item, "articleBody") for item in items), key=len, default=""))


def embedded_html(items: Iterable[Item]) -> str:
    """An article, a thread or a product, as plain HTML."""
    parts = dict.fromkeys(part for item in items for part in _parts(item, 0))
    return "".join(parts)


def _parts(item: Item, depth: int) -> Iterator[str]:
    is_product = item.get("@type") == "Product"
    if body := _field(item, "description") if is_product else _field(item, *_BODIES):
        title = "" if depth else _field(item, "headline", "name")
        date = _field(item, "datePublished", "dateCreated")[:10]
        lines = [f"{author_names(item.get('author'), {})} {date}"]
        for offer in items_in(item.get("offers"))[:1]:
            lines.append(f"{_field(offer, 'price', 'lowPrice')} {_field(offer, 'priceCurrency')}")
        written = "".join(map(paragraphs, lines))
        yield f"<h1>{escape(unescape(title))}</h1>{written}<div>{as_html(body)}</div>"
    if depth < _MAX_REPLY_DEPTH:
        for key in _REPLIES:
            for reply in items_in(item.get(key)):
                yield from _parts(reply, depth + 1)


def _field(item: Item, *keys: str) -> str:
    return next((str(x) for x in map(item.get, keys) if x and isinstance(x, str | int | float)), "")
