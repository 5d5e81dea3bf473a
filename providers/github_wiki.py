"""A wiki has no API, so it is read with git. Git is never given the token."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PurePosixPath
from urllib.parse import quote

import anyio

from researchpack.flow.errors import NotFound, Skipped, TimedOut, Unavailable
from researchpack.github.terms import wiki_topic
from researchpack.github.types import Item, Repository, timestamp

from .github_items import visible

LARGEST_DOCUMENT = 1_000_000  # bytes
MARKUP = (
    ".md",
    ".markdown",
    ".mdx",
    ".rst",
    ".adoc",
    ".asciidoc",
    ".mediawiki",
    ".textile",
    ".org",
)
ANSWER_TIME, CLONE_TIME = 15, 600  # seconds
_ABSENT = (b"not found", b"could not read Username", b"Authentication failed")


class GitWiki:
    def __init__(self, web: str | None, repo: Repository, token: str) -> None:
        self._repo, self._private, self._has_host = repo.name, repo.private, bool(web)
        self._site = f"{web}/{repo.name}/wiki"
        self._remote = f"{web}/{repo.name}.wiki.git"
        self._options = ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=30"]
        if not repo.private:
            self._options += ["-c", "credential.helper="]
        # A credential helper would send a token that it found in the environment.
        inherited = {k: v for k, v in os.environ.items() if not (token and token in v)}
        never_ask = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never"}
        self._environment = inherited | never_ask | {"LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1"}

    async def head(self) -> str:
        """The newest commit, or nothing if the wiki has no page."""
        if not self._has_host:  # on github.com, the same name may be someone else's
            raise Skipped("GITHUB_WEB_BASE_URL must say where it is")
        try:
            refs = await self._git("-c", "protocol.version=0", "ls-remote", self._remote, "HEAD")
        except NotFound:
            if self._private:  # being refused is no reason to forget its pages
                raise Skipped("none was found; a private one needs git's own credentials") from None
            return ""
        return refs.partition("\t")[0]

    async def pages(self, known: Mapping[str, Item]) -> list[Item]:
        """Every page. Those in `known`, by path, are not read again unless they have changed."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as clone:
            # With no working tree, a link in the wiki cannot lead to a file on this machine.
            await self._git("clone", "--bare", "--quiet", self._remote, clone, timeout=CLONE_TIME)
            pages = []
            listing = await self._git("--git-dir", clone, "ls-tree", "-rlz", "HEAD")
            for entry in filter(None, listing.split("\0")):
                mode, _, sha, size, path = entry.split(maxsplit=4)
                is_page = mode.startswith("100") and path.lower().endswith(MARKUP)
                # _Sidebar and _Footer link to everything, and say nothing.
                if is_page and int(size) <= LARGEST_DOCUMENT and not path.startswith("_"):
                    same = path in known and known[path].version == sha
                    pages.append(known[path] if same else await self._page(clone, path, sha))
            return pages

    async def _page(self, clone: str, path: str, sha: str) -> Item:
        text = await self._git("--git-dir", clone, "cat-file", "blob", sha)
        log = await self._git("--git-dir", clone, "log", "--format=%ct", "--", path)
        times = [timestamp(datetime.fromtimestamp(int(time), UTC)) for time in log.split()]
        slug = PurePosixPath(path).stem
        return Item(
            self._repo,
            "wiki_doc",
            path,
            wiki_topic(self._repo, slug),
            f"{self._site}/{quote(slug)}",
            title=slug.replace("-", " "),
            text=visible(text),
            created=min(times, default=None),
            updated=max(times, default=None),
            version=sha,
        )

    async def _git(self, *arguments: str, timeout: float = ANSWER_TIME) -> str:
        if not (git := shutil.which("git")):
            raise Skipped("git is not installed")
        try:
            with anyio.fail_after(timeout):
                done = await anyio.run_process(
                    [git, *self._options, *arguments],
                    stdin=subprocess.DEVNULL,
                    env=self._environment,
                    check=False,
                )
        except TimeoutError:
            raise TimedOut(f"git had no answer in {timeout:g}s") from None
        if done.returncode:
            absent = any(sign in done.stderr for sign in _ABSENT)
            raise NotFound("there is no wiki") if absent else Unavailable("git could not fetch it")
        return done.stdout.decode(errors="replace")
