"""The MCP endpoint as an OAuth protected resource: which tokens open it, and where to get one."""

from base64 import b64decode
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from fastmcp.server.auth import AccessToken, AuthProvider, TokenVerifier
from mcp.server.auth.middleware.auth_context import AuthContextMiddleware
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from researchpack.catalog import listed_tools
from researchpack.flow.call import Caller
from researchpack.server.access import CallerToken, matches, tool_scope
from researchpack.settings import Settings
from researchpack.settings.server import origin_of

MCP_PATH = "/mcp"
SEARXNG_PATH = "/search"
METADATA_PATH = "/.well-known/oauth-protected-resource"


class ProtectedResource(AuthProvider):
    def __init__(self, settings: Settings, address: str) -> None:
        base_url = _public_url(settings) or address
        super().__init__(base_url)
        self._shared_token = settings.auth_token
        self._issued: TokenVerifier | None = None
        self._url = base_url + MCP_PATH
        self._metadata: dict[str, Any] = {"resource": self._url}
        if issuer := settings.oauth_issuer_url:
            from researchpack.server.oauth import IssuedTokens

            self._issued = IssuedTokens(issuer, settings.oauth_audience or self._url)
            tool_scopes = [tool_scope(name) for name in listed_tools(settings.tools)]
            self._metadata |= {
                "authorization_servers": [issuer],
                "scopes_supported": settings.oauth_scopes or tool_scopes,
                "bearer_methods_supported": ["header"],
            }

    async def verify_token(self, token: str) -> AccessToken | None:
        """All who hold AUTH_TOKEN are one caller, the same one as the command line."""
        if matches(token, self._shared_token):
            return CallerToken(token=token, client_id="shared", scopes=[], caller=Caller())
        return await self._issued.verify_token(token) if self._issued else None

    def get_middleware(self) -> list[Middleware]:
        return [
            Middleware(AuthenticationMiddleware, _TokenBackend(self), _cannot_check),
            Middleware(AuthContextMiddleware),
        ]

    def get_routes(self, mcp_path: str | None = None) -> list[Route]:
        """A refusal points clients to these, which is of use only if they can log in."""
        return self.metadata_routes() if self._issued else []

    def metadata_routes(self) -> list[Route]:
        async def metadata(request: Request) -> Response:
            return JSONResponse(self._metadata)

        paths = {"", MCP_PATH, urlsplit(self._url).path}  # the last, behind a proxy's prefix
        return [Route(METADATA_PATH + path, metadata) for path in paths]


class _TokenBackend(BearerAuthBackend):
    """SearXNG has no tokens, so its clients can send one only as a key or as the URL's password."""

    async def authenticate(self, conn: HTTPConnection) -> Any:
        if conn.url.path.rstrip("/") == SEARXNG_PATH and (token := _key_or_password(conn.headers)):
            bearer = [(b"authorization", b"Bearer " + token)]
            conn = HTTPConnection({**conn.scope, "headers": bearer})
        return await super().authenticate(conn)


def _key_or_password(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(credentials).partition(b":")[2]
    return b"" if scheme else headers.get("x-api-key", "").encode()


def _cannot_check(request: HTTPConnection, error: Exception) -> Response:
    """Not 401, at which a client would throw away a good token and ask its user to log in."""
    body = {"error": "temporarily_unavailable", "error_description": str(error)}
    return JSONResponse(body, 503, {"Retry-After": "5"})


def _public_url(settings: Settings) -> str | None:
    """Without the endpoint's path."""
    audience = (settings.oauth_audience or "").rstrip("/")
    names_us = audience.startswith(("http://", "https://")) and audience.endswith(MCP_PATH)
    fly = settings.fly_app_name and f"https://{settings.fly_app_name}.fly.dev"
    url = settings.mcp_url or (audience if names_us else fly)
    return url and origin_of(url) + urlsplit(url).path.removesuffix(MCP_PATH)
