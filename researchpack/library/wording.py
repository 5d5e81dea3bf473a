"""What the word vectors say about a question that is not in a site's own words."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from researchpack.passages.meaning import (
    Floats,
    Groups,
    dot,
    known_words,
    to_unit,
    word_vectors,
)
from researchpack.text.words import words

LEAST_KNOWN = 0.6  # of a question's words, for it to be taken as English


def is_english(question: str) -> bool:
    known = [word in known_words() for word in words(question) if word.isalpha()]
    return bool(known) and sum(known) >= LEAST_KNOWN * len(known)


def likeness(question: str, texts: Sequence[str]) -> Floats:
    """The cosine of each normalised text with the question."""
    ids: dict[str, int] = defaultdict(count().__next__)
    rows = [words(question), *(text.split() for text in texts)]
    groups = Groups([list(map(ids.__getitem__, row)) for row in rows])
    vectors = to_unit(groups.sums(word_vectors(list(ids))))
    return dot(vectors[1:], vectors[0])
