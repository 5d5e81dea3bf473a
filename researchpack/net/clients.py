"""The process's HTTP clients: one for configured services, and guarded ones for any page."""

import re
import ssl
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from functools import cached_property, partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.request import getproxies

import anyio
import httpcore2
import httpx2

from researchpack import __version__
from researchpack.flow.errors import Refused, Rejected
from researchpack.flow.limits import GateFactory, LocalGate
from researchpack.net.guard import Guard
from researchpack.net.http import MAX_DOWNLOAD_BYTES, Screen, network_errors, send
from researchpack.net.memory import holding_download
from researchpack.net.slots import Slots

MOST_REDIRECTS = 10
MOST_IDLE = 100  # connections kept for another request
KEEP_ALIVE = 5.0  # seconds for which they are kept
PAGE_TIMEOUT = httpx2.Timeout(15, connect=8)


class _GuardedBackend(httpcore2.AnyIOBackend):
    """Connects only to addresses that the guard has just passed."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore2.SOCKET_OPTION] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        *others, last = map(str, await self._guard.addresses(host))
        for address in others:
            try:
                return await super().connect_tcp(address, port, 3, local_address, socket_options)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port, timeout, local_address, socket_options)


class Clients:
    """Each client is built on first use, so a bad proxy variable fails requests, not start-up."""

    def __init__(
        self, guard: Guard, gates: GateFactory = LocalGate, contact: str | None = None
    ) -> None:
        self.slots = Slots(gates)
        self.user_agent = user_agent(contact)
        self._guard = guard
        self._proxied = bool(getproxies().keys() & {"http", "https", "all"})
        self._open: set[httpx2.AsyncClient] = set()
        # With the host of each and the time of its last use, oldest first.
        self._idle: dict[httpx2.AsyncClient, tuple[bytes, float]] = {}

    @cached_property
    def services(self) -> httpx2.AsyncClient:
        """For base URLs from the settings. It follows no redirect; a link's timeout bounds it."""
        return self._build(httpx2.Timeout(None, connect=5))

    def warm_up(self) -> None:
        """Load the certificates and protocols, so that the first request need not."""
        _ = self.services
        self._idle[self._build_guarded()] = b"", anyio.current_time()

    async def fetch(
        self,
        url: str,
        headers: Mapping[str, str],
        limit: int = MAX_DOWNLOAD_BYTES,
        screen: Screen | None = None,
    ) -> httpx2.Response:
        """GET any page, through the guard and the host's slot at every redirect."""
        usual = {"User-Agent": self.user_agent, "Accept": "*/*", "Accept-Encoding": "gzip, br"}
        with network_errors():
            request = httpx2.Request("GET", url, headers={**usual, **headers})
        cookies = httpx2.Cookies()  # some sites redirect until theirs comes back
        for _ in range(MOST_REDIRECTS + 1):
            response = await self.send_guarded(request, limit, screen)
            if not response.next_request:
                return response
            request = response.next_request
            cookies.extract_cookies(response)
            cookies.set_cookie_header(request)
        raise Rejected(f"more than {MOST_REDIRECTS} redirects")

    async def send_guarded(
        self,
        request: httpx2.Request,
        limit: int = MAX_DOWNLOAD_BYTES,
        screen: Screen | None = None,
        *,
        paced: bool = True,
    ) -> httpx2.Response:
        """One request to an untrusted address, following no redirect.

        A crawl's delay is for pages, so what a page loads for itself is not `paced`.
        """
        if self._proxied:  # the proxy connects, so the backend never sees the target
            await self._guard.check(request.url.raw_host.decode())
        slot = self.slots[str(request.url)]
        with holding_download():
            async with slot.turn(paced=paced), self._connection(request.url.netloc) as client:
                observe = partial(slot.observe, sent=anyio.current_time())
                return await send(client, request, limit, on_head=observe, screen=screen)

    async def aclose(self) -> None:
        for client in list(self._open):
            await self._close(client)

    @asynccontextmanager
    async def _connection(self, host: bytes) -> AsyncIterator[httpx2.AsyncClient]:
        """A client that serves one request at a time, and is dropped if that one is cut short.

        httpcore2 never cancels an HTTP/2 stream, so a download that we paused or refused would use
        up the window of a connection that others shared.
        """
        idle = (client for client, (last, _) in reversed(self._idle.items()) if last == host)
        client = next(idle, None) or self._build_guarded()
        self._idle.pop(client, None)
        try:
            yield client
        except BaseException:
            await self._close(client)
            raise
        self._idle[client] = host, anyio.current_time()
        await self._close_stale()

    async def _close_stale(self) -> None:
        """A client would drop its expired connection only if its host were asked again."""
        while self._idle:
            oldest, (_, used) = next(iter(self._idle.items()))
            if len(self._idle) <= MOST_IDLE and anyio.current_time() - used <= KEEP_ALIVE:
                return
            await self._close(oldest)

    async def _close(self, client: httpx2.AsyncClient) -> None:
        self._open.discard(client)
        self._idle.pop(client, None)
        with anyio.CancelScope(shield=True):
            await client.aclose()

    def _build_guarded(self) -> httpx2.AsyncClient:
        client = self._build(PAGE_TIMEOUT, http2=True)
        # httpx2 has no public way to give the unproxied transport a network backend.
        client._transport._pool._network_backend = _GuardedBackend(self._guard)  # type: ignore[attr-defined]
        return client

    def _build(self, timeout: httpx2.Timeout, *, http2: bool = False) -> httpx2.AsyncClient:
        try:
            client = httpx2.AsyncClient(
                verify=self._page_tls if http2 else httpx2.create_ssl_context(),
                http2=http2,
                timeout=timeout,
                headers={"User-Agent": self.user_agent},
                # A shared client would replay one caller's cookies for the next.
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=MOST_IDLE),
            )
        except OSError:
            raise Refused("SSL_CERT_FILE or SSL_CERT_DIR cannot be read") from None
        except (ValueError, httpx2.InvalidURL):
            raise Refused(
                "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is unusable: "
                "it must start with http://, https://, socks5:// or socks5h://"
            ) from None
        self._open.add(client)
        return client

    @cached_property
    def _page_tls(self) -> ssl.SSLContext:
        """Apart from the services', as the protocols on offer are set on the context."""
        return httpx2.create_ssl_context()


def user_agent(contact: str | None = None) -> str:
    about = "a research tool that reads pages on a user's request"
    if contact:
        about = re.sub(r"[()\\]", r"\\\g<0>", contact) + f"; {about}"
    return f"researchpack/{__version__} ({about})"
