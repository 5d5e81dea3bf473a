"""Fair turns: callers, and each caller's calls, share a limited number of places."""

from collections import OrderedDict

import anyio

from researchpack.flow.call import current_call

_Queue = OrderedDict[anyio.Event, None]


class FairSemaphore:
    """A semaphore that serves in rotation, so that no one's batch holds up the rest."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._taken = 0
        self._callers: OrderedDict[str, OrderedDict[str, _Queue]] = OrderedDict()  # then by call

    def ahead(self) -> int:
        """At most how many requests hold a place, or would get one before this caller's next."""
        waiting = {name: sum(map(len, calls.values())) for name, calls in self._callers.items()}
        rounds = waiting.get(current_call().caller.id, 0) if waiting else 0
        return self._taken + sum(min(count, rounds + 1) for count in waiting.values())

    async def __aenter__(self) -> None:
        await anyio.lowlevel.checkpoint_if_cancelled()
        if self._taken < self._places:
            self._taken += 1
            return
        call, turn = current_call(), anyio.Event()
        calls = self._callers.setdefault(call.caller.id, OrderedDict())
        calls.setdefault(call.id, OrderedDict())[turn] = None
        try:
            await turn.wait()
        except BaseException:
            if turn.is_set():
                self._pass_on()
            else:
                self._leave_queue(call.caller.id, call.id, turn)
            raise

    async def __aexit__(self, *exception: object) -> None:
        self._pass_on()

    def _pass_on(self) -> None:
        if not self._callers:
            self._taken -= 1
            return
        caller, calls = next(iter(self._callers.items()))
        call, queue = next(iter(calls.items()))
        turn = next(iter(queue))
        self._callers.move_to_end(caller)
        calls.move_to_end(call)
        self._leave_queue(caller, call, turn)
        turn.set()

    def _leave_queue(self, caller: str, call: str, turn: anyio.Event) -> None:
        calls = self._callers[caller]
        del calls[call][turn]
        if not calls[call]:
            del calls[call]
        if not calls:
            del self._callers[caller]
