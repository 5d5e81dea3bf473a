"""A request's time limit, which does not run while the request waits its turn."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import anyio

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
