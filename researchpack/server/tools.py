"""Our tools as MCP tools."""

import logging
from typing import Any

import anyio
import fastmcp.tools
from fastmcp.server.dependencies import get_context
from fastmcp.tools import ToolResult
from mcp.types import ImageContent, TextContent, ToolAnnotations
from pydantic import PrivateAttr

from researchpack.flow.errors import ProviderError, Refused, Throttled
from researchpack.pack import Pack
from researchpack.render.reply import Reply
from researchpack.server.access import check_scope, current_caller, tool_caller
from researchpack.server.admission import Admission
from researchpack.tools.base import Tool

# Seconds between the last progress report and the reply, on stdio. If the first TypeScript SDK
# reads both at once it takes the reply first, and then raises an error about the report.
PROGRESS_LEAD = 0.01

log = logging.getLogger(__name__)


class ServedTool(fastmcp.tools.Tool):
    _tool: type[Tool[Any]] = PrivateAttr()
    _pack: Pack = PrivateAttr()
    _admission: Admission = PrivateAttr()

    def __init__(self, tool: type[Tool[Any]], pack: Pack, admission: Admission) -> None:
        super().__init__(
            name=tool.name,
            title=tool.title,
            description=tool.description(),
            parameters=tool.schema(),
            annotations=ToolAnnotations(
                read_only_hint=tool.read_only,
                idempotent_hint=tool.read_only,
                destructive_hint=not tool.read_only,
                open_world_hint=tool.open_world,
            ),
        )
        self._tool, self._pack, self._admission = tool, pack, admission

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        reply = await self._reply(arguments)
        markdown = self._pack.engine.settings.redact_content(reply.markdown())
        text = TextContent(type="text", text=markdown, _meta={"mimeType": "text/markdown"})
        images = [
            ImageContent(type="image", data=image.base64, mime_type=image.mime_type)
            for image in reply.pictures()
        ]
        if _reports_progress_on_stdio():
            await anyio.sleep(PROGRESS_LEAD)
        return ToolResult([text, *images], is_error=reply.is_error)

    async def _reply(self, arguments: dict[str, Any]) -> Reply:
        caller, context = tool_caller(self._pack.engine.settings), get_context()

        async def on_progress(percent: float, message: str) -> None:
            await context.report_progress(round(percent, 1), 100, message)

        try:
            check_scope(self.name)
            async with self._admission.admit(caller.id):
                return await self._pack.reply(self._tool, arguments, caller, on_progress)
        except (Refused, Throttled) as refusal:
            return self._refuse(arguments, refusal)

    def _refuse(self, arguments: dict[str, Any], error: ProviderError) -> Reply:
        log.info("%s refused for %s: %s", self.name, current_caller().id, error)
        return self._pack.failure(self._tool, arguments, error)


def _reports_progress_on_stdio() -> bool:
    context = get_context()
    meta = context.request_context and context.request_context.meta
    return context.transport == "stdio" and "progressToken" in (meta or {})
