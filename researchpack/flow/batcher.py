"""Turns separate items into few requests, for a provider that takes several at once."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import anyio
from anyio.abc import TaskGroup

from researchpack.flow.call import current_call
from researchpack.flow.errors import ProviderError, Rejected
from researchpack.flow.link import Link, OnStart
from researchpack.flow.sharing import SharedWork

P = TypeVar("P")
Item = TypeVar("Item")
T = TypeVar("T")

LULL = 0.004  # seconds without a new item, after which those waiting leave
LONGEST_GATHERING = 1.2


@dataclass(eq=False)
class _Ticket(Generic[Item, T]):
    item: Item
    on_start: OnStart
    seated: anyio.Event = field(default_factory=anyio.Event)
    place: int = 0
    alone: bool = False
    request: SharedWork[Sequence[T | ProviderError]] = field(init=False)


class Batcher(Generic[P, Item, T]):
    """A batch is as slow as its slowest item, so batches stay small until the rate limit bites.

    `send` answers each item in order, with an error in place of one that failed alone.
    """

    def __init__(
        self,
        link: Link[P],
        send: Callable[[Sequence[Item]], Awaitable[Sequence[T | ProviderError]]],
        background: TaskGroup,
        *,
        usual: int,
        most: int,
    ) -> None:
        self._link = link
        self._send = send
        self._background = background
        self._usual, self._most = usual, most
        self._waiting: list[_Ticket[Item, T]] = []
        self._departures: list[float] = []

    async def submit(self, item: Item, on_start: OnStart) -> T:
        ticket = _Ticket[Item, T](item, on_start)
        if not self._waiting:
            self._background.start_soon(self._gather)
        self._waiting.append(ticket)
        try:
            await ticket.seated.wait()
            answer = (await ticket.request.join())[ticket.place]
        except Rejected:  # one bad item spoils a batch, so each gets a request of its own
            if ticket.alone:
                raise
            [answer] = await self._link.run(lambda _: self._send([item]))
        finally:
            if not ticket.seated.is_set():
                self._waiting.remove(ticket)
        if isinstance(answer, ProviderError):
            raise answer
        return answer

    async def _gather(self) -> None:
        """Take in items for as long as they keep coming, or could not leave anyway."""
        with anyio.move_on_after(LONGEST_GATHERING):
            await anyio.sleep(self._link.gate.delay())
            # The store answers one by one. A batch that left in pieces would use up the rate.
            call, coming = current_call(), True
            while coming:
                count, sought = len(self._waiting), call.lookups
                await anyio.sleep(LULL)
                # An item whose lookup ended during the lull may still be on its way here.
                coming = bool(sought or call.lookups) or count < len(self._waiting)
        tickets, self._waiting = self._waiting, []
        requests = self._requests_for(len(tickets))
        # Neighbours tend to be alike. Kept together, those that will need a fallback wait for
        # the slowest item of one batch, not of all.
        for index in range(requests):
            start, end = (len(tickets) * each // requests for each in (index, index + 1))
            self._depart(tickets[start:end])

    def _requests_for(self, items: int) -> int:
        requests = math.ceil(items / self._usual)
        if rate := self._link.policy.rate:
            now = anyio.current_time()
            self._departures = [at for at in self._departures if at > now - rate.seconds]
            spare = rate.requests - len(self._departures) - 1  # one is left for another call
            requests = max(min(requests, spare), math.ceil(items / self._most))
            self._departures += [now] * requests
        return requests

    def _depart(self, tickets: list[_Ticket[Item, T]]) -> None:
        def start() -> None:
            for ticket in tickets:
                ticket.on_start()

        items = [ticket.item for ticket in tickets]
        request = SharedWork(
            self._background, lambda: self._link.run(lambda _: self._send(items), start)
        )
        for place, ticket in enumerate(tickets):
            ticket.request, ticket.place, ticket.alone = request, place, len(tickets) == 1
            ticket.seated.set()
