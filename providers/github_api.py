"""Requests to GitHub's REST API: its token, redirects, pages and rate limits."""

import re
import time
from typing import Any

import httpx2

from researchpack.flow import errors
from researchpack.github.types import Repository
from researchpack.net.clients import MOST_REDIRECTS
from researchpack.net.http import network_errors, retry_after
from researchpack.provider import Provider, bearer

JSON, RAW = "application/vnd.github+json", "application/vnd.github.raw+json"
PER_PAGE = 100
PUBLIC_SITE = "https://github.com"
NOT_FOUND = "not found, or private"  # the same words for both, so that neither is given away

# github.com's, GitHub Enterprise Cloud's and GitHub Enterprise Server's.
_API_OF_SITE = re.compile(
    r"(https://)api\.(github\.com|[\w-]+\.ghe\.com)|(.+)/api/v3", re.IGNORECASE
)


class Api(Provider):
    _low_until = 0.0

    @property
    def running_low(self) -> bool:
        """Whether two thirds of this hour's requests are spent."""
        return time.time() < self._low_until

    @property
    def site(self) -> str | None:
        """The website that belongs to the API, where that is known."""
        if self.settings.github_web_base_url != PUBLIC_SITE:
            return self.settings.github_web_base_url
        found = _API_OF_SITE.fullmatch(self.settings.github_base_url)
        return found and "".join(found.groups(""))

    @property
    def web(self) -> str:
        """Where pages' URLs point. An API of unknown kind is taken for a proxy of github.com's."""
        return self.site or PUBLIC_SITE

    async def repository(self, repo: str) -> Repository:
        try:
            data = (await self.get(f"/repos/{repo}")).json()
        except errors.NotFound:  # a proxy may pass on only what is below this path
            await self.get(f"/repos/{repo}/issues", {"per_page": 1})
            data = {}
        name = data.get("full_name", repo).lower()
        return Repository(
            repo,
            data.get("id", 0),
            private=data.get("private", bool(self.settings.github_token)),
            branch=data.get("default_branch") or "HEAD",
            has_wiki=data.get("has_wiki", True),
            moved_to=None if name == repo.lower() else name,
        )

    async def get(
        self,
        target: str,
        params: dict[str, Any] | None = None,
        *,
        accept: str = JSON,
        etag: str | None = None,
        anonymous: bool = False,
    ) -> httpx2.Response:
        """`target` is a path, or a URL that GitHub gave. Only the API's own host gets the token."""
        base = self.settings.github_base_url
        headers = {"Accept": accept, "X-GitHub-Api-Version": "2022-11-28"}
        headers |= {"If-None-Match": etag} if etag else {}
        token = {} if anonymous else bearer(self.settings.github_token)
        with network_errors():
            url = httpx2.URL(base + target if target.startswith("/") else target)
        url = url.copy_merge_params(params) if params else url
        for _ in range(MOST_REDIRECTS):
            if _origin(url) == _origin(httpx2.URL(base)):
                response = await self.request("GET", str(url), headers=headers | token, timeout=30)
                self._note_allowance(response.headers)
            else:
                response = await self.context.clients.fetch(str(url), headers)
                if error := self.error(response):
                    raise error
            if not response.next_request:
                return response
            url = response.next_request.url
        raise errors.Rejected("too many redirects")

    async def pages(
        self, target: str, most: int, *, anonymous: bool = False, **params: Any
    ) -> tuple[list[Any], bool]:
        """Up to `most` entries of a list, and whether it has more."""
        response = await self.get(target, {"per_page": PER_PAGE, **params}, anonymous=anonymous)
        return await self.rest_of(response, most, anonymous=anonymous)

    async def rest_of(
        self, response: httpx2.Response, most: int, *, anonymous: bool = False
    ) -> tuple[list[Any], bool]:
        entries = list(response.json())
        while (url := linked(response, "next")) and len(entries) < most:
            response = await self.get(url, anonymous=anonymous)
            entries += response.json()
        return entries[:most], bool(url) or len(entries) > most

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        status, headers = response.status_code, response.headers
        if status == 304 or response.next_request:
            return None
        if status in (404, 410):
            return errors.NotFound(NOT_FOUND)
        if status == 401:
            return errors.BadKey("GITHUB_TOKEN was refused (HTTP 401)")
        if status == 409:
            return errors.Empty("the repository has no commits")
        if status not in (403, 429):
            return super().error(response)
        wait, reason = retry_after(headers), self.explain(response)
        if wait is None and headers.get("x-ratelimit-remaining") == "0":
            wait = max(float(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
        if wait is None and status == 403 and "rate limit" not in reason.lower():
            return errors.Blocked(f"HTTP 403: {reason}")
        wait = 60 if wait is None else wait
        duration = f"{wait / 60:.0f} min" if wait > 90 else f"{wait:.0f}s"
        advice = "" if self.settings.github_token else "; GITHUB_TOKEN raises it"
        return errors.Throttled(f"rate limit spent for {duration}{advice}", retry_after=wait)

    def _note_allowance(self, headers: httpx2.Headers) -> None:
        if headers.get("x-ratelimit-resource") == "core":
            low = 3 * int(headers["x-ratelimit-remaining"]) < int(headers["x-ratelimit-limit"])
            self._low_until = float(headers["x-ratelimit-reset"]) if low else 0


def linked(response: httpx2.Response, relation: str) -> str | None:
    link = response.links.get(relation)
    return str(response.url.join(link["url"])) if link else None


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
