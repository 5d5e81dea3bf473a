"""A page's words, each with its place and style. All text that we give comes from here."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from ctypes import c_float, c_uint, create_string_buffer
from itertools import groupby, repeat

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from researchpack.read.documents.pdf import native
from researchpack.read.documents.pdf.characters import ACCENTED, accented, letters, mend_cyrillic
from researchpack.read.documents.pdf.direction import RIGHT_TO_LEFT, as_they_stand
from researchpack.read.documents.pdf.frame import Frame
from researchpack.read.documents.pdf.types import ASCENT, DESCENT, Box, Style, Word, bounds, word_at

_SPACES = " \t\r\n\xa0\u2002\u2003\u2009\u3000"
_WORD = re.compile(f"[^{_SPACES}\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
# The numbers that may be a note's mark or a power: after a word or after 10, or first in a line.
_ATTACHED_NUMBER = re.compile(
    r"[0-9](?:(?<=[^\W\d].)|(?<=[a-z][.,].)|(?<=\b10.)|(?<=10[-−].)|(?<=\n.)(?=\d*[A-Z]))[0-9]*"
)
_SUBSET = re.compile(r"^[A-Z]{6}\+")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|[-.]bd?\b|^(cm|sf|ec)\w*bx|^cmb\d", re.I)
_ITALIC = re.compile(r"ital|obli|[-.]it?\b|^(cm|sf|ec)(bx)?(ti|sl|mi)", re.I)
_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monl|typewriter|^(cm|sf|ec|tx)\w*tt", re.I
)
_ITALIC_FLAG = 64
_UNPAINTED = (pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.raw.FPDF_TEXTRENDERMODE_CLIP)
_FAINTEST = 5  # opacity, of 255
_SLANT = 0.2  # a line that climbs by more than this runs in another direction


def read_words(textpage: pdfium.PdfTextPage, frame: Frame, layers: dict[int, int]) -> list[Word]:
    """The words inside the page's edges, in the order in which they are drawn."""
    reader = _WordReader(textpage, frame)
    words = reader.read(layers)
    _measure_nameless_fonts(words)
    mend_cyrillic(words, reader.text)
    width, height = frame.page.right, frame.page.bottom
    return [w for w in words if w.right > 0 and w.bottom > 0 and w.left < width and w.top < height]


