"""A page in shades of grey, upright, as OCR and the test for hidden text need it."""

import math

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from researchpack.read.documents.pdf.frame import Frame
from researchpack.read.documents.pdf.types import Box

_MOST_PIXELS = 16_000_000


class Picture:
    def __init__(self, page: pdfium.PdfPage, frame: Frame, dpi: int) -> None:
        area = max(frame.page.width * frame.page.height, 1)
        self.scale = min(dpi / 72, math.sqrt(_MOST_PIXELS / area))  # pixels a point
        rotation = (90 * frame.turns - page.get_rotation()) % 360
        bitmap = page.render(self.scale, rotation, grayscale=True)
        self._width, self._height, self._stride = bitmap.width, bitmap.height, bitmap.stride
        self._pixels = bytes(bitmap.buffer)

    def contrast(self, box: Box) -> int:
        """The greatest difference in shade along any row of pixels in the box."""
        # The margins keep out the edge of whatever covers the box.
        left, right = math.ceil(box.left * self.scale) + 1, math.floor(box.right * self.scale) - 1
        if right - left < 4:
            left, right = left - 2, right + 2
        top, bottom = round(box.top * self.scale), round(box.bottom * self.scale)
        rows = [self._row(y)[max(left, 0) : right] for y in range(max(top, 0), bottom + 1)]
        return max((max(row) - min(row) for row in rows if row), default=0)

    def pgm(self) -> bytes:
        header = f"P5 {self._width} {self._height} 255\n".encode()
        return header + b"".join(map(self._row, range(self._height)))

    def _row(self, y: int) -> bytes:
        return self._pixels[y * self._stride : y * self._stride + self._width]
