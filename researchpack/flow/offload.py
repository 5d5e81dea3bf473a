"""Work on a page's text, off the event loop and within the call's time."""

from collections.abc import Callable
from typing import TypeVar

import anyio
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