class _WordReader:
    def __init__(self, textpage: pdfium.PdfTextPage, frame: Frame) -> None:
        self._page = textpage.raw
        self._address = native.address(textpage.raw)
        self._matrix = frame.matrix
        self._far_side = (2, 1, 0, 3)[frame.turns]  # of PDFium's left, top, right and bottom
        self._floats = native.Out(c_float, 6)
        self._colour = native.Out(c_uint, 4)
        self._fonts: dict[int, tuple[str, bool, bool, bool]] = {}
        self._styles: dict[tuple[float, ...], tuple[Style, bool]] = {}
        count = textpage.count_chars()
        self.text: str = textpage.get_text_range()
        if len(self.text) != count:  # it leaves some codes out, and we need one for each index
            codes = map(native.char_code, repeat(self._page), range(count))
            self.text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        self.text = _ATTACHED_NUMBER.sub(self._superiors, self.text)
        self._has_accents = bool(ACCENTED.search(self.text))

    def read(self, layers: dict[int, int]) -> list[Word]:
        text, words, runs = self.text, list[Word](), list(self._runs())
        has_right_to_left = RIGHT_TO_LEFT.search(text)
        extents = self._extents([run[0] for run in runs], [run[1] - 1 for run in runs])
        current, layer, style, turned = None, 0, Style(0), False
        ascent = descent = 0.0
        for (start, end, handle), (left, right, baseline) in zip(runs, extents, strict=True):
            if handle != current:
                current, layer = handle, layers.get(handle, 0)
                style, turned = self._style(handle, start)
                ascent, descent = ASCENT * style.size, DESCENT * style.size
            spaced, codes = start == 0 or text[start - 1] in _SPACES, text[start:end]
            top, bottom = baseline - ascent, baseline + descent
            word = Word(left, top, right, bottom, codes, baseline, style, start, spaced, layer)
            if turned or has_right_to_left:
                self._measure(word, turned)
                _append(words, word)
            elif not 0 < right - left < 1.1 * style.size * (end - start):
                for part in self._parts(word, gap=style.size):
                    _append(words, part)
            elif end - start == 2 and (not spaced or text[end : end + 1] not in _SPACES):
                # Ghostscript draws a space by spreading the two letters around it.
                for part in self._parts(word, gap=0.2 * style.size):
                    _append(words, part)
            elif spaced and codes.isalnum() and codes.isascii():
                words.append(word)  # the usual case
            else:
                word.text = self._letters(start, end, style)
                _append(words, word)
        return [word for word in words if not word.text.isspace()]

    def _superiors(self, number: re.Match[str]) -> str:
        """A font's own raised figures pass for plain ones in all but their shape."""
        native.char_matrix(self._page, number.start(), self._floats.at[0])
        across, up = self._floats.values[:2]
        if abs(up) > 0.01 * across:
            return number[0]  # its baseline is not level
        digits = enumerate(number[0], number.start())
        return "".join(
            "⁰¹²³⁴⁵⁶⁷⁸⁹"[int(digit)] if native.is_aloft(self._address, index) else digit
            for index, digit in digits
        )

    def _runs(self) -> Iterator[tuple[int, int, int]]:
        """The start and end of each word, or of each part of it that is one text object."""
        page, object_at, handle = self._page, native.char_object, None
        for match in _WORD.finditer(self.text):
            start, end = match.span()
            before, handle = handle, object_at(page, end - 1)
            if handle == before or end - start == 1 or handle == object_at(page, start):
                yield start, end, handle
                continue
            for handle, run in groupby(map(object_at, repeat(page), range(start, end))):
                length = len(list(run))
                yield start, start + length, handle
                start += length

    def _extents(
        self, firsts: Sequence[int], lasts: Sequence[int]
    ) -> list[tuple[float, float, float]]:
        """The left, right and baseline of each run of characters, from a first to a last."""
        a, b, c, d, e, f = self._matrix
        xs, ys = native.origins(self._address, firsts)
        ends = native.boxes(self._address, lasts)[self._far_side :: 4]
        return [
            (a * x + c * y + e, (a + c) * end + e, b * x + d * y + f)
            for x, y, end in zip(xs, ys, ends, strict=True)
        ]

    def _parts(self, word: Word, gap: float) -> list[Word]:
        """Split characters that have no space among them and yet stand apart, as cells may."""
        indexes = range(word.order, word.order + len(word.text))
        spans: list[tuple[int, int, float, float]] = []
        for index, (left, right, _) in zip(indexes, self._extents(indexes, indexes), strict=True):
            if spans and left - spans[-1][3] < gap and spans[-1][2] - right < gap:
                first, _, before, after = spans.pop()
                spans.append((first, index + 1, min(before, left), max(after, right)))
            else:
                spans.append((index, index + 1, left, right))
        parts = []
        for start, end, left, right in spans:
            text = self._letters(start, end, word.style)
            part = word_at(text, word.style, start, left, right, word.baseline)
            part.spaced, part.layer = word.spaced, word.layer
            parts.append(part)
        return parts

    def _letters(self, start: int, end: int, style: Style) -> str:
        def combined(pair: re.Match[str]) -> str:
            """TeX draws an accent, and then goes back to draw its letter under it."""
            indexes = start + pair.start(), start + pair.start() + 1
            (left, right, _), (letter, _, _) = self._extents(indexes, indexes)
            return accented(pair[2], pair[1]) if letter < (left + right) / 2 else pair[0]

        codes = self.text[start:end]
        return letters(ACCENTED.sub(combined, codes) if self._has_accents else codes, style.font)

    def _measure(self, word: Word, turned: bool) -> None:
        """Go over a word that is turned, or may run from right to left, character by character."""
        edges = native.boxes(self._address, range(word.order, word.order + len(word.text)))
        boxes = [self._matrix.box(*edges[index : index + 4]) for index in range(0, len(edges), 4)]
        word.left, top, word.right, bottom = bounds(boxes)
        if turned:
            word.top, word.bottom, word.baseline, word.turned = top, bottom, bottom, True
            word.text = letters(word.text, word.style.font)
        else:
            word.text = as_they_stand(word.text, boxes, word.style.font)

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
                painted=mode not in _UNPAINTED and (alpha > _FAINTEST or outlined),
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
            bold, monospaced = bool(_BOLD.search(name)), bool(_MONOSPACED.search(name))
            self._fonts[font] = name, bold, italic, monospaced
        return self._fonts[font]


def _append(words: list[Word], word: Word) -> None:
    """Add a word, or lengthen the last one if this goes on from it."""
    last = words[-1] if words and (word.turned or not word.spaced) else None
    if last and last.style == word.style and last.turned == word.turned:
        size, gap = word.style.size, -last.overlap(word)
        if word.turned:
            goes_on = _in_line(last, word, size)
        else:
            level = abs(last.baseline - word.baseline) < 0.1 * size
            to_the_right = (
                word.right > last.right - 0.1 * size and word.left > last.left - 0.1 * size
            )
            goes_on = level and gap < 0.15 * size and to_the_right
        if goes_on:
            last.text += f" {word.text}" if word.spaced else word.text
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
                word.top = word.baseline - ASCENT * size
                word.bottom = word.baseline + DESCENT * size
