"""The back ends' routes, behind the checks and limits of a tool call."""

import logging
import math
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from fastmcp import FastMCP
from pydantic_core import to_json
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from researchpack.flow.errors import ProviderError
from researchpack.pack import Pack
from researchpack.server.admission import Admission
from researchpack.server.backends import firecrawl, searxng
from researchpack.server.backends.caller import CallersTools
from researchpack.server.protection import SEARXNG_PATH
from researchpack.server.sessions import Sessions
from researchpack.text.secrets import mask_urls

Adapter = Callable[[Request, CallersTools], Awaitable[dict[str, Any]]]

ROUTES: list[tuple[str, str, Adapter]] = [
    ("GET", SEARXNG_PATH, searxng.search),
    ("POST", "/v2/scrape", firecrawl.scrape),
    ("POST", "/v2/search", firecrawl.search),
    ("POST", "/v2/map", firecrawl.map_site),
]
UNREADABLE = 422  # for any other code; clients retry a 5xx, which would spend again
_STATUSES = {
    "INVALID_INPUT": 400,
    "REFUSED": 403,
    "NOT_FOUND": 404,
    "TIMEOUT": 408,
    "STILL_LOADING": 408,
    "RATE_LIMITED": 429,
    "SERVICE_UNAVAILABLE": 503,
}
NOT_FROM_PAGES = (
    "a web page could spend this server's keys, so browsers are refused: "
    "call it from a program, or add the page's origin to ALLOWED_ORIGINS"
)
NEEDS_TOKEN = "needs a valid token: as a bearer token or, for /search, as the URL's password"

log = logging.getLogger(__name__)


def add_backend_routes(
    server: FastMCP, pack: Pack, admission: Admission, sessions: Sessions
) -> None:
    settings = pack.engine.settings

    async def answer(adapter: Adapter, request: Request) -> Response:
        is_listed = request.headers.get("origin") in settings.public_origins
        if _is_from_browser(request.headers) and not is_listed:
            return _error(403, NOT_FROM_PAGES)
        if settings.needs_token and not request.user.is_authenticated:
            return _error(401, NEEDS_TOKEN, {"WWW-Authenticate": "Bearer"})
        tools = CallersTools(pack)
        try:
            with sessions.open_request():
                async with admission.admit(tools.caller.id):
                    body = to_json(await adapter(request, tools)).decode()
                return Response(settings.redact_content(body), media_type="application/json")
        except ProviderError as error:
            wait = {"Retry-After": str(math.ceil(error.retry_after))} if error.retry_after else None
            message = mask_urls(settings.redact_content(str(error)))
            return _error(_STATUSES.get(error.code, UNREADABLE), message, wait)
        except ClientDisconnect:
            return _error(400, "the body did not arrive")
        except Exception:
            log.exception("%s failed unexpectedly", request.url.path)
            return _error(500, "internal error; the server's log has the details")
        return _error(503, "the server is stopping")

    for method, path, adapter in ROUTES:
        server.custom_route(path, [method], name=path)(partial(answer, adapter))

    @server.custom_route("/v{version:int}/{endpoint:path}", ["GET", "POST"])
    async def unsupported(request: Request) -> Response:
        offered = "POST /v2/scrape, /v2/search and /v2/map"
        return _error(404, f"{request.method} {request.url.path} is not supported, only {offered}")


def _is_from_browser(headers: Headers) -> bool:
    """An image tag or a form's GET sends no Origin, so the check on that is not enough."""
    if "origin" in headers or "sec-fetch-site" in headers:
        return True
    # Plain HTTP beyond loopback gets no Sec-Fetch-Site either. But a page cannot hide the
    # browser's name or add a token, which some programs that pose as browsers do send.
    has_token = headers.get("authorization", "").startswith("Bearer ") or "x-api-key" in headers
    return headers.get("user-agent", "").startswith("Mozilla/") and not has_token


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"success": False, "error": message}, status, headers)
