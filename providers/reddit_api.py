"""Reddit's tokens and pacing, by asyncpraw. It is slow to import, so this loads on first use."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urljoin

import anyio
import asyncpraw
import httpx2
from asyncprawcore import OAuthException, Requestor

from researchpack.flow import errors
from researchpack.flow.limits import LONGEST_WAIT
from researchpack.flow.sharing import SharedWork
from researchpack.net.http import retry_after, status_error
from researchpack.provider import Context, reveal

# asyncpraw spreads the quota over its window, so a burst makes the next one wait 10 s. Told that
# the window is ten times Reddit's 600 s, it slows down only within the quota's last tenth.
PACING_WINDOW = 6000


class RedditApi:
    def __init__(self, context: Context) -> None:
        self._context = context
        settings = context.settings
        self._reddit = asyncpraw.Reddit(
            "DEFAULT",
            client_id=reveal(settings.reddit_client_id),
            client_secret=reveal(settings.reddit_client_secret),
            user_agent=context.clients.user_agent,
            oauth_url=f"{settings.reddit_base_url}/",  # paths are joined to it as links are
            reddit_url=settings.reddit_auth_base_url,
            check_for_updates=False,
            window_size=PACING_WINDOW,
            requestor_class=_Requestor,
            requestor_kwargs={"context": context},
        )
        self._reddit.read_only = True  # whatever account a praw.ini may name
        self._session: Any = self._reddit._core
        self._renewal: SharedWork[None] | None = None

    async def get(self, path: str, params: dict[str, Any]) -> Any:
        resumes = (self._session.rate_limiter.next_request_timestamp_ns or 0) / 1e9
        if (wait := resumes - time.monotonic()) > LONGEST_WAIT:
            raise errors.Throttled(f"its quota is used up for {wait:.0f}s", retry_after=wait)
        token = await self._token()
        with suppress(errors.BadKey):  # a token can be withdrawn early
            return await self._reddit.request(method="GET", path=path, params=params)
        await self._token(refused=token)
        return await self._reddit.request(method="GET", path=path, params=params)

    async def follow(self, share_path: str) -> str:
        """Where a share link leads."""
        base = self._context.settings.reddit_auth_base_url
        headers = {"Authorization": f"bearer {await self._token()}"}
        response = await self._context.send("GET", base + share_path, headers=headers)
        if not response.has_redirect_location:
            raise _error(response)
        # A gateway answers with its own address.
        return urljoin("https://www.reddit.com", response.headers["location"].removeprefix(base))

    async def _token(self, refused: str | None = None) -> str:
        """Left to itself, asyncpraw asks for a token for each of a batch's threads."""
        authorizer = self._session.authorizer
        if not authorizer.is_valid() or authorizer.access_token == refused:
            if not (self._renewal and self._renewal.joinable):
                self._renewal = SharedWork(self._context.background, authorizer.refresh)
            try:
                await self._renewal.join()
            except OAuthException:
                raise errors.BadKey("keys refused") from None
        return str(authorizer.access_token)


class _Requestor(Requestor):
    """Sends with our client, for its proxy settings and size limit, and raises our errors, so that
    retries are the engine's alone."""

    def __init__(self, *, context: Context, **options: Any) -> None:
        super().__init__(**options)
        self._context = context

    @asynccontextmanager
    async def request(self, *args: Any, timeout: Any = None, **kwargs: Any) -> AsyncIterator[Any]:
        method, url = args
        headers = self.headers | kwargs["headers"]
        if basic := kwargs.get("auth"):
            headers["Authorization"] = basic.encode()
        form = dict(kwargs.get("data") or ())
        response = await self._context.send(
            method, url, headers=headers, params=kwargs.get("params"), data=form
        )
        if response.status_code == 200:
            yield _Answer(response)
        elif basic and response.status_code in (400, 401, 404):
            raise errors.BadKey(f"keys refused (HTTP {response.status_code})")
        else:
            raise _error(response)


class _Answer:
    """As much of aiohttp's response as asyncpraw reads."""

    def __init__(self, response: httpx2.Response) -> None:
        self.status, self.headers, self._response = response.status_code, response.headers, response

    async def json(self) -> Any:
        try:
            return await anyio.to_thread.run_sync(self._response.json)  # it can be megabytes
        except ValueError:
            raise errors.Malformed("unexpected reply") from None


def _error(response: httpx2.Response) -> errors.ProviderError:
    status = response.status_code
    is_json = "json" in response.headers.get("content-type", "")
    match status, response.json().get("reason") if is_json and status in (403, 404) else None:
        case _, "private":
            return errors.Final("the community is private")
        case _, "banned":
            return errors.NotFound("the community is banned")
        case _, "quarantined" | "gated" as reason:
            return errors.Blocked(f"the community is {reason}, and needs a login")
        case 404, _ if is_json:
            return errors.NotFound("no such thread (HTTP 404)")
        case 403, _:
            return errors.Blocked(
                f"Reddit blocks this {'app' if is_json else 'network'} (HTTP 403)"
            )
        case 451, _:
            return errors.Blocked("withheld for legal reasons (HTTP 451)")
    return status_error(status, wait=retry_after(response.headers) or _quota_reset(response))


def _quota_reset(response: httpx2.Response) -> float | None:
    """A 429 may have no Retry-After."""
    with suppress(KeyError, ValueError):
        if float(response.headers["x-ratelimit-remaining"]) < 1:
            return float(response.headers["x-ratelimit-reset"])
    return None
