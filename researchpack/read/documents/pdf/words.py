"""A page's words, each with its place and style. All text that we give comes from here."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_double, c_float, c_uint, create_string_buffer
from itertools import groupby, repeat

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from researchpack.read.documents.pdf import native
from researchpack.read.documents.pdf.characters import ACCENTED, accented, letters
from researchpack.read.documents.pdf.direction import RIGHT_TO_LEFT, as_they_stand
from researchpack.read.documents.pdf.frame import Frame
from researchpack.read.documents.pdf.types import ASCENT, DESCENT, Box, Style, Word, bounds

_SPACES = " \t\r\n\xa0\u2002\u2003\u2009\u3000"
_WORD = re.compile(f"[^{_SPACES}\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
_SUBSET = re.compile(r"^[A-Z]{6}\+")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|[-.]bd?\b|^(cm|sf|ec)\w*bx|^cmb\d", re.I)
_ITALIC = re.compile(r"ital|obli|[-.]it?\b|^(cm|sf|ec)(bx)?(ti|sl|mi)", re.I)
_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monl|typewriter|^(cm|sf|ec|tx)\w*tt", re.I
)
_ITALIC_FLAG = 64
_UNPAINTED = (pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.raw.FPDF_TEXTRENDERMODE_CLIP)
_SLANT = 0.2  # a line that climbs by more than this runs in another direction


def read_words(textpage: pdfium.PdfTextPage, frame: Frame, layers: dict[int, int]) -> list[Word]:
    """The words inside the page's edges, in the order in which they are drawn."""
    words = _Reader(textpage, frame).read(layers)
    _measure_nameless_fonts(words)
    width, height = frame.page.right, frame.page.bottom
    return [w for w in words if w.right > 0 < w.bottom and w.left < width and w.top < height]


class _Reader:
    def __init__(self, textpage: pdfium.PdfTextPage, frame: Frame) -> None:
        self._page = textpage.raw
        self._matrix = frame.matrix
        self._far_side = (2, 1, 0, 3)[frame.turns]  # of PDFium's left, top, right and bottom
        self._floats = native.Out(c_float, 6)
        self._origin = native.Out(c_double, 2)
        self._colour = native.Out(c_uint, 4)
        self._fonts: dict[int, tuple[str, bool, bool, bool]] = {}
        self._styles: dict[tuple[float, ...], tuple[Style, bool]] = {}
        count = textpage.count_chars()
        self._text: str = textpage.get_text_range()
        if len(self._text) != count:  # it leaves some codes out, and we need one for each index
            codes = map(native.char_code, repeat(self._page), range(count))
            self._text = "".join(chr(min(code, 0x10FFFF)) for code in codes)

    def read(self, layers: dict[int, int]) -> list[Word]:
        text, words = self._text, list[Word]()
        has_right_to_left, has_accents = RIGHT_TO_LEFT.search(text), ACCENTED.search(text)
        current, layer, style, turned = None, 0, Style(0), False
        size = ascent = descent = 0.0
        for start, end, handle in self._runs():
            if handle != current:
                current, layer = handle, layers.get(handle, 0)
                style, turned = self._style(handle, start)
                size, ascent, descent = style.size, ASCENT * style.size, DESCENT * style.size
            spaced = start == 0 or text[start - 1] in _SPACES
            if turned or has_right_to_left:
                word = self._unusual(start, end, style, turned)
                word.spaced, word.layer = spaced, layer
                _append(words, word)
                continue
            left, right, baseline = self._extent(start, end - 1)
            parts = [(start, end, left, right)]
            if end - start == 2 and (not spaced or text[end : end + 1] not in _SPACES):
                # Ghostscript draws a space by spreading the two letters around it.
                parts = self._spread(start, end, 0.2 * size)
            elif not 0 < right - left < 1.1 * size * (end - start):
                parts = self._spread(start, end, size)
            for first, last, left, right in parts:
                codes = text[first:last]
                if has_accents and ACCENTED.search(codes):
                    codes = self._with_accents(first, last)
                top, bottom, shown = (
                    baseline - ascent,
                    baseline + descent,
                    letters(codes, style.font),
                )
                word = Word(left, top, right, bottom, shown, baseline, style, first, spaced, layer)
                if spaced:
                    words.append(word)
                else:
                    _append(words, word)
        return [word for word in words if not word.text.isspace()]

    def _runs(self) -> Iterator[tuple[int, int, int]]:
        """The start and end of each word, or of each part of it that is one text object."""
        page, object_at, handle = self._page, native.char_object, None
        for match in _WORD.finditer(self._text):
            start, end = match.span()
            before, handle = handle, object_at(page, end - 1)
            if handle == before or end - start == 1 or handle == object_at(page, start):
                yield start, end, handle
                continue
            for handle, run in groupby(map(object_at, repeat(page), range(start, end))):
                length = len(list(run))
                yield start, start + length, handle
                start += length

    def _extent(self, first: int, last: int) -> tuple[float, float, float]:
        """The left, right and baseline of the characters from first to last."""
        a, b, c, d, e, f = self._matrix
        origin, box = self._origin, self._floats
        native.char_origin(self._page, first, origin.at[0], origin.at[1])
        native.char_box(self._page, last, box.at[0])
        x, y = origin.values[0], origin.values[1]
        return a * x + c * y + e, (a + c) * box.values[self._far_side] + e, b * x + d * y + f

    def _spread(self, start: int, end: int, gap: float) -> list[tuple[int, int, float, float]]:
        """Split characters that have no space among them and yet stand far apart, as cells may."""
        parts: list[tuple[int, int, float, float]] = []
        for index in range(start, end):
            left, right, _ = self._extent(index, index)
            if parts and (left - parts[-1][3] < gap and parts[-1][2] - right < gap):
                first, _, before, after = parts.pop()
                parts.append((first, index + 1, min(before, left), max(after, right)))
            else:
                parts.append((index, index + 1, left, right))
        return parts

    def _with_accents(self, start: int, end: int) -> str:
        """TeX draws an accent, and then goes back to draw its letter under it."""

        def combined(pair: re.Match[str]) -> str:
            index = start + pair.start()
            left, right, _ = self._extent(index, index)
            under = self._extent(index + 1, index + 1)[0] < (left + right) / 2
            return accented(pair[2], pair[1]) if under else pair[0]

        return ACCENTED.sub(combined, self._text[start:end])

    def _unusual(self, start: int, end: int, style: Style, turned: bool) -> Word:
        """A word that is turned or may run from right to left, measured character by character."""
        boxes = []
        for index in range(start, end):
            native.char_box(self._page, index, self._floats.at[0])
            boxes.append(self._matrix.box(*self._floats.values[:4]))
        left, top, right, bottom = bounds(boxes)
        codes = self._text[start:end]
        text, baseline = letters(codes, style.font), bottom
        if not turned:
            text, baseline = as_they_stand(codes, boxes, style.font), self._extent(start, start)[2]
            top, bottom = baseline - ASCENT * style.size, baseline + DESCENT * style.size
        return Word(left, top, right, bottom, text, baseline, style, start, turned=turned)

    def _style(self, handle: int, index: int) -> tuple[Style, bool]:
        """The style of a text object, and whether it is turned against the page's other text."""
        native.char_matrix(self._page, index, self._floats.at[0])
        coloured = native.fill_colour(handle, *self._colour.at)
        key = (
            native.text_font(handle),
            native.text_mode(handle),
            native.char_size(self._page, index),
            *self._floats.values[:4],
            *(self._colour.values[:] if coloured else (0, 0, 0, 255)),
        )
        if key not in self._styles:
            font, mode, size, a, b, c, d, red, green, blue, alpha = key
            name, bold, italic, monospaced = self._font(font)
            outlined = mode in (1, 2)
            style = Style(
                round(abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1), 1) or 0.1,
                name,
                bold or outlined,
                italic,
                monospaced,
                (red, green, blue),
                painted=mode not in _UNPAINTED and (alpha > 0 or outlined),
            )
            frame = self._matrix
            along, up = frame.a * a + frame.c * b, frame.b * a + frame.d * b
            self._styles[key] = style, abs(up) > _SLANT * along
        return self._styles[key]

    def _font(self, font: int) -> tuple[str, bool, bool, bool]:
        if font not in self._fonts:
            buffer = create_string_buffer(256)
            native.font_name(font, buffer, len(buffer))
            name = _SUBSET.sub("", buffer.value.decode(errors="replace"))
            italic = bool(_ITALIC.search(name) or max(native.font_flags(font), 0) & _ITALIC_FLAG)
            self._fonts[font] = (
                name,
                bool(_BOLD.search(name)),
                italic,
                bool(_MONOSPACED.search(name)),
            )
        return self._fonts[font]


