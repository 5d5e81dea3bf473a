"""Worker processes for parsers that may crash or hang.

anyio's and the standard library's pools import the user's `__main__` again in each worker, which
runs an unguarded script twice. These workers import only what they are asked to call.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace
from typing import TypeVar, cast

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from researchpack.flow.errors import ProviderError, Rejected, TooLarge
from researchpack.flow.fairness import FairSemaphore
from researchpack.read import worker
from researchpack.read.limits import MAX_PARSE_SECONDS

Argument = TypeVar("Argument")
Result = TypeVar("Result")

_CHUNK = 2**20  # the pipes' buffers copy what passes through them
_WORKERS = min(max(os.cpu_count() or 2, 2), 4)
if sys.platform == "win32":  # which has no sessions; without our console, a worker gets no Ctrl-C
    _FLAGS = subprocess.CREATE_NO_WINDOW
else:
    _FLAGS = 0


class WorkerPool:
    """A worker serves calls for as long as any are queued, so an idle pool has nothing to close."""

    def __init__(self, size: int = _WORKERS, timeout: float = MAX_PARSE_SECONDS) -> None:
        self._slots = FairSemaphore(size)
        self._timeout = timeout
        self._idle: list[Process] = []
        self._callers = 0

    async def run(self, function: Callable[[Argument], Result], argument: Argument) -> Result:
        """Call a module-level function in a worker. Cancellation kills the worker."""
        async with self.kept_running(), self._slots:
            outcome = await self._call(_pickled((function, argument)))
        if isinstance(outcome, ProviderError):
            raise outcome
        return cast(Result, outcome)

    @asynccontextmanager
    async def kept_running(self) -> AsyncIterator[None]:
        """Meanwhile an idle worker waits for the next call."""
        self._callers += 1
        try:
            yield
        finally:
            self._callers -= 1
            if not self._callers:
                idle, self._idle = self._idle, []
                await _stop(*idle)

    async def _call(self, request: list[bytes]) -> object:
        process = self._idle.pop() if self._idle else await _start()
        try:
            outcome = await self._exchange(process, request)
        except BaseException:
            await _stop(process)
            raise
        self._idle.append(process)
        return outcome

    async def _exchange(self, process: Process, request: list[bytes]) -> object:
        assert process.stdin and process.stdout
        replies = BufferedByteReceiveStream(process.stdout)
        try:
            with anyio.fail_after(self._timeout):
                for part in request:
                    for start in range(0, len(part), _CHUNK):
                        await process.stdin.send(part[start : start + _CHUNK])
                (length,) = worker.LENGTH.unpack(await replies.receive_exactly(worker.LENGTH.size))
                reply = bytearray()
                while len(reply) < length:
                    reply += await replies.receive_exactly(min(length - len(reply), _CHUNK))
                return pickle.loads(reply)
        except TimeoutError:
            raise TooLarge(f"not parsed within the limit of {self._timeout:g} s") from None
        except (anyio.IncompleteRead, anyio.BrokenResourceError, ConnectionError):
            raise Rejected("the parser crashed or ran out of memory on this content") from None


def _pickled(value: object) -> list[bytes]:
    """In parts, of which a large body is one as it stands: `pickle.dumps` would copy it."""
    parts: list[bytes] = []
    pickle.dump(value, SimpleNamespace(write=parts.append))
    return parts


async def _start() -> Process:
    # With -P and our own path, the worker finds the modules that we do, and no others.
    try:
        return await anyio.open_process(
            [sys.executable, "-P", "-m", worker.__name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            stderr=None,
            start_new_session=True,  # Ctrl-C is ours to handle
            creationflags=_FLAGS,
        )
    except OSError as error:
        raise Rejected(f"the parser could not be started ({error.strerror})") from error


async def _stop(*processes: Process) -> None:
    for process in processes:
        with suppress(ProcessLookupError):
            process.kill()
    with anyio.CancelScope(shield=True):
        for process in processes:
            await process.aclose()
