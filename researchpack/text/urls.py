"""What a URL means: whether it can be read, and when two are the same."""

import re
from unicodedata import normalize
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from researchpack.flow.errors import Refused

LONGEST_URL = 8192

_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|srsltid|mc_[ce]id|igshid|ref_src", re.I)
_SECRET_PARAMETER = re.compile(
    r"[?&;#][^=&;#?]{0,60}?(token|secret|passw(or)?d|pwd|sig(nature)?|credential|key|auth|jwt|hmac"
    r"|sess(ion)?[-_]?id)=[^&]",
    re.IGNORECASE,
)
_BARE_HOST = re.compile(r"([\w-]+\.)+([a-z]{2,}|\d+(?=:))(:\d+)?([/?#]|$)", re.IGNORECASE)
_WRAPPED = re.compile(r"""\[[^\]]*\]\((.+)\)|[<"'`“‘](.+)[>"'`”’]""", re.DOTALL)
_PADDING = " \t\r\n\xa0\ufeff\u200b\u200e\u200f\u2060\u202a\u202c\u3000"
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


def on_site(url: str, domain: str) -> bool:
    return f".{host_of(url)}".endswith(f".{domain}")


def url_key(url: str) -> str:
    """Equal for spellings of one page. Paths and queries keep their case, since sites mind it."""
    try:
        parts = urlsplit(url.strip())
        port = f":{parts.port}" if parts.port not in (None, 80, 443) else ""
    except ValueError:
        return url
    host = "reddit.com" if on_site(url, "reddit.com") else host_of(url).removeprefix("www.")
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    query = urlencode([pair for pair in pairs if not _TRACKING.fullmatch(pair[0])])
    return host + port + parts.path.removesuffix("/") + (query and f"?{query}")


def has_credentials(url: str) -> bool:
    """Errs towards yes: such a URL only goes without the hosted readers."""
    return "@" in urlsplit(url).netloc or bool(_SECRET_PARAMETER.search(unquote(url)))


def without_password(url: str) -> str:
    try:
        clean_url(url)
    except Refused:  # perhaps for a "/" in its password, so no part before an "@" is safe
        return re.sub(r"^(\w+://)?[^/:]*:.*@", r"\1", url)
    return _PASSWORD.sub("", url, count=1)
