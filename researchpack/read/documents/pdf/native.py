"""The PDFium functions that are called for each word or shape, bound to plain addresses.

pypdfium2's own bindings check and wrap every handle, which takes longer than the calls do.
"""

import ctypes
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice, repeat
from typing import Any, cast

import pypdfium2.raw as raw  # type: ignore[import-untyped]


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def _bind(function: Any) -> Callable[..., Any]:
    kinds = [
        ctypes.c_void_p if hasattr(kind, "contents") else kind
        for kind in (function.restype, *function.argtypes)
    ]
    return ctypes.PYFUNCTYPE(*kinds)(address(function))


def _bind_unchecked(function: Any) -> Callable[..., Any]:
    """Quicker still, but each pointer must be a ctypes object: an int is cut to 32 bits."""
    bound: Any = _bind(function)
    bound.argtypes = None
    return cast(Callable[..., Any], bound)


char_code = _bind_unchecked(raw.FPDFText_GetUnicode)
_char_box = _bind(raw.FPDFText_GetLooseCharBox)
_char_ink = _bind(raw.FPDFText_GetCharBox)
_char_origin = _bind(raw.FPDFText_GetCharOrigin)
char_matrix = _bind_unchecked(raw.FPDFText_GetMatrix)
char_object = _bind_unchecked(raw.FPDFText_GetTextObject)
char_size = _bind_unchecked(raw.FPDFText_GetFontSize)
text_font = _bind(raw.FPDFTextObj_GetFont)
text_mode = _bind(raw.FPDFTextObj_GetTextRenderMode)
font_name = _bind(raw.FPDFFont_GetBaseFontName)
font_flags = _bind(raw.FPDFFont_GetFlags)
page_object = _bind(raw.FPDFPage_GetObject)
form_count = _bind(raw.FPDFFormObj_CountObjects)
form_object = _bind(raw.FPDFFormObj_GetObject)
object_type = _bind(raw.FPDFPageObj_GetType)
object_bounds = _bind(raw.FPDFPageObj_GetBounds)
object_matrix = _bind(raw.FPDFPageObj_GetMatrix)
fill_colour = _bind(raw.FPDFPageObj_GetFillColor)
path_mode = _bind(raw.FPDFPath_GetDrawMode)
path_count = _bind(raw.FPDFPath_CountSegments)
path_segment = _bind(raw.FPDFPath_GetPathSegment)
segment_type = _bind(raw.FPDFPathSegment_GetType)
segment_point = _bind(raw.FPDFPathSegment_GetPoint)


def origins(textpage: int, indexes: Sequence[int]) -> tuple[list[float], list[float]]:
    """The x and the y of each character. `map` makes the calls with no loop in Python."""
    xs, ys = (array("d", bytes(8 * len(indexes))) for _ in range(2))
    list(map(_char_origin, repeat(textpage), indexes, _slots(xs, 8), _slots(ys, 8)))
    return xs.tolist(), ys.tolist()


def boxes(textpage: int, indexes: Sequence[int]) -> list[float]:
    """The left, top, right and bottom of each character, one after another."""
    edges = array("f", bytes(16 * len(indexes)))
    list(map(_char_box, repeat(textpage), indexes, _slots(edges, 16)))
    return edges.tolist()


def is_aloft(textpage: int, index: int) -> bool:
    """Whether an upright character's shape lies well above its baseline."""
    numbers = array("d", bytes(48))
    at = list(islice(_slots(numbers, 8), 6))
    _char_ink(textpage, index, *at[:4])
    _char_origin(textpage, index, *at[4:])
    _, _, bottom, top, _, baseline = numbers
    return 0 < 0.4 * (top - bottom) < bottom - baseline


def _slots(numbers: "array[float]", size: int) -> Iterator[int]:
    return count(numbers.buffer_info()[0], size)


class Out:
    """Room for the numbers that a function returns through pointers: pass `at`, read `values`."""

    def __init__(self, kind: Any, length: int) -> None:
        self.values = (kind * length)()
        self.at = [ctypes.byref(self.values, ctypes.sizeof(kind) * n) for n in range(length)]
