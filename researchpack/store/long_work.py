"""Named work that can outlast its call, and that one process runs at a time."""

import hashlib
import json
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup

from researchpack.flow.call import CALL, Call, current_call
from researchpack.flow.errors import ProviderError, Throttled
from researchpack.store.types import Leases, StoreError

LEASE = 6.0  # seconds for which a process that died keeps its work from the others
POLL = 0.25  # seconds between looks at a lease, or at the progress
MOST_WORKS = 8  # of one caller, in one process

Work = Callable[[], Awaitable[object]]
HowFar = Callable[[], Awaitable[tuple[float, str]]]  # percent, message

log = logging.getLogger(__name__)


@dataclass
class _Running:
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    ended: anyio.Event = field(default_factory=anyio.Event)
    error: Exception | None = None


class LongWork:
    """Work keeps its state in the store. It starts by reading that, and ends at once if done.

    So any process can go on with it: a call starts it in the background, where it first waits
    for whichever process holds its lease to finish or die.
    """

    def __init__(self, leases: Leases, background: TaskGroup) -> None:
        self._leases = leases
        self._background = background
        self._running: dict[tuple[str, str], _Running] = {}

    async def attend(
        self, name: str, work: Work, until: float, how_far: HowFar | None = None
    ) -> bool:
        """Start or join the caller's work of this name, and say whether it has ended by `until`.

        It runs under a call of its own, which has no deadline. Its error is raised here.
        """
        call = current_call()
        key = (call.caller.id, name)
        if key not in self._running:
            if sum(owner == call.caller.id for owner, _ in self._running) >= MOST_WORKS:
                raise Throttled(f"{MOST_WORKS} of your long calls are still at work: wait for one")
            self._running[key] = _Running()
            self._background.start_soon(self._run, key, work, call)
        running = self._running[key]
        with anyio.move_on_at(until):
            while not running.ended.is_set():
                with anyio.move_on_after(POLL):
                    await running.ended.wait()
                if how_far and call.on_progress:
                    await call.advance(*await how_far())
        if running.error:
            raise running.error
        return running.ended.is_set()

    async def stop(self, name: str) -> None:
        """End the caller's work of this name, if this process has it."""
        if running := self._running.get((current_call().caller.id, name)):
            running.scope.cancel()
            await running.ended.wait()

    async def _run(self, key: tuple[str, str], work: Work, call: Call) -> None:
        running = self._running[key]
        CALL.set(Call(fresh=call.fresh, caller=call.caller))
        lease = hashlib.sha256(json.dumps(key).encode()).hexdigest()
        try:
            with running.scope:
                while not await self._under_lease(lease, work, running):
                    log.debug("another process has the work; waiting for its lease")
                    await anyio.sleep(POLL)
        except StoreError as error:
            running.error = error
        finally:
            del self._running[key]
            running.ended.set()

    async def _under_lease(self, lease: str, work: Work, running: _Running) -> bool:
        """False if another process has the lease, or has taken it while this one was stalled."""
        holder = secrets.token_hex(8)
        if not await self._leases.hold(lease, holder, LEASE):
            return False
        ended = False
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._renew, lease, holder, tasks.cancel_scope)
                try:
                    await work()
                except Exception as error:  # the waiters', not the background group's
                    running.error = error
                    if not isinstance(error, ProviderError | StoreError):
                        log.exception("long work failed unexpectedly")
                ended = True
                tasks.cancel_scope.cancel()
        finally:
            with anyio.move_on_after(1, shield=True), suppress(StoreError):
                await self._leases.hold(lease, holder, 0)
        return ended

    async def _renew(self, lease: str, holder: str, work: anyio.CancelScope) -> None:
        while True:
            await anyio.sleep(LEASE / 4)
            with suppress(StoreError):  # nor can anyone else take it meanwhile
                if not await self._leases.hold(lease, holder, LEASE):
                    work.cancel()