def _append(words: list[Word], word: Word) -> None:
    """Add a word, or lengthen the last one if this goes on from it."""
    last = words[-1] if words else None
    if last and last.style == word.style and last.turned == word.turned:
        size, gap = word.style.size, -last.overlap(word)
        if word.turned:
            goes_on = _in_line(last, word, size)
        else:
            level = abs(last.baseline - word.baseline) < 0.1 * size
            to_the_right = (
                word.right > last.right - 0.1 * size and word.left > last.left - 0.1 * size
            )
            goes_on = not word.spaced and level and gap < 0.15 * size and to_the_right
        if goes_on:
            last.text += " " * word.spaced + word.text
            last.left, last.right = min(last.left, word.left), max(last.right, word.right)
            if word.turned:
                last.top, last.bottom = min(last.top, word.top), max(last.bottom, word.bottom)
            return
    words.append(word)


def _in_line(last: Box, word: Box, size: float) -> bool:
    """Whether a turned word follows the last, and is not in the next line beside it."""
    shared_height = min(last.bottom, word.bottom) - max(last.top, word.top)
    return last.overlap(word) > size / 2 and shared_height > -size


def _measure_nameless_fonts(words: list[Word]) -> None:
    """A Type 3 font has no name, and may draw its letters at any scale, whatever its size says."""
    by_style = defaultdict(list)
    for word in words:
        if not word.style.font and not word.turned:
            by_style[word.style].append(word)
    for style, own in by_style.items():
        size = 2 * sum(word.width for word in own) / sum(len(word.text) for word in own)
        if size > 0 and not 0.4 < size / style.size < 2.5:
            measured = style._replace(size=float(round(size) or 1))
            for word in own:
                word.style = measured
                word.top, word.bottom = (
                    word.baseline - ASCENT * size,
                    word.baseline + DESCENT * size,
                )
