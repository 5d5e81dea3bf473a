"""The process's two HTTP clients: one for configured services, one for arbitrary pages."""

import ssl
from collections.abc import Iterable, Mapping
from functools import cached_property
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.request import getproxies

import httpcore2
import httpx2

from researchpack import __version__
from researchpack.flow.errors import Refused, Rejected
from researchpack.net.guard import Guard
from researchpack.net.http import MAX_DOWNLOAD_BYTES, network_errors, send

USER_AGENT = f"researchpack/{__version__} (a research tool that reads pages on a user's request)"
MOST_REDIRECTS = 10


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

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._proxied = bool(getproxies().keys() & {"http", "https", "all"})
        self._built: list[httpx2.AsyncClient] = []

    @cached_property
    def services(self) -> httpx2.AsyncClient:
        """For base URLs from the settings. It follows no redirect; a link's timeout bounds it."""
        return self._build(httpx2.Timeout(None, connect=5))

    async def fetch(
        self, url: str, headers: Mapping[str, str], limit: int = MAX_DOWNLOAD_BYTES
    ) -> httpx2.Response:
        """GET any page, with the guard applied at every redirect."""
        with network_errors():
            request = self._pages.build_request("GET", url, headers=headers)
        cookies = httpx2.Cookies()  # some sites redirect until theirs comes back
        for _ in range(MOST_REDIRECTS + 1):
            response = await self.send_guarded(request, limit)
            if not response.next_request:
                return response
            request = response.next_request
            cookies.extract_cookies(response)
            cookies.set_cookie_header(request)
        raise Rejected(f"more than {MOST_REDIRECTS} redirects")

    async def send_guarded(
        self, request: httpx2.Request, limit: int = MAX_DOWNLOAD_BYTES
    ) -> httpx2.Response:
        """One request to an untrusted address, following no redirect."""
        if self._proxied:  # the proxy connects, so the backend never sees the target
            await self._guard.check(request.url.raw_host.decode())
        return await send(self._pages, request, limit)

    async def aclose(self) -> None:
        for client in self._built:
            await client.aclose()

    @cached_property
    def _pages(self) -> httpx2.AsyncClient:
        client = self._build(httpx2.Timeout(15, connect=8))
        # httpx2 has no public way to give the unproxied transport a network backend.
        client._transport._pool._network_backend = _GuardedBackend(self._guard)  # type: ignore[attr-defined]
        return client

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return httpx2.create_ssl_context()

    def _build(self, timeout: httpx2.Timeout) -> httpx2.AsyncClient:
        try:
            client = httpx2.AsyncClient(
                verify=self._tls,
                timeout=timeout,
                headers={"User-Agent": USER_AGENT},
                # A shared client would replay one caller's cookies for the next.
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=100),
            )
        except OSError:
            raise Refused("SSL_CERT_FILE or SSL_CERT_DIR cannot be read") from None
        except (ValueError, httpx2.InvalidURL):
            raise Refused(
                "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is unusable: "
                "it must start with http://, https://, socks5:// or socks5h://"
            ) from None
        self._built.append(client)
        return client
