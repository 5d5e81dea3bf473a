"""Which of a page's passages a model is shown next, and when it has been shown enough."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import islice

from researchpack.passages.cut import Passage
from researchpack.text.markdown import without_targets
from researchpack.text.size import UNLIMITED

FIRST_LOOK_CHARS, CHARS_PER_FACET = 6500, 1500
SHORT_PAGE_CHARS = 12_000  # read whole: a second request would cost more than it could save
PART_CHARS = 12_000
NEIGHBOURS, BESIDE_CHARS = 2, 8000  # on each side of a match, and for all of a page's matches
CALL_CHARS = 160_000  # for reading on; a call's pages share it, but each gets at least one part


def allowance(pages: int, *, thorough: bool = False) -> int:
    """How many characters of each page may be read in search of what its first look lacks."""
    return UNLIMITED if thorough else max(CALL_CHARS // pages, PART_CHARS)


class ReadingOrder:
    """Hands out each passage at most once. `passages` are numbered from 1, in order."""

    def __init__(
        self, passages: Sequence[Passage], best_first: Sequence[Passage], allowance: int
    ) -> None:
        self._passages = passages
        self._queue = deque([*best_first, *passages])
        self._unshown = {passage.number for passage in passages}
        self._allowance, self._beside_allowance = allowance, BESIDE_CHARS

    @property
    def is_done(self) -> bool:
        return not self._unshown

    def first_look(self, facets: int, limit: int) -> list[Passage]:
        short = min(SHORT_PAGE_CHARS, limit)
        if sum(map(prompt_size, self._passages)) <= short:
            return self._take(self._queue, short)
        # The opening tells what kind of page this is, and the byline who wrote it.
        bylines = [passage for passage in self._passages[-1:] if passage.kind == "byline"]
        best = list(islice(self._queue, facets))
        self._queue.extendleft([*bylines, self._passages[0], best[0]])
        room = min(FIRST_LOOK_CHARS + CHARS_PER_FACET * facets, limit)
        taken = self._take(self._queue, max(room, prompt_size(best[0])))
        # If the best passages are the answers, their neighbours then need no second request.
        return taken + self._take(self._neighbours(best), min(limit - room, BESIDE_CHARS // 2))

    def beside(self, matches: Iterable[Passage]) -> list[Passage]:
        """An answer often runs on into passages that share no word with the question."""
        taken = self._take(self._neighbours(matches), self._beside_allowance)
        self._beside_allowance -= sum(map(prompt_size, taken))
        return taken

    def next_best(self, chars: int) -> list[Passage]:
        """Nothing once the allowance is spent. What would be left of it is taken now if small."""
        is_last = self._allowance < chars + PART_CHARS // 2
        room = self._allowance if is_last else chars
        self._allowance -= room
        return self._take(self._queue, room)

    def _neighbours(self, passages: Iterable[Passage]) -> deque[Passage]:
        numbers = [passage.number for passage in passages]
        near = (n + side * d for d in range(1, NEIGHBOURS + 1) for n in numbers for side in (1, -1))
        return deque(self._passages[number - 1] for number in near if number in self._unshown)

    def _take(self, queue: deque[Passage], room: int) -> list[Passage]:
        taken = []
        while queue:
            if queue[0].number in self._unshown:
                if (room := room - prompt_size(queue[0])) < 0:
                    break
                self._unshown.remove(queue[0].number)
                taken.append(queue[0])
            queue.popleft()
        return taken


def prompt_size(passage: Passage) -> int:
    """What the passage adds to a prompt at most."""
    return len(without_targets(passage.in_context)) + 2 * passage.text.count("\n") + 30
