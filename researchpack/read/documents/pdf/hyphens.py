"""Whether a hyphen at a line's end belongs to the word, judged by the document's own spelling."""

import re
from itertools import pairwise

from researchpack.read.documents.pdf.types import BREAK

_TOKEN = re.compile(rf"[^\W\d_]+(?:[-{BREAK}][^\W\d_]+)*")
_HALF = re.compile(r"(\w*)(-?)")
# English words that are hyphenated to what follows far more often than they begin a longer word.
_FIRST_HALVES = {"well", "self", "half", "cross", "high", "low", "long", "short", "non", "third"}
_SHORTEST_WORD = 3


def mend_hyphens(text: str) -> str:
    if BREAK not in text:
        return text
    tokens = {token for token in _TOKEN.findall(text.casefold()) if BREAK not in token}
    words = {word for token in tokens for word in token.split("-")}
    pairs = {pair for token in tokens for pair in pairwise(token.split("-"))}

    def is_real(before: str, after: str, in_compound: bool) -> bool:
        first, second = before.casefold(), after.casefold()
        if (first, second) in pairs or first + second in words:
            return (first, second) in pairs
        if after.istitle() or after[:1].isupper() != before[-1:].isupper():
            return True
        are_words = all(len(half) >= _SHORTEST_WORD and half in words for half in (first, second))
        return are_words or first in _FIRST_HALVES or in_compound

    pieces = text.split(BREAK)
    mended = [pieces[0]]
    for last, piece in pairwise(pieces):
        before, after = _HALF.match(last[:-60:-1]), _HALF.match(piece)
        assert before and after
        real = is_real(before[1][::-1], after[1], bool(before[2] or after[2]) and len(after[1]) > 4)
        mended += ["-" if real else "", piece]
    return "".join(mended)
