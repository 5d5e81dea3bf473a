"""Content of any kind to Markdown. All of it is synchronous; each parser loads on first use."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, assert_never

from researchpack.flow.errors import Final
from researchpack.read.documents import sniff
from researchpack.read.documents.markdown import drop_inline_data, read_markdown
from researchpack.read.documents.notebook import read_notebook
from researchpack.read.documents.sniff import needs_isolation
from researchpack.read.documents.text import read_csv, read_json, read_text
from researchpack.read.limits import MAX_TEXT_CHARS
from researchpack.read.types import Document, Fetched
from researchpack.read.verdict import is_short
from researchpack.text.decoding import decode
from researchpack.text.markdown import code_block

if TYPE_CHECKING:
    import httpx2

__all__ = ["needs_isolation", "parse", "screen", "within_limit"]

_DOCUMENT_PARTS = re.compile(rb"\[Content_Types]|_rels/|docProps/|word/|xl/|ppt/|mimetype")
_DOCUMENT_SUFFIX = re.compile("pdf|(doc|ppt|xls)x?|od[tsp]|epub")


def parse(fetched: Fetched) -> Document:
    body = fetched.body
    if isinstance(body, bytes):
        document = _parse_bytes(body, fetched)
    elif sniff.media_type(fetched) == "text/markdown":
        document = Document(drop_inline_data(body))  # a reader has converted it already
    else:
        document = _parse_text(body, fetched)
    return within_limit(document)


def within_limit(document: Document) -> Document:
    if len(document.text) > MAX_TEXT_CHARS:
        raise Final(f"more text than the limit of {MAX_TEXT_CHARS:,} characters")
    return document


def _parse_bytes(body: bytes, fetched: Fetched) -> Document:
    if sniff.is_pdf(body):
        from researchpack.read.documents.pdf.reader import read_pdf

        return read_pdf(body)
    if sniff.is_office(body):
        from researchpack.read.documents.office import read_office

        return read_office(body)
    return _parse_text(_decode(body, fetched), fetched)


def screen(response: "httpx2.Response", head: bytes) -> None:
    """Given a body's first bytes, refuse it as `parse` would refuse the whole."""
    if b"%PDF-" in head:
        return
    start = Fetched(str(response.url), head, response.headers.get("content-type", ""))
    if sniff.is_office(head):
        if _is_named_archive(start) and not _DOCUMENT_PARTS.search(head):
            raise Final("an archive, not text")
    elif sniff.binary_kind(head) or sniff.is_garbage(head.decode("latin-1")):
        _decode(head, start)  # it may yet be UTF-16


def _is_named_archive(fetched: Fetched) -> bool:
    """A ZIP's list of contents is at its end, so its first bytes alone prove nothing."""
    is_zip = sniff.media_type(fetched) == "application/zip"
    return is_zip or sniff.suffix(fetched) in ("zip", "jar", "whl", "apk")


def _decode(body: bytes, fetched: Fetched) -> str:
    if kind := sniff.binary_kind(body):
        raise Final(f"{kind}, not text")
    text = decode(body, fetched.content_type)
    if sniff.is_garbage(text):
        raise Final("binary data, not text")
    return text


def _parse_text(text: str, fetched: Fetched) -> Document:
    if text.lstrip().startswith("{") and (notebook := read_notebook(text, fetched.url)):
        return notebook
    if fetched.code_language is not None:
        return Document(drop_inline_data(code_block(text.rstrip(), fetched.code_language)))
    match kind := sniff.text_kind(text, fetched):
        case "html":
            return _read_html(text, fetched)
        case "feed":
            from researchpack.read.documents.feed import read_feed

            return read_feed(text, fetched.url) or read_text(text)
        case "jats":
            from researchpack.read.documents.jats import read_jats

            return read_jats(text, fetched.url) or read_text(text)
        case "json":
            return read_json(text)
        case "markdown":
            return read_markdown(text)
        case "csv":
            return read_csv(text) or read_text(text)
        case "text":
            return read_text(text)
        case _:
            assert_never(kind)


def _read_html(html: str, fetched: Fetched) -> Document:
    from researchpack.read.html import extract_document
    from researchpack.read.signs import read_signs

    document = extract_document(html, fetched.url, with_links=fetched.with_links)
    if is_short(document):
        document = replace(document, signs=document.signs | read_signs(html))
    if _DOCUMENT_SUFFIX.fullmatch(suffix := sniff.suffix(fetched)):
        note = f"no {suffix.upper()} came back: this is the web page served at its address"
        return replace(document, notes=(*document.notes, note))
    return document
