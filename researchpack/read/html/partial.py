"""Signs that a page is not all there: a paywall, a next page, a frame."""

import re
from itertools import compress
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from selectolax.lexbor import LexborHTMLParser

from researchpack.read.html.layout import Element, Layout
from researchpack.read.html.metadata import Metadata
from researchpack.read.links import absolute
from researchpack.read.types import PageLink
from researchpack.text.urls import url_key

_TEASER_SIZE = 2500
_LITTLE_TEXT = 600
_PROMPT_SIZE = 300
_PROMPT = re.compile(
    r"(?:subscri\w+|sign (?:in|up)|log ?in|register|upgrade|become a \w+|create an? \w* ?account)\b"
    r".{0,40} to (?:continue|keep) reading"
    r"|to (?:continue|keep) reading.{0,30}\b(?:subscri|sign|log)"
    r"|(?:subscri\w+|sign in|log in|register).{0,30} to (?:read|unlock|access) (?:the|this) "
    r"(?:full|rest|whole|entire|article|story|post)"
    r"|(?:article|story|post|content) is (?:only )?(?:for|reserved for|available (?:only )?to"
    r"|exclusive to) (?:our |paid |paying |premium )*(?:subscribers|members)|member-only story"
    r"|keep reading with a|réservée? (?:aux|à nos) abonnés|il vous reste \d.{0,8} de cet article"
    r"|(?:nur|exklusiv) für abonnenten|weiterlesen mit \S+"
    r"|(?:suscr[ií]b\w+|regístrate) para seguir leyendo|exclusivo para (?:suscriptores|assinantes)"
    r"|riservato agli abbonati|только (?:для )?подписчик|有料会員限定|会員限定記事|订阅后继续阅读"
)
_GATE = re.compile(r"(?<!no-)(?<!non-)(?:pay|reg|registration)[-_]?wall|subscribers?-only", re.I)

_MOST_LINKS = 500
_NUMBERED = re.compile(r"[^#\d]*+\d")
_NEXT = re.compile(r"next|weiter|nächste|suivant|siguiente|próxim|далее|下一页|次|[›»→]", re.I)
_PAGE_WORDS = "page|paged|pg|pn|pagina|seite|strona|pagenum|page_?no"
_PATH_PAGE = re.compile(rf"[/_,-]((?:{_PAGE_WORDS}|p)[/_-]?)?(\d{{1,3}})(?=(?:\.\w{{3,5}})?$)")
_QUERY_PAGE = re.compile(f"{_PAGE_WORDS}|p|start|offset", re.IGNORECASE)

_NOT_CONTENT = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|adserv\w*|banner|doubleclick|\w*syndication|\w*tagmanager|pixel"
    r"|track\w*|like|share|follow|button|subscribe|newsletter|signup|login|comments?|\w*captcha"
    r"|consent|chat|sponsor\w*)(?![a-z])",
    re.IGNORECASE,
)
_SMALLEST_FRAME = 100  # pixels
_MOST_FRAMES = 10


class _Paged(NamedTuple):
    """An address with its page number taken out."""

    path: str
    rest: str
    number: int | None
    word: str  # that marks the number as a page's


def is_teaser(layout: Layout, kept: list[bool], metadata: Metadata) -> bool:
    """Many sites mark an article as paid and send all of it, so the mark alone is not enough."""
    numbers = list(compress(range(len(kept)), kept))
    if not numbers:
        return False
    last = numbers[-1]
    ending = layout.blocks[max(last - 5, 0) : last + 8]
    if _PROMPT.search("\n".join(x.text for x in ending if x.size < _PROMPT_SIZE).lower()):
        return True
    if sum(layout.blocks[number].size for number in numbers) > _TEASER_SIZE:
        return False
    gates = (x for x in layout.elements if x.start > 0 and abs(x.start - last) < 6)
    return metadata.is_paid or any(
        _GATE.search(f"{x.classes} {x.attributes.get('id')}") for x in gates
    )


def next_page(tree: LexborHTMLParser, url: str, base_url: str) -> str:
    """The same address with the next page number. A next chapter or post is another text."""
    if not (here := _paged(url)):
        return ""
    # Most links are passed over unread, as they lack the end of this page's name.
    stem = re.findall("[A-Za-z0-9]+", "page/" + re.sub(r"\.\w{3,5}$", "", here.path))[-1]
    for link in tree.css(f'a[href*="{stem}"], a[href^="?"], [rel~=next][href]')[:_MOST_LINKS]:
        get = link.attrs.get
        if not _NUMBERED.match(get("href") or ""):
            continue
        label = link.text(strip=True)[:30]
        names = f"{label} {get('rel')} {get('class')} {get('aria-label')} {get('title')}"
        if not (label.isdecimal() or _NEXT.search(names)):
            continue
        address = absolute(get("href") or "", base_url).partition("#")[0]
        if (there := _paged(address)) and _follows(here, there, label):
            return address
    return ""


def _follows(here: _Paged, there: _Paged, label: str) -> bool:
    if there.number is None or (there.path, there.rest) != (here.path, here.rest):
        return False
    if there.word in ("start", "offset"):
        return there.number > (here.number or 0) and (label == "2" or not label.isdecimal())
    if here.number is None:  # some count from 0
        return there.number == 2 or (there.number == 1 and bool(there.word) and label != "1")
    # A bare number may be that of a chapter, unless a pager shows it.
    return there.number == here.number + 1 and (bool(there.word) or label == str(there.number))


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


def frames(layout: Layout, kept: list[bool], base_url: str) -> list[PageLink]:
    found: dict[str, str] = {}
    for frame in _near_content(layout, kept):
        get = frame.attributes.get
        source = get("data-src") or get("src") or get("data")
        address = absolute(source, base_url) if source else ""
        if address.startswith("http") and not _is_furniture(frame, address):
            found.setdefault(address, " ".join((get("title") or get("name") or "").split()))
    return [PageLink(address, title[:100]) for address, title in found.items()][:_MOST_FRAMES]


def inline_frames(layout: Layout, kept: list[bool]) -> list[str]:
    """The HTML of those that the page carries in `srcdoc`, to which no link can lead."""
    shown = (frame for frame in _near_content(layout, kept) if not _is_furniture(frame, ""))
    return [html for frame in shown if (html := frame.attributes.get("srcdoc"))]


def _near_content(layout: Layout, kept: list[bool]) -> list[Element]:
    """The frames beside the main text, or all if there is little else."""
    if sum(block.size for block in compress(layout.blocks, kept)) <= _LITTLE_TEXT:
        return layout.frames
    return [x for x in layout.frames if any(kept[max(x.start - 1, 0) : x.start + 1])]


def _is_furniture(frame: Element, address: str) -> bool:
    get = frame.attributes.get
    sizes = ((get(side) or "").removesuffix("px")[:6] for side in ("width", "height"))
    if any(size.isdecimal() and int(size) < _SMALLEST_FRAME for size in sizes):
        return True
    names = f"{address.partition('?')[0]} {frame.classes} {get('id')} {get('title')}"
    return bool(_NOT_CONTENT.search(names))
