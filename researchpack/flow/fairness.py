"""Fair turns: callers share a limited number of places."""

from collections import OrderedDict

import anyio

from researchpack.flow.call import current_call


class FairSemaphore:
    """A semaphore that serves its callers in rotation, so that no one's batch holds up the rest."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._taken = 0
        self._queues: OrderedDict[str, OrderedDict[anyio.Event, None]] = OrderedDict()

    def ahead(self) -> int:
        """Requests that hold a place, or would get one before the current caller's next."""
        rounds = len(self._queues.get(current_call().caller.id, ()))
        waiting = sum(min(len(queue), rounds + 1) for queue in self._queues.values())
        return self._taken + waiting

    async def __aenter__(self) -> None:
        await anyio.lowlevel.checkpoint_if_cancelled()
        if self._taken < self._places:
            self._taken += 1
            return
        caller, turn = current_call().caller.id, anyio.Event()
        self._queues.setdefault(caller, OrderedDict())[turn] = None
        try:
            await turn.wait()
        except BaseException:
            if turn.is_set():
                self._pass_on()
            else:
                self._leave_queue(caller, turn)
            raise

    async def __aexit__(self, *exception: object) -> None:
        self._pass_on()

    def _pass_on(self) -> None:
        if not self._queues:
            self._taken -= 1
            return
        caller, queue = next(iter(self._queues.items()))
        turn = next(iter(queue))
        self._queues.move_to_end(caller)
        self._leave_queue(caller, turn)
        turn.set()

    def _leave_queue(self, caller: str, turn: anyio.Event) -> None:
        del self._queues[caller][turn]
        if not self._queues[caller]:
            del self._queues[caller]
