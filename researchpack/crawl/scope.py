"""Which addresses a crawl wants, and when two are one page."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import translate
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from researchpack.flow.errors import Refused
from researchpack.text.urls import clean_url, url_key

_INDEX = re.compile(r"/(index|default)\.(s?html?|php|aspx?)$", re.I)
_SESSION = re.compile(r"(j|php|asp)?sess(ion)?_?id=", re.I)
_PATH_SESSION = re.compile(r";jsessionid=[^/?#]*", re.I)
_NOT_TEXT = re.compile(
    r"\.(a?png|jpe?g|gif|svgz?|webp|avif|ico|bmp|tiff?|eps|ps|dvi|mp[34g]|m4[av]|mov|avi|mkv|webm"
    r"|og[gv]|wav|flac|woff2?|[ot]tf|eot|css|wasm|zip|[tx]?gz|[tx]z|bz2|zst|7z|rar|tar|jar|whl"
    r"|deb|rpm|apk|dmg|pkg|msi|exe|iso|bin|epub|ics|sig|asc|inv)$",
    re.I,
)
_FILE = re.compile(r"\.(pdf|docx?|pptx?|xlsx?|csv|txt|json|xml|rss|atom|ipynb|js|py|c|h)$", re.I)


_url_key = lru_cache(64)(url_key)  # a new address is asked about several times


@lru_cache(4096)  # every page repeats the site's menus
def page_key(url: str) -> str:
    """As `url_key`, and also folds index.html, session ids and the order of parameters."""
    page, _, query = _url_key(_PATH_SESSION.sub("", url)).partition("?")
    query = "&".join(sorted(pair for pair in query.split("&") if not _SESSION.match(pair)))
    return _INDEX.sub("", page) + (query and f"?{query}")


@lru_cache(4096)
def is_address(url: str) -> bool:
    """Links also hold mailto:, typing errors and whatever else a site likes."""
    try:
        return url.startswith(("http://", "https://")) and bool(clean_url(url))
    except Refused:
        return False


def site_of(url: str) -> str:
    """The host and port, without www."""
    return re.split("[/?#]", page_key(url), maxsplit=1)[0]


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def is_text(url: str) -> bool:
    """As far as the address tells."""
    return not _NOT_TEXT.search(urlsplit(url).path)


def is_file(url: str) -> bool:
    """Something that can be read, but is not a web page."""
    return bool(_FILE.search(urlsplit(url).path))


def folder_of(start: str, links: Iterable[str]) -> str:
    """`/docs` is a folder itself if it links to pages below it. Otherwise it is a page in one."""
    path = _PATH_SESSION.sub("", urlsplit(start).path) or "/"
    below = page_key(origin_of(start) + path) + "/"
    if not _INDEX.search(path) and any(page_key(link).startswith(below) for link in links):
        path += "/"
    return origin_of(start) + path.rpartition("/")[0].rstrip("/") + "/"


class CrawlScope:
    """A pattern that starts with / or http names a place. Any other may match anywhere in a path.

    So `include` replaces the folder by the places that it names, or chooses within the folder.
    """

    def __init__(self, folder: str, include: Sequence[str], exclude: Sequence[str]) -> None:
        self.folder = folder
        self._site, self._origin = site_of(folder), origin_of(folder)
        self._inside = url_key(folder) + "/"
        self._include = [self._compile(each, re.escape(self._inside[:-1])) for each in include]
        self._exclude = [self._compile(each, "[^/]*") for each in exclude]

    def holds(self, url: str) -> bool:
        key = _url_key(url)
        page, _, query = key.partition("?")
        spellings = (key, f"{page}/{query and '?'}{query}")  # as a key has no final slash

        def any_matches(patterns: list[re.Pattern[str]]) -> bool:
            return any(each.match(text) for each in patterns for text in spellings)

        wanted = any_matches(self._include) if self._include else self.in_folder(url)
        return wanted and not any_matches(self._exclude)

    def in_folder(self, url: str) -> bool:
        return (re.split("[?#]", page_key(url))[0] + "/").startswith(self._inside)

    def on_site(self, url: str) -> bool:
        return site_of(url) == self._site

    def respelled(self, url: str) -> str:
        """With the scheme and host that the site redirects to, which saves a request."""
        return self._origin + url[len(origin_of(url)) :] if self.on_site(url) else url

    def _compile(self, pattern: str, within: str) -> re.Pattern[str]:
        """`*` is any text, and a final `$` the end. A simple regular expression works too."""
        pattern = pattern.removeprefix("^").replace(".*", "*").replace("\\.", ".")
        pattern = re.sub(
            r"(?i)^(https?://)?(www\.)?(?=" + re.escape(self._site) + ")", "//", pattern
        )
        pattern = re.sub(r"(?i)^https?://(www\.)?", "//", pattern)
        if pattern.startswith("/"):
            within, glob = "", pattern[2:] if pattern.startswith("//") else self._site + pattern
        else:
            within, glob = f"{within}(?=[/?])", f"*{pattern}"
        glob = glob[:-1] if glob.endswith("$") else f"{glob}*"
        return re.compile(within + translate(re.sub(r"[?[]", r"[\g<0>]", unquote(glob))), re.I)
