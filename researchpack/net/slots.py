"""Our manners towards each web site, in one slot that all calls and all redirects go through."""

import hashlib
import math
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from statistics import median_low
from urllib.parse import urlsplit

import anyio
import httpx2
from cachetools import LRUCache

from researchpack.flow.errors import Throttled
from researchpack.flow.fairness import FairSemaphore
from researchpack.flow.limits import Gate, GateFactory, Policy, refuse_long_wait
from researchpack.flow.timeout import queueing
from researchpack.net.http import is_challenge, retry_after
from researchpack.net.shortcut import Shortcut
from researchpack.text.urls import host_of

PER_HOST = 8  # requests at once
FIRST_HOLD = 0.5  # seconds, when a site throttles us without saying for how long
LONGEST_HOLD = 3600.0
SLOWED = 3  # times its usual latency, past which a site is taken to be under strain
BRISK = 0.5  # seconds; an answer within this shows no strain, however quick the earlier ones were
MOST_SLOTS = 4096


class Slot:
    """One host's concurrency, pacing and `Retry-After`, and the reader that got through to it."""

    def __init__(self, gate: Gate) -> None:
        self.shortcut = Shortcut()
        self._gate = gate
        self._turnstile = FairSemaphore(1)
        self._crawl_delays: list[float] = []
        self._last_start = -math.inf
        self._latencies: deque[float] = deque(maxlen=PER_HOST)
        self._usual_latency = math.inf
        self._held_at = -math.inf
        self._refusals = 0  # in a row, each after the wait that the one before asked for

    @property
    def wait(self) -> float:
        """Seconds for which a new request would wait because the site has throttled us."""
        return self._gate.delay()

    @contextmanager
    def crawling(self, delay: float = 0) -> Iterator[None]:
        """Meanwhile requests start `delay` seconds apart, and further apart if the site slows."""
        self._crawl_delays.append(delay)
        try:
            yield
        finally:
            self._crawl_delays.remove(delay)

    @asynccontextmanager
    async def turn(self, *, paced: bool = True) -> AsyncIterator[None]:
        """A place for one request. Raises `Throttled` if the site has asked for a long wait."""
        async with AsyncExitStack() as place:
            with queueing():
                try:
                    await place.enter_async_context(self._gate.slot())
                    if paced:
                        await self._keep_pace()
                except Throttled as error:
                    raise held_off(error.retry_after or 0) from None
            yield

    def observe(self, response: httpx2.Response, sent: float) -> None:
        """Learn from the head of the response to a request that left at `sent`."""
        asked = retry_after(response.headers)
        refused = response.status_code == 429 or (response.status_code == 503 and asked)
        if refused and not is_challenge(response.headers):
            self._hold(asked or FIRST_HOLD, sent)
            return
        if sent > self._held_at:
            self._refusals = 0
        self._latencies.append(anyio.current_time() - sent)
        if len(self._latencies) == PER_HOST:
            self._usual_latency = min(self._usual_latency, median_low(self._latencies))

    def _hold(self, seconds: float, sent: float) -> None:
        """The wait doubles each time that the site still refuses us after it."""
        if sent > self._held_at:  # those already on their way are refused together
            self._refusals += 1
            self._held_at = anyio.current_time()
        self._gate.hold(min(seconds * 2 ** min(self._refusals - 1, 12), LONGEST_HOLD))

    async def _keep_pace(self) -> None:
        if self._crawl_delays:
            async with self._turnstile:
                await anyio.sleep_until(max(self._last_start + self._gap(), anyio.current_time()))
                while wait := self.wait:  # a hold that began meanwhile
                    refuse_long_wait(wait)
                    await anyio.sleep(wait)
        self._last_start = anyio.current_time()

    def _gap(self) -> float:
        """A site under strain gets about two requests at a time."""
        latency = median_low(self._latencies or [0])
        strained = latency > max(BRISK, SLOWED * self._usual_latency)
        return max([latency / 2 if strained else 0, *self._crawl_delays])


class Slots:
    """`slots[url]` is the slot of the URL's host."""

    def __init__(self, gates: GateFactory) -> None:
        self._gates = gates
        self._slots: LRUCache[str, Slot] = LRUCache(MOST_SLOTS)

    def __getitem__(self, url: str) -> Slot:
        port = urlsplit(url).port
        name = host_of(url).removeprefix("www.") + ("" if port in (None, 80, 443) else f":{port}")
        if name not in self._slots:
            digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
            self._slots[name] = Slot(self._gates(f"host:{digest}", Policy(concurrency=PER_HOST)))
        return self._slots[name]


def held_off(seconds: float) -> Throttled:
    message = f"rate limited by the site, which is left alone for another {seconds:.0f}s"
    return Throttled(message, retry_after=seconds)
