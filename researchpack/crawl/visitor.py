"""A crawl's requests: only those that robots.txt allows, at the pace that the site asks for."""

import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import anyio
import httpx2

from researchpack.crawl.parsing import Converted, convert_page, converted
from researchpack.crawl.scope import origin_of, page_key
from researchpack.flow import errors
from researchpack.flow.timeout import timeout
from researchpack.net.clients import MOST_REDIRECTS, PAGE_TIMEOUT
from researchpack.net.http import MAX_DOWNLOAD_BYTES, network_errors, retry_after, status_error
from researchpack.net.memory import holding_download
from researchpack.provider import Context
from researchpack.read.convert import convert
from researchpack.read.documents import screen, sniff
from researchpack.read.pool import WorkerPool
from researchpack.read.service import Readers
from researchpack.read.types import Fetched, Verdict
from researchpack.read.views import links_of
from researchpack.text.urls import page_name, without_password

if TYPE_CHECKING:
    from protego import Protego

AGENT = "researchpack"
ACCEPT = {"Accept": "text/html, */*;q=0.8"}  # a page's Markdown would lack its menus
ROBOTS_BYTES = 2**19  # that are parsed; RFC 9309 asks for 500 KiB
ROBOTS_SECONDS = 24 * 3600
REQUEST_SECONDS = 60
TRIES = 3
FIRST_PAUSE = 0.5  # seconds before a retry
LONGEST_PAUSE = 600  # a site that asks for more is left alone
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Disallowed(errors.Refused):
    pass


@dataclass(frozen=True)
class Visited:
    """With neither a page nor a redirect, the page is as it was."""

    url: str
    page: Converted | None = None
    moved_to: str | None = None
    validators: dict[str, str] = field(default_factory=dict)  # headers for a conditional request
    is_temporary: bool = False  # of the redirect


class SiteVisitor:
    """`manners` keeps each host's pace in force. `readers` is given if it has another way in."""

    def __init__(
        self, context: Context, workers: WorkerPool, readers: Readers | None, manners: ExitStack
    ) -> None:
        self.delay = 0.0  # the longest Crawl-delay met
        self._clients = context.clients
        self._paid = context.settings.crawl_hosted_readers
        self._workers = workers
        self._readers = readers
        self._manners = manners
        self._robots: dict[str, tuple[Protego, float]] = {}
        self._turns: defaultdict[str, anyio.Lock] = defaultdict(anyio.Lock)

    async def robots(self, url: str) -> "Protego":
        """Raises if the site cannot say what it allows, which by RFC 9309 forbids everything."""
        from protego import Protego

        origin = origin_of(url)
        async with self._turns[origin]:
            if origin not in self._robots or self._robots[origin][1] < time.time():
                response = await self.get(f"{origin}/robots.txt", follow=True)
                body = response.content[:ROBOTS_BYTES] if response.is_success else b""
                text = body.decode("utf-8-sig", errors="replace")
                rules = await anyio.to_thread.run_sync(Protego.parse, text)
                delay = max(0, rules.crawl_delay(AGENT) or 0)
                if delay > LONGEST_PAUSE:
                    raise errors.Refused(f"robots.txt asks for {delay:g}s between requests")
                self._robots[origin] = rules, time.time() + ROBOTS_SECONDS
                self._manners.enter_context(self._clients.slots[url].crawling(delay))
                self.delay = max(self.delay, delay)
        return self._robots[origin][0]

    def may_visit(self, url: str) -> bool:
        """As far as is known without a request."""
        known = self._robots.get(origin_of(url))
        return not known or bool(known[0].can_fetch(url, AGENT))

    async def visit(self, url: str, validators: Mapping[str, str]) -> Visited:
        """A redirect is followed only to another spelling of the same page."""
        for _ in range(MOST_REDIRECTS):
            try:
                await self.robots(url)
            except errors.Unavailable as error:
                raise errors.Unavailable(f"robots.txt: {error}") from None
            if not self.may_visit(url):
                raise Disallowed("robots.txt forbids it")
            with holding_download():
                response = await self.get(url, ACCEPT | dict(validators))
                if not response.next_request:
                    return await self._read(url, response)
            target = page_name(without_password(str(response.next_request.url)))
            if page_key(target) != page_key(url):
                is_temporary = response.status_code not in (301, 308)
                return Visited(url, moved_to=target, is_temporary=is_temporary)
            url = target
        raise errors.Rejected("it redirects in a loop")

    async def get(
        self, url: str, headers: Mapping[str, str] | None = None, *, follow: bool = False
    ) -> httpx2.Response:
        """Patient with a site that is down or busy. It raises for such a status, and no other."""
        for attempt in range(1, TRIES + 1):
            try:
                response = await self._send(url, headers or {}, follow)
                if response.status_code in (408, 429) or response.is_server_error:
                    raise status_error(response.status_code, wait=retry_after(response.headers))
                break
            except (errors.Unavailable, errors.Throttled) as error:
                pause = error.retry_after or FIRST_PAUSE * attempt
                if attempt == TRIES or pause > LONGEST_PAUSE or isinstance(error, errors.TimedOut):
                    raise
            await anyio.sleep(pause)
        return response

    async def _send(self, url: str, headers: Mapping[str, str], follow: bool) -> httpx2.Response:
        try:
            with timeout(REQUEST_SECONDS):
                if follow:
                    return await self._clients.fetch(url, headers)
                with network_errors():
                    build = self._clients.services.build_request
                    request = build("GET", url, headers=headers, timeout=PAGE_TIMEOUT)
                return await self._clients.send_guarded(request, MAX_DOWNLOAD_BYTES, screen)
        except TimeoutError:
            raise errors.TimedOut("timed out") from None

    async def _read(self, url: str, response: httpx2.Response) -> Visited:
        status, headers = response.status_code, response.headers
        if status == 304:
            return Visited(url)
        if status in (404, 410):
            raise errors.NotFound(f"not found (HTTP {status})")
        fetched = Fetched(url, response.content, headers.get("content-type", ""), status)
        if status >= 300:
            if status == 403 and self._paid and (page := await self._read_otherwise(url)):
                return Visited(url, page)
            raise errors.Rejected(f"HTTP {status}")
        if sniff.is_pdf(response.content):
            document = await convert(fetched)
            page = converted(document, Verdict.GOOD if document.text else Verdict.EMPTY, [])
        else:
            page = await self._workers.run(convert_page, fetched)
        if page.moved_to and page_key(page.moved_to) != page_key(url):
            return Visited(url, moved_to=page_name(page.moved_to))
        if page.verdict is Verdict.SHELL or (page.verdict is Verdict.WALL and self._paid):
            # A shell stays the same when its content changes, so its validators are of no use.
            return Visited(url, await self._read_otherwise(url) or page)
        validators = {ask: headers[got] for got, ask in _VALIDATORS.items() if got in headers}
        return Visited(url, page, None, {k: v for k, v in validators.items() if v.isascii()})

    async def _read_otherwise(self, url: str) -> Converted | None:
        with suppress(errors.ProviderError):
            if self._readers and (page := (await self._readers.read(url, paid=self._paid)).page):
                return converted(page.document, page.verdict, await links_of(page))
        return None
