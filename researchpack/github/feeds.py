"""Follows a list that can be read from a time on: issues, comments or review comments.

Such a feed never shows a deletion. A sweep finds them by listing it all again. Where that is dear,
the host's counts say whether anything has gone, and roughly where.
"""

import time
from bisect import bisect_left
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from researchpack.github.job import Job
from researchpack.github.repo_store import RepoStore
from researchpack.github.types import Batch, Feed, Item, Type, second_before

DAY = 86_400
PAGE = 100  # entries in one reply
SMALL_FEED = 2000  # entries that are cheap enough to sweep whenever there is a reason to
MOST_STRETCHES = 3  # listed again in one update

# The first type is the one that the host counts.
FEEDS: dict[Feed, Sequence[Type]] = {
    "issues": ("issue", "pull_request"),
    "comments": ("issue_comment",),
    "review comments": ("pr_review_comment",),
}


@dataclass
class Cursor:
    since: str | None = None
    sweeping: float | None = field(default_factory=time.time)  # when it began
    swept: float = 0
    # Each is the host's count less ours.
    drift: int = 0  # what a sweep could not explain
    unplaced: int = 0  # what counting could not place, and so waits for a sweep


@dataclass
class FeedSync:
    job: Job
    feed: Feed
    percent: float  # of the whole update
    _began: float = field(default_factory=time.time)

    async def catch_up(self) -> None:
        cursor, seen = await self._cursor(), set[str]()
        async for items, reached in self._pages(cursor.since):
            cursor.since = reached
            await self.job.store(partial(self._store, items, cursor))
            seen |= {item.name for item in items}
            await self.job.report(self.percent, f"{self.feed}: {len(seen):,} read")
        if cursor.sweeping:
            await self.job.store(partial(self._end_sweep, cursor))

    async def notice_deletions(self) -> None:
        """Takes one request at most, unless something has gone."""
        cursor = await self._cursor()
        counts = await self.job.store(RepoStore.counts)
        size = sum(counts.get(kind, 0) for kind in FEEDS[self.feed])
        if size < PAGE:
            if size and cursor.swept < self._began:
                await self._sweep()
            return
        days = (time.time() - cursor.swept) / DAY
        if (theirs := await self._count()) is None:
            if days > 1:
                await self._sweep()
            return
        difference = theirs - len(await self._times())
        if not difference:
            await self._amend(drift=0, unplaced=0)
        elif difference != cursor.drift or days > 7:  # a drift can come to hide a deletion
            if difference != cursor.unplaced and await self._mend(theirs, cursor.drift):
                return
            if days > 1 or size <= SMALL_FEED:
                await self._sweep()
                # By the earlier count, or a deletion behind the sweep would pass for drift.
                await self._amend(drift=theirs - len(await self._times()))
            else:
                await self._amend(unplaced=difference)

    async def _mend(self, theirs: int, drift: int) -> bool:
        """List again the stretches in which the counts differ. False if that does not help."""
        times = await self._times()
        for _ in range(MOST_STRETCHES):
            if not (stretch := await self._bisect(times)):
                return False
            await self._list_again(*stretch)
            before, times = len(times), await self._times()
            if len(times) == before:
                return False
            if theirs - len(times) in (0, drift):
                break
        return True

    async def _bisect(self, times: list[str]) -> tuple[str | None, str | None] | None:
        """The start and end of the latest stretch of time in which the counts differ."""
        low, high = 0, len(times)
        while high - low > PAGE:
            middle = (low + high) // 2
            if (theirs := await self._count(times[middle])) is None:
                return None
            agree = theirs == len(times) - bisect_left(times, times[middle])
            low, high = (low, middle) if agree else (middle, high)
        return times[low] if low else None, times[high] if high < len(times) else None

    async def _list_again(self, start: str | None, end: str | None) -> None:
        began, cursor = time.time(), await self._cursor()
        async for items, reached in self._pages(start and second_before(start)):
            await self.job.store(partial(self._store, items, cursor))
            if end and reached and reached >= end:
                break
        await self.catch_up()  # an entry that was edited meanwhile has moved, not gone
        kinds = FEEDS[self.feed]
        await self.job.store(lambda store: store.drop_unseen(kinds, began, start, end))

    async def _sweep(self) -> None:
        await self._amend(since=None, sweeping=time.time())
        await self.catch_up()

    async def _pages(self, since: str | None) -> AsyncIterator[tuple[list[Item], str | None]]:
        """Each page, with the time by GitHub's clock from which to go on after it."""
        next_url = None
        while True:
            batch = await self._page(since, next_url)
            times = (second_before(item.updated) for item in batch.items if item.updated)
            reached = max([since or "", *times]) or None
            yield batch.items, reached
            if not batch.next_url:
                return
            # Asking again from the newest time seen, rather than for the next page, means that
            # an edit meanwhile cannot push an entry onto a page that has been read.
            since, next_url = reached, batch.next_url if reached == since else None

    async def _page(self, since: str | None, next_url: str | None) -> Batch:
        return await self.job.ask(lambda host: host.feed(self.job.repo, self.feed, since, next_url))

    async def _count(self, since: str | None = None) -> int | None:
        return await self.job.ask(lambda host: host.count(self.job.repo, self.feed, since))

    async def _times(self) -> list[str]:
        return await self.job.store(lambda store: store.times(FEEDS[self.feed][0]))

    async def _cursor(self) -> Cursor:
        return Cursor(**await self.job.mark(self.feed) or {})

    async def _amend(self, **changes: object) -> None:
        await self.job.set_mark(self.feed, vars(await self._cursor()) | changes)

    def _store(self, items: list[Item], cursor: Cursor, store: RepoStore) -> None:
        for item in store.store(items):
            if item.issue and cursor.swept:
                store.postpone("threads", item.name, item.issue.comments)
            if item.type == "pull_request":
                store.postpone("reviews", item.name)
        store.set_mark(self.feed, cursor)

    def _end_sweep(self, cursor: Cursor, store: RepoStore) -> None:
        store.drop_unseen(FEEDS[self.feed], cursor.sweeping or 0)
        store.set_mark(self.feed, replace(cursor, sweeping=None, swept=time.time(), unplaced=0))
