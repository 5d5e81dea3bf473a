"""Whether a hyphen at a line's end belongs to the word, judged by the document's own spelling."""

import re
from itertools import pairwise
from string import digits

from researchpack.read.documents.pdf.types import BREAK

_TOKEN = re.compile(rf"[^\W\d_]+(?:[-{BREAK}][^\W\d_]+)*")
_HALF = re.compile(r"(\w*)(-?)")
# English words that are hyphenated to what follows far more often than they begin a longer word.
_FIRST_HALVES = {"well", "self", "half", "cross", "high", "low", "long", "short", "non", "third"}
_CONJUNCTIONS = {"and", "und", "oder", "bzw", "sowie", "och", "eller"}  # as in "pre- and post-war"
_SHORTEST_WORD = 3


def mend_hyphens(text: str) -> str:
    if BREAK not in text:
        return text
    distinct = " ".join(set(text.casefold().split()))
    tokens = {token for token in _TOKEN.findall(distinct) if BREAK not in token}
    words = {word for token in tokens for word in token.split("-")}
    pairs = {pair for token in tokens for pair in pairwise(token.split("-"))}

    def joint(before: str, after: str, in_compound: bool) -> str:
        first, second = before.casefold(), after.casefold().rstrip(digits)
        if (first, second) in pairs or first + second in words:
            return "-" if (first, second) in pairs else ""
        if after in _CONJUNCTIONS:
            return "- "
        changes_case = after.istitle() or after[:1].isupper() != before[-1:].isupper()
        are_words = all(len(half) >= _SHORTEST_WORD and half in words for half in (first, second))
        return "-" if changes_case or are_words or first in _FIRST_HALVES or in_compound else ""

    pieces = text.split(BREAK)
    mended = [pieces[0]]
    for last, piece in pairwise(pieces):
        before, after = _HALF.match(last[:-60:-1]), _HALF.match(piece)
        assert before and after
        in_compound = bool(before[2] or after[2]) and len(after[1]) > 4
        mended += [joint(before[1][::-1], after[1], in_compound), piece]
    return "".join(mended)
