"""What a URL means: whether it can be read, and when two are the same."""

import re
from unicodedata import normalize
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from researchpack.flow.errors import Refused

LONGEST_URL = 8192

_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|srsltid|mc_[ce]id|igshid|ref_src", re.I)
_BARE_HOST = re.compile(r"([\w-]+\.)+([a-z]{2,}|\d+(?=:))(:\d+)?([/?#]|$)", re.IGNORECASE)
_WRAPPED = re.compile(r"""\[[^\]]*\]\((.+)\)|[<"'`“‘](.+)[>"'`”’]""", re.DOTALL)
_PADDING = " \t\r\n\xa0\ufeff\u200b\u200e\u200f\u2060\u202a\u202c\u3000"
_PUNCTUATION = re.compile(r"%(2F|3F|23|25)", re.IGNORECASE)
_PASSWORD = re.compile(r"(?<=//)[^/?#]*@")


def clean_url(typed: str) -> str:
    """The URL that someone meant, without its padding. Raises `Refused` if there is none."""
    url = typed.strip(_PADDING)
    if len(url) > LONGEST_URL:
        raise Refused(f"the URL is longer than {LONGEST_URL:,} characters")
    if wrapped := _WRAPPED.fullmatch(url):
        url = (wrapped[1] or wrapped[2]).strip(_PADDING)
    if _BARE_HOST.match(url):
        url = "https://" + url
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    user, at, host = parts.netloc.rpartition("@") if usable else ("", "", "")
    # As a browser would read it, so that the guard and a hosted reader mean the same host.
    host = normalize("NFKC", unquote(host)).replace("。", ".").lower()
    if not host or re.search(r"[\s/\\?#@%<>\x00-\x1f]", host):
        raise Refused("not a valid http:// or https:// URL")
    return urlunsplit(parts._replace(netloc=user + at + host, path=parts.path or "/"))


def host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def ascii_host(host: str) -> str:
    """A host as DNS spells it. Python's own codec would turn straße.de into another site."""
    labels = normalize("NFKC", host).lower().split(".")
    return ".".join(n if n.isascii() else f"xn--{n.encode('punycode').decode()}" for n in labels)


def on_site(url: str, domain: str) -> bool:
    return f".{ascii_host(host_of(url))}".endswith(f".{domain}")


def route_of(url: str) -> str:
    """A fragment that a script shows as a page of its own. Any other is a place in a page."""
    fragment = url.partition("#")[2]
    is_route = fragment.startswith(("/", "!")) and fragment.strip("/!")
    return f"#{fragment}" if is_route else ""


def page_name(url: str) -> str:
    """All of a URL that decides which page is fetched, and so its name in the cache."""
    return url.partition("#")[0] + route_of(url)


def url_key(url: str) -> str:
    """Equal for spellings of one page. Paths and queries keep their case, since sites mind it."""
    try:
        parts = urlsplit(url := url.strip())
        port = f":{parts.port}" if parts.port not in (None, 80, 443) else ""
    except ValueError:
        return url
    host = ascii_host(host_of(url)).removeprefix("www.")
    host = "reddit.com" if host.endswith(".reddit.com") else host
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    query = urlencode([pair for pair in pairs if not _TRACKING.fullmatch(pair[0])])
    path, route = (_decoded(part).removesuffix("/") for part in (parts.path, route_of(url)))
    return host + port + path + (query and f"?{query}") + route


def _decoded(path: str) -> str:
    """Without its escapes, but for those that would then read as the URL's own punctuation."""
    kept = _PUNCTUATION.sub(lambda found: f"%25{found[1].upper()}", path)
    return unquote(kept, errors="backslashreplace")


def without_password(url: str) -> str:
    try:
        clean_url(url)
    except Refused:  # perhaps for a "/" in its password, so no part before an "@" is safe
        return re.sub(r"^(\w+://)?[^/:]*:.*@", r"\1", url)
    return _PASSWORD.sub("", url, count=1)
