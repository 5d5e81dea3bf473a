"""A task, what an agent did about it, and how well. The same for every kind of agent."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from researchpack.verify.claims import occurs
from researchpack.verify.quotes import find_quote

INSTRUCTIONS = """\
Research the question with the tools. Get a brief, search, read the best results, extract what \
answers the question, and search again for what is missing. Stop when you know, or when nothing \
new turns up. Then answer in a few sentences. Where sources disagree, give both figures. If no \
page gives the answer, say "not found". End with your evidence: the exact words of pages that you \
read, one quote a line, each line as
> quote — URL"""

READING_TOOLS = ("raw-scrape-links", "smart-scrape-links", "search-and-read")

_QUOTE_LINE = re.compile(r"^[ \t]*>(.*)", re.MULTILINE)
_ATTRIBUTION = re.compile(r"[—–-] [(<\[]?https?://\S+\s*$")


@dataclass(frozen=True)
class Task:
    id: str
    question: str
    expect: list[str]  # phrases that the answer must have; "a|b" is either
    needs_quote: bool = True  # False if the right answer is that there is none
    pages: list[str] | None = None  # the true text of the web, where that is known


@dataclass(frozen=True)
class ToolCall:
    tool: str
    arguments: Any
    output: str
    failed: bool = False


@dataclass
class Attempt:
    answer: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    tokens_in: int = 0
    tokens_out: int = 0
    error: str | None = None  # why the agent could not finish


@dataclass(frozen=True)
class Result:
    task: str
    question: str
    score: float
    correct: bool
    missing: list[str]
    quotes: int
    invalid_quotes: list[str]
    seconds: float
    attempt: Attempt


def load_tasks(path: Path) -> list[Task]:
    return TypeAdapter(list[Task]).validate_python(json.loads(path.read_bytes()))


def score(task: Task, attempt: Attempt, seconds: float) -> Result:
    """The share of expected phrases, scaled by a half to one for the share of real quotes."""
    claims = _QUOTE_LINE.sub("", attempt.answer)
    missing = [e for e in task.expect if not any(occurs(each, claims) for each in e.split("|"))]
    quotes = [_ATTRIBUTION.sub("", line).strip() for line in _QUOTE_LINE.findall(attempt.answer)]
    quotes = [quote for quote in quotes if quote]
    read = [call.output for call in attempt.calls if call.tool in READING_TOOLS]
    texts = read if task.pages is None else task.pages
    invalid = [quote for quote in quotes if not any(find_quote(quote, text) for text in texts)]
    if quotes:
        validity = 1 - len(invalid) / len(quotes)
    else:  # "not found" is worth something only from an agent that could look
        looked = any(call.tool in READING_TOOLS and not call.failed for call in attempt.calls)
        validity = float(looked and not task.needs_quote)
    points = (1 - len(missing) / max(len(task.expect), 1)) * (1 + validity) / 2
    return Result(
        task.id, task.question, points, not missing, missing, len(quotes), invalid, seconds, attempt
    )
