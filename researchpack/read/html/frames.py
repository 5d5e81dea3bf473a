"""The other documents that a page shows in frames, less advertisements and widgets."""

import re
from itertools import compress
from urllib.parse import parse_qsl

from researchpack.read.html.layout import Element, Layout
from researchpack.read.links import absolute
from researchpack.read.types import PageLink

_LITTLE_TEXT = 600
_SOURCES = ("data-src", "data-lazy-src", "data-cookieblock-src", "src", "data")
_NOT_CONTENT = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|adserv\w*|doubleclick|\w*syndication|\w*tagmanager|subscribe"
    r"|safeframe|newsletter|signup|login|\w*captcha|consent|sponsor\w*)(?![a-z])"
    # These are also words of a title, as in /share-prices.
    r"|(?<![a-z])(?:banner|pixel|track\w*|like|share|follow|button|comments?|chat)"
    r"(?![a-z]|-(?!box|widget|frame|button))",
    re.IGNORECASE,
)
_PLAYER_KEYS = ("origin", "forigin", "widget_referrer")  # a video player is told too
_SMALLEST_FRAME = 100  # pixels
_MOST_FRAMES = 10


def frames(layout: Layout, kept: list[bool], base_url: str) -> list[PageLink]:
    found: dict[str, str] = {}
    for frame in _near_content(layout, kept):
        get = frame.attributes.get
        source = next(filter(None, map(get, _SOURCES)), "")
        address = absolute(source, base_url) if source else ""
        is_content = address.startswith("http") and not _is_furniture(frame, address)
        if is_content and not _is_told_of(address, base_url):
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


def _is_told_of(address: str, page: str) -> bool:
    """An advertisement or a widget is told which page it is on; a document has no need to be."""
    told = parse_qsl(address.partition("?")[2])
    return any(value == page for name, value in told if name not in _PLAYER_KEYS)


def _is_furniture(frame: Element, address: str) -> bool:
    get = frame.attributes.get
    sizes = ((get(side) or "").removesuffix("px")[:6] for side in ("width", "height"))
    if any(size.isdecimal() and int(size) < _SMALLEST_FRAME for size in sizes):
        return True
    names = f"{address.partition('?')[0]} {frame.classes} {get('id')} {get('title')}"
    return bool(_NOT_CONTENT.search(names))
