"""Who is calling, and what they may use."""

import logging
import secrets
from collections.abc import Sequence

import mcp.types
from fastmcp.server.auth import AccessToken
from fastmcp.server.dependencies import get_access_token
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import Tool
from pydantic import SecretStr
from starlette.requests import Request

from researchpack.flow.call import Caller
from researchpack.flow.errors import Refused
from researchpack.github.types import PRIVATE_SCOPE
from researchpack.settings import Settings

ADMIN_READ, ADMIN_WRITE = "admin:read", "admin:write"

log = logging.getLogger(__name__)


class CallerToken(AccessToken):
    caller: Caller


def matches(token: str, secret: SecretStr | None) -> bool:
    if not secret:
        return False
    return secrets.compare_digest(token.strip().encode(), secret.get_secret_value().encode())


def current_caller() -> Caller:
    token = get_access_token()
    return token.caller if isinstance(token, CallerToken) else Caller()


def tool_caller(settings: Settings) -> Caller:
    """On a hosted server, only a scope or the setting opens the operator's private content."""
    caller = current_caller()
    if caller.scopes is None and settings.hosted:
        return Caller(
            caller.id, frozenset([PRIVATE_SCOPE] if settings.github_share_private else [])
        )
    return caller


def is_admin(request: Request, scope: str, settings: Settings) -> bool:
    """For routes beside the MCP endpoint, which anyone can reach."""
    if not settings.hosted and not settings.admin_token:
        return True
    token = request.headers.get("authorization", "").partition(" ")[2]
    return matches(token, settings.admin_token) or scope in (current_caller().scopes or ())


def tool_scope(tool: str) -> str:
    return f"tool:{tool}"


def may_use(tool: str) -> bool:
    caller = current_caller()
    return caller.may(tool_scope(tool)) or caller.may(tool_scope("*"))


def check_scope(tool: str) -> None:
    if not may_use(tool):
        raise Refused(f"your token lacks the scope {tool_scope(tool)}")


class ListUsableTools(Middleware):
    async def on_list_tools(
        self,
        context: MiddlewareContext[mcp.types.ListToolsRequest],
        call_next: CallNext[mcp.types.ListToolsRequest, Sequence[Tool]],
    ) -> Sequence[Tool]:
        usable = [tool for tool in await call_next(context) if may_use(tool.name)]
        if not usable:
            log.warning(
                "%s sees no tools: the token needs tool:* or tool:NAME", current_caller().id
            )
        return usable
