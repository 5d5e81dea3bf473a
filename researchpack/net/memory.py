"""One bound on the memory that downloads take, from their first byte until they are converted."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import anyio
from anyio.lowlevel import RunVar

from researchpack.flow.call import current_call
from researchpack.flow.timeout import queueing

SHARED_BYTES = 40 * 2**20
CALL_BYTES = 24 * 2**20  # of those, so that one call's files leave room for another's
SMALL_BYTES = 2**19  # most pages are smaller, and they never wait


class _Memory:
    """When it is full, one download may go past it, lest half-read ones block each other."""

    def __init__(self) -> None:
        self.used: Counter[str] = Counter()  # by call
        self.overdrawn_by: Claim | None = None
        self.freed = anyio.Event()

    def room_for(self, call: str) -> int:
        return min(SHARED_BYTES - self.used.total(), CALL_BYTES - self.used[call])


_memory = RunVar[_Memory]("memory")


class Claim:
    """One task's part of the memory, for one body at a time."""

    def __init__(self) -> None:
        if _memory.get(None) is None:
            _memory.set(_Memory())
        self.task = anyio.get_current_task().id
        self._memory = _memory.get()
        self._call = current_call().id
        self._shared = 0

    async def grow_to(self, size: int) -> None:
        memory, more = self._memory, size - self._shared
        while size > SMALL_BYTES and more > 0 and memory.overdrawn_by is not self:
            if more <= memory.room_for(self._call):
                memory.used[self._call] += more
                self._shared = size
                return
            if memory.overdrawn_by:
                with queueing():
                    await memory.freed.wait()
            else:
                memory.overdrawn_by = self

    def release(self) -> None:
        memory = self._memory
        if memory.overdrawn_by is self:
            memory.overdrawn_by = None
        elif not self._shared:
            return
        memory.used -= Counter({self._call: self._shared})
        self._shared = 0
        memory.freed.set()
        memory.freed = anyio.Event()


_CLAIM: ContextVar[Claim | None] = ContextVar("claim", default=None)


@contextmanager
def holding_download() -> Iterator[Claim]:
    """The task's latest download counts against the bound until the outermost such block ends."""
    claim = _CLAIM.get()
    if claim and claim.task == anyio.get_current_task().id:
        claim.release()  # of the body before, lest the task wait for a turn while it holds memory
        yield claim
        return
    token = _CLAIM.set(claim := Claim())
    try:
        yield claim
    finally:
        _CLAIM.reset(token)
        claim.release()
