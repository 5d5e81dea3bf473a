"""Work that would hold up the event loop: on a page's text, or loading a library."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import anyio
from anyio.abc import TaskGroup
from anyio.lowlevel import RunVar

T = TypeVar("T")

GRACE = 0.3  # seconds past the deadline, for an ordinary page that arrived just before it
LONG_CHARS = 300_000

# One thread each, as more would only share the GIL. Long pages queue apart, to delay no others.
_lanes = RunVar[tuple[anyio.CapacityLimiter, anyio.CapacityLimiter]]("lanes")


async def in_time(work: Callable[[str], T], text: str, deadline: float) -> T | None:
    """`work(text)`, or None if it is not done in time."""
    if _lanes.get(None) is None:
        _lanes.set((anyio.CapacityLimiter(1), anyio.CapacityLimiter(1)))
    lane = _lanes.get()[len(text) > LONG_CHARS]
    with anyio.move_on_at(deadline + GRACE):
        return await anyio.to_thread.run_sync(work, text, abandon_on_cancel=True, limiter=lane)
    return None


def preload(background: TaskGroup, load: Callable[[], object]) -> None:
    """Start loading what a call will soon need. If that fails, the call will meet the error."""

    def quietly() -> None:
        with suppress(Exception):
            load()

    background.start_soon(anyio.to_thread.run_sync, quietly)
