"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB files.

anydoc writes the Markdown. It shows hidden text, runs raised text into the line and marks no
slides, so each format's module edits the file before anydoc sees it.
"""

import io
import re
import zlib
from collections.abc import Callable
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

import anydoc
from lxml import etree

from researchpack.flow.errors import Final, Rejected, TooLarge
from researchpack.read.documents.office import epub, legacy, opendocument, sheets, slides, word
from researchpack.read.documents.office.package import BRACKET, STRIKE, Package, comments_note
from researchpack.read.limits import MAX_UNPACKED_BYTES, MAX_XML_DEPTH, MB
from researchpack.read.types import Document

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_ENCRYPTED = "the Office file is encrypted and needs a password"
_DAMAGED = "the Office file or archive is damaged or incomplete"
_TOO_DEEP = f"the Office file is nested deeper than the limit of {MAX_XML_DEPTH} levels"
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError)
_BOOKMARK = re.compile(r'^(?:<a id="[^"<>]*"></a>)+\n\n|(?<!\\)<a id="[^"<>]*"></a>', re.M)

_INNER_LINK = re.compile(r"(?<!\\)\[((?:[^\[\]\\\n]|\\.)*+)\]\(#[\w-]*\)")

_EDITORS: dict[str, Callable[[Package], None]] = {
    "docx": word.edit,
    "pptx": slides.edit,
    "xlsx": sheets.edit,
    "epub": epub.edit,
    **dict.fromkeys(("odt", "ods", "odp"), opendocument.edit),
}


def read_office(body: bytes) -> Document:
    try:
        if not body.startswith(b"PK"):
            return _read_legacy(body)
        with ZipFile(io.BytesIO(body)) as archive:
            return _read_package(body, archive)
    except anydoc.EncryptedError:
        raise Final(_ENCRYPTED) from None
    except anydoc.ResourceLimitError as error:
        if "depth" in error.limit:
            raise Final(_TOO_DEEP) from None
        raise TooLarge(f"the Office file is too large to read locally: {error}") from None
    except etree.XMLSyntaxError as error:
        raise Final(_TOO_DEEP if "depth" in str(error) else _DAMAGED) from None
    except (anydoc.ConvertError, expat.ExpatError, *_ZIP_ERRORS):
        raise Final(_DAMAGED) from None


def _read_package(body: bytes, archive: ZipFile) -> Document:
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise Final(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB} MB")
    kind = anydoc.format_from_bytes(body)
    if kind is None or kind not in _EDITORS:
        is_office = "[Content_Types].xml" in archive.namelist()
        raise Final(_DAMAGED if is_office else "an archive, not text")
    package = Package(archive)
    _EDITORS[kind](package)
    text = _markdown(package.repacked() or body, kind)
    title, author = package.property("title"), package.property("creator")
    notes = *package.notes, *comments_note(package.count_comments())
    return Document(text, kind, title, author, notes=notes)


def _read_legacy(body: bytes) -> Document:
    if _ENCRYPTED_STREAM in body:
        raise Final(_ENCRYPTED)
    if (kind := anydoc.format_from_bytes(body)) is None:
        raise Final("a damaged Office file, or not a DOC, PPT or XLS")
    body, notes = legacy.edit(body, kind)
    try:
        return Document(_markdown(body, kind), kind.replace("xlsx", "xls"), notes=notes)
    except (anydoc.UnsupportedError, anydoc.MalformedError):  # such as Word 95's
        raise Rejected(f"this {kind.upper()} file is too old or too damaged to read here") from None


def _markdown(body: bytes, kind: "anydoc.Format") -> str:
    text = anydoc.to_markdown_bytes(body, kind).replace(f"## {BRACKET}", "[").replace(BRACKET, "[")
    text = text.replace(2 * STRIKE, "").replace(STRIKE, "~~")
    if kind == "epub":  # its links within the book lead to bookmarks
        text = _INNER_LINK.sub(r"\1", text)
    return _BOOKMARK.sub("", text).strip()
