from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from pydantic import Field

from researchpack.catalog import listed_tools
from researchpack.flow.call import Call
from researchpack.render.brief import BriefReply
from researchpack.render.reply import Report
from researchpack.research.brief.planner import write_brief
from researchpack.research.brief.playbook import playbook
from researchpack.tools.base import Tool
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import Text


@dataclass(frozen=True)
class StartResearch(Tool[BriefReply]):
    """Call first to run a broad search yourself: a playbook and, for a goal, a brief with
    queries. It searches nothing."""

    name = "start-research"
    title = "Start Research Session"
    open_world = False

    goal: Annotated[Text | None, Field(description="What to find out.")] = None
    _: KW_ONLY
    include_playbook: Annotated[
        bool, Field(description="Always included; true retries a failing LLM.")
    ] = False

    async def run(self, engine: Engine, call: Call) -> BriefReply:
        tools = listed_tools(engine.settings.tools)
        brief = None
        if self.goal:
            brief = await write_brief(
                self.goal, tools, engine.models, call.deadline, insist=self.include_playbook
            )
        return BriefReply(
            report=Report.of(call), playbook=playbook(tools), goal=self.goal, brief=brief
        )
