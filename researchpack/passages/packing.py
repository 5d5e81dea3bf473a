"""Fill a budget with the best whole sentences, in page order, with each cut marked."""

from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from researchpack.passages.sentences import Sentence
from researchpack.text.escape import defuse, one_line
from researchpack.text.size import head, text_size, weigh

NEAR = 3000  # characters; a sentence this close to the one above shares its label
LEAST_PART = 40  # of the best sentence that is worth showing, if it must be cut
MOST_MISFITS = 40  # sentences passed over for their size, before the rest of the room is given up
SAVED_AT_MOST = 20  # in marks of a cut, by a sentence that closes it


class Packed(NamedTuple):
    text: str  # to be fenced
    sentences: list[Sentence]  # in page order


def pack(
    sentences: Iterable[Sentence],
    budget: int,
    page_cost: Callable[[int], int] = lambda source: 0,
    notes: Mapping[int, str] | None = None,
) -> dict[int, Packed]:
    """By page, as many of the sentences as fit. They are given best first.

    A page's first sentence also pays its `page_cost`, for a heading or a fence. The `notes`, by the
    position of a passage, go in its label.
    """
    layout = _Layout(notes or {})
    pages: dict[int, list[Sentence]] = {}
    misfits = 0
    for sentence in sentences:
        chosen = pages.get(sentence.source, [])
        room = budget - (0 if chosen else page_cost(sentence.source))
        at = bisect(chosen, sentence.number, key=lambda each: each.number)
        above, below = chosen[at - 1] if at else None, chosen[at] if at < len(chosen) else None
        if misfits and _is_stub(above, sentence, below):
            continue
        is_hopeless = len(sentence.text) > room + SAVED_AT_MOST  # which is quicker to tell
        cost = len(sentence.text) if is_hopeless else layout.cost(above, sentence, below)
        if cost > room and not pages and (part := _cut_short(sentence, room, layout)):
            sentence, cost = part, layout.cost(None, part, None)
        if cost <= room:
            pages.setdefault(sentence.source, chosen).insert(at, sentence)
            budget = room - cost
        elif (misfits := misfits + 1) > MOST_MISFITS:
            break
    return {source: Packed(layout.text(chosen), chosen) for source, chosen in pages.items()}


def _is_stub(above: Sentence | None, sentence: Sentence, below: Sentence | None) -> bool:
    """A term or a lead-in, which would get the last room only because it says so little."""
    text = sentence.text
    if below and below.number == sentence.number + 1:
        return False
    is_next = above and above.number == sentence.number - 1
    is_term = text_size(text) < LEAST_PART and text[-1] not in ".!。！।|"
    return text.endswith((":", "：")) or (is_term and not is_next)


def _cut_short(sentence: Sentence, room: int, layout: "_Layout") -> Sentence | None:
    empty = replace(sentence, text="", closes=False, goes_on="")
    spare = 10 + 30 * (sentence.text[0] in "`~")  # to close a code block
    part = head(sentence.text, room - layout.cost(None, empty, None) - spare).rstrip()
    return replace(empty, text=part) if weigh(part) >= LEAST_PART else None


class _Layout:
    """What stands between two sentences depends on those two alone, so costs are exact."""

    def __init__(self, notes: Mapping[int, str]) -> None:
        self._notes = notes

    def text(self, chosen: Sequence[Sentence]) -> str:
        return "".join(map(self._after, [None, *chosen], [*chosen, None]))

    def cost(self, above: Sentence | None, new: Sentence, below: Sentence | None) -> int:
        with_it = self._after(above, new) + self._after(new, below)
        return weigh(with_it) - weigh(self._after(above, below))

    def _after(self, above: Sentence | None, sentence: Sentence | None) -> str:
        """The sentence as it is written after the one above. None is the start, or the end."""
        if not sentence:
            return _ending(above) if above else ""
        if not above:
            return defuse(f"{self._label(None, sentence)}\n{_opening(None, sentence)}")
        is_next = sentence.number == above.number + 1
        note = self._notes.get(sentence.passage)
        is_near = is_next or sentence.start - above.end < NEAR
        if not is_near or sentence.place != above.place or note != self._notes.get(above.passage):
            label = self._label(above, sentence)
            ending = "" if is_next and not above.unclosed else _ending(above)
            return defuse(f"{ending}\n\n{label}\n{_opening(None, sentence)}")
        if is_next:
            return defuse(sentence.gap + sentence.text)
        if sentence.passage == above.passage and "\n" not in sentence.gap and not above.goes_on:
            return defuse(f" … {sentence.text}")
        mark = _ending(above) if above.goes_on or above.unclosed else "\n…"
        return defuse(f"{mark}\n{_opening(above, sentence)}")

    def _label(self, above: Sentence | None, sentence: Sentence) -> str:
        place = sentence.place
        if above:  # the label above has said as much
            parent = above.place.partition(" › ")[0]
            place = "" if place == above.place else place.removeprefix(f"{parent} › ")
        parts = (
            f"offset={sentence.start}",
            one_line(place, 200),
            self._notes.get(sentence.passage),
        )
        return f"[{', '.join(filter(None, parts))}]"


def _opening(above: Sentence | None, sentence: Sentence) -> str:
    """The sentence after a cut, beneath those of its leads that have not just been shown."""
    text = sentence.text
    if sentence.ticks:
        return f"{sentence.ticks}\n…\n{text}"
    shown = (*above.leads, above.text, text) if above else (text,)
    if leads := [lead for lead in sentence.leads if not any(lead in each for each in shown)]:
        return "\n".join([*leads, "…", text])
    if above or sentence.opens:
        return text
    return ("…\n" if "\n" in sentence.gap else "… ") + text


def _ending(sentence: Sentence) -> str:
    if ticks := sentence.unclosed:
        return f"\n… (code goes on)\n{ticks}"
    if sentence.goes_on:
        return f"\n… ({sentence.goes_on} goes on)"
    return "" if sentence.closes else " …"
