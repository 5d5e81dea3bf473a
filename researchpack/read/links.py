"""The addresses that a page leads to."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import urljoin

from researchpack.read.types import PageLink
from researchpack.text.markdown import CODE, LINK, URL
from researchpack.text.urls import LONGEST_URL, page_name

_LONGEST_LABEL = 200
_ORIGIN = re.compile(r"https?://[\w.:-]+(?=/|$)")
_FROM_ROOT = re.compile(r"(?:/[\w%~-][\w%~.-]*+)++/?")
_BESIDE = re.compile(r"[\w.-]++(?!:)")
_FOLDER = re.compile(r"https?://[^?#]*/")
_DEFINITION = r"^ {0,3}\[(?P<name>[^\]^][^\]]{0,200})\]: +<?(?P<defined>[^\s>]+)"
_HREF = r"""<a\s[^<>]{0,300}?href=["'](?P<href>[^"'<>]++)["'][^<>]*+>(?P<label>[^<]*+)"""
_ANY_LINK = re.compile(
    f"{LINK.pattern}|{_DEFINITION}|{_HREF}|(?P<bare>{URL.pattern})|{CODE}", re.I | re.M
)
_IMAGE = re.compile(f"(?=!){LINK.pattern}")


def absolute(address: str, base_url: str) -> str:
    """An address that can be followed, or nothing: scripts and inline data are of no use."""
    address = address.strip().replace(" ", "%20").replace("<", "%3C").replace(">", "%3E")
    if address.startswith("https://"):
        return address
    if _FROM_ROOT.fullmatch(address) and (origin := _ORIGIN.match(base_url)):
        return origin[0] + address  # the commonest kind, spared a slow join
    page, mark, fragment = address.partition("#")
    if _BESIDE.match(page) and (folder := _FOLDER.match(base_url)):
        base_url = folder[0]  # so that its pages share what has been joined
    page = _joined(base_url, page) if len(page) < LONGEST_URL else ""
    return page and page + mark + fragment


@lru_cache(1024)  # a manual links to many places in a few pages
def _joined(base_url: str, address: str) -> str:
    try:
        address = urljoin(base_url.partition("#")[0], address)
    except ValueError:
        return ""
    scheme, colon, _ = address.partition("/")[0].lower().partition(":")
    return address if not colon or scheme in ("http", "https", "ftp", "mailto") else ""


def distinct_links(
    found: Iterable[tuple[str, str]], url: str, base_url: str, *, anchors: bool
) -> list[PageLink]:
    """From addresses and their labels as written. Each keeps the first label that has words."""
    own = page_name(url)
    labels: dict[str, str] = {}
    for address, label in found:
        page = page_name(whole := absolute(address, base_url))
        target = whole if anchors else page
        if page and page != own and not labels.get(target):
            labels[target] = " ".join(label[: 10 * _LONGEST_LABEL].split())[:_LONGEST_LABEL]
    return [PageLink(*link) for link in labels.items()]


def markdown_links(text: str, url: str, *, anchors: bool = False) -> list[PageLink]:
    """Inline links, references, HTML links and bare addresses, outside code."""
    return distinct_links(_written_links(text), url, url, anchors=anchors)


def _written_links(text: str) -> Iterator[tuple[str, str]]:
    for found in _ANY_LINK.finditer(_IMAGE.sub(r"\g<text>", text)):
        if bare := found["bare"]:
            bare = bare.rstrip(".,;:!?'*`")
            yield bare if "://" in bare else f"https://{bare}", ""
        elif address := found["url"] or found["defined"] or found["href"]:
            yield address, found["text"] or found["name"] or found["label"] or ""
