"""Reads a page from its picture. The words then go through the same layout as any others."""

import time
from contextlib import closing
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from researchpack.read.documents.pdf import tesseract
from researchpack.read.documents.pdf.frame import turned_frame
from researchpack.read.documents.pdf.layout import lay_out
from researchpack.read.documents.pdf.picture import Picture
from researchpack.read.documents.pdf.types import Box, Drawing, PdfPage, Style, Word, word_at

_DPI = 250
# Of 100. A photograph, a page on its side or a script that is not installed scores less.
_LEAST_CONFIDENCE = 65
_SAME_SIZE = 1.35  # lines of one size measure so much apart, by which letters they have
_DESCENDING = frozenset("gjpqyQ,;()[]/")


class _Found(NamedTuple):
    line: tuple[str, ...]
    box: Box
    confidence: float
    text: str


def recognise(pdf: pdfium.PdfDocument, index: int, until: float) -> PdfPage | None:
    """None if there is no time, or no text that Tesseract is sure enough of."""
    for turns in (0, 1, 3, 2):
        if time.time() >= until:
            return None
        try:
            with closing(pdf[index]) as page:
                frame = turned_frame(page, (page.get_rotation() // 90 + turns) % 4)
                picture = Picture(page, frame, _DPI)
        except pdfium.PdfiumError:
            return None
        table = tesseract.run(picture.pgm(), round(72 * picture.scale), until - time.time())
        found = _found(table, picture.scale)
        if not found or (len(found) < 20 and not _is_legible(found)):
            return None
        if _is_legible(found):
            return PdfPage(lay_out(_words(found), Drawing()), frame.page.height, "ocr")
    return None


def _found(table: str, scale: float) -> list[_Found]:
    found = []
    for row in table.splitlines()[1:]:
        _, _, block, paragraph, line, _, *place, confidence, text = row.split("\t")
        if text.strip() not in ("", "|"):  # a table's rule is read as a bar
            left, top, width, height = (int(pixels) / scale for pixels in place)
            box = Box(left, top, left + width, top + height)
            found.append(_Found((block, paragraph, line), box, float(confidence), text.strip()))
    return found


def _is_legible(found: list[_Found]) -> bool:
    """Tesseract reads lines that run down the page too, but then their words are tall."""
    long = [word.box for word in found if len(word.text) > 3]
    upright = 2 * sum(box.width > box.height for box in long) >= len(long)
    return upright and fmean(word.confidence for word in found) >= _LEAST_CONFIDENCE


def _words(found: list[_Found]) -> list[Word]:
    """All the words of a line get one baseline and size, although a scan is a little askew."""
    lines = [list(line) for _, line in groupby(found, key=lambda word: word.line)]
    tilt = median([_tilt(line) for line in lines if len(line) > 4] or [0])
    sizes = [_size(line) for line in lines]
    usual = median(size for size, line in zip(sizes, lines, strict=True) for _ in line)
    words: list[Word] = []
    for line, size in zip(lines, sizes, strict=True):
        style = Style(round(usual if size < _SAME_SIZE * usual else size) or 1, "OCR")
        baseline = median(word.box.bottom - tilt * word.box.x for word in _standing(line))
        for _, box, _, text in line:
            left, right = box.left + tilt * baseline, box.right + tilt * baseline
            order = words[-1].order + len(words[-1].text) + 1 if words else 0
            words.append(word_at(text, style, order, left, right, baseline))
    return words


def _standing(line: list[_Found]) -> list[_Found]:
    """The words that reach no lower than the baseline, if there are any."""
    return [word for word in line if _DESCENDING.isdisjoint(word.text)] or line


def _tilt(line: list[_Found]) -> float:
    first, last = _standing(line)[0].box, _standing(line)[-1].box
    return (last.bottom - first.bottom) / (last.x - first.x) if last.x > first.x else 0


def _size(line: list[_Found]) -> float:
    heights = sorted(word.box.height for word in _standing(line))
    share = 0.7 if _DESCENDING.isdisjoint(_standing(line)[0].text) else 0.9  # of the size
    return heights[len(heights) * 3 // 4] / share
