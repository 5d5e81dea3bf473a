"""Searches, and reads hits as they arrive until there are enough good pages.

Free readers go first, and a page that fails or is slow makes way for the next hit. Only when the
hits have run out do the paid readers get the best of those that failed.
"""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from statistics import median
from typing import Any, Generic, TypeVar

import anyio
from anyio.abc import TaskGroup

from researchpack.flow.call import Call
from researchpack.flow.errors import NotFound, ProviderError, Refused, TimedOut
from researchpack.flow.gather import gather
from researchpack.read.service import Readers
from researchpack.read.types import Reading
from researchpack.search.fusion import Ranked, fuse
from researchpack.search.links import result_key
from researchpack.search.queries import ScopedQuery
from researchpack.search.service import Searchers
from researchpack.search.types import Answer

Item = TypeVar("Item")
T = TypeVar("T")

# Seconds after which work is slow, and is no longer counted on.
SLOW_SEARCH, SLOW_FREE_READ, SLOW_PAID_READ = 3.0, 1.5, 5.0
SLOWER = 5  # a free read also gets this many times as long as the usual one of its call
LINGER = 1.0  # seconds more that slow work gets once most of the wanted pages are in
SPARE_HITS = 10  # the most that are tried beyond the pages wanted

_TOO_SLOW = "too slow, so not waited for"


@dataclass(frozen=True)
class Gathered:
    answers: list[Answer]
    ranking: list[Ranked]
    tried: list[tuple[Ranked, Reading]]


@dataclass
class _Job(Generic[T]):
    slow_at: float
    paid: bool = False
    result: T | ProviderError | None = None
    started: float = field(default_factory=anyio.current_time)
    seconds: float = 0  # that it took


@dataclass
class Gatherer:
    searchers: Searchers
    readers: Readers
    call: Call
    wanted: int
    has_free_reader: bool
    admits: Callable[[str], bool] = lambda url: True  # asked just before a hit is first read
    _searches: dict[ScopedQuery, _Job[Answer]] = field(default_factory=dict)
    _reads: dict[str, _Job[Reading]] = field(default_factory=dict)  # by URL key
    _changed: anyio.Event = field(default_factory=anyio.Event)

    async def run(self, queries: Sequence[ScopedQuery]) -> Gathered:
        async with anyio.create_task_group() as tasks:
            for query in queries:
                self._searches[query] = job = _Job[Answer](anyio.current_time() + SLOW_SEARCH)
                tasks.start_soon(self._do, tasks, job, self.searchers.search, query)
            while (read := self._pages_read()) < self.wanted:
                await self.call.advance(95 * read / self.wanted, f"{read}/{self.wanted} pages")
                if anyio.current_time() >= self.call.deadline:
                    break
                self._changed = anyio.Event()
                self._adjust_patience()
                self._start_reads(tasks)
                if (wake_at := self._next_look()) is None:
                    break
                with anyio.move_on_at(min(wake_at, self.call.deadline)):
                    await self._changed.wait()
            tasks.cancel_scope.cancel()
        answers = self._answers()
        ranking = fuse(answers)
        reads = ((hit, self._reads.get(result_key(hit.url))) for hit in ranking)
        return Gathered(answers, ranking, [(hit, _reading(hit, job)) for hit, job in reads if job])

    async def _do(
        self, tasks: TaskGroup, job: _Job[T], work: Callable[[Item], Awaitable[T]], item: Item
    ) -> None:
        [job.result] = await gather(tasks, [item], work, label="", up_to=0)
        job.seconds = anyio.current_time() - job.started
        self._changed.set()

    def _adjust_patience(self) -> None:
        """Where every site is slow, a top hit should not lose its place to a luckier one."""
        free = [job for job in self._reads.values() if not job.paid]
        taken = [job.seconds for job in free if isinstance(job.result, Reading)]
        patience = max(SLOW_FREE_READ, SLOWER * median(taken)) if taken else 2 * SLOW_FREE_READ
        for job in free:
            job.slow_at = job.started + patience

    def _start_reads(self, tasks: TaskGroup) -> None:
        # The first query to be answered gets its share of the pages, not all of them.
        awaited = sum(map(_is_counted_on, self._searches.values()))
        target = self.wanted * (len(self._searches) - awaited) // len(self._searches)
        read = self._pages_read()
        missing = max(target - read - sum(map(_is_counted_on, self._reads.values())), 0)
        hits = {result_key(hit.url): hit.url for hit in fuse(self._answers())}
        untried = [key for key in hits if key not in self._reads]
        untried = untried[: self.wanted + SPARE_HITS - len(self._reads)]
        failed = [key for key in hits if key in self._reads and _may_pay_for(self._reads[key])]
        admitted = (key for key in untried if self.admits(hits[key]))
        for key in islice(admitted if awaited else chain(admitted, failed), missing):
            paid = key in failed or not self.has_free_reader
            slow_at = anyio.current_time() + (SLOW_PAID_READ if paid else SLOW_FREE_READ)
            self._reads[key] = job = _Job[Reading](slow_at, paid)
            tasks.start_soon(self._do, tasks, job, partial(self.readers.read, paid=paid), hits[key])

    def _next_look(self) -> float | None:
        """When to look again if nothing ends before, or None if it is time to reply."""
        now, read = anyio.current_time(), self._pages_read()
        jobs: list[_Job[Any]] = [*self._searches.values(), *self._reads.values()]
        if not (slow_at := [job.slow_at for job in jobs if job.result is None]):
            return None
        patience = LINGER if 2 * read > self.wanted else self.call.grace if read else math.inf
        return min((at for at in (*slow_at, max(slow_at) + patience) if at > now), default=None)

    def _pages_read(self) -> int:
        return sum(isinstance(job.result, Reading) for job in self._reads.values())

    def _answers(self) -> list[Answer]:
        return [
            job.result
            if isinstance(job.result, Answer)
            else Answer(query.text, error=job.result or TimedOut(_TOO_SLOW))
            for query, job in self._searches.items()
        ]


def _is_counted_on(job: _Job[T]) -> bool:
    return job.result is None and anyio.current_time() < job.slow_at


def _may_pay_for(job: _Job[Reading]) -> bool:
    failed = isinstance(job.result, ProviderError)
    return failed and not job.paid and not isinstance(job.result, NotFound | Refused)


def _reading(hit: Ranked, job: _Job[Reading]) -> Reading:
    if isinstance(job.result, Reading):
        return job.result
    return Reading(hit.url, error=job.result or TimedOut(_TOO_SLOW))
