"""Reads one page from its own text."""

from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from researchpack.read.documents.pdf.annotations import annotate
from researchpack.read.documents.pdf.characters import letters
from researchpack.read.documents.pdf.drawing import read_drawing
from researchpack.read.documents.pdf.frame import frame_of
from researchpack.read.documents.pdf.hidden import visible
from researchpack.read.documents.pdf.layout import lay_out
from researchpack.read.documents.pdf.types import (
    BREAK,
    UNMAPPED,
    Box,
    Drawing,
    PdfBlock,
    PdfPage,
    Style,
    Word,
)
from researchpack.read.documents.pdf.words import read_words

_STAMP_CHARS = 100  # a scan often carries a line of real text, such as "Downloaded from ..."
_STAMP_SIZE = 16
_OUTLINED_LETTERS = 200  # so many shapes and no text: the letters may be drawn as shapes


def read_page(pdf: pdfium.PdfDocument, index: int) -> PdfPage:
    try:
        with closing(pdf[index]) as page:
            return _read(page)
    except pdfium.PdfiumError:
        return PdfPage(source="unread")


def _read(page: pdfium.PdfPage) -> PdfPage:
    textpage = page.get_textpage()
    frame = frame_of(page, textpage)
    drawing = read_drawing(page, frame)
    drawn = read_words(textpage, frame, drawing.layers)
    words = visible(drawn, drawing, page, frame)
    hid_text = len(words) < len(drawn)
    annotate(words, page, frame)
    text = "".join([word.text for word in words])
    if UNMAPPED in text and _is_garbled(words, text):
        return PdfPage(source="unread")
    is_scan = len(text) < _STAMP_CHARS and _is_scan(words, drawing, frame.page)
    return PdfPage(
        lay_out(words, drawing), frame.page.height, "unread" if is_scan else "text", hid_text
    )


def skim_page(pdf: pdfium.PdfDocument, index: int) -> PdfPage:
    """The page's lines as they are drawn, in a quarter of the time, for when time has run out."""
    try:
        with closing(pdf[index]) as page:
            text = page.get_textpage().get_text_bounded().replace("\x02", BREAK)
    except pdfium.PdfiumError:
        return PdfPage(source="unread")
    parts = (part.replace("\t", " ").split(BREAK) for part in text.split("\r\n"))
    text = "\n".join(BREAK.join(letters(x, "") for x in part) for part in parts).strip()
    blocks = [PdfBlock(0, 0, 0, 0, "plain", text, Style(10), 0, text.count("\n") + 1)]
    return PdfPage(blocks if text else [], source="hurried")


def _is_garbled(words: list[Word], text: str) -> bool:
    """A font that names no letters gives its glyphs' numbers, some of which pass for letters."""
    spoilt = sum(len(word.text) for word in words if word.text.count(UNMAPPED) > 2)
    return 2 * max(spoilt, text.count(UNMAPPED)) > len(text)


def _is_scan(words: list[Word], drawing: Drawing, page: Box) -> bool:
    if not words:
        return bool(drawing.images) or len(drawing.curves) > _OUTLINED_LETTERS
    if any(word.style.size > _STAMP_SIZE for word in words):
        return False  # a cover or a slide, with its title over a picture
    return sum(x.width * x.height for x in drawing.images) > 0.8 * page.width * page.height
