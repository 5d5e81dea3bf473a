"""Finds a typed quote in a page of any length, with the sentence that it stands in."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import cut_passages, sentences
from researchpack.verify.matching import Span, letters, may_have, pieces, spans

# Matching is slow, so it runs only in the windows of a page that have the quote's letters.
WINDOW_CHARS, MOST_WINDOWS = 30_000, 25
EDGE_CHARS = 100  # at a window's ends, where a word or a number may have been cut
CONTEXT_CHARS = 400  # of a quote's sentence, on each side
MOST_PAIRS = 40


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
    return next(find_quotes(typed, page), None)


def find_quotes(typed: str, page: str) -> Iterator[Quote]:
    """The same for each place that has it, perhaps more than once."""
    return (_quote(page, *span) for span in _locate(typed, page))


def has_quote(typed: str, page: str) -> bool:
    """Whether `find_quote` would find it. Marks with no word among them claim nothing."""
    return not pieces(typed) or any(_locate(typed, page))


def closest_passage(typed: str, page: str) -> str | None:
    """What a quote that is not on the page was probably meant to be."""
    words = typed.split()
    pairs = [letters(a + b) for a, b in islice(pairwise(words), MOST_PAIRS)]
    wanted = {*pairs, *map(letters, words[:MOST_PAIRS])}

    def likeness(window: Span) -> int:
        text = letters(page[slice(*window)])
        return sum(each in text for each in wanted)

    best = sorted(_windows(typed, page), key=likeness, reverse=True)[:3]
    passages = [passage for window in best for passage in cut_passages(page[slice(*window)])]
    ranked = WordRanker.of_passages(passages).ranked(typed.replace("|", " "))
    return passages[ranked[0]].text if ranked else None


def _locate(typed: str, page: str) -> Iterator[Span]:
    if not (wanted := [letters(piece) for piece in pieces(typed)]):
        return

    def has_letters(window: Span) -> bool:
        return may_have(page[slice(*window)], wanted)

    for low, high in islice(filter(has_letters, _windows(typed, page)), MOST_WINDOWS):
        first = EDGE_CHARS if low else 0
        last = high - low - (EDGE_CHARS if high < len(page) else 0)
        for start, end in spans(typed, page[low:high]):
            if first <= start and end <= last:
                yield low + start, low + end


def _windows(typed: str, page: str) -> Iterator[Span]:
    """They overlap by more than the quote can take, with the page's link targets and its gaps."""
    overlap = 5 * len(typed) + 2000 * (len(pieces(typed)) + 1)
    step = max(WINDOW_CHARS, overlap)
    return ((at, at + step + overlap) for at in range(0, max(len(page) - overlap, 1), step))


def _quote(page: str, start: int, end: int) -> Quote:
    text = page[start:end]
    passages = [p for p in cut_passages(page[: end + CONTEXT_CHARS]) if p.end > start]
    if not passages or passages[0].start > start:  # it starts in a heading
        return Quote(text)
    if passages[0].kind == "code":
        return Quote(text, passages[0].place, is_code=True)
    low = max(passages[0].start, start - CONTEXT_CHARS)
    high = max(passage.end for passage in passages if passage.start < end)
    around = [(low + a, low + b) for a, b in sentences(page[low:high])]
    own = [(start, end), *((a, b) for a, b in around if a < end and start < b)]
    sentence = page[min(a for a, _ in own) : max(b for _, b in own)]
    is_same = letters(sentence) == letters(text)
    return Quote(text, passages[0].place, sentence="" if is_same else sentence)
