"""Right-to-left text. PDFium's order for it varies with the PDF's maker, so we go by place alone.

On a page with such text, a word holds its characters as they stand, from left to right. They are
put in reading order only when their line is written out.
"""

import re
import unicodedata
from itertools import groupby

from researchpack.read.documents.pdf.characters import letters
from researchpack.read.documents.pdf.types import Box

_LETTERS = "\u05d0-\u05f4\u0621-\u064a\u066e-\u06d3\u0750-\u077f\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")

_OTHER_LETTER = rf"[^\W\d_{_LETTERS}]"
# What keeps its own order inside right-to-left text: foreign phrases and numbers.
_UNIT = re.compile(
    rf"\d*{_OTHER_LETTER}(?:[^{_LETTERS}]*[^\W_{_LETTERS}])?|\d+(?:[.,:/]\d+)*%?|.", re.DOTALL
)
_PHRASE = re.compile(rf"[{_LETTERS}](?:(?:(?!{_OTHER_LETTER}).)*[{_LETTERS}])?")
_LAM_ALEF = re.compile("^ل([اأإآ])$")
_OPENING = re.compile(r"(?<!\S)[)\]](?=\w)")
_CLOSING = re.compile(r"(?<=\S)[(\[](?!\w)")
_OPPOSITE = {"(": ")", ")": "(", "[": "]", "]": "["}


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def as_they_stand(codes: str, boxes: list[Box], font: str) -> str:
    """A word's letters from left to right. Those of a ligature share one box."""
    glyphs = []
    for _, run in groupby(zip(codes, boxes, strict=True), lambda x: (x[1].left, x[1].right)):
        own = list(run)
        text = letters("".join(code for code, _ in own), font)
        text = text[::-1] if len(own) == 1 and RIGHT_TO_LEFT.match(text) else text
        glyphs.append((place(text, own[0][1].left, own[0][1].right), _LAM_ALEF.sub(r"\1ل", text)))
    return "".join(text for _, text in sorted(glyphs, key=lambda glyph: glyph[0]))


def place(text: str, left: float, right: float) -> float:
    """What to sort by. A vowel sign goes to the left of its letter, so that it is read after it."""
    return left if unicodedata.combining(text[0]) else (left + 3 * right) / 4


def in_reading_order(text: str, *, from_right: bool) -> str:
    if not from_right:
        return _PHRASE.sub(lambda phrase: in_reading_order(phrase[0], from_right=True), text)
    text = "".join(reversed(_UNIT.findall(text)))
    # A bracket may be named for its shape or for its meaning. Its neighbours show which it is.
    for wrong in (_OPENING, _CLOSING):
        text = wrong.sub(lambda bracket: _OPPOSITE[bracket[0]], text)
    return text
