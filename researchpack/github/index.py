"""The indexed repositories: searching them, and keeping them up to date."""

import logging
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

import anyio

from researchpack.flow.call import Caller, Progress
from researchpack.flow.errors import Final, ProviderError, Skipped
from researchpack.github import rows
from researchpack.github.live import search_live
from researchpack.github.remote import Host
from researchpack.github.repo_store import RepoStore
from researchpack.github.search import search_index
from researchpack.github.types import PRIVATE_SCOPE, GithubResults, Indexed, Request, Type
from researchpack.github.update import Update
from researchpack.passages.models import LocalModels
from researchpack.provider import Context
from researchpack.registry import Registry
from researchpack.store.types import StoreError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Updated:
    counts: dict[Type, int]
    notes: list[str]


class GithubIndex:
    def __init__(self, context: Context, registry: Registry, models: LocalModels) -> None:
        self.models = models
        self._settings = context.settings
        self._registry = registry
        # The same owner and name on another host is another repository.
        host = urlsplit(self._settings.github_base_url).hostname or ""
        self._folder = self._settings.data_folder / "github" / re.sub(r"[^\w.-]", "_", host)
        self._index = rows.open_index(self._folder, self.models)

    async def repos(self) -> list[Indexed]:
        if not self._index.path.exists():
            return []
        with self._usable():
            return await self._index.reader.run(rows.repos)

    async def search(self, request: Request, caller: Caller) -> GithubResults:
        """To a caller without the scope, a private repository is one that does not exist."""
        trusted = caller.may(PRIVATE_SCOPE)
        visible = [repo for repo in await self.repos() if trusted or not repo.private]
        reachable = [repo.name for repo in visible]
        chosen = tuple(repo for repo in visible if request.filters.repo in (None, repo.name))
        if not chosen:
            link = self._registry.link("github", "search", Host)
            return await search_live(link, request, reachable, anonymous=not trusted)
        names = [repo.name for repo in chosen]
        if request.fresh:
            notes = await self._update_briefly(names)
            results = await self.search(replace(request, fresh=False), caller)
            return replace(results, notes=(*notes, *results.notes))
        with self._usable():
            results = await search_index(self._index, request, names, reachable)
        return replace(results, indexes=chosen)

    async def update(
        self,
        repo: str,
        on_progress: Progress | None = None,
        *,
        full: bool = False,
        commits: int | None = None,
        frugal: bool = False,
    ) -> Updated:
        """Raises `ProviderError` if it had to stop. What it has read by then is kept."""
        link = self._registry.link("github", "index", Host)
        writer = self._index.writer
        update = Update(repo, link, writer, on_progress, frugal, full=full, commits=commits)
        with self._usable(), self._alone_with(repo):
            await update.run()
            counts = await writer.run(lambda db: RepoStore(db, repo).counts())
        return Updated(counts, update.notes)

    async def embed(self, on_progress: Progress | None = None) -> list[str]:
        with self._usable():
            return await self._index.embed(on_progress)

    async def remove(self, repo: str) -> bool:
        with self._usable(), self._alone_with(repo):
            removed = await self._index.writer.run(lambda db: RepoStore(db, repo).unregister())
            await self._index.compact()
        return removed

    async def keep_fresh(self) -> None:
        """A server runs this in the background for as long as it lives. It never raises."""
        while interval := self._settings.github_refresh_minutes * 60:
            try:
                await self._refresh(older_than=interval / 2)
            except Exception:
                log.exception("the GitHub index could not be refreshed")
            await anyio.sleep(interval)

    async def aclose(self) -> None:
        await self._index.aclose()

    async def _update_briefly(self, repos: list[str]) -> list[str]:
        with anyio.move_on_after(self._settings.call_timeout / 3):
            for repo in repos:
                with suppress(ProviderError):  # it is noted in the index, and shown in replies
                    await self.update(repo, frugal=True)
            return []
        return ["The update did not finish in time. What it read is kept."]

    async def _refresh(self, older_than: float) -> None:
        repos = await self.repos()
        for repo in sorted(repos, key=lambda repo: -(repo.age or 0)):
            if repo.name not in {each.name for each in await self.repos()}:
                continue  # removed meanwhile, and an update would bring it back
            if repo.problem or (repo.age or 0) >= older_than:
                with suppress(ProviderError):  # it is noted in the index, and shown in replies
                    await self.update(repo.name, frugal=True)
        for problem in await self.embed() if repos else ():
            log.warning(problem)

    @contextmanager
    def _alone_with(self, repo: str) -> Iterator[None]:
        """SQLite's file lock works on every system, and ends with the process that holds it."""
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        path = self._folder / f"{repo.replace('/', '+')}.lock"
        with closing(sqlite3.connect(path, timeout=0)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise Skipped("another process is updating it") from None
            yield

    @contextmanager
    def _usable(self) -> Iterator[None]:
        try:
            yield
        except (StoreError, OSError, sqlite3.Error) as error:
            advice = "if it is damaged, delete the github folder in DATA_DIR and index again"
            raise Final(
                f"the index cannot be used ({error.__cause__ or error}); {advice}"
            ) from error
