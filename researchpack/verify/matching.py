"""Locates typed words in a text. Layout and typography may differ; words and numbers may not."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from researchpack.text.markdown import LINK_TARGET
from researchpack.text.patterns import lazy_pattern
from researchpack.text.words import CJK, INVISIBLE, UNSPACED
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
# Marks that a reader does not see, and that may stand inside a word: `Context`s, H_2O, 1^st.
_INLINE_MARK = (
    rf"\]{LINK_TARGET}|~~|[`\\\[\]]|(?<!\d)\*|\*(?!\d)|(?<=[^\W\d])_(?=\d)|(?<!\d)\^|\^(?=[a-z])"
    r"|(?<=[a-z])-\s+(?=[a-z])"  # and the hyphen of a word that was wrapped
    r"|(?<=\w)\(\)"  # and what only marks a name as a function's
)
_PICTURE = rf"!\[[^\[\]]*+\](?:{LINK_TARGET.replace('?P<url>', '?:')})?"
# What a reader sees or not, and leaves out of a quote: notes' numbers, items' and pages'.
_NOTE = (
    r"(?:(?<=[^\W\d]{3})|(?<=[^\w\s⁻⁺]))(?:\^\([\d, –-]++\)|\^\d++|[⁰¹²³⁴-⁹]++)"
    rf"|\^?(?:\[(?=\\?\[))?\\?\[(?:\^?\d[\d, –-]*+|page \d++)\\?\]\]?"
    rf"(?:{LINK_TARGET.replace('?P<url>', '?:')})?|(?m:^[ \t]*+\d++[.)] )"
)
_MARKS = lazy_pattern(f"{_PICTURE}|{_INLINE_MARK}")
_MARKS_AND_NOTES = lazy_pattern(f"{_PICTURE}|{_NOTE}|{_INLINE_MARK}")

LONGEST_GAP = 150  # tokens that an ellipsis may stand for, which is about a paragraph
SHORT_GAP = 3  # tokens; one this short may not hide a negation

Span = tuple[int, int]


def pieces(typed: str) -> list[str]:
    """The stretches of a quote between its ellipses."""
    return [piece for piece in _ELLIPSIS.split(typed) if any(map(str.isalnum, piece))]


class Matcher:
    """A text in each of the forms in which it may be quoted. Each is tokenised on first use."""

    def __init__(self, text: str) -> None:
        self._as_written = _Form(text)
        self._as_one_line = _Form(text.replace("\n", " "))
        self._as_shown = [_Form(text, unseen) for unseen in (_MARKS, _MARKS_AND_NOTES)]

    def spans(self, typed: str) -> Iterator[Span]:
        """Where it has the quote, closest spelling first. A span includes what `...` omits."""
        yield from self._as_written.spans(typed)
        # A list's or a heading's marks start a line, unless the quote was typed as a single one.
        yield from self._as_one_line.spans(typed.replace("\n", " "))
        for form in self._as_shown:
            yield from form.spans(_MARKS.sub("", typed))


class _Form:
    """A text without what the pattern matches. Its spans are places in the whole text."""

    def __init__(self, text: str, unseen: re.Pattern[str] | None = None) -> None:
        self._text, self._unseen = text, unseen
        self._cuts, self._removed = [0], [0]  # where in what is left, and how much up to there

    def spans(self, typed: str) -> Iterator[Span]:
        for start, end in self._tokens.spans(typed):
            first, last = (bisect_right(self._cuts, at) - 1 for at in (start, end - 1))
            yield start + self._removed[first], end + self._removed[last]

    @cached_property
    def _tokens(self) -> "_Tokens":
        return _Tokens(self._unseen.sub(self._cut, self._text) if self._unseen else self._text)

    def _cut(self, found: re.Match[str]) -> str:
        self._cuts.append(found.start() - self._removed[-1])
        self._removed.append(self._removed[-1] + len(found[0]))
        return ""


class _Tokens:
    def __init__(self, text: str) -> None:
        tokens = _tokens(text)
        self._text, self._haystack = text, _joined([_spelling(token[0]) for token in tokens])
        self._starts = array("I", (token.start() for token in tokens))
        self._ends = array("I", (token.end() for token in tokens))
        self._inside: set[int] = set()  # the tokens that continue a quantity
        for found in _QUANTITY.finditer(text):
            first = bisect_right(self._ends, found.start())
            self._inside.update(range(first + 1, bisect_left(self._starts, found.end())))

    def spans(self, typed: str) -> Iterator[Span]:
        runs = self._runs(typed)
        if len(parts := pieces(typed)) > 1:
            runs += self._with_gaps(parts)
        return ((self._starts[first], self._ends[last]) for first, last in runs)

    def _runs(self, typed: str) -> list[Span]:
        """The first and last token of each occurrence."""
        wanted = [_spelling(token[0]) for token in _tokens(typed.strip(INVISIBLE))]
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
        omitted = (self._text[self._starts[at] : self._ends[at]] for at in range(start, end))
        return not any(_NEGATION.fullmatch(_spelling(token)) for token in omitted)


def _occurrences(needle: str, haystack: str) -> Iterator[int]:
    """The index of the first token of each."""
    index, counted = 0, 0
    at = haystack.find(needle)
    while at >= 0:
        index += haystack.count("\n", counted, at)
        yield index
        counted, at = at, haystack.find(needle, at + 1)


def _tokens(text: str) -> list[re.Match[str]]:
    return [match for match in _TOKEN.finditer(text) if not match["markdown"]]


def _spelling(token: str) -> str:
    if token.isascii() and token.isalnum():
        return token.lower()
    plain = unicodedata.normalize("NFC", token.translate(_TYPOGRAPHY)).casefold()
    return _SPELLINGS.get(plain, plain)


def _joined(tokens: list[str]) -> str:
    return "\n".join(["", *tokens, ""])
