"""Opens a PDF and reads its pages. Times are on the wall clock, which all processes share."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from researchpack.flow.errors import Final
from researchpack.read.documents.pdf import tesseract
from researchpack.read.documents.pdf.document import assemble
from researchpack.read.documents.pdf.ocr import recognise
from researchpack.read.documents.pdf.page import read_page, skim_page
from researchpack.read.documents.pdf.types import PdfOutline, PdfPage
from researchpack.read.limits import MAX_PAGES
from researchpack.read.types import Document

_PLACEHOLDER_TITLE = re.compile(r"^untitled\b|^Microsoft \w+ - |\.(docx?|dvi|indd|pdf|tex)$", re.I)


def read_pdf(body: bytes) -> Document:
    """All of it in this process. `spread.read_pdf` shares the same work among several."""
    with opened(body) as pdf:
        outline = outline_of(pdf)
        pages = read_pages(pdf, range(len(pdf)))
        unread = [index for index, page in pages.items() if page.source == "unread"]
        scans, seconds = tesseract.plan(unread, outline.pages)
        pages |= recognise_pages(pdf, scans, time.time() + seconds)
    return assemble(outline, list(pages.values()))


def read_pages(
    pdf: pdfium.PdfDocument, indexes: Iterable[int], until: float = math.inf
) -> dict[int, PdfPage]:
    return {i: (read_page if time.time() < until else skim_page)(pdf, i) for i in indexes}


def recognise_pages(
    pdf: pdfium.PdfDocument, indexes: Iterable[int], until: float
) -> dict[int, PdfPage]:
    """Those of the pages that OCR could read in time."""
    return {index: page for index in indexes if (page := recognise(pdf, index, until))}


@contextmanager
def opened(body: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with closing(pdfium.PdfDocument(body)) as pdf:
            if pdf.get_formtype() == pdfium.raw.FORMTYPE_ACRO_FORM:
                pdf.init_forms()
            yield pdf
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Final("the PDF is encrypted and needs a password") from None
        raise Final("the PDF is damaged or incomplete") from None


def outline_of(pdf: pdfium.PdfDocument) -> PdfOutline:
    if len(pdf) > MAX_PAGES:
        raise Final(f"the PDF has {len(pdf):,} pages, over the limit of {MAX_PAGES:,}")
    bookmarks = defaultdict(list)
    for bookmark in pdf.get_toc():
        with suppress(UnicodeDecodeError):
            if place := bookmark.get_dest():
                level = min(bookmark.level + 1, 6)
                bookmarks[place.get_index()].append((bookmark.get_title(), level))
    title = _metadata(pdf, "Title")
    title = None if title and _PLACEHOLDER_TITLE.search(title) else title
    return PdfOutline(len(pdf), title, _metadata(pdf, "Author"), dict(bookmarks))


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str | None:
    try:
        return " ".join(pdf.get_metadata_value(key).split()) or None
    except UnicodeDecodeError:
        return None
