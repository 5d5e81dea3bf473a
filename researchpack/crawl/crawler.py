"""One order carried out: find the start, take the site's lists, and visit until the limit."""

import re
import time
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import anyio
from anyio.abc import TaskGroup

from researchpack.crawl.frontier import BATCH, Frontier
from researchpack.crawl.parsing import Converted
from researchpack.crawl.saver import Saver
from researchpack.crawl.scope import CrawlScope, folder_of, is_address, page_key
from researchpack.crawl.seeds import Seeds, is_sitemap
from researchpack.crawl.traps import family_of
from researchpack.crawl.types import CrawlOrder, Lead, Outcome
from researchpack.crawl.visitor import Disallowed, SiteVisitor, Visited
from researchpack.flow import errors
from researchpack.library.collections import Collections
from researchpack.library.types import Collection, KeptPage
from researchpack.net.clients import MOST_REDIRECTS
from researchpack.net.slots import PER_HOST
from researchpack.read.links import absolute
from researchpack.read.pool import WorkerPool
from researchpack.read.types import PageLink, Verdict

if TYPE_CHECKING:
    from researchpack.crawl.interest import Interest

# Pages between request and store: enough to keep the host's slot full, and all that a kill repeats.
AT_ONCE = 2 * PER_HOST
ROUNDS = 8  # of choosing, at least, when there is a query
MOST_FAILURES = 20  # in a row, of the kind that may pass
SPARE_VISITS = 100  # that gave no page, beside one for each page asked for
LISTED_DEPTH = 2  # the start page's own links say better than a sitemap what matters
_WASTED = (Outcome.FAILED, Outcome.DUPLICATE, Outcome.MOVED)
_NEEDS_SCRIPT = "it needs a browser to run its script: install the browser extra"


