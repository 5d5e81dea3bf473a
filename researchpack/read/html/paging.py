"""The next page of a text that a site has divided."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchpack.read.links import absolute
from researchpack.text.urls import url_key

_MOST_LINKS = 500
_NUMBERED = re.compile(r"[^#\d]*+\d")
_NEXT = re.compile(
    r"next|weiter|nächste|suivant|siguiente|próxim|successiv|volgende|nästa|następn|další|sonraki"
    r"|далее|следующ|επόμεν|下一[页頁]|次|다음|[›»→]"
)
_PAGE_WORDS = "page|paged|pg|pn|pagina|seite|strona|sayfa|pagenum|page_?no|page_?number"
_SAYS_PAGE = re.compile(rf"\b(?:{_PAGE_WORDS}|página|страница)\b|[页頁]|ページ", re.IGNORECASE)
_NAMES_A_PAGE = re.compile(rf"(?:{_SAYS_PAGE.pattern})\s(\d+)\W*$", re.IGNORECASE)
_PATH_PAGE = re.compile(rf"[/_,-]((?:{_PAGE_WORDS}|p)[/_-]?)?(\d{{1,3}})(?=(?:\.\w{{3,5}})?$)")
_QUERY_PAGE = re.compile(rf"{_PAGE_WORDS}|p|start|offset|part|pagen_\d", re.IGNORECASE)
_SUFFIX = re.compile(r"\.\w{3,5}$")
_CURSOR = re.compile(r"[?&](?:cursor|after|page_?token|continuation)=", re.IGNORECASE)


class _Paged(NamedTuple):
    """An address with its page number taken out."""

    path: str
    rest: str
    number: int | None
    word: str  # that marks the number as a page's


def next_page(tree: LexborHTMLParser, url: str, base_url: str) -> str:
    """The same address with the next page number. A next chapter or post is another text."""
    if not (here := _paged(url)):
        return ""
    # Most links are passed over unread, as they lack the end of this page's name.
    stem = re.findall("[A-Za-z0-9]+", "page/" + _SUFFIX.sub("", here.path))[-1]
    for link in tree.css(f'a[href*="{stem}"], a[href^="?"], [rel~=next][href]')[:_MOST_LINKS]:
        href = link.attrs.get("href") or ""
        if not (_NUMBERED.match(href) or _CURSOR.search(href)):
            continue
        label = link.text(strip=True)[:40]
        named = _NAMES_A_PAGE.search(label)
        if not (label.isdecimal() or named or _says_next(link, label)):
            continue
        address = absolute(href, base_url).partition("#")[0]
        if not (there := _paged(address)):
            continue
        if named and named[1] == "2" and _SUFFIX.sub(r"2\g<0>", here.path) == there.path:
            return address  # story.html, story2.html
        if _follows(here, there, named[1] if named else label):
            return address
        if there.path == here.path and _CURSOR.search(href) and address != url:
            return address
    return ""


def _says_next(link: LexborNode, label: str) -> bool:
    names = [label, *map(link.attrs.get, ("rel", "class", "aria-label", "title"))]
    if link.parent and link.parent.tag == "li":
        names.append(link.parent.attrs.get("class"))
    return bool(_NEXT.search(" ".join(filter(None, names)).lower()) or label.endswith(">"))


def _follows(here: _Paged, there: _Paged, label: str) -> bool:
    if there.number is None or (there.path, there.rest) != (here.path, here.rest):
        return False
    if there.word in ("start", "offset"):
        return there.number > (here.number or 0) and (label == "2" or not label.isdecimal())
    if here.number is None:  # some count from 0
        return there.number == 2 or (there.number == 1 and bool(there.word) and label != "1")
    # A bare number may be that of a chapter, unless a pager shows it or the link says "page".
    is_page = there.word or label == str(there.number) or _SAYS_PAGE.search(label)
    return there.number == here.number + 1 and bool(is_page)


def _paged(url: str) -> _Paged | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    path, query = parts.path.rstrip("/"), dict(parse_qsl(parts.query))
    number, word = None, ""
    for key, value in query.items():
        digits = 2 if key == "p" else 5  # a longer p is a post's number
        if _QUERY_PAGE.fullmatch(key) and value.isdecimal() and len(value) <= digits:
            number, word = int(query.pop(key)), key.lower()
            break
    if number is None and (found := _PATH_PAGE.search(path)):
        number, word = int(found[2]), found[1] or ""
        path = path[: found.start()] + path[found.end() :]
    return _Paged(
        path, url_key(f"//{parts.netloc}?{urlencode(sorted(query.items()))}"), number, word
    )
