"""One page in a browser that has no network: each request is made for it, past the address guard.

This speaks Chromium's own protocol, since Playwright's routes are not asked about redirects and
waive the same-origin rules.
"""

import math
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import replace

import anyio
import httpx2
from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as PlaywrightError

from researchpack.flow import errors
from researchpack.net.clients import Clients
from researchpack.net.http import MAX_DOWNLOAD_BYTES, forbids_storing, network_errors
from researchpack.provider import Json
from researchpack.read.types import Fetched
from researchpack.text.urls import without_password

MOST_REQUESTS = 500
AT_ONCE = 16
MOST_RESOURCE_BYTES = 2 * MAX_DOWNLOAD_BYTES  # all of a page's requests together

# Seconds for which the text must stay as it is before the page is taken.
SETTLED = 0.3  # with text, and no request open
HOPELESS = 1.5  # with next to no text, and no request open
CHATTY = 2.5  # with text, but requests that go on

LONGEST_WAIT = 10
FROZEN = 5  # seconds for which a page's script may keep it from answering
POLL = 0.05
SOME_TEXT = 200  # characters

_NEEDED = {"Script", "Stylesheet", "XHR", "Fetch", "Preflight", "Other"}
_FRAMING = {"content-length", "transfer-encoding", "connection", "accept-encoding", "host"}


class Visit:
    def __init__(self, clients: Clients) -> None:
        self._clients = clients
        self._lanes = anyio.Semaphore(AT_ONCE)
        self._requests = self._open = self._bytes = 0
        self._active = anyio.current_time()  # when a request last began or ended
        self._loading = anyio.CancelScope()
        self._status = 200
        self._no_store = False
        self._refused = 0
        self._outcome: Fetched | errors.ProviderError | None = None

    async def load(self, page: Page, url: str) -> Fetched:
        session = await page.context.new_cdp_session(page)
        frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        try:
            async with anyio.create_task_group() as group:
                self._loading = group.cancel_scope

                def on_request(paused: Json) -> None:
                    with suppress(RuntimeError):  # the visit is over
                        group.start_soon(self._answer, session, paused, frame)

                session.on("Fetch.requestPaused", on_request)
                await session.send("Fetch.enable")
                await page.goto(url, wait_until="commit", timeout=0)
                await self._settle(page)
                html = await page.content()
                self._end(Fetched(page.url, html, "text/html", self._status))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        if not isinstance(self._outcome, Fetched):
            raise self._outcome or errors.Rejected("the browser could not load the page")
        note = f"{self._refused} of the page's requests were to private addresses, and not made"
        url = without_password(self._outcome.url)
        notes = (note,) if self._refused else ()
        return replace(self._outcome, url=url, notes=notes, no_store=self._no_store)

    def _end(self, outcome: Fetched | errors.ProviderError) -> None:
        self._outcome = self._outcome or outcome
        self._loading.cancel()

    async def _settle(self, page: Page) -> None:
        size, changed = -1, anyio.current_time()
        deadline = changed + LONGEST_WAIT
        while anyio.current_time() < deadline:
            latest, now = await _text_size(page), anyio.current_time()
            if latest != size:
                size, changed = latest, now
            still = now - changed
            quiet = -math.inf if self._open else min(still, now - self._active)
            if quiet >= HOPELESS or (size >= SOME_TEXT and (quiet >= SETTLED or still >= CHATTY)):
                return
            await anyio.sleep(POLL)

    async def _answer(self, session: CDPSession, paused: Json, main_frame: str) -> None:
        kind = paused["resourceType"]
        is_page = kind == "Document" and paused["frameId"] == main_frame
        command, reply = "Fetch.failRequest", {"errorReason": "BlockedByClient"}
        if is_page or kind in _NEEDED:
            try:
                response = await self._fetch(paused["request"], is_page=is_page)
            except errors.ProviderError as error:
                if is_page:
                    return self._end(error)
                self._refused += isinstance(error, errors.Refused)
            else:
                self._no_store |= is_page and forbids_storing(response.headers)
                if is_page and not self._worth_showing(response):
                    kind = response.headers.get("content-type", "")
                    url = paused["request"]["url"]
                    return self._end(Fetched(url, response.content, kind, response.status_code))
                self._status = response.status_code if is_page else self._status
                command, reply = "Fetch.fulfillRequest", _fulfilment(response)
        with suppress(PlaywrightError):  # the page has moved on
            await session.send(command, {"requestId": paused["requestId"], **reply})
        return None

    @staticmethod
    def _worth_showing(response: httpx2.Response) -> bool:
        """A wall, an error or a PDF is what it is without a browser."""
        is_html = "html" in response.headers.get("content-type", "html").lower()
        return response.has_redirect_location or (response.is_success and is_html)

    async def _fetch(self, asked: Json, *, is_page: bool) -> httpx2.Response:
        self._requests += 1
        if self._requests > MOST_REQUESTS:
            raise errors.TooLarge(f"the page makes more than {MOST_REQUESTS} requests")
        headers = {k: v.encode() for k, v in asked["headers"].items() if k.lower() not in _FRAMING}
        headers["Accept-Encoding"] = b"gzip"
        body = b"".join(b64decode(e.get("bytes", "")) for e in asked.get("postDataEntries", ()))
        with network_errors():
            request = httpx2.Request(asked["method"], asked["url"], headers=headers, content=body)
        self._open += 1
        try:
            async with self._lanes:
                room = min(MAX_DOWNLOAD_BYTES, MOST_RESOURCE_BYTES - self._bytes)
                response = await self._clients.send_guarded(request, room, paced=is_page)
        finally:
            self._open -= 1
            self._active = anyio.current_time()
        self._bytes += len(response.content)
        return response


async def _text_size(page: Page) -> int:
    with anyio.move_on_after(FROZEN):
        try:
            size = await page.evaluate("document.body?.innerText.length")
        except PlaywrightError:  # between two documents
            return 0
        return size if isinstance(size, int) else 0
    raise errors.Rejected("its script never lets go of the page")


def _fulfilment(response: httpx2.Response) -> Json:
    headers = response.headers.multi_items()
    return {
        "responseCode": response.status_code,
        "responsePhrase": response.reason_phrase or "Unknown",
        "responseHeaders": [{"name": k, "value": v} for k, v in headers if k not in _FRAMING],
        "body": b64encode(response.content).decode(),
    }
