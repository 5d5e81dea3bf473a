"""Markdown without its link targets, whose places keep the offsets that they have with them."""

import re
from bisect import bisect_left, bisect_right

from researchpack.text.markdown import link_marks

# A page's notes send the reader to these, which end its text.
_WAY_ON = re.compile(r"^\[(?:Next page|Frame(?:: .*)?)\]\(\S+\)$", re.MULTILINE)
_ENDING = 5000  # characters


class Unlinked:
    def __init__(self, markdown: str) -> None:
        self.markdown, self.length = markdown, len(markdown)
        # Where each stretch of the text starts, in the Markdown and here.
        self._offsets, self._indexes = [0], [0]
        parts = []
        way_on = _WAY_ON.search(markdown, max(self.length - _ENDING, 0))
        for start, end in link_marks(markdown[: way_on.start()] if way_on else markdown):
            parts.append(markdown[self._offsets[-1] : start])
            self._indexes.append(self._indexes[-1] + len(parts[-1]))
            self._offsets.append(end)
        self.text = "".join(parts) + markdown[self._offsets[-1] :]
        self._ends = [*self._indexes[1:], len(self.text)]

    def index(self, offset: int) -> int:
        """An offset within a target stands for the text after it."""
        stretch = bisect_right(self._offsets, offset) - 1
        return min(self._indexes[stretch] + offset - self._offsets[stretch], self._ends[stretch])

    def offset(self, index: int) -> int:
        if index == len(self.text):
            return self.length
        stretch = bisect_left(self._ends, index)
        return self._offsets[stretch] + index - self._indexes[stretch]

    def linked(self, start: int, end: int) -> str:
        """A stretch of the text as the Markdown has it."""
        return self.markdown[self.offset(start) : self.offset(end)]
