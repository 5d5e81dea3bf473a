"""A page's rules, shading and pictures, which show its tables and what lies behind its text."""

from collections.abc import Iterable, Iterator
from ctypes import c_float, c_int, c_uint
from itertools import pairwise

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from researchpack.read.documents.pdf import native
from researchpack.read.documents.pdf.frame import Frame, Matrix
from researchpack.read.documents.pdf.grouping import covered, grouped
from researchpack.read.documents.pdf.types import Box, Drawing, Fill, bounds

Point = tuple[float, float]

THIN = 3.0  # points: a rectangle no thicker is a rule, and rules no farther apart touch
_LEVEL = 0.6  # points by which a rule's ends may differ
_MARK = 8.0  # points: a smaller shape is a letter or a chart's point
_MOST_SLANTS = 12
_MOST_SEGMENTS = 2000  # a longer path is a plot or a map


def read_drawing(page: pdfium.PdfPage, frame: Frame) -> Drawing:
    handle, reader = native.address(page.raw), _DrawingReader()
    count = pdfium.raw.FPDFPage_CountObjects(page)
    reader.read((native.page_object(handle, index) for index in range(count)), frame.matrix)
    drawing = reader.drawing
    drawing.across = joined(drawing.across)
    drawing.down = [flipped(rule) for rule in joined(map(flipped, drawing.down))]
    return drawing


def flipped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def joined(rules: Iterable[Box]) -> list[Box]:
    """Horizontal rules from the top down, with the pieces of each made one."""
    from_top = sorted(rules, key=lambda rule: rule.top)
    return [
        Box(left, level[0].top, right, level[0].top)
        for level in grouped(from_top, lambda level, rule: rule.top - level[0].top <= THIN / 2)
        for left, right in covered([(rule.left, rule.right) for rule in level], THIN / 2)
        if right - left > THIN
    ]


class _DrawingReader:
    def __init__(self) -> None:
        self.drawing = Drawing()
        self._layer = 0
        self._floats = native.Out(c_float, 6)
        self._colour = native.Out(c_uint, 4)
        self._mode = native.Out(c_int, 2)

    def read(self, objects: Iterable[int], matrix: Matrix) -> None:
        for handle in objects:
            self._layer += 1
            match native.object_type(handle):
                case pdfium.raw.FPDF_PAGEOBJ_TEXT:
                    self.drawing.layers[handle] = self._layer
                case pdfium.raw.FPDF_PAGEOBJ_PATH:
                    self._path(handle, matrix)
                case pdfium.raw.FPDF_PAGEOBJ_IMAGE:
                    if not self._rule(box := self._bounds(handle, matrix)):  # dvips draws them so
                        self.drawing.images.append(box)
                case pdfium.raw.FPDF_PAGEOBJ_FORM:
                    count = native.form_count(handle)
                    inner = [native.form_object(handle, index) for index in range(count)]
                    self.read(inner, self._matrix(handle).then(matrix))

    def _bounds(self, handle: int, matrix: Matrix) -> Box:
        native.object_bounds(handle, *self._floats.at[:4])
        return matrix.box(*self._floats.values[:4])

    def _matrix(self, handle: int) -> Matrix:
        native.object_matrix(handle, self._floats.at[0])
        return Matrix(*self._floats.values[:])

    def _path(self, handle: int, matrix: Matrix) -> None:
        box = self._bounds(handle, matrix)
        if self._rule(box):
            return
        extent = max(box.width, box.height)
        # A letter's outline has many segments for its size, and a table's rules have few.
        most = 10 if extent < 5 * _MARK else _MOST_SEGMENTS
        if extent < _MARK or native.path_count(handle) > most:
            self.drawing.curves.append(box)
            return
        native.path_mode(handle, *self._mode.at)
        filled, stroked = self._mode.values[:]
        outlines = list(self._outlines(handle, self._matrix(handle).then(matrix)))
        if not outlines or not all(outlines):
            self.drawing.curves.append(box)
            return
        native.fill_colour(handle, *self._colour.at)
        red, green, blue, alpha = self._colour.values[:]
        for points in outlines:
            xs, ys = zip(*points, strict=True)
            box = Box(min(xs), min(ys), max(xs), max(ys))
            if self._rule(box):
                continue
            if filled and alpha:
                self.drawing.fills.append(Fill(*bounds([box]), (red, green, blue), self._layer))
            if stroked:
                for (x0, y0), (x1, y1) in pairwise(points):
                    self._rule(Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))

    def _rule(self, box: Box) -> bool:
        """Note the box as a rule, if it is thin enough to be one."""
        width, height = box.width, box.height
        if min(width, height) > THIN:
            return False
        if width >= height:
            self.drawing.across.append(Box(box.left, box.y, box.right, box.y))
        else:
            self.drawing.down.append(Box(box.x, box.top, box.x, box.bottom))
        return True

    def _outlines(self, handle: int, matrix: Matrix) -> Iterator[list[Point]]:
        """The corners of each part of a path. An empty list ends a path that bends or slants."""
        points: list[Point] = []
        slants = 0
        x_at, y_at = self._floats.at[:2]
        for index in range(native.path_count(handle)):
            segment = native.path_segment(handle, index)
            native.segment_point(segment, x_at, y_at)
            x, y = matrix.point(*self._floats.values[:2])
            if native.segment_type(segment) == pdfium.raw.FPDF_SEGMENT_MOVETO:
                if points:
                    yield points
                points = []
            elif points:
                steps = abs(x - points[-1][0]), abs(y - points[-1][1])
                slants += min(steps) > _LEVEL
                # A box may have rounded corners.
                if slants > _MOST_SLANTS or (min(steps) > _LEVEL and max(steps) > 2 * THIN):
                    yield []
                    return
            points.append((x, y))
        yield points
