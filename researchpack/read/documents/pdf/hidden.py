"""Text that a reader of the page cannot see: unpainted, tiny, covered or in the paper's colour.

The page's objects only raise the suspicion. Clipping and transparency can mislead, so a word in
doubt is dropped only if a picture of the page is blank where it stands.
"""

import math
from itertools import groupby
from operator import attrgetter
from typing import TypeVar

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from researchpack.read.documents.pdf.frame import Frame
from researchpack.read.documents.pdf.picture import Picture
from researchpack.read.documents.pdf.types import Box, Colour, Drawing, Fill, Word

_TINY = 1.5  # points, on a page of ordinary size
_PAGE_HEIGHT = 800
_CONTRAST = 16  # of 255
_WHITE = (255, 255, 255)
_DPI = 100
_MOST_FILLS = 1000
_MOST_IMAGES = 100

Shape = TypeVar("Shape", bound=Box)


def visible(words: list[Word], drawing: Drawing, page: pdfium.PdfPage, frame: Frame) -> list[Word]:
    smallest = _TINY * min(1, frame.page.height / _PAGE_HEIGHT)
    styles = [style for style, _ in groupby(map(attrgetter("style"), words))]
    pale = {colour for colour in {style.colour for style in styles} if _alike(colour, _WHITE)}
    if not (drawing.fills or pale) and all(x.painted and x.size >= smallest for x in styles):
        return words  # the usual case
    images = _largest(drawing.images, _MOST_IMAGES)
    unpainted = [word for word in words if not word.style.painted]
    mostly_unpainted = 2 * len(unpainted) > len(words)
    if mostly_unpainted and _is_pictured(unpainted[len(unpainted) // 2], images):
        return words  # a scan's OCR layer
    fills = sorted(_largest(drawing.fills, _MOST_FILLS), key=lambda fill: -fill.layer)
    level_with: dict[float, list[Fill]] = {}
    picture: Picture | None = None
    kept = []
    for word in words:
        if word.style.size < smallest:
            continue
        if word.style.painted:
            if word.baseline not in level_with:
                y = word.y
                level_with[word.baseline] = [f for f in fills if f.top <= y <= f.bottom]
            near = level_with[word.baseline]
            doubtful = (bool(near) or word.style.colour in pale) and _blends_in(word, near, images)
        elif mostly_unpainted or _is_pictured(word, images):
            doubtful = True  # it may stand for letters that are drawn as a picture
        else:
            continue
        if doubtful:
            picture = picture or Picture(page, frame, _DPI)
            if picture.contrast(word) < _CONTRAST:
                continue
        kept.append(word)
    return kept


def _largest(shapes: list[Shape], count: int) -> list[Shape]:
    return sorted(shapes, key=lambda shape: -shape.width * shape.height)[:count]


def _is_pictured(word: Word, images: list[Box]) -> bool:
    return any(image.holds(word) for image in images)


def _blends_in(word: Word, fills: list[Fill], images: list[Box]) -> bool:
    """The fills are those level with the word, from the topmost down."""
    colour = word.style.colour
    for fill in fills:
        if fill.left <= word.x <= fill.right:
            if fill.layer > word.layer:
                return True
            return _alike(colour, fill.colour) and not _is_pictured(word, images)
    return _alike(colour, _WHITE) and not _is_pictured(word, images)


def _alike(one: Colour, other: Colour) -> bool:
    return math.dist(one, other) < 2 * _CONTRAST
