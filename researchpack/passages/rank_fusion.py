"""Reciprocal rank fusion: one order from several, with no need for their scores to compare."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)

DAMPING = 60  # the usual k: agreement between rankings outweighs a first place in one


def reciprocal_rank_fusion(rankings: Iterable[Iterable[T]], k: int = DAMPING) -> list[T]:
    """Every item, best first. An item counts once in a ranking; a tie goes to the first seen."""
    scores: dict[T, float] = {}
    for ranking in rankings:
        for rank, item in enumerate(dict.fromkeys(ranking), 1):
            scores[item] = scores.get(item, 0) + 1 / (k + rank)
    return sorted(scores, key=lambda item: -scores[item])
