"""Rank texts against a query with BM25 over pieces of words, which needs no language's stemmer.

A page is asked a few questions and then dropped, so scanning it for the query's pieces is several
times cheaper than indexing it.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, zip_longest

from researchpack.passages.cut import Passage
from researchpack.text.markdown import without_targets
from researchpack.text.words import CJK, UNSPACED, keywords, normalise

MAX_QUERY_PIECES = 400  # a query of a paragraph or so; later words add time and no precision
_SATURATION, _LENGTH_BIAS = 1.2, 0.75  # BM25's k1 and b, at their usual values
_IS_CJK = re.compile(f"[{CJK}]").match
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_IS_SEMITIC = re.compile("[\u05d0-\u05ea\u0620-\u06d3]").match
_IS_LATIN = re.compile("[0-9a-z\u00df-\u024f]").match
# Arabic and Hebrew join articles, prepositions and pronouns to the word. The letters are folded.
_SEMITIC_STEM = re.compile(
    "(?:[وف]?(?:[بک]?ال|لل)|ו?ה)?(.{3,}?)(?:ها|هم|کم|نا|ات|ون|ين|ان|يه|تها|ته|ه|ي|ا|ימ|ות)?"
)
# A stem of one character, before a Korean particle or a Japanese ending.
_SHORT_STEM = re.compile(
    "^[가-힣](?=(?:[은는이가을를의에도로와과]|에서|으로)$)|(?<![一-鿿])[一-鿿](?=[ぁ-ゖ])"
)
# Such a stem shares only one piece with its forms: fees, logging, años, yılda.
_THREE_LETTER_STEM = re.compile(r"^([a-z]{3})(?:e?s|[a-z]?(?:ed|ing)|[dt][ae]n?|l[ae]r[a-z]*)$")


def facets(extract: str) -> list[str]:
    """The distinct things asked for: `price | limits` is two."""
    distinct: dict[str, str] = {}
    for part in re.split("[|｜]", extract):
        if facet := " ".join(part.replace("\ufeff", "").split()):
            distinct.setdefault(facet.casefold(), facet)
    return list(distinct.values())


class WordRanker:
    """Scores a fixed set of texts against any number of queries."""

    def __init__(self, texts: Sequence[str], *, normalised: bool = False) -> None:
        self._texts = [f" {text if normalised else normalise(text)} " for text in texts]
        mean_length = sum(map(len, self._texts)) / max(len(texts), 1)
        self._damping = [
            _SATURATION * (1 - _LENGTH_BIAS + _LENGTH_BIAS * len(text) / mean_length)
            for text in self._texts
        ]
        self._weights: dict[str, dict[int, float]] = {}

    @classmethod
    def of_passages(cls, passages: Sequence[Passage]) -> "WordRanker":
        """A passage is also about what its headings say."""
        return cls([without_targets(passage.in_context) for passage in passages])

    def scores(self, query: str) -> list[float]:
        """One score a text, in their order. It is 0 for a text with none of the query's words."""
        scores = [0.0] * len(self._texts)
        matching: set[int] = set()
        for pieces in _pieces_by_word(query):
            weights = [self._weigh(piece) for piece in pieces]
            share = len(pieces) ** -0.5  # a long word says more, but not in proportion
            for by_text in weights:
                for index, weight in by_text.items():
                    scores[index] += share * weight
            matching |= _having_the_word(weights)
        return [score if i in matching else 0.0 for i, score in enumerate(scores)]

    def ranked(self, query: str) -> list[int]:
        """The positions of the matching texts, best first, with `|` facets taking turns."""
        turns = zip_longest(*(self._best_first(facet) for facet in facets(query)))
        return list(dict.fromkeys(index for turn in turns for index in turn if index is not None))

    def best(self, query: str) -> int:
        """The position of the best text, or of the first if none matches."""
        return next(iter(self.ranked(query)), 0)

    def closeness(self, query: str) -> list[float]:
        """From 0 to 1 for each text: how near it comes to the best one, on any one facet."""
        closeness = [0.0] * len(self._texts)
        for scores in map(self.scores, facets(query)):
            top = max(scores, default=0) or 1
            closeness = [max(old, new / top) for old, new in zip(closeness, scores, strict=True)]
        return closeness

    def _best_first(self, facet: str) -> list[int]:
        scores = self.scores(facet)
        return sorted((i for i, score in enumerate(scores) if score), key=lambda i: -scores[i])

    def _weigh(self, piece: str) -> dict[int, float]:
        if piece not in self._weights:
            counts = {i: text.count(piece) for i, text in enumerate(self._texts) if piece in text}
            rarity = math.log(1 + (len(self._texts) - len(counts) + 0.5) / (len(counts) + 0.5))
            self._weights[piece] = {
                i: rarity * count / (count + self._damping[i]) for i, count in counts.items()
            }
        return self._weights[piece]


def _having_the_word(pieces: list[dict[int, float]]) -> set[int]:
    """A shared "tion" is no match. The word's start is, and so is half of it with two in a row."""
    counts = Counter(chain.from_iterable(pieces))
    if len(pieces) <= 2:
        return set(counts)
    in_a_row = (index for first, second in pairwise(pieces) for index in first.keys() & second)
    stem = pieces[: 2 if len(pieces) < 8 else 3]
    having_the_stem = set(stem[0]).intersection(*stem[1:])
    return having_the_stem | {index for index in in_a_row if 2 * counts[index] >= len(pieces)}


def _pieces_by_word(query: str) -> Iterator[list[str]]:
    remaining = MAX_QUERY_PIECES
    for word in keywords(query):
        for pieces in _pieces(word[:MAX_QUERY_PIECES]):
            yield pieces
            remaining -= len(pieces)
            if remaining <= 0:
                return


def _pieces(word: str) -> list[list[str]]:
    """Overlapping slices of a word. Where spaces do not mark words, each slice stands as one."""
    if _IS_CJK(word):
        return [[pair, *pair] for pair in _slices(word, 2)] + [
            [stem] for stem in _SHORT_STEM.findall(word)
        ]
    if _IS_UNSPACED(word):
        return [[piece] for piece in _slices(word, 3)]
    if _IS_SEMITIC(word) and (stem := _SEMITIC_STEM.fullmatch(word)):
        return [_slices(stem[1], 3)]
    if not _IS_LATIN(word):  # Russian, Greek or Hindi change the end of even a short word
        return [_slices(f" {word} ", 3)]
    return [_slices(f" {word} ", 4), *([f" {stem} "] for stem in _THREE_LETTER_STEM.findall(word))]


def _slices(text: str, size: int) -> list[str]:
    return [text[at : at + size] for at in range(max(len(text) - size, 0) + 1)]
