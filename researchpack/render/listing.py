"""What the replies of paper-search and patent-search share: a numbered list within the budget."""

from collections.abc import Callable, Iterable

from researchpack.text.escape import blocks, lines
from researchpack.text.size import leading, weigh

_CONTINUATION_ROOM = 140


def listing(
    heading: str,
    notes: Iterable[str],
    entries: Iterable[str],
    continuation: Callable[[int], str],
    footer: str,
    budget: int,
) -> str:
    """`continuation` is told how many entries fit."""
    opening = blocks(heading, lines(*(f"> {note}" for note in notes)))
    shown = leading(entries, budget - weigh(opening + footer) - _CONTINUATION_ROOM)
    way_on = continuation(len(shown))
    return blocks(opening, way_on and f"> {way_on}", *shown, f"*{footer}*")
