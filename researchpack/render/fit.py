"""Fitting a budget. A `frame` makes the finished text, so no room is set aside by guesswork."""

from bisect import bisect
from collections.abc import Callable, Iterable
from typing import NamedTuple

from researchpack.text.size import head, leading, weigh


class Fitted(NamedTuple):
    text: str
    shown: list[str]


def fit(entries: Iterable[str], frame: Callable[[list[str]], str], budget: int) -> Fitted:
    """The frame around as many of the first entries as fit, even if that is none.

    The frame may reorder entries and add to them, but must not shorten them.
    """
    shown = leading(entries, budget, "")
    # All are tried first, since a whole list needs no line on how to continue.
    if weigh(text := frame(shown)) <= budget:
        return Fitted(text, shown)
    count = bisect(range(1, len(shown)), budget, key=lambda count: weigh(frame(shown[:count])))
    return Fitted(frame(shown[:count]), shown[:count])


def fit_text(text: str, frame: Callable[[str], str], budget: int) -> str:
    """The frame around as much of the text's start as fits, even if that is nothing."""
    part = head(text, budget)
    while (excess := weigh(framed := frame(part)) - budget) > 0 and part:
        part = head(part, weigh(part) - excess)
    return framed
