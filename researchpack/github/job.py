"""What each part of an update works with: the host, the repository's store and the user."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from researchpack.flow.call import Progress
from researchpack.flow.chain import run_alone
from researchpack.flow.errors import NotFound, Rejected, Throttled
from researchpack.flow.link import Link
from researchpack.github.remote import Host
from researchpack.github.repo_store import RepoStore
from researchpack.github.types import Repository, Type
from researchpack.store.sqlite import Database

T = TypeVar("T")


@dataclass
class Job:
    repo: str
    link: Link[Host]
    index: Database
    on_progress: Progress | None = None
    frugal: bool = False  # leave some of the rate limit for searching and reading
    notes: list[str] = field(default_factory=list)

    async def ask(self, work: Callable[[Host], Awaitable[T]]) -> T:
        if self.frugal and self.link.provider.running_low:
            raise Throttled("paused, to leave some of the rate limit for reading")
        return await run_alone(self.link, work)

    async def store(self, work: Callable[[RepoStore], T]) -> T:
        """Run `work` in one transaction."""
        return await self.index.run(lambda db: work(RepoStore(db, self.repo)))

    async def mark(self, name: str) -> Any:
        return await self.store(lambda store: store.mark(name))

    async def set_mark(self, name: str, value: object) -> None:
        await self.store(lambda store: store.set_mark(name, value))

    async def report(self, percent: float, message: str) -> None:
        if self.on_progress:
            await self.on_progress(percent, message)

    async def repository(self) -> Repository:
        """Also asked after any 404, which may mean that all of it has gone from our sight."""
        try:
            return await self.ask(lambda host: host.repository(self.repo))
        except NotFound:
            await self.store(RepoStore.hide)  # it may have been made private
            raise

    @asynccontextmanager
    async def optional(self, kind: Type, name: str) -> AsyncIterator[None]:
        """A part that the token may not see, or that the host lacks, holds up no other."""
        gap = None
        try:
            yield
        except (NotFound, Rejected) as error:
            await self.repository()
            gap = f"{name} could not be read: {error}"
        await self.note_gap(kind, name, gap)

    async def note_gap(self, kind: Type, name: str, gap: str | None) -> None:
        """Tell the user now, and later any search that it could mislead. None closes the gap."""
        if gap:
            self.notes.append(gap)
        await self.set_mark(f"gap {kind} {name}", gap)
