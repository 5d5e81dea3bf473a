"""Redirects that hint at a dead link: sites often send those to a page higher up."""

import re
from urllib.parse import parse_qsl, urlsplit

from researchpack.text.urls import host_of

_HOME_PATH = re.compile(r"/?([a-z]{2}([-_]\w{2,4})?)?/?((index|home|default)(\.\w+)?/?)?", re.I)
_NAMES_NO_PAGE = re.compile(r"utm_|ref|source|from|redirect|err|404|not_?found|lang", re.IGNORECASE)
_SECTION_PATH = re.compile(r"(/[a-z]+){1,2}/?")
_SAME_PAGE = re.compile(r"((index|default|amp|page|print)[\w./]*|\d*/?)", re.IGNORECASE)


def redirect_note(asked: str, final: str) -> str:
    if _went_home(asked, final):
        return "the site redirected this address to its home page, so the page may be gone"
    if _went_up(asked, final):
        return "the site redirected this address to the section above it, so it may be gone"
    return ""


def host_and_path(url: str) -> str:
    return host_of(url) + re.sub(r"^[^/]*//[^/]*|[?#].*", "", url)


def _went_home(asked: str, final: str) -> bool:
    site = host_of(asked).removeprefix("www.")
    start, end = urlsplit(asked), urlsplit(final)
    names_a_page = any(not _NAMES_NO_PAGE.match(key) for key, _ in parse_qsl(end.query, True))
    is_home = _HOME_PATH.fullmatch(end.path) and not (names_a_page or end.fragment.startswith("/"))
    same_site = site == host_of(final).removeprefix("www.")
    return bool(same_site and is_home and not _HOME_PATH.fullmatch(start.path))


def _went_up(asked: str, final: str) -> bool:
    """As from /blog/2019/a-post to /blog/. A number or an index may name the same page."""
    above = host_and_path(final).rstrip("/") + "/"
    below = host_and_path(asked).removeprefix(above)
    is_section = _SECTION_PATH.fullmatch(urlsplit(final).path) and not urlsplit(final).query
    return bool(is_section and below != host_and_path(asked) and not _SAME_PAGE.fullmatch(below))
