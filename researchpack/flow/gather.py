"""Runs a call's items side by side, and returns what has finished in time."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import anyio
from anyio.abc import TaskGroup

from researchpack.flow.call import current_call
from researchpack.flow.errors import ProviderError, StillLoading, TimedOut

Item = TypeVar("Item")
T = TypeVar("T")

MOST = 2 / 3  # of a batch, after which the rest are stragglers
SLOWNESS = 1.5  # stragglers get at least this many times as long as the batch has taken

log = logging.getLogger(__name__)


async def gather(
    background: TaskGroup,
    items: Sequence[Item],
    work: Callable[[Item], Awaitable[T]],
    *,
    label: str,
    up_to: float = 95,
) -> list[T | ProviderError]:
    """Each item's result or error, in order. Progress runs to `up_to` percent.

    Stragglers go on in `background` until the call's deadline. Cancelling the call stops them all.
    """
    call = current_call()
    results: dict[int, T | ProviderError] = {}
    scopes = [anyio.CancelScope(deadline=call.deadline) for _ in items]
    changed = anyio.Event()

    async def run(index: int) -> None:
        with scopes[index]:
            results[index] = await _outcome(work, items[index])
            call.moved = anyio.current_time()
            changed.set()

    def patience_ends() -> float:
        """Failures alone are worth no hurry, and a batch that was slow so far gets longer."""
        useful = any(not isinstance(result, ProviderError) for result in results.values())
        if not useful or len(results) < MOST * len(items):
            return call.deadline
        grace = max(call.grace, SLOWNESS * (call.moved - call.started))
        return min(call.moved + grace, call.deadline)

    for index in range(len(items)):
        background.start_soon(run, index)
    try:
        while len(results) < len(items) and anyio.current_time() < patience_ends():
            with anyio.move_on_at(patience_ends()):
                await changed.wait()
                changed = anyio.Event()
                done = len(results)
                await call.advance(up_to * done / len(items), f"{done}/{len(items)} {label}")
    except BaseException:
        for scope in scopes:
            scope.cancel()
        raise
    unfinished = (
        StillLoading("still loading; ask again shortly")
        if patience_ends() < call.deadline
        else TimedOut(f"timed out: not finished within the call's {call.timeout:g}s")
    )
    return [results.get(index, unfinished) for index in range(len(items))]


async def _outcome(work: Callable[[Item], Awaitable[T]], item: Item) -> T | ProviderError:
    try:
        return await work(item)
    except ProviderError as error:
        return error.bare()
    except Exception:  # a bug costs its item, not the batch
        log.exception("an item failed unexpectedly")
        return ProviderError("internal error; the server's log has the details")
