"""Keeps other people's text as text in our Markdown and prompts."""

import re
from collections.abc import Iterable
from urllib.parse import quote

FENCE_OPEN, FENCE_CLOSE = "<untrusted-page>", "</untrusted-page>"
LONGEST_HREF = 1000  # characters; real addresses are shorter, and a longer one starves a reply

# What shows as nothing, but has a use in some script, and so stays in the text.
_BLANK = (
    r"\xad\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200d\u2060-\u2065\u206a-\u206f"
    r"\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0100-\U000e01ef"
)
# What steers a terminal, reorders a line or hides a message.
_CONTROL = (
    r"\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
    r"\ud800-\udfff\ufff9-\ufffb\U000e0000-\U000e007f"
)
_GAP = f"[{_BLANK}]*+"
_FENCE_TAG = re.compile(rf"<(?=(?:[^\w<]|[{_BLANK}])*+{_GAP.join('untrusted-page')})", re.I)
_SOURCE_HEADING = re.compile(
    rf"^([ {_BLANK}]*+)(?=#{_GAP}#{_GAP}[^\S\n][^\w\n]*+https?://)",
    re.I | re.M,
)
_MARKUP = re.compile(r"[\\`*\[\]|]|<(?=[A-Za-z/!?])|(?<!\w)_|^[#>]")
_INVISIBLE = re.compile(f"[{_CONTROL}]")
_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_UNSAFE_IN_LINK = re.compile(rf"[\s<>|\\\"`{_CONTROL}{_BLANK}]")
_NESTED_PARENTHESES = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(_INVISIBLE.sub("", text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def inline(text: str, limit: int | None = None) -> str:
    """One line that cannot start a block, form a link or break a table."""
    return _MARKUP.sub(r"\\\g<0>", _FENCE_TAG.sub("&lt;", one_line(text, limit)))


def code(text: str, limit: int | None = None) -> str:
    """A code span, for text that the agent may copy, such as a query."""
    line = _FENCE_TAG.sub("&lt;", one_line(text, limit))
    ticks = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def href(url: str) -> str:
    """A URL that cannot end the link or table cell that holds it. One that is cut ends in "…"."""
    url = _UNSAFE_IN_LINK.sub(lambda found: quote(found[0], errors="replace"), url)
    if len(url) > LONGEST_HREF:
        url = url[:200] + "…"
    if _NESTED_PARENTHESES.fullmatch(url):
        return url
    return url.replace("(", "%28").replace(")", "%29")


def link(title: str, url: str, limit: int | None = 120) -> str:
    return f"[{inline(title or url, limit)}]({href(url)})"


def printable(text: str) -> str:
    """Without control characters and marks of direction, and with one kind of line break."""
    return _LINE_BREAK.sub("\n", _INVISIBLE.sub("", text))


def defuse(page: str) -> str:
    """Page text that cannot close its fence or pose as another source's block. Idempotent."""
    page = _FENCE_TAG.sub("&lt;", printable(page))
    return _SOURCE_HEADING.sub(r"\1\\", page)


def fence(page: str) -> str:
    return f"{FENCE_OPEN}\n{defuse(page)}\n{FENCE_CLOSE}"


def is_fenced(text: str, position: int) -> bool:
    """Whether a fence is open there."""
    return text.rfind(FENCE_OPEN, 0, position) > text.rfind(FENCE_CLOSE, 0, position)


def blocks(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def lines(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))


def block_quote(notes: Iterable[str]) -> str:
    return "\n".join(f"> {note}" for note in notes)
