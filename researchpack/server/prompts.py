"""MCP prompts, and the agent skill."""

from collections.abc import Collection
from string import Template
from typing import Any

from fastmcp import FastMCP
from fastmcp.exceptions import PromptError
from fastmcp.prompts import Prompt
from fastmcp.prompts.base import PromptArgument
from fastmcp.skills import Skill
from fastmcp.skills.provider import SkillCatalogProvider
from pydantic import PrivateAttr

from researchpack.catalog import listed_tools
from researchpack.llm import templates
from researchpack.research.brief.playbook import names_unlisted_tool, skill
from researchpack.text.escape import code
from researchpack.tools.engine import Engine

NAMES = (
    "comprehensive-research",
    "fact-check",
    "summarize-url",
    "news-briefing",
    "patent-portfolio-analysis",
    "competitive-analysis",
    "literature-review",
    "technical-deep-dive",
)
OPTIONAL = {"period": "the past week", "competitors": "find the main ones", "style": "APA"}


class TemplatePrompt(Prompt):
    """From a file that holds a description, a `---` line, and a text with `$arguments`."""

    _template: Template = PrivateAttr()

    def __init__(self, name: str, tools: Collection[str]) -> None:
        description, text = templates.load(f"mcp/{name}").split("\n---\n")
        usable = (line for line in text.splitlines() if not names_unlisted_tool(line, tools))
        template = Template("\n".join(usable))
        arguments = [
            PromptArgument(name=each, required=each not in OPTIONAL)
            for each in template.get_identifiers()
        ]
        super().__init__(name=name, description=description, arguments=arguments)
        self._template = template

    async def render(self, arguments: dict[str, Any] | None = None) -> str:
        given = {name: code(str(value)) for name, value in (arguments or {}).items() if value}
        try:
            return self._template.substitute(OPTIONAL | given)
        except KeyError as missing:
            raise PromptError(f"{self.name} needs the argument {missing}") from None


def add_prompts(server: FastMCP, engine: Engine) -> None:
    tools = listed_tools(engine.settings.tools)
    for name in NAMES:
        server.add_prompt(TemplatePrompt(name, tools))
    server.add_provider(SkillCatalogProvider([Skill.from_files({"SKILL.md": skill(tools)})]))
