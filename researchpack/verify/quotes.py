"""Finds a typed quote in a page of any length, with the sentence that it stands in."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from researchpack.passages import literal
from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import Passage, cut_passages, sentences
from researchpack.text.markdown import without_targets
from researchpack.verify.matching import Matcher, Span, pieces

# Matching is slow, so it runs only in the windows of a page that have the quote's letters.
WINDOW_CHARS, MOST_WINDOWS = 30_000, 25
OVERLAP_STEP = 8000  # so that all quotes of an ordinary length share their windows
LIKELY_WINDOWS = 3
EDGE_CHARS = 100  # at a window's ends, where a word or a number may have been cut
CONTEXT_CHARS = 400  # of a quote's sentence, on each side
MOST_WORDS = 40  # of a quote, by which the likeliest windows are told

_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Quote:
    text: str  # as the page has it, not as it was typed, and with what `...` left out
    place: str = ""
    is_code: bool = False
    sentence: str = ""  # the whole sentences around it, unless it is just those

    @property
    def in_sentence(self) -> str:
        """What to show: "work over NFS" reads otherwise after "does not"."""
        return self.sentence or self.text


def find_quote(typed: str, page: str) -> Quote | None:
    """The page's own text for what was typed, with its place."""
    return next(QuoteFinder(page).find(typed), None)


def has_quote(typed: str, page: str) -> bool:
    """Whether `find_quote` would find it. Marks with no word among them claim nothing."""
    return not pieces(typed) or any(QuoteFinder(page).spans(typed))


def closest_passage(typed: str, page: str) -> str | None:
    return QuoteFinder(page).closest_passage(typed)


def letters(text: str) -> bytes:
    return literal.letters(unicodedata.normalize("NFC", text))


class QuoteFinder:
    """Keeps what it has worked out about a page, so that further quotes cost little."""

    def __init__(self, page: str) -> None:
        self.page = page
        self._by_overlap: dict[int, list[_Window]] = {}

    @cached_property
    def passages(self) -> list[Passage]:
        return cut_passages(self.page)

    def find(self, typed: str) -> Iterator[Quote]:
        """For each place that has it, perhaps more than once."""
        return (self._quote(*span) for span in self.spans(typed))

    def spans(self, typed: str) -> Iterator[Span]:
        for window in self._candidates(typed) if pieces(typed) else ():
            yield from window.spans(typed)

    def has_letters(self, typed: str) -> bool:
        """Whatever stands between them."""
        whole = [letters(piece) for piece in pieces(typed)]
        return any(window.has(whole) for window in self._windows(typed))

    def closest_passage(self, typed: str) -> str | None:
        """What a quote that is not on the page was probably meant to be."""
        likeliest = _likeliest(typed, self._windows(typed))
        passages = [passage for window in likeliest for passage in window.passages]
        ranked = WordRanker.of_passages(passages).ranked(typed.replace("|", " "))
        return passages[ranked[0]].text if ranked else None

    def _candidates(self, typed: str) -> Iterator["_Window"]:
        windows, whole = self._windows(typed), [letters(piece) for piece in pieces(typed)]
        yield from islice((each for each in windows if each.has(whole)), MOST_WINDOWS)
        # A picture or a note's number may stand between its words.
        words = _words(typed)
        yield from _likeliest(typed, [w for w in windows if w.has(words) and not w.has(whole)])

    def _windows(self, typed: str) -> list["_Window"]:
        """They overlap by more than the quote can take, with its gaps and the links' targets."""
        reach = 5 * len(typed) + 2000 * (len(pieces(typed)) + 1)
        overlap = OVERLAP_STEP * (reach // OVERLAP_STEP + 1)
        if overlap not in self._by_overlap:
            step = max(WINDOW_CHARS, overlap)
            starts = range(0, max(len(self.page) - overlap, 1), step)
            windows = [_Window(self.page, at, at + step + overlap) for at in starts]
            self._by_overlap[overlap] = windows
        return self._by_overlap[overlap]

    def _quote(self, start: int, end: int) -> Quote:
        page, passages = self.page, self.passages
        text = page[start:end]
        first = bisect_right(passages, start, key=lambda passage: passage.end)
        own = passages[first : bisect_left(passages, end, key=lambda passage: passage.start)]
        if not own or own[0].start > start:  # it starts in a heading
            return Quote(text)
        if own[0].kind == "code":
            return Quote(text, own[0].place, is_code=True)
        low, high = max(own[0].start, start - CONTEXT_CHARS), min(own[-1].end, end + CONTEXT_CHARS)
        around = [(low + a, low + b) for a, b in sentences(page[low:high])]
        spans = [(start, end), *((a, b) for a, b in around if a < end and start < b)]
        sentence = page[min(a for a, _ in spans) : max(b for _, b in spans)]
        is_same = letters(sentence) == letters(text)
        return Quote(text, own[0].place, sentence="" if is_same else sentence)


@dataclass
class _Window:
    page: str
    low: int
    high: int

    @cached_property
    def letters(self) -> bytes:
        return letters(self.page[self.low : self.high])

    @cached_property
    def passages(self) -> list[Passage]:
        return cut_passages(self.page[self.low : self.high])

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.page[self.low : self.high])

    def has(self, wanted: list[bytes]) -> bool:
        return all(each in self.letters for each in wanted)

    def spans(self, typed: str) -> Iterator[Span]:
        first = self.low + EDGE_CHARS if self.low else 0
        last = self.high - EDGE_CHARS if self.high < len(self.page) else self.high
        for start, end in self._matcher.spans(typed):
            if first <= self.low + start and self.low + end <= last:
                yield self.low + start, self.low + end


def _words(typed: str) -> list[bytes]:
    shown = unicodedata.normalize("NFC", without_targets(typed))
    return [letters(word) for word in _WORD.findall(shown)[:MOST_WORDS]]


def _likeliest(typed: str, windows: list[_Window]) -> list[_Window]:
    """Those with the most of the quote's words, and of its pairs of words."""
    words = _words(typed)
    wanted = {*words, *(a + b for a, b in pairwise(words))}
    ranked = sorted(windows, key=lambda window: -sum(each in window.letters for each in wanted))
    return ranked[:LIKELY_WINDOWS]
