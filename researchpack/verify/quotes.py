"""Finds a typed quote in a page. Layout and typography may differ; words and numbers may not."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import cut_passages
from researchpack.text.markdown import LINK_TARGET
from researchpack.text.words import CJK, UNSPACED
from researchpack.verify.numbers import MINUS, SPACED_THOUSANDS

_UNSEEN = "\u00ad\u200b-\u200d\u2060\ufeff"
_LETTER = rf"(?:[^\W_{CJK}{UNSPACED}]|[\u0300-\u036f{_UNSEEN}])"
_TOKEN = re.compile(
    rf"""
    (?P<markdown>
        \]{LINK_TARGET}  # a link's target
      | ^[ \t]*+(?:>[ \t]*+)*+(?:[-+*•][ \t]|\#{{1,6}}[ \t]|[|:-][-|:\ ]{{2,}}+\r?$)  # line marks
      | ^[ \t]*+(?:>[ \t]*+)++
      | ^[ \t]*+```\w*+\r?$ | <br\ ?/?> | !\[ | [_`\\\[\]|{_UNSEEN}] | (?<!\d)\* | \*(?!\d)
    )
    # A word or a whole number: 40 is not in 140, 1.40 or -40, nor "can" in "can't".
    | (?:(?:{MINUS}|(?<![\w.])\.)(?=\d))? {_LETTER}++ (?:(?:(?<=\d)[.,](?=\d)|['’]){_LETTER}++)*+
    | \.\.\. | -- | \S
    """,
    re.VERBOSE | re.MULTILINE,
)
# A quote may not start or end inside one of these: 200 is not in 1 200, <200, 200% or 200^2.
_QUANTITY = re.compile(
    rf"""
    (?:(?<![-=])[<>≤≥]=?\ ?[$€£]?)? (?:{MINUS}[$€£]?)?
    (?:{SPACED_THOUSANDS}|\d++) (?:[.,]\d++)*+
    (?:(?:\ ?[×x]\ ?10)? (?:(?:\^[({{]?|[eE])[-−–+]?\d++ | [⁻⁺]?[⁰¹²³⁴-⁹]++))?
    (?:\s?[%％‰])?
    """,
    re.VERBOSE,
)
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys('"“”„«»‘’‚‹›', "'")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", "")
)
_SPELLINGS = {"...": "…", "--": "-"}
_AROUND_A_QUOTE = set("'….,;:。，、「」")


@dataclass(frozen=True)
class Quote:
    text: str  # as the page has it, not as it was typed
    place: str = ""
    is_code: bool = False


class _Token(NamedTuple):
    text: str
    start: int
    end: int


def find_quote(typed: str, page: str) -> Quote | None:
    """The page's own text for what was typed, with its place."""
    span = _locate(typed, page)
    return _quote(page, *span) if span else None


def has_quote(typed: str, page: str) -> bool:
    """Whether `find_quote` would find it. Marks with no word among them claim nothing."""
    return not any(map(str.isalnum, typed)) or _locate(typed, page) is not None


def closest_passage(typed: str, page: str) -> str | None:
    """What a quote that is not on the page was probably meant to be."""
    passages = cut_passages(page)
    ranked = WordRanker.of_passages(passages).ranked(typed.replace("|", " "))
    return passages[ranked[0]].text if ranked else None


def _locate(typed: str, page: str) -> tuple[int, int] | None:
    # A list's or a heading's marks start a line, unless the quote was typed as a single one.
    return _span(typed, page) or _span(typed.replace("\n", " "), page.replace("\n", " "))


def _span(typed: str, page: str) -> tuple[int, int] | None:
    wanted = [token.text for token in _tokens(typed)]
    inner = [index for index, text in enumerate(wanted) if text not in _AROUND_A_QUOTE]
    if not any(map(str.isalnum, typed)) or not inner:
        return None
    tokens = _tokens(page)
    haystack = _joined([token.text for token in tokens])
    inside = _inside_quantities(tokens, page)
    # People wrap a quote in marks and end it with a full stop, whatever the page does there.
    for first, last in ((0, len(wanted) - 1), (inner[0], len(wanted) - 1), (inner[0], inner[-1])):
        for begin in _occurrences(_joined(wanted[first : last + 1]), haystack):
            end = begin + last - first
            if begin not in inside and end + 1 not in inside:
                return tokens[begin].start, tokens[end].end
    return None


def _occurrences(needle: str, haystack: str) -> Iterator[int]:
    """The index of the first token of each."""
    index, counted = 0, 0
    at = haystack.find(needle)
    while at >= 0:
        index += haystack.count("\n", counted, at)
        yield index
        counted, at = at, haystack.find(needle, at + 1)


def _inside_quantities(tokens: list[_Token], page: str) -> set[int]:
    """The indexes of the tokens that continue a quantity."""
    starts = [token.start for token in tokens]
    inside: set[int] = set()
    for found in _QUANTITY.finditer(page):
        first = bisect_right(tokens, found.start(), key=lambda token: token.end)
        inside.update(range(first + 1, bisect_left(starts, found.end())))
    return inside


def _tokens(text: str) -> list[_Token]:
    found = (match for match in _TOKEN.finditer(text) if not match["markdown"])
    return [_Token(_spelling(match[0]), *match.span()) for match in found]


def _spelling(token: str) -> str:
    plain = unicodedata.normalize("NFC", token.translate(_TYPOGRAPHY)).casefold()
    return _SPELLINGS.get(plain, plain)


def _joined(tokens: list[str]) -> str:
    return "\n".join(["", *tokens, ""])


def _quote(page: str, start: int, end: int) -> Quote:
    passage = next((p for p in cut_passages(page) if p.end > start), None)
    if not passage or passage.start > start:  # it starts in a heading
        return Quote(page[start:end])
    return Quote(page[start:end], passage.place, passage.kind == "code")
