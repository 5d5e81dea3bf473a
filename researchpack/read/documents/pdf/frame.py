"""From PDF's coordinates to ours, in which most of the page's text runs from left to right."""

from collections import Counter
from ctypes import c_float
from dataclasses import dataclass
from typing import NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from researchpack.read.documents.pdf import native
from researchpack.read.documents.pdf.types import Box

_SAMPLES = 25


class Matrix(NamedTuple):
    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    def point(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, e, f = self
        return a * x + c * y + e, b * x + d * y + f

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        a, b, c, d, e, f = self
        x0, x1 = a * left + c * bottom + e, a * right + c * top + e
        y0, y1 = b * left + d * bottom + f, b * right + d * top + f
        if x0 > x1:
            x0, x1 = x1, x0
        return Box(x0, y0, x1, y1) if y0 < y1 else Box(x0, y1, x1, y0)

    def then(self, outer: "Matrix") -> "Matrix":
        a, b, c, d, e, f = self
        p, q, r, s, _, _ = outer
        return Matrix(
            a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, *outer.point(e, f)
        )


@dataclass(frozen=True)
class Frame:
    matrix: Matrix
    page: Box
    turns: int  # the quarter turns, clockwise, that set the text upright


def frame_of(page: pdfium.PdfPage, textpage: pdfium.PdfTextPage) -> Frame:
    """Go by the text itself: a table often lies on its side on a page that is not rotated."""
    handle, count, out = textpage.raw, textpage.count_chars(), native.Out(c_float, 6)
    votes: Counter[int] = Counter()
    for index in range(0, count, count // _SAMPLES + 1):
        if native.char_code(handle, index) > 32 and native.char_matrix(handle, index, out.at[0]):
            a, b = out.values[:2]
            votes[(0 if a > 0 else 2) if abs(a) >= abs(b) else (1 if b > 0 else 3)] += 1
    return turned_frame(page, votes.most_common(1)[0][0] if votes else page.get_rotation() // 90)


def turned_frame(page: pdfium.PdfPage, turns: int) -> Frame:
    left, bottom, right, top = edges = page.get_bbox()
    matrix = (
        Matrix(1, 0, 0, -1, -left, top),
        Matrix(0, 1, 1, 0, -bottom, -left),
        Matrix(-1, 0, 0, 1, right, -bottom),
        Matrix(0, -1, -1, 0, top, right),
    )[turns]
    return Frame(matrix, matrix.box(*edges), turns)
