"""Time limits that do not run while the work waits its turn."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import anyio
from anyio.abc import TaskGroup

OVERTIME = 0.9  # seconds past its deadline in which a call may finish its reply
TICKS = 30  # turns of the event loop that overtime lasts at least

_RUNNING: ContextVar[anyio.CancelScope | None] = ContextVar("timeout", default=None)


@contextmanager
def timeout(seconds: float) -> Iterator[None]:
    """Raises `TimeoutError` after this many seconds, not counting those spent `queueing`."""
    with anyio.fail_after(seconds) as scope:
        token = _RUNNING.set(scope)
        try:
            yield
        finally:
            _RUNNING.reset(token)


@contextmanager
def with_overtime(background: TaskGroup, deadline: float, seconds: float) -> Iterator[None]:
    """Moves on this long after the deadline, or later if the event loop is lagging.

    Winding up takes several turns of the loop. Where those are slow, a plain timer would throw
    away a reply that is all but made.
    """
    scope = anyio.CancelScope()

    async def watch() -> None:
        for tick in range(TICKS + 1):
            await anyio.sleep_until(deadline + seconds * tick / TICKS)
        scope.cancel()

    watcher = background.create_task(watch())
    try:
        with scope:
            yield
    finally:
        watcher.cancel()


@contextmanager
def queueing() -> Iterator[None]:
    scope = _RUNNING.get()
    if not scope or scope.deadline == math.inf:  # another part of the request has stopped the clock
        yield
        return
    left, scope.deadline = scope.deadline - anyio.current_time(), math.inf
    try:
        yield
    finally:
        scope.deadline = anyio.current_time() + left
