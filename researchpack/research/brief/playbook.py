"""The playbook and the agent skill, which are one text."""

import re
from collections.abc import Collection

from researchpack.catalog import TOOLS
from researchpack.llm import templates

SKILL_NAME = "run-research"

_TOOL_ENTRY = re.compile(r"- `[a-z-]+`: ")


def skill(tools: Collection[str]) -> str:
    """SKILL.md without the lines that name a tool that this server does not list."""
    lines = templates.load(f"skills/{SKILL_NAME}/SKILL").split("\n")
    text = "\n".join(line for line in lines if not names_unlisted_tool(line, tools))
    return text.replace("## The tools", f"## The {len(tools)} tools")


def playbook(tools: Collection[str]) -> str:
    return skill(tools).split("---\n", 2)[2].strip()


def tool_entries(tools: Collection[str]) -> list[str]:
    """One line on each listed tool."""
    return [line for line in playbook(tools).split("\n") if _TOOL_ENTRY.match(line)]


def names_unlisted_tool(text: str, tools: Collection[str]) -> bool:
    """A name that is also a plain word, as `research` is, counts only between backticks."""
    unlisted = (name for name in TOOLS if name not in tools)
    return any((name if "-" in name else f"`{name}`") in text for name in unlisted)
