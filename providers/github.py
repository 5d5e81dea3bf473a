"""GitHub: the lists that fill the index, its own issue search, and a reader for its pages."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import httpx2

from researchpack.flow.errors import Empty
from researchpack.flow.limits import Policy
from researchpack.github.types import Batch, Feed, Found, GithubFilters, Item, Repository, Request
from researchpack.provider import reveal
from researchpack.read.types import Fetched
from researchpack.text.decoding import decode

from . import github_items as items
from . import github_pages, github_search
from .github_api import PER_PAGE, RAW, Api, linked
from .github_wiki import LARGEST_DOCUMENT, MARKUP, GitWiki

LONGEST_LIST = 10_000  # of releases, or of one thread's comments or reviews

_FEEDS = {
    "issues": ("issues?state=all", items.issue),
    "comments": ("issues/comments", items.comment),
    "review comments": ("pulls/comments", items.review_comment),
}
_CHOICES = {
    "labels": ("labels", "name"),
    "milestone": ("milestones?state=all", "title"),
    "assignee": ("assignees", "login"),
}
_PLAIN_DOCUMENT = re.compile(r"(^|/)(README|CHANGELOG|CHANGES|NEWS)(\.txt)?$|^docs?/.*\.txt$")
_VENDORED = re.compile(r"(^|/)(node_modules|vendor|third_party)/")


class GitHub(Api):
    def policy(self, role: str) -> Policy:
        if role == "index":  # GitHub asks that a client's requests go one at a time
            return Policy(timeout=600, concurrency=1)
        return Policy(timeout=20, patience=6, concurrency=10)

    def handles(self, url: str) -> bool:
        return github_pages.address(url, self.web) is not None

    async def read(self, url: str) -> Fetched:
        return await github_pages.read(self, url)

    async def search_issues(self, request: Request, anonymous: bool) -> Found:
        return await github_search.search(self, request, anonymous)

    async def choices(self, repo: str, filter_name: str, anonymous: bool) -> list[str] | None:
        """The values that a filter can have, unless there are too many to ask for."""
        path, field = _CHOICES[filter_name]
        entries, more = await self.pages(f"/repos/{repo}/{path}", 300, anonymous=anonymous)
        return None if more else [entry[field] for entry in entries]

    async def feed(self, repo: str, feed: Feed, since: str | None, next_url: str | None) -> Batch:
        """A page of what has changed, oldest first."""
        path, parse = _FEEDS[feed]
        params = {"sort": "updated", "direction": "asc", "per_page": PER_PAGE}
        params |= {"since": since} if since else {}
        response = await (
            self.get(next_url) if next_url else self.get(f"/repos/{repo}/{path}", params)
        )
        return Batch([parse(repo, data) for data in response.json()], linked(response, "next"))

    async def count(self, repo: str, feed: Feed, since: str | None) -> int | None:
        """How many entries a feed has, if GitHub will say. Pull requests are not counted."""
        if feed == "issues":
            return await github_search.count(self, GithubFilters(repo, "issue", since=since))
        params = {"per_page": 1} | ({"sort": "updated", "since": since} if since else {})
        response = await self.get(f"/repos/{repo}/{_FEEDS[feed][0]}", params)
        if not linked(response, "next"):
            return len(response.json())
        pages = httpx2.URL(linked(response, "last") or "").params.get("page", "")
        return int(pages) if pages.isdecimal() else None

    async def comments(self, repo: str, number: int) -> list[Item]:
        entries, _ = await self.pages(f"/repos/{repo}/issues/{number}/comments", LONGEST_LIST)
        return [items.comment(repo, data) for data in entries]

    async def reviews(self, repo: str, number: int) -> list[Item]:
        entries, _ = await self.pages(f"/repos/{repo}/pulls/{number}/reviews", LONGEST_LIST)
        return items.reviews(repo, number, entries)

    async def releases(self, repo: str, etag: str | None) -> tuple[list[Item], str | None] | None:
        """All of them and their new tag, or None if the newest page still has this one."""
        response = await self.get(f"/repos/{repo}/releases", {"per_page": PER_PAGE}, etag=etag)
        if response.status_code == 304:
            return None
        entries, _ = await self.rest_of(response, LONGEST_LIST)
        return items.releases(repo, self.web, entries), response.headers.get("etag")

    async def commits(self, repo: Repository, most: int) -> list[tuple[str, bool]]:
        """The newest commits' hashes, each with whether it is a merge."""
        branch = {} if repo.branch == "HEAD" else {"sha": repo.branch}
        params: dict[str, Any] = {"per_page": min(most, PER_PAGE), **branch}
        try:
            entries, _ = await self.pages(f"/repos/{repo.name}/commits", most, **params)
        except Empty:
            return []
        return [(entry["sha"], len(entry.get("parents", ())) > 1) for entry in entries]

    async def diffs(self, repo: str, sha: str) -> list[Item]:
        return items.diffs(repo, (await self.get(f"/repos/{repo}/commits/{sha}")).json())

    async def documents(self, repo: Repository) -> tuple[list[Item], bool]:
        """The docs without their text, and whether the tree was too large to list whole."""
        path = f"/repos/{repo.name}/git/trees/{quote(repo.branch, safe='')}"
        tree = (await self.get(path, {"recursive": 1})).json()
        return [
            items.document(repo.name, self.web, repo.branch, entry)
            for entry in tree["tree"]
            if entry["type"] == "blob" and _is_document(entry["path"], entry.get("size", 0))
        ], bool(tree.get("truncated"))

    async def with_text(self, document: Item) -> Item:
        response = await self.get(
            f"/repos/{document.repo}/git/blobs/{document.version}", accept=RAW
        )
        return replace(document, text=items.visible(decode(response.content)))

    def wiki(self, repo: Repository) -> GitWiki:
        return GitWiki(self.site, repo, reveal(self.settings.github_token))


def _is_document(path: str, size: int) -> bool:
    is_prose = path.lower().endswith(MARKUP) or _PLAIN_DOCUMENT.search(path)
    return bool(is_prose) and size <= LARGEST_DOCUMENT and not _VENDORED.search(path)
