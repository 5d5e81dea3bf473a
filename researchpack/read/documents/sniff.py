"""What a body is. Its bytes decide; the header and the URL only settle what they leave open."""

import json
import re
from typing import Literal
from urllib.parse import urlsplit

from researchpack.read.documents.text import looks_like_csv
from researchpack.read.limits import MB
from researchpack.read.types import Fetched

TextKind = Literal["html", "feed", "jats", "json", "markdown", "csv", "text"]

_HEAD = 4096
_BINARY_SIGNATURES = {
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|\x00...ftypavif",
    "an archive": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd|.{257}ustar\x00",
    "audio or video": rb"ID3[\x02-\x04]|OggS\x00|RIFF....(WAVE|AVI )|\x00...ftyp|\x1a\x45\xdf\xa3",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")

_PROLOG = r"(?:\s|\ufeff|<\?.*?\?>|<!--.*?-->)*+"
_HTML_PAGE = re.compile(_PROLOG + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_FEED = re.compile(_PROLOG + r"(?:<!DOCTYPE[^>]*>\s*)?<(?:rss|feed|rdf:RDF)[\s>]", re.S)
_JATS = re.compile(
    _PROLOG
    + r"(?:<!DOCTYPE[^>]*>\s*)?<article\b[^>]*>"
    + _PROLOG
    + "<(?:front|processing-meta)\\b",
    re.S,
)
_XML_FORMAT = re.compile(rb"<(?:rss|feed|rdf:RDF|front)[\s>]")
_HTML_FRAGMENT = re.compile(_PROLOG + r"<(?:article|div|h1|main|meta|p|script|table)[\s>]", re.I)
_TAG = re.compile(r"<[a-z!/]", re.I)
_MARKDOWN = re.compile(r"---\s*\n\w+:|\+\+\+\s*\n|# \S.*\n\s*\n")
_FORMATTING_TAG = re.compile(rb"<(/?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)\b")

# About one real page in a hundred is past these.
_THREAD_BYTES = 3 * MB
_THREAD_TAGS = 20_000
_THREAD_UNCLOSED_TAGS = 50


def needs_isolation(body: bytes | str) -> bool:
    """Whether parsing might crash, or take too long for a thread, which cannot be stopped."""
    if len(body) > _THREAD_BYTES:
        return True
    data = body if isinstance(body, bytes) else body.encode(errors="replace")
    if is_pdf(data) or is_office(data) or _XML_FORMAT.search(data, 0, _HEAD):
        return True
    # An HTML parser's work grows with the square of the nesting, and it copies each unclosed
    # formatting tag into every later paragraph.
    slashes = _FORMATTING_TAG.findall(data.lower())
    unclosed = slashes.count(b"") - slashes.count(b"/")
    return data.count(b"<") > _THREAD_TAGS or unclosed > _THREAD_UNCLOSED_TAGS


def is_pdf(body: bytes) -> bool:
    before, signature, _ = body[:1024].partition(b"%PDF-")
    # PDF allows stray bytes before its signature, but a page about PDF may quote it too.
    return bool(signature) and (not before.strip() or body[-1024:].rstrip().endswith(b"%%EOF"))


def is_office(body: bytes) -> bool:
    """Whether this is one of the containers that Office files come in: ZIP, OLE or RTF."""
    return body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"))


def binary_kind(body: bytes) -> str | None:
    kinds = (kind for kind, magic in _BINARY_SIGNATURES.items() if re.match(magic, body, re.S))
    return next(kinds, None)


def is_garbage(text: str) -> bool:
    """Whether decoding gave more control characters than any text has."""
    head = text[:_HEAD]
    return len(_CONTROL.findall(head)) > 2 + len(head) // 50


def text_kind(text: str, fetched: Fetched) -> TextKind:
    head = text[:_HEAD].lstrip()
    media, ending = media_type(fetched), suffix(fetched)
    # As plain text, HTML is source code or a README with a logo, and a browser shows it so.
    may_be_html = media != "text/plain"
    if may_be_html and _HTML_PAGE.match(head):
        return "html"
    if _FEED.match(head):
        return "feed"
    if _JATS.match(head):
        return "jats"
    if head.startswith(("{", "[")) and _is_json(text):
        return "json"
    if media in ("text/csv", "text/tab-separated-values"):
        return "csv"
    if "html" in media and _TAG.search(text):
        return "html"
    if "markdown" in media or ending in ("md", "markdown", "mdx"):
        return "markdown"
    if ending in ("csv", "tsv") or looks_like_csv(text):
        return "csv"
    if may_be_html and _HTML_FRAGMENT.match(head):
        return "html"
    return "markdown" if _MARKDOWN.match(head) else "text"


def media_type(fetched: Fetched) -> str:
    return fetched.content_type.partition(";")[0].strip().lower()


def suffix(fetched: Fetched) -> str:
    """The URL's file extension in lower case, without its dot."""
    _, dot, ending = urlsplit(fetched.url).path.rpartition(".")
    return ending.lower() if dot else ""


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True
