"""Keeps other people's text as text in our Markdown and prompts."""

import re
from collections.abc import Iterable
from urllib.parse import quote

FENCE_OPEN, FENCE_CLOSE = "<untrusted-page>", "</untrusted-page>"

_GAP = "[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]{0,3}"  # characters that show as nothing
_FENCE_TAG = re.compile(rf"<(?=[^\w<]{{0,9}}{_GAP.join('untrusted-page')})", re.IGNORECASE)
_SOURCE_HEADING = re.compile(r"^( {0,3})(?=##[ \t][^\w\n]{0,9}https?://)", re.I | re.M)
_MARKUP = re.compile(r"[\\`*\[\]|]|<(?=[A-Za-z/!?])|(?<!\w)_|^[#>]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u202a-\u202e\ud800-\udfff\U000e0000-\U000e007f]")
_UNSAFE_IN_LINK = re.compile(r"[\s<>|\\\"`\x00-\x1f]")
_NESTED_PARENTHESES = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(_INVISIBLE.sub("", text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def inline(text: str, limit: int | None = None) -> str:
    """One line that cannot start a block, form a link or break a table."""
    return _MARKUP.sub(r"\\\g<0>", _FENCE_TAG.sub("&lt;", one_line(text, limit)))


def code(text: str, limit: int | None = None) -> str:
    """A code span, for text that the agent may copy, such as a query."""
    line = one_line(text, limit)
    ticks = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def href(url: str) -> str:
    """A URL that cannot end the link or table cell that holds it."""
    url = _UNSAFE_IN_LINK.sub(lambda found: quote(found[0]), url)
    if _NESTED_PARENTHESES.fullmatch(url):
        return url
    return url.replace("(", "%28").replace(")", "%29")


def link(title: str, url: str, limit: int | None = 120) -> str:
    return f"[{inline(title or url, limit)}]({href(url)})"


def defuse(page: str) -> str:
    """Page text that cannot close its fence or pose as another source's block. Idempotent."""
    page = _FENCE_TAG.sub("&lt;", _INVISIBLE.sub("", page))
    return _SOURCE_HEADING.sub(r"\1\\", page)


def fence(page: str) -> str:
    return f"{FENCE_OPEN}\n{defuse(page)}\n{FENCE_CLOSE}"


def blocks(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def lines(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))


def block_quote(notes: Iterable[str]) -> str:
    return "\n".join(f"> {note}" for note in notes)
