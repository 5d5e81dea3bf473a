"""What narrows a search, and the spellings in which people give it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal
from urllib.parse import unquote, urlsplit

from researchpack.text.dates import Period
from researchpack.text.urls import ascii_host, on_site

Source = Literal["web", "news", "images", "google-docs"]
Strategy = Literal["fallback", "fastest", "merge"]
Size = Literal["small", "medium", "large"]
ImageType = Literal["photo", "clipart", "lineart", "animated"]
Color = Literal["color", "gray", "transparent"]
FileType = Literal["jpg", "png", "gif", "svg", "webp"]

PAGE_SIZE = 10
MOST_SITES = 10

_SITE = re.compile(
    r"(?:site:)?(?:https?://)?(?:\*?\.|www\.)?([\w.-]+)(?::\d+)?(/[^?#()\"]*)?", re.I
)


@dataclass(frozen=True)
class Filters:
    source: Source = "web"
    engines: tuple[str, ...] = ()  # none: the search chain
    strategy: Strategy = "fallback"
    period: Period | None = None
    sites: tuple[str, ...] = ()  # any of these: a domain, perhaps with a path
    not_sites: tuple[str, ...] = ()
    language: str | None = None  # de, pt-br
    region: str | None = None  # de
    count: int | None = None  # results a page; None leaves it to the provider
    page: int = 1
    newest_first: bool = False
    size: Size | None = None
    image_type: ImageType | None = None
    color: Color | None = None
    file_type: FileType | None = None


UNFILTERED = Filters()


def within(url: str, sites: Iterable[str]) -> bool:
    for site in sites:
        domain, _, path = site.partition("/")
        start = unquote(f"/{path}*").lower().replace("[", "[[]")  # only `*` is a wildcard
        if on_site(url, domain) and fnmatchcase(unquote(urlsplit(url).path or "/").lower(), start):
            return True
    return False


def parse_site(typed: str) -> str | None:
    """`example.org/docs` from that, from its URL or from `site:` and either."""
    if not (found := _SITE.fullmatch(re.split("[?#]", typed)[0])):
        return None
    domain = ascii_host(found[1].rstrip("."))
    if not all(0 < len(label) < 64 for label in domain.split(".")):
        return None
    return domain + (found[2] or "").rstrip("/*")


def parse_sites(typed: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The sites that are asked for, and those that a minus sign excludes."""
    words = re.findall(r"""[^\s,;|"'<>\[\]]+""", typed)
    sites = {w: parse_site(w.lstrip("-")) or "" for w in words if w.lower() not in ("or", "and")}
    if not 0 < len(sites) <= MOST_SITES or not all(sites.values()):
        raise ValueError(f"give 1 to {MOST_SITES} domains, such as docs.python.org")
    wanted = dict.fromkeys(site for word, site in sites.items() if not word.startswith("-"))
    unwanted = dict.fromkeys(site for word, site in sites.items() if word.startswith("-"))
    return tuple(wanted), tuple(unwanted)


def parse_language(typed: str) -> str:
    code = typed.lower().replace("_", "-").removeprefix("lang-")
    if not re.fullmatch(r"[a-z]{2}(-[a-z]{2}|-han[st])?", code):
        raise ValueError("give a two-letter language code, such as de or pt-BR")
    return code


def parse_region(typed: str) -> str:
    code = typed.lower().replace(".", "")
    if not re.fullmatch(r"[a-z]{2}|usa", code):
        raise ValueError("give a two-letter country code, such as US or DE")
    return {"uk": "gb", "usa": "us"}.get(code, code)