class Crawler:
    def __init__(
        self,
        order: CrawlOrder,
        collections: Collections,
        collection: Collection,
        leads: dict[str, Lead],
        visitor: SiteVisitor,
        workers: WorkerPool,
    ) -> None:
        self.frontier = Frontier(leads, order.run, visitor.may_visit)
        self.saver = Saver(
            collections,
            collection,
            self.frontier.changes,
            self._about,
            lambda: self._moved_on.set(),
        )
        self._order = order
        self._plan = order.plan
        self._visitor = visitor
        self._workers = workers
        self._known = dict(collection.about)
        self._facts: dict[str, Any] = {"carrying_out": order.id, "stopped": None}
        self._digests = {lead.digest: key for key, lead in leads.items() if lead.digest}
        self._pages_kept = sum(bool(lead.digest) for lead in leads.values())
        self._visiting = 0
        self._seeding = True
        self._is_mapped = False  # a sitemap has listed the scope, so a map needs no page
        self._failures = 0
        self._start_error: errors.ProviderError | None = None
        self._moved_on = anyio.Event()
        self._scoring = anyio.CapacityLimiter(1)

    async def crawl(self) -> None:
        """Raises `ProviderError` if not even the start gave anything."""
        start = self.frontier.leads[await self._start()]
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._seed, start.url)
            await self._visit_all(tasks)
        # Where earlier runs kept pages, the reply says what has become of them.
        if not (self.frontier.pages_read or self._is_mapped or self.saver.collection.pages):
            raise self._start_error or errors.Rejected(start.detail or "no page was found")

    async def _start(self) -> str:
        """Where the start's redirects end decides the scope. Gives the start's key."""
        frontier = self.frontier
        key, visited = await self._land()
        url = visited.url if visited else frontier.leads[key].url
        page = visited and visited.page
        folder = folder_of(url, [link.url for link in _valid(page.links)] if page else [])
        if not page and self._known.get("start") == key:
            folder = self._known["folder"]
        self._facts |= {"start": key, "folder": folder}
        await self._visitor.robots(folder)
        links = [PageLink(lead.url, lead.label) for lead in frontier.leads.values()]
        interest = dict(zip(frontier.leads, await self._interest_in(links), strict=True))
        await frontier.open(CrawlScope(folder, self._plan.include, self._plan.exclude), interest)
        if visited:
            await self._take_in(key, visited, 0)
        return key

    async def _land(self) -> tuple[str, Visited | None]:
        """The key at which the redirects end, and its visit unless it needs none or failed."""
        frontier, url = self.frontier, self._plan.url
        for _ in range(MOST_REDIRECTS):
            lead = frontier.leads[key := frontier.start_at(url)]
            if lead.outcome is Outcome.MOVED:
                url = lead.detail
                continue
            if is_sitemap(url):
                frontier.settle(key, Outcome.NOT_TEXT)
            if frontier.is_settled(key):
                return key, None
            try:
                visited = await self._visitor.visit(url, lead.validators or {})
            except (errors.NotFound, errors.Rejected, Disallowed) as error:
                self._start_error = error  # a folder may have no index, and yet a sitemap
                self._fail(key, error)
                return key, None
            if not visited.moved_to:
                frontier.settle(key, Outcome.WAITING)  # so that it is not queued
                return key, visited
            self._settle_moved(key, visited.moved_to, visited.is_temporary)
        raise errors.Rejected("it redirects in a loop")

    async def _seed(self, start: str) -> None:
        mark = [self._order.run, self._facts["folder"], self._plan.include]
        if self._known.get("seeded") != mark:
            seeds = Seeds(self._visitor, self._workers, self._facts["folder"])
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(seeds.from_llms_txt, partial(self._add_seeds, listed=False))
                await seeds.from_sitemaps(partial(self._add_seeds, listed=True), start)
            self._facts |= {"seeded": mark, "problems": seeds.problems}
        named = [each for each in self._plan.include if each.startswith(("/", "http"))]
        if not (len(self.frontier) or self._visiting or self.frontier.pages_read > 1):
            # Nothing links to what was asked for, so try its own address.
            places = (absolute(re.split(r"\.?\*|\$", each)[0], start) for each in named)
            await self._add_seeds([PageLink(place, "") for place in places], listed=False)
        leads = self.frontier.leads.values() if self._plan.is_map else ()
        self._is_mapped = any(lead.listed and lead.outcome is Outcome.WAITING for lead in leads)
        self._seeding = False
        self._moved_on.set()

    async def _add_seeds(self, links: Sequence[PageLink], *, listed: bool) -> None:
        if listed:  # a sitemap's order says nothing, so the shortest paths come first
            links = sorted(links, key=lambda link: link.url.rstrip("/").count("/"))
        for at in range(0, len(links), BATCH):
            batch = _valid(links[at : at + BATCH])
            for link, interest in zip(batch, await self._interest_in(batch), strict=True):
                self.frontier.add(*link, LISTED_DEPTH if listed else 1, interest, listed=listed)
            self._moved_on.set()
            await anyio.lowlevel.checkpoint()

    async def _visit_all(self, tasks: TaskGroup) -> None:
        while True:
            self._moved_on = anyio.Event()
            while self._may_start_another() and (taken := self._take()):
                self._visiting += 1
                tasks.start_soon(self._visit, *taken)
            if not (self._visiting or self._seeding or self.saver.unsaved):
                return
            await self._moved_on.wait()

    def _take(self) -> tuple[str, float] | None:
        is_full = self._pages_kept + self._visiting >= self._plan.max_pages
        return self.frontier.take(only_kept=is_full and self._plan.is_capped)

    def _may_start_another(self) -> bool:
        plan, counts = self._plan, self.frontier.counts
        if self._failures >= MOST_FAILURES:
            self._facts["stopped"] = "the site has stopped answering"
        elif sum(counts[each] for each in _WASTED) > self._limit + SPARE_VISITS:
            self._facts["stopped"] = "most addresses gave no new page"
        if self._visiting + self.saver.unsaved >= AT_ONCE:
            return False
        # The site's lists may make visits needless, or know better ones.
        waits = self._seeding and (plan.is_map or plan.query)
        if self._facts["stopped"] or waits or self._is_mapped:
            return False
        # Best first must leave pages for the links that it has yet to find.
        at_once = min(max(plan.max_pages // ROUNDS, 2), PER_HOST) if plan.query else AT_ONCE
        return self._visiting < min(at_once, self._limit - self.frontier.pages_read)

    @property
    def _limit(self) -> int:
        return self._order.read_before + self._plan.max_pages

    async def _visit(self, key: str, interest: float) -> None:
        lead = self.frontier.leads[key]
        try:
            visited = await self._visitor.visit(lead.url, lead.validators or {})
        except errors.ProviderError as error:
            self._fail(key, error)
        else:
            await self._take_in(key, visited, interest)
            self._failures = 0
        self._visiting -= 1
        self._moved_on.set()

    async def _take_in(self, key: str, visited: Visited, interest: float) -> None:
        """A page is settled only once its links are known, so no write has it without them."""
        frontier, lead, page = self.frontier, self.frontier.leads[key], visited.page
        if visited.moved_to:
            for link in _valid([PageLink(visited.moved_to, lead.label)]):
                frontier.add(*link, lead.depth, interest, found_on=key if lead.inbred else "")
            self._settle_moved(key, visited.moved_to, visited.is_temporary)
        elif not page and not lead.digest:
            self._fail(key, errors.Rejected("HTTP 304"))
        elif not page:
            self.saver.unchanged.append(lead.url)
            frontier.settle(key, Outcome.UNCHANGED)
        elif page.verdict is Verdict.MISSING:
            self._fail(key, errors.NotFound("not found"))
        else:
            leads_elsewhere = await self._follow(key, page)
            is_kept = self._keep(key, visited, page)
            if lead.inbred:
                text = page.text if is_kept else None
                frontier.traps.note(key, text, leads_elsewhere=leads_elsewhere)

    async def _follow(self, key: str, page: Converted) -> bool:
        """Whether the page leads to a new address outside its own family."""
        links, depth, elsewhere = _valid(page.links), self.frontier.leads[key].depth + 1, False
        interests = await self._interest_in(links, page.title or "", page.text)
        for at, (link, interest) in enumerate(zip(links, interests, strict=True), 1):
            if self.frontier.add(*link, depth, interest, found_on=key):
                elsewhere |= family_of(page_key(link.url)) != family_of(key)
            if at % BATCH == 0:
                await anyio.lowlevel.checkpoint()
        return elsewhere

    def _keep(self, key: str, visited: Visited, page: Converted) -> bool:
        lead = self.frontier.leads[key]
        if page.verdict is not Verdict.GOOD:
            reason = _NEEDS_SCRIPT if page.verdict is Verdict.SHELL else str(page.verdict)
            self._fail(key, errors.Rejected(reason))
            return False
        if not lead.digest and page.digest in self._digests:
            self.frontier.settle(key, Outcome.DUPLICATE)
            return False
        if not lead.digest:
            outcome, lead.url = Outcome.NEW, visited.url
            self._pages_kept += 1
        else:
            outcome = Outcome.UNCHANGED if page.digest == lead.digest else Outcome.CHANGED
        self._digests.pop(lead.digest, None)
        self._digests[page.digest] = key
        lead.digest, lead.validators = page.digest, visited.validators or None
        self.saver.pages.append(KeptPage(lead.url, page.title, page.text, time.time()))
        self.frontier.settle(key, outcome)
        return True

    def _settle_moved(self, key: str, target: str, is_temporary: bool) -> None:
        leads, scope = self.frontier.leads, self.frontier.scope
        onward = leads.get(page_key(target))
        if onward and onward.outcome is Outcome.MOVED and page_key(onward.detail) == key:
            self._fail(key, errors.Rejected("it redirects in a loop"))
        elif is_temporary and leads[key].digest:
            # The copy stays, since a site under maintenance may send every page to one notice.
            self._digests.pop(leads[key].digest, None)
            if scope:
                self._fail(key, errors.Rejected("it redirects for the time being"))
            else:
                self.frontier.settle(key, Outcome.MOVED, target)
        elif self._drop(key) and scope:
            self.frontier.settle(key, Outcome.GONE, target)
        else:
            self.frontier.settle(
                key, Outcome.MOVED if onward or not scope else Outcome.EXCLUDED, target
            )

    def _fail(self, key: str, error: errors.ProviderError) -> None:
        """The collection keeps its copy, unless the site says that the page is no more."""
        passing = isinstance(error, errors.Unavailable | errors.Throttled)
        self._failures += passing
        if isinstance(error, Disallowed):
            self.frontier.settle(key, Outcome.BLOCKED)
        elif isinstance(error, errors.NotFound) and self._drop(key):
            self.frontier.settle(key, Outcome.GONE)
        else:
            self.frontier.settle(key, Outcome.FAILED, str(error), passing)

    def _drop(self, key: str) -> bool:
        lead = self.frontier.leads[key]
        if not lead.digest:
            return False
        self._digests.pop(lead.digest, None)
        lead.digest, lead.validators = "", None
        self._pages_kept -= 1
        self.saver.removed.append(lead.url)
        return True

    async def _interest_in(self, links: Sequence[PageLink], *page: str) -> list[float]:
        if not self._plan.query or self._plan.is_map:
            return [0] * len(links)
        return await anyio.to_thread.run_sync(
            lambda: self._interest.of_links(links, *page), limiter=self._scoring
        )

    @cached_property
    def _interest(self) -> "Interest":
        from researchpack.crawl.interest import Interest  # NumPy is slow to import

        return Interest(self._plan.query or "")

    def _about(self) -> dict[str, Any]:
        frontier = self.frontier
        facts = {"read": frontier.pages_read, "waiting": len(frontier) + self._visiting}
        return self._facts | facts | {"delay": self._visitor.delay, "full": frontier.is_full}


def _valid(links: Sequence[PageLink]) -> list[PageLink]:
    return [link for link in links if is_address(link.url)]
