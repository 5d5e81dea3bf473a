"""Brings one repository's index up to date. Each reply is stored together with the mark of how far
the update has got, so it can stop at any point and go on from there."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from researchpack.flow.errors import (
    Blocked,
    Malformed,
    NotFound,
    ProviderError,
    Rejected,
    Unavailable,
)
from researchpack.github.feeds import DAY, FEEDS, FeedSync
from researchpack.github.job import Job
from researchpack.github.repo_store import RepoStore
from researchpack.github.types import Item, Repository, topic_of

COMMITS = 1000  # the newest are kept; each costs a request
MOST_FAILURES = 3  # in a row, after which it is the host that is down


@dataclass
class Update(Job):
    full: bool = False  # list everything again
    commits: int | None = None  # how many to keep from now on

    async def run(self) -> None:
        try:
            await self._run()
        except ProviderError as error:
            await self.store(partial(RepoStore.note_problem, problem=str(error)))
            raise
        await self.store(lambda store: store.note_problem(None))

    async def _run(self) -> None:
        repository = await self.repository()
        await self.store(lambda store: store.register(repository))
        if repository.moved_to:
            self.notes.append(f"it is now {repository.moved_to}, which is cheaper to index")
        if self.full:
            await self.store(_start_over)
        await self._threads()
        async with self.optional("release", "releases"):
            await self._releases()
        async with self.optional("doc", "docs"):
            await self._list_files(repository)
            await self._work_off("docs", self._document, percent=50)
        await self._wiki(repository)
        async with self.optional("pr_review", "reviews"):
            await self._work_off("reviews", self._reviews, percent=65)
        async with self.optional("diff", "commits"):
            await self._work_off("commits", self._commit, percent=80)

    async def _threads(self) -> None:
        issues, *replies = (FeedSync(self, feed, 15 * n) for n, feed in enumerate(FEEDS))
        await issues.catch_up()
        readable = [issues]
        for sync in replies:
            async with self.optional(FEEDS[sync.feed][0], sync.feed):
                await sync.catch_up()
                readable.append(sync)
        for sync in readable:
            await sync.notice_deletions()
        async with self.optional("issue_comment", "changed threads"):
            await self._work_off("threads", self._recount_thread, percent=45)
        await self.store(RepoStore.note_checked)

    async def _recount_thread(self, number: str, theirs: int) -> None:
        """Finds a deleted comment by its issue's count, where the host gives no other."""
        topic = topic_of(self.repo, "issue", number)
        if len(await self.store(lambda store: store.ids("issue_comment", topic))) > theirs:
            comments = await self.ask(lambda host: host.comments(self.repo, int(number)))
            await self.store(lambda store: store.replace("issue_comment", comments, topic))

    async def _reviews(self, number: str, _: None) -> None:
        reviews = await self.ask(lambda host: host.reviews(self.repo, int(number)))
        topic = topic_of(self.repo, "issue", number)
        await self.store(lambda store: store.replace("pr_review", reviews, topic))

    async def _releases(self) -> None:
        etag, listed = await self.mark("releases") or (None, 0)
        if time.time() - listed > 7 * DAY:  # the tag covers only the newest page
            etag = None
        if answer := await self.ask(lambda host: host.releases(self.repo, etag)):
            releases, new_etag = answer
            await self.store(lambda store: store.replace("release", releases))
            await self.set_mark("releases", (new_etag, time.time()))
            await self.report(49, f"releases: {len(releases):,} read")

    async def _list_files(self, repository: Repository) -> None:
        """When the branch has moved, work out which docs and commits are missing or gone."""
        if self.commits is not None:
            await self.set_mark("depth", self.commits)
        depth = await self.mark("depth")
        depth = COMMITS if depth is None else depth
        newest = await self.ask(lambda host: host.commits(repository, 1))
        head = [newest and newest[0][0], repository.branch, depth]
        if head == await self.mark("head"):
            return
        documents, cut = (
            await self.ask(lambda h: h.documents(repository)) if newest else ([], False)
        )
        commits = await self.ask(lambda h: h.commits(repository, depth)) if newest and depth else []
        too_large = "the file tree is too large to list whole, so docs may be missing"
        await self.note_gap("doc", "tree", too_large if cut else None)
        too_many = f"only the newest {depth:,} commits are indexed; --commits sets how many"
        await self.note_gap("diff", "depth", too_many if len(commits) >= depth else None)

        def plan(store: RepoStore) -> None:
            store.strike("docs")
            store.keep("doc", {document.name for document in documents})
            versions = {name: item.version for name, item in store.items("doc").items()}
            for document in documents:
                if versions.get(document.name) != document.version:
                    store.postpone("docs", document.name, document)
            store.strike("commits")
            hashes = dict.fromkeys(sha for sha, is_merge in reversed(commits) if not is_merge)
            for sha in store.keep_commits(hashes):
                store.postpone("commits", sha)
            store.set_mark("head", head)

        await self.store(plan)

    async def _document(self, _: str, fields: dict[str, Any]) -> None:
        document = await self.ask(lambda host: host.with_text(Item(**fields)))
        await self.store(lambda store: store.store([document]))

    async def _commit(self, sha: str, _: None) -> None:
        diffs = await self.ask(lambda host: host.diffs(self.repo, sha))
        await self.store(lambda store: store.date_documents(store.store(diffs)))

    async def _wiki(self, repository: Repository) -> None:
        """The wiki is on another host, so trouble with it holds up nothing else."""
        gap = None
        try:
            wiki = self.link.provider.wiki(repository)
            head = await wiki.head() if repository.has_wiki else ""
            if head != await self.mark("wiki"):
                known = await self.store(lambda store: store.items("wiki_doc"))
                pages = await wiki.pages(known) if head else []
                await self.store(lambda store: store.replace("wiki_doc", pages))
                await self.set_mark("wiki", head)
                await self.report(64, f"wiki: {len(pages):,} read")
        except ProviderError as error:
            gap = f"the wiki was not read: {error}"
        await self.note_gap("wiki_doc", "wiki", gap)

    async def _work_off(
        self, chore: str, do: Callable[[str, Any], Awaitable[None]], percent: float
    ) -> None:
        """An entry that fails holds up no other, and is tried again if it may yet work."""
        backlog = await self.store(lambda store: store.backlog(chore))
        failures = 0
        for done, (name, detail) in enumerate(backlog, 1):
            try:
                await do(name, detail)
            except (Unavailable, Malformed) as error:
                await self.store(partial(RepoStore.put_last, chore=chore, name=name))
                if (failures := failures + 1) == MOST_FAILURES:
                    raise
                self.notes.append(f"{chore}: {name} waits for the next update: {error}")
                continue
            except Blocked:
                raise  # the token may see none of them
            except NotFound:
                await self.repository()  # if that is there, this entry was deleted
            except Rejected as error:  # such as a diff too large for GitHub to make
                self.notes.append(f"{chore}: left out {name}: {error}")
            failures = 0
            await self.store(partial(RepoStore.strike, chore=chore, name=name))
            share = done / len(backlog)
            await self.report(percent + 3 * share, f"{chore}: {done:,} of {len(backlog):,}")


def _start_over(store: RepoStore) -> None:
    for mark in (*FEEDS, "releases", "head", "wiki"):
        store.set_mark(mark, None)
    for number in store.ids("pull_request"):
        store.postpone("reviews", number)
