"""What a page states about itself. Nothing here is guessed from its prose or its address."""

import json
import re
from dataclasses import dataclass
from html import unescape
from itertools import filterfalse
from typing import Any

from selectolax.lexbor import LexborHTMLParser

_AUTHOR_KEYS = ("author", "article:author", "dc.creator", "dcterms.creator", "parsely-author")
_DATE_KEYS = (
    *("article:published_time", "citation_publication_date", "citation_date"),
    *("dc.date.issued", "dcterms.issued", "dc.date", "dcterms.date", "pubdate", "date"),
)
_WORK = re.compile("article|posting|question|report|recipe|webpage|book|video|howto")
_ISO_DAY = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)")
_ASIDES = ("comment", "related", "review", "sidebar")
_MAX_LENGTH = 300

Item = dict[str, Any]


@dataclass(frozen=True)
class Metadata:
    title: str | None
    author: str | None
    published: str | None
    description: str
    types: str  # its schema.org and Open Graph types, in lower case
    items: tuple[Item, ...]  # of its JSON-LD
    is_paid: bool = False


def read_metadata(tree: LexborHTMLParser) -> Metadata:
    meta: dict[str, str] = {}
    paper_authors = []
    for node in tree.tags("meta"):
        get = node.attributes.get
        key = (get("property") or get("name") or get("itemprop") or "").lower()
        if content := get("content"):
            meta.setdefault(key, content)
            if key == "citation_author":
                paper_authors.append(content)
    items = _linked_data(tree)
    # An article's own entry outranks that of the page around it.
    works = sorted((x for x in items if _WORK.search(_type(x))), key=lambda x: "page" in _type(x))
    by_id = {item["@id"]: item for item in items if isinstance(item.get("@id"), str)}
    marked = {(x.attrs.get("itemtype") or "").lower() for x in tree.css("[itemtype]")}

    authors = [
        "; ".join(paper_authors),
        *(author_names(work.get("author"), by_id) for work in works),
        *(meta[key] for key in _AUTHOR_KEYS if key in meta and "://" not in meta[key]),
    ]
    dates = [*(work.get("datePublished") for work in works), *map(meta.get, _DATE_KEYS)]
    published = _first(*dates) or _marked_up(tree, "[itemprop=datePublished], time[pubdate]")
    if published and (day := _ISO_DAY.match(published)):
        published = "-".join(day.groups())
    return Metadata(
        title=_first(
            meta.get("citation_title"),
            meta.get("og:title") if meta.get("og:title") != meta.get("og:site_name") else None,
        )
        or _text_at(tree, "title:not(svg *)")
        or _text_at(tree, "h1"),
        author=_first(*filterfalse(str.isdecimal, authors))
        or _marked_up(tree, "a[rel=author], [itemprop=author]"),
        published=published,
        description=_first(meta.get("description"), meta.get("og:description")) or "",
        types=" ".join([meta.get("og:type", "").lower(), *map(_type, items), *marked]),
        items=tuple(items),
        is_paid=meta.get("article:content_tier") == "locked"
        or meta.get("isaccessibleforfree", "").lower() == "false"
        or any(map(_is_paid, works)),
    )


def _linked_data(tree: LexborHTMLParser) -> list[Item]:
    items: list[Item] = []
    for script in tree.tags("script"):
        if script.attrs.get("type") != "application/ld+json":
            continue
        try:
            data = json.loads(script.text(), strict=False)
        except (ValueError, RecursionError):
            continue
        for item in items_in(data):
            items += item, *items_in(item.get("@graph")), *items_in(item.get("mainEntity"))
    return items


def _is_paid(work: Item) -> bool:
    parts = (work, *items_in(work.get("hasPart")))
    return any(str(part.get("isAccessibleForFree")).lower().endswith("false") for part in parts)


def items_in(value: object) -> list[Item]:
    return [x for x in (value if isinstance(value, list) else [value]) if isinstance(x, dict)]


def _type(item: Item) -> str:
    return str(item.get("@type", "")).lower()


def author_names(authors: object, by_id: dict[str, Item]) -> str:
    names = []
    for author in authors if isinstance(authors, list) else [authors]:
        if isinstance(author, dict):
            author = author.get("name") or by_id.get(str(author.get("@id")), {}).get("name")
        if isinstance(author, str) and "://" not in author:
            names.append(author)
    return ", ".join(names)


def _marked_up(tree: LexborHTMLParser, selector: str) -> str | None:
    """The first value so marked in the body, unless it is a comment's or another page's."""
    node = ancestor = tree.css_first(selector)
    if node is None:
        return None
    while ancestor and ancestor.tag not in ("html", "body", "article"):
        names = f"{ancestor.attrs.get('class')} {ancestor.id}".lower()
        if ancestor.tag == "aside" or any(word in names for word in _ASIDES):
            return None
        ancestor = ancestor.parent
    node = node.css_first("[itemprop=name]") or node
    return _first(node.attrs.get("content"), node.attrs.get("datetime"), node.text())


def _text_at(tree: LexborHTMLParser, selector: str) -> str | None:
    node = tree.css_first(selector)
    return _first(node.text()) if node else None


def _first(*values: object) -> str | None:
    """The first value with any text, on one line."""
    for value in values:
        if isinstance(value, str) and (line := " ".join(unescape(value[:2000]).split())):
            return line[:_MAX_LENGTH].encode(errors="ignore").decode()
    return None
