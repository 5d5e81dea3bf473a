"""Neighbours into groups."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
Span = tuple[float, float]


def grouped(items: Iterable[T], joins: Callable[[list[T], T], bool]) -> list[list[T]]:
    """Each item joins the group before it, or starts the next."""
    groups: list[list[T]] = []
    for item in items:
        if groups and joins(groups[-1], item):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def covered(spans: list[Span], gap: float) -> list[Span]:
    """The stretches that the spans cover, counting those less than a gap apart as one."""
    whole: list[Span] = []
    for start, end in sorted(spans):
        if not whole or start - whole[-1][1] >= gap:
            whole.append((start, end))
        elif end > whole[-1][1]:
            whole[-1] = whole[-1][0], end
    return whole
