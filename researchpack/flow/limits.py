"""Concurrency and rate limits for one provider, across all calls."""

import math
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol
from weakref import WeakValueDictionary

import anyio

from researchpack.flow.errors import Throttled
from researchpack.flow.fairness import FairSemaphore

LONGEST_WAIT = 20.0  # seconds; a request that would queue for longer is refused at once
RATE_MARGIN = 1.1  # requests bunch up on their way, so windows are kept a little wider
CAUTION = 15.0  # seconds for which requests are spaced out after a provider throttled us
EASING = 0.9  # after that, by how much each request narrows the spacing, until the queue is empty


class Rate(NamedTuple):
    requests: int
    seconds: float


@dataclass(frozen=True)
class Policy:
    """How a provider wants to be called."""

    timeout: float = 15  # for one request, from when it leaves the queue
    patience: float = 4  # before a hedge, until the provider has a history of its own
    concurrency: int = 50
    per_key: int | None = None  # concurrency for one key, such as a host
    rate: Rate | None = None
    rests: bool = True  # False when its failures are the sites' rather than its own


class Gate(Protocol):
    def slot(self, key: str = "") -> AbstractAsyncContextManager[None]:
        """Wait until a request may start, and hold its place while it runs."""

    def delay(self) -> float:
        """Seconds that pacing would make a new request wait."""

    def hold(self, seconds: float) -> None:
        """The provider throttled us: start nothing for this long."""


GateFactory = Callable[[str, Policy], Gate]

# For the HTTP client to call as a request goes out. One that had to connect first arrives well
# after it left the gate, and the provider's window counts from then.
ON_SENT: ContextVar[Callable[[], None] | None] = ContextVar("on_sent", default=None)


class Pacer:
    """Lets requests start one by one, keeping to a rate and to the provider's `Retry-After`."""

    def __init__(self, rate: Rate | None) -> None:
        self._window = rate.seconds * RATE_MARGIN if rate else 0
        self._starts = [-math.inf] * (rate.requests if rate else 1)  # a ring
        self._oldest = 0
        self._held_until = -math.inf
        self._spacing = 0.0
        self._accepted: deque[float] = deque(maxlen=200)  # recent starts, less those throttled
        self._turnstile = FairSemaphore(1)

    def delay(self) -> float:
        others = self._turnstile.ahead()
        return max(self._delay_behind(others), self._delay_behind(0) + others * self._spacing)

    def hold(self, seconds: float) -> None:
        if self._accepted:
            self._accepted.pop()
        self._pause(seconds)

    async def wait(self) -> Callable[[], None] | None:
        """Gives what to call when the request goes out, if that matters."""
        refuse_long_wait(self._delay_behind(self._turnstile.ahead()))
        async with self._turnstile:
            await self._until_clear()
            place, self._oldest = self._oldest, (self._oldest + 1) % len(self._starts)
            self._mark(place)
            self._accepted.append(now := anyio.current_time())
            if now > self._held_until + CAUTION:
                self._spacing *= EASING if self._turnstile.ahead() > 1 else 0
            return self._on_sent(place) if self._window else None

    def _pause(self, seconds: float) -> None:
        """Afterwards, go at the pace that the provider was accepting."""
        self._held_until = max(self._held_until, anyio.current_time() + seconds)
        period = max(seconds, 1)
        since = self._starts[self._oldest - 1] - period
        accepted = sum(start > since for start in self._accepted)
        self._spacing = min(period / max(accepted, 1), seconds, 1) * RATE_MARGIN

    def _mark(self, place: int) -> None:
        self._starts[place] = anyio.current_time()

    def _on_sent(self, place: int) -> Callable[[], None]:
        return partial(self._mark, place)

    async def _until_clear(self) -> None:
        while delay := self._delay_behind(0):  # a hold may begin meanwhile
            refuse_long_wait(delay)
            await anyio.sleep(delay)

    def _delay_behind(self, others: int) -> float:
        now = anyio.current_time()
        opens = max(now, self._held_until, self._starts[self._oldest - 1] + self._spacing)
        windows, place = divmod(others, len(self._starts))
        earlier = self._starts[(self._oldest + place) % len(self._starts)]
        return round(max(opens, earlier + self._window) + windows * self._window - now, 6)


def refuse_long_wait(seconds: float) -> None:
    if seconds > LONGEST_WAIT:
        raise Throttled(f"rate limit reached for {seconds:.0f}s", retry_after=seconds)


class LocalGate:
    """Limits that hold within this process."""

    def __init__(self, name: str, policy: Policy) -> None:
        self._per_key = policy.per_key
        self._all = FairSemaphore(policy.concurrency)
        self._keyed: WeakValueDictionary[str, FairSemaphore] = WeakValueDictionary()
        self._pacer = Pacer(policy.rate)

    def delay(self) -> float:
        return self._pacer.delay()

    def hold(self, seconds: float) -> None:
        self._pacer.hold(seconds)

    @asynccontextmanager
    async def slot(self, key: str = "") -> AsyncIterator[None]:
        async with self._place(key):
            token = ON_SENT.set(await self._pacer.wait())
            try:
                yield
            finally:
                ON_SENT.reset(token)

    @asynccontextmanager
    async def _place(self, key: str) -> AsyncIterator[None]:
        keyed = self._per_key and self._keyed.setdefault(key, FairSemaphore(self._per_key))
        async with keyed or nullcontext(), self._all:
            yield
