"""What the word vectors say about a question that is not in a site's own words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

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
MEANING, LENGTH = 9.0, 0.8  # weights of the cosine with the question, and of the log of the size
HEADING = 0.5  # its weight in a passage's meaning, against 1 for the text
TWINS, NEAR_COPY = 0.93, 2.0  # the cosine of two that say the same, and what the second loses


def is_english(question: str) -> bool:
    known = [word in known_words() for word in words(question) if word.isalpha()]
    return bool(known) and sum(known) >= LEAST_KNOWN * len(known)


def fitness(
    passages: Sequence[tuple[str, str]], rarities: Mapping[str, float], scores: NDArray[np.float64]
) -> Floats:
    """What to add to the scores of passages, each a normalised heading and text.

    `rarities` has the question's terms.
    """
    asked = {
        found[0]: rarity for term, rarity in rarities.items() if len(found := words(term)) == 1
    }
    gist = to_unit(dot(word_vectors(list(asked)).T, np.array(list(asked.values()), np.float32)))
    ids: dict[str, int] = defaultdict(count().__next__)
    rows = Groups([list(map(ids.__getitem__, part.split())) for each in passages for part in each])
    parts = to_unit(rows.sums(word_vectors(list(ids))))
    headings, texts = parts[0::2], parts[1::2]
    sizes = np.log([len(text) + 20 for _, text in passages], dtype=np.float32)
    added: Floats = MEANING * dot(to_unit(texts + HEADING * headings), gist) + LENGTH * sizes
    added -= added.mean() + NEAR_COPY * _follows_a_twin(texts, scores + added)
    return added


def _follows_a_twin(texts: Floats, scores: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Sites keep a page in several versions or formats, which would crowd out all other pages."""
    order = np.argsort(-scores, kind="stable")
    cosines = np.einsum("ik,jk->ij", texts[order], texts[order])
    follows = np.empty(len(order), np.bool_)
    follows[order] = np.tril(cosines > TWINS, -1).any(axis=1)
    return follows
