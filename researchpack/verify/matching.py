"""Locates typed words in a text. Layout and typography may differ; words and numbers may not."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from researchpack.text.markdown import LINK_TARGET
from researchpack.text.patterns import lazy_pattern
from researchpack.text.words import ASCII_MARKS, CJK, UNSPACED
from researchpack.verify.numbers import MINUS, SPACED_THOUSANDS

_UNSEEN = "\u00ad\u200b-\u200d\u2060\ufeff"
_LETTER = rf"(?:[^\W_{CJK}{UNSPACED}]|[\u0300-\u036f{_UNSEEN}])"
_TOKEN = lazy_pattern(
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
_QUANTITY = lazy_pattern(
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
_ELLIPSIS = lazy_pattern(r"\[(?:\.\.\.|…)\]|\((?:\.\.\.|…)\)|\.{3,4}|\. \. \.|…+")
_NEGATION = lazy_pattern(r"not?|never|cannot|neither|nor|without|\w+n't")
_MARKUP_WITH_LETTERS = lazy_pattern(rf"\]{LINK_TARGET}|```\w*+(?=\r?\n|$)|<br ?/?>")
# Marks that a reader does not see, and that may stand inside a word: `Context`s, H_2O, 1^st.
_INLINE_MARK = (
    rf"\]{LINK_TARGET}|~~|[`\\\[\]]|(?<!\d)\*|\*(?!\d)|(?<=[^\W\d])_(?=\d)|(?<!\d)\^|\^(?=[a-z])"
    r"|(?<=[a-z])-\s+(?=[a-z])"  # and the hyphen of a word that was wrapped
)
_PICTURE = rf"!\[[^\[\]]*+\](?:{LINK_TARGET.replace('?P<url>', '?:')})?"
# What a reader sees or not, and leaves out of a quote: notes' numbers, items' and pages'.
_NOTE = (
    r"(?:(?<=[^\W\d]{3})|(?<=[^\w\s⁻⁺]))(?:\^\([\d, –-]++\)|\^\d++|[⁰¹²³⁴-⁹]++)"
    rf"|\^?(?:\[(?=\\?\[))?\\?\[(?:\^?\d[\d, –-]*+|page \d++)\\?\]\]?"
    rf"(?:{LINK_TARGET.replace('?P<url>', '?:')})?|(?m:^[ \t]*+\d++[.)] )"
)
_AS_SHOWN = (
    lazy_pattern(f"{_PICTURE}|{_INLINE_MARK}"),
    lazy_pattern(f"{_PICTURE}|{_NOTE}|{_INLINE_MARK}"),
)
_PICTURES = lazy_pattern(rf"{_PICTURE}|\[page \d++\]|[⁰¹²³⁴-⁹]")
_DIGITS = b"0123456789"
_OTHER_MARKS = lazy_pattern(r"[^\x00-\x7f\w]+")

LONGEST_GAP = 150  # tokens that an ellipsis may stand for, which is about a paragraph
SHORT_GAP = 3  # tokens; one this short may not hide a negation

Span = tuple[int, int]


class _Token(NamedTuple):
    text: str
    start: int
    end: int


def pieces(typed: str) -> list[str]:
    """The stretches of a quote between its ellipses."""
    return [piece for piece in _ELLIPSIS.split(typed) if any(map(str.isalnum, piece))]


def letters(text: str) -> bytes:
    """Its letters and digits alone. Those of a quote are in those of any text that has it."""
    text = _MARKUP_WITH_LETTERS.sub("", text)
    if not text.isascii():
        text = _OTHER_MARKS.sub("", unicodedata.normalize("NFC", text).casefold())
    return text.encode().lower().translate(None, ASCII_MARKS)


def may_have(text: str, wanted: list[bytes]) -> bool:
    """Whether the text has these `letters`, which is far quicker to tell than `spans`."""
    if all(map(letters(text).__contains__, wanted)):
        return True
    # A picture or a note's number may stand in the way. The quicker test comes first.
    wordy = letters(_PICTURES.sub("", text)).translate(None, _DIGITS)
    if not all(each.translate(None, _DIGITS) in wordy for each in wanted):
        return False
    return any(all(map(letters(p.sub("", text)).__contains__, wanted)) for p in _AS_SHOWN)


def spans(typed: str, text: str) -> Iterator[Span]:
    """Where the text has the quote, closest spelling first. A span includes what `...` omits."""
    yield from _Text(text).spans(typed)
    # A list's or a heading's marks start a line, unless the quote was typed as a single one.
    yield from _Text(text.replace("\n", " ")).spans(typed.replace("\n", " "))
    for unseen in _AS_SHOWN:
        yield from _spans_without(unseen, _AS_SHOWN[0].sub("", typed), text)


def _spans_without(unseen: re.Pattern[str], typed: str, text: str) -> Iterator[Span]:
    """Where the text has the quote once the pattern is taken out of it."""
    cuts, removed = [0], [0]  # where in what is left, and how much up to there
    for found in unseen.finditer(text):
        cuts.append(found.start() - removed[-1])
        removed.append(removed[-1] + len(found[0]))
    for start, end in _Text(unseen.sub("", text)).spans(typed):
        before, within = (removed[bisect_right(cuts, at) - 1] for at in (start, end - 1))
        yield start + before, end + within


class _Text:
    def __init__(self, text: str) -> None:
        self._tokens = _tokens(text)
        self._haystack = _joined([token.text for token in self._tokens])
        self._inside = _inside_quantities(self._tokens, text)

    def spans(self, typed: str) -> Iterator[Span]:
        runs = self._runs(typed)
        if len(parts := pieces(typed)) > 1:
            runs += self._with_gaps(parts)
        return ((self._tokens[first].start, self._tokens[last].end) for first, last in runs)

    def _runs(self, typed: str) -> list[Span]:
        """The first and last token of each occurrence."""
        wanted = [token.text for token in _tokens(typed)]
        inner = [index for index, text in enumerate(wanted) if text not in _AROUND_A_QUOTE]
        if not inner:
            return []
        # People wrap a quote in marks and end it with a full stop, whatever the page does there.
        trims = ((0, len(wanted) - 1), (inner[0], len(wanted) - 1), (inner[0], inner[-1]))
        return [
            (begin, begin + last - first)
            for first, last in dict.fromkeys(trims)
            for begin in _occurrences(_joined(wanted[first : last + 1]), self._haystack)
            if begin not in self._inside and begin + last - first + 1 not in self._inside
        ]

    def _with_gaps(self, parts: list[str]) -> list[Span]:
        """The parts in their order, each near the one before. The shortest run comes first."""
        runs = self._runs(parts[0])
        for part in parts[1:]:
            earlier = sorted(runs, key=lambda run: run[1])
            runs = []
            for first, last in self._runs(part):
                at = bisect_left(earlier, first, key=lambda run: run[1])
                if at and self._may_omit(earlier[at - 1][1] + 1, first):
                    runs.append((earlier[at - 1][0], last))
        return sorted(runs, key=lambda run: run[1] - run[0])

    def _may_omit(self, start: int, end: int) -> bool:
        if end - start > SHORT_GAP:
            return end - start <= LONGEST_GAP
        return not any(_NEGATION.fullmatch(token.text) for token in self._tokens[start:end])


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
