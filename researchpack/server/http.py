"""The server over Streamable HTTP."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import anyio
import fastmcp
import uvicorn
from sse_starlette.sse import AppStatus
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from researchpack.runtime import Runtime
from researchpack.server.access import ADMIN_READ, is_admin
from researchpack.server.admin import add_admin_routes
from researchpack.server.admission import Admission
from researchpack.server.app import build_server
from researchpack.server.backends.routes import add_backend_routes
from researchpack.server.health import health
from researchpack.server.listening import local_url
from researchpack.server.protection import MCP_PATH, ProtectedResource
from researchpack.server.sessions import SESSION_HEADER, SessionMiddleware, Sessions
from researchpack.settings import Settings
from researchpack.settings.server import is_loopback

DRAIN = 5.0  # seconds that calls get to finish at shutdown, of the 10 that supervisors allow
KEEP_ALIVE = 75  # seconds; longer than load balancers keep an idle connection

log = logging.getLogger(__name__)


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise a signal again, ending the process before the engine has closed."""
        yield


async def serve_http(runtime: Runtime, listener: socket.socket, stop: anyio.Event) -> None:
    """Until `stop` is set, and the calls in progress have finished or been cancelled."""
    engine = runtime.pack.engine
    sessions = Sessions(runtime.replicas)
    config = uvicorn.Config(
        _build_app(runtime, sessions, local_url(listener)),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=KEEP_ALIVE,
        timeout_graceful_shutdown=int(DRAIN) + 2,
    )
    server = _Uvicorn(config)
    AppStatus.enable_automatic_graceful_drain = False  # it would cut replies off at once

    async def stop_when_told() -> None:
        await stop.wait()
        sessions.cancel_all(after=DRAIN)
        server.should_exit = True

    engine.background.start_soon(stop_when_told)
    engine.background.start_soon(runtime.replicas.listen, engine.cache.forget)
    log.info("listening on %s%s", local_url(listener), MCP_PATH)
    if engine.settings.hosted and not engine.settings.needs_token:
        log.warning("no token is needed: whoever reaches this server can spend its keys")
    await server.serve([listener])


def _build_app(runtime: Runtime, sessions: Sessions, address: str) -> ASGIApp:
    settings = runtime.pack.engine.settings

    def report(*, reasons: bool) -> dict[str, Any]:
        return health(runtime, "http", len(sessions.active), reasons=reasons)

    admission = Admission(settings, runtime.replicas)
    server = build_server(runtime.pack, admission, report)
    add_admin_routes(server, runtime, admission)
    add_backend_routes(server, runtime.pack, admission, sessions)

    @server.custom_route("/health", ["GET"])
    @server.custom_route("/healthz", ["GET"])
    async def health_route(request: Request) -> Response:
        return JSONResponse(report(reasons=is_admin(request, ADMIN_READ, settings)))

    resource = ProtectedResource(settings, address)
    for route in resource.metadata_routes():  # without them some clients ask for a login
        server.custom_route(route.path, ["GET"])(route.endpoint)

    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.public_origins,
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["*"],
        expose_headers=[SESSION_HEADER, "www-authenticate"],
    )
    return server.http_app(
        MCP_PATH,
        [cors, Middleware(_ignore_trailing_slash), Middleware(SessionMiddleware, sessions)],
        auth=resource if settings.needs_token else None,
        stateless_http=True,
        json_response=False,
        host_origin_protection=True,
        allowed_hosts=_allowed_hosts(settings),
        allowed_origins=settings.public_origins,
    )


def _ignore_trailing_slash(app: ASGIApp) -> ASGIApp:
    """Starlette would redirect, and behind a proxy that ends TLS it would do so to http://."""

    async def trimmed(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["path"] = scope["path"].rstrip("/") or "/"
        await app(scope, receive, send)

    return trimmed


def _allowed_hosts(settings: Settings) -> list[str]:
    """Beside loopback and the server's own address."""
    hosts = [urlsplit(origin).netloc for origin in settings.public_origins]
    if not hosts and settings.needs_token and not is_loopback(settings.host):
        return ["*"]  # we were not told our name, and a page that rebinds DNS has no token
    return [*hosts, *(fastmcp.settings.http_allowed_hosts or ())]
