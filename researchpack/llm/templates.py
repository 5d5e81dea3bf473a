"""Loads what researchpack says to models and agents, from the text files in `prompts/`."""

from functools import cache
from importlib.resources import files


@cache
def load(name: str) -> str:
    """The text of `<name>.md`, such as `extract` or `skills/run-research/SKILL`."""
    return files("researchpack.prompts").joinpath(f"{name}.md").read_text("utf-8").strip()
