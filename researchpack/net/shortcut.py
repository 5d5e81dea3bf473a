"""Which reader got through to a site that the direct fetch cannot read."""

import math
from collections import deque
from typing import NamedTuple

import anyio

LIFETIME = 600.0  # seconds
RECENT = 8  # direct fetches that are remembered
PAGES_EARNED = 2  # by a page that got through, for each recent direct fetch that did not
MOST_PAGES = 100


class Way(NamedTuple):
    reader: str
    rendered: bool  # the site's pages need script


class Shortcut:
    """Lets a site's next pages start at that reader.

    One walled page says little of its site, and hosted readers cost money. So the shortcut serves
    only as many pages as the evidence has earned. The next goes the long way, and so is a probe.
    """

    def __init__(self) -> None:
        self._way: Way | None = None
        self._direct: deque[bool] = deque(maxlen=RECENT)  # whether each gave the page
        self._pages = 0
        self._expires = -math.inf

    def take(self) -> Way | None:
        if not self._pages or anyio.current_time() > self._expires:
            self._pages = 0
            return None
        self._pages -= 1
        return self._way

    def note_direct(self, *, good: bool) -> None:
        self._direct.append(good)
        if good:
            self.forget()

    def note_through(self, way: Way) -> None:
        """A reader got a page that the direct fetch could not."""
        if not any(self._direct):
            self._way, self._expires = way, anyio.current_time() + LIFETIME
            self._pages = min(self._pages + PAGES_EARNED * len(self._direct), MOST_PAGES)

    def forget(self) -> None:
        self._pages = 0
