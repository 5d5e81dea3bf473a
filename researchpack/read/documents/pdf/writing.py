"""Lines as Markdown: raised, lowered and struck words are marked, and all else stays text."""

import math
import re
from collections.abc import Iterable
from itertools import accumulate, groupby

from researchpack.read.documents.pdf.direction import (
    RIGHT_TO_LEFT,
    in_reading_order,
    is_right_to_left,
    place,
)
from researchpack.read.documents.pdf.types import BREAK, Line, Word

STRIKE = "\x01"  # stands for ~~ until the page's own text has been escaped

_UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_RAISED_ANYWAY = re.compile(r"st|nd|rd|th|[®™©°*∗†‡§¶′'’\"”,.]+")
_ONE_TERM = re.compile(r"[-−+]?\d+|\w+")
_BRACKETED = re.compile(r"(?:\(\w+\))+")  # the marks of a table's notes
# TeX breaks an address after a colon or a full stop. A sentence may end with one, too.
_CUT_ADDRESS = re.compile(r"https?:\n//|(?:://|www(?=\.))\S*\.\n[a-z][\w-]*(?:[./]\w|/)")
_LIVE = re.compile(r"<(?=[A-Za-z/!?])|\](?=\()|~(?=~)")
_STRUCTURE = re.compile(r"^(?=#{1,6}(?: |$)|```|\||\[page \d+\]$|[-=]+$)", re.MULTILINE)


def text_of(line: Line) -> str:
    words = line.words
    text = " ".join([word.text for word in words])
    is_mirrored = line.right <= 0  # as a right-to-left page is
    if is_mirrored or (not text.isascii() and RIGHT_TO_LEFT.search(text)):
        return _in_two_directions(line, is_right_to_left(text), is_mirrored)
    if line.even and not words[0].struck and all(w.spaced and not w.struck for w in words[1:]):
        return text
    return _marked(words, line)


def _in_two_directions(line: Line, from_right: bool, mirrored: bool) -> str:
    """Write the line as it stands, from left to right, and then put that in reading order."""
    sides = {w: (-w.right, -w.left) if mirrored else (w.left, w.right) for w in line.words}
    drawn = sorted(line.words, key=lambda word: word.order)
    spaces_before = dict(zip(drawn, accumulate(int(word.spaced) for word in drawn), strict=True))
    text, end, last = "", -math.inf, drawn[0]
    for word in sorted(drawn, key=lambda word: place(word.text, *sides[word])):
        gap, shown = (sides[word][0] - end) / line.style.size, word.text
        # PDFium's spaces are right between letters, but can fall on the wrong side of a sign.
        if text[-1:].isalpha() and shown[0].isalpha():
            text += " " if gap > 0.5 or spaces_before[word] != spaces_before[last] else ""
        else:
            text += " " if gap > 0.2 else ""
        if (shift := _shift(word, line)) and shown[-1].isdecimal():
            shown = shown + shift if from_right else shift + shown
        text += f"{STRIKE}{shown}{STRIKE}" if word.struck else shown
        end, last = max(end, sides[word][1]), word
    from_right = from_right or (mirrored and bool(RIGHT_TO_LEFT.search(text)))
    return in_reading_order(text.replace(2 * STRIKE, "").strip(), from_right=from_right)


def _marked(words: list[Word], line: Line) -> str:
    """Raised text as 10^6, lowered text as H_(2)O, and struck text between marks."""
    parts: list[str] = []
    last, open_script = None, False
    for (shift, struck), group in groupby(words, lambda word: (_shift(word, line), word.struck)):
        run = []
        for word in group:
            run += [_space(last, word) if last else "", word.text]
            last = word
        space, text = run[0], "".join(run[1:])
        if open_script and not space and text[0].isalnum() and not shift:
            parts[-1] = f"{parts[-1][0]}({parts[-1][1:]})"  # or its end would not show
        is_logo = text == "A" and bool(parts) and parts[-1].endswith("L")  # LaTeX
        is_script = bool(shift) and not is_logo and not _RAISED_ANYWAY.fullmatch(text)
        open_script = is_script and bool(parts and _ONE_TERM.fullmatch(text)) and not struck
        if is_script and parts:
            is_whole = _ONE_TERM.fullmatch(text) or _BRACKETED.fullmatch(text)
            text = shift + (text if is_whole else f"({text})")
        elif is_script:
            text += " "  # the number before a footnote
        parts += [space, f"{STRIKE}{text}{STRIKE}" if struck else text]
    return "".join(parts).replace("  ", " ").strip()


def _shift(word: Word, line: Line) -> str:
    if word.baseline == line.baseline or not word.style.painted:  # an OCR layer's lines waver
        return ""
    rise = (line.baseline - word.baseline) / line.style.size
    if word.style.size > 0.9 * line.style.size:
        return "^" if rise > 0.3 and not word.spaced else ""
    return "^" if rise > 0.15 else "_" if rise < -0.08 else ""


def _space(last: Word, word: Word) -> str:
    size = max(last.style.size, word.style.size)
    gap = max(word.left - last.right, last.left - word.right) / size
    # PDFium also ends a line after raised text, so its word alone is not enough.
    level = abs(word.baseline - last.baseline) < 0.5 and word.order > last.order
    is_wide = gap > (0.2 if word.style is last.style else 0.15)
    return " " if is_wide or (word.spaced and level and gap > -0.3) else ""


def run_on(texts: Iterable[str]) -> str:
    """The lines of a paragraph or a cell as one."""
    parts: list[str] = []
    for text in filter(None, texts):
        if parts:
            last = parts[-1]
            attached = len(last) > 1 and not last[-2].isspace()
            in_address = last[-1] in ".:" and _CUT_ADDRESS.search(f"{last[-200:]}\n{text[:200]}")
            in_word = (attached and last[-1] in "-‐–—/") or _UNSPACED_SCRIPT.match(last[-1])
            if attached and last[-1] in "-‐" and last[-2].isalpha() and text[0].isalpha():
                parts[-1] = last[:-1] + BREAK
            elif not (in_address or in_word):
                parts.append(" ")
        parts.append(text)
    return "".join(parts)


def inline(text: str) -> str:
    return _LIVE.sub(r"\\\g<0>", text).replace(f"{STRIKE} {STRIKE}", " ").replace(STRIKE, "~~")


def paragraph(text: str) -> str:
    return _STRUCTURE.sub(r"\\", inline(text))
