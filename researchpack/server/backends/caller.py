"""The tools, as one request's caller may use them."""

import math
from typing import Any, TypeVar

import anyio

from researchpack.catalog import listed_tools
from researchpack.flow.errors import Refused
from researchpack.pack import Pack
from researchpack.render.reply import Reply
from researchpack.render.search import SearchReply
from researchpack.server.access import check_scope, tool_caller
from researchpack.tools.base import Tool

R = TypeVar("R", bound=Reply)


class CallersTools:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._started = anyio.current_time()
        self.caller = tool_caller(pack.engine.settings)

    def check(self, tool: Tool[Any] | type[Tool[Any]]) -> None:
        if tool.name not in listed_tools(self._pack.engine.settings.tools):
            raise Refused(f"this needs {tool.name}, which the server's TOOLS leaves out")
        check_scope(tool.name)

    async def run(self, tool: Tool[R], timeout: float = math.inf) -> R:
        """`timeout` counts from the start of the request, which may run several tools."""
        self.check(tool)
        left = max(self._started + timeout - anyio.current_time(), 0)
        return await self._pack.run(tool, self.caller, timeout=round(left, 1))

    async def search(self, tool: Tool[SearchReply], timeout: float = math.inf) -> SearchReply:
        """A failure is raised, as clients would take an empty list for "nothing found"."""
        reply = await self.run(tool, timeout)
        if error := reply.answers[0].error:
            raise error
        return reply


def search_notes(reply: SearchReply) -> list[str]:
    results = reply.answers[0].results
    notes = [*results.notes, *reply.report.notices]
    if results.relaxed:
        notes.insert(0, f"nothing was found, so it searched for: {results.relaxed}")
    return notes
