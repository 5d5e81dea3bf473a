"""Have the model tailor a brief. The local brief supplies every field that it gets wrong."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date
from functools import partial

import anyio

from researchpack.llm import replies
from researchpack.llm.ask import Asker, Fallback, Question
from researchpack.llm.models import Models
from researchpack.llm.types import Schema
from researchpack.research.brief.local import CLASSES, local_brief
from researchpack.research.brief.playbook import names_unlisted_tool, tool_entries
from researchpack.research.brief.types import MAX_SEEDS, MIN_SEEDS, Brief, PlannedCall
from researchpack.research.schemas import array, record, text, word_among
from researchpack.text.words import fold

BRANCHES = ("reddit", "web", "both")
RESTING = "the LLM planner is offline after repeated failures"
FRESHNESS = ("days", "weeks", "months", "years")

_SEEDS_SCHEMA = record({"seeds": array(text(120), MAX_SEEDS, 1)})


async def write_brief(
    goal: str, tools: Collection[str], models: Models, deadline: float, *, insist: bool = False
) -> Brief:
    """Never fails for the model's sake. A planner that is resting is asked only if we `insist`."""
    today = date.today()
    callable_tools = [tool for tool in tools if tool != "start-research"]
    local = local_brief(goal, callable_tools, today)
    if models.health["planner"].resting and not insist:
        return replace(local, local_reason=RESTING)
    asker = Asker(models, "planner", deadline)
    task = f"Today: {today}\nGoal: {goal}"
    with_tools = "\n".join(["Tools:", *tool_entries(callable_tools), "", task])
    parse_plan = partial(_parse_plan, local=local, tools=callable_tools)
    # Writing is where a model's time goes, so the two long answers are written side by side.
    plan, written = await anyio.gather(
        asker.ask(Question("brief", with_tools, parse_plan, 900, _plan_schema(callable_tools))),
        asker.ask(Question("seeds", task, _parse_seeds, 1200, _SEEDS_SCHEMA)),
    )
    brief = local if isinstance(plan, Fallback) else plan
    seeds = [] if isinstance(written, Fallback) else written
    count = max(len(seeds), MIN_SEEDS)
    return replace(
        brief,
        seeds=_distinct([*seeds, *local.seeds])[:count],
        tailored=brief is not local or bool(seeds),
        local_reason=asker.reason,
    )


def _plan_schema(tools: Collection[str]) -> Schema:
    line = text(150)
    call = record({"tool": word_among(tools) if tools else line, "reason": line})
    return record(
        {
            "class": word_among(CLASSES),
            "class_reason": line,
            "branch": word_among(BRANCHES),
            "branch_reason": line,
            "freshness": word_among(FRESHNESS),
            "calls": array(call, 3),
            **dict.fromkeys(("hints", "gaps", "stop"), array(line, 4)),
        }
    )


def _parse_seeds(reply: str) -> list[str]:
    answer = replies.find_object(reply, "seeds")
    seeds = _distinct(filter(None, map(replies.query_of, replies.items_of(answer["seeds"]))))
    if not seeds:
        raise ValueError("the model wrote no search queries")
    return seeds[:MAX_SEEDS]


def _parse_plan(reply: str, local: Brief, tools: Collection[str]) -> Brief:
    answer = replies.find_object(reply, "class", "branch", "calls")

    def lines(value: object) -> list[str]:
        known = [*tools, "start-research"]
        return [line for line in replies.texts_of(value) if not names_unlisted_tool(line, known)]

    def line(value: object) -> str:
        return " ".join(lines(value)[:1])

    steps = [
        PlannedCall(tool, line(call.get("reason")))
        for call in map(replies.fields_of, replies.items_of(answer.get("calls")))
        if (tool := replies.choice_of(call.get("tool"), tools))
    ]
    goal_class = replies.choice_of(answer.get("class"), CLASSES)
    branch = replies.choice_of(answer.get("branch"), BRANCHES)
    if not (goal_class or branch or steps):
        raise ValueError("the model wrote no plan")
    return replace(
        local,
        goal_class=goal_class or local.goal_class,
        class_reason=line(answer.get("class_reason")) if goal_class else local.class_reason,
        branch=branch or local.branch,
        branch_reason=line(answer.get("branch_reason")) if branch else local.branch_reason,
        freshness=replies.choice_of(answer.get("freshness"), FRESHNESS) or local.freshness,
        first_calls=steps[:3] or local.first_calls,
        hints=lines(answer.get("hints"))[:5] or local.hints,
        gaps=lines(answer.get("gaps"))[:5] or local.gaps,
        stop_criteria=lines(answer.get("stop"))[:4] or local.stop_criteria,
    )


def _distinct(seeds: Iterable[str]) -> list[str]:
    """Queries that differ only in case or word order find the same pages."""
    distinct: dict[tuple[str, ...], str] = {}
    for seed in seeds:
        distinct.setdefault(tuple(sorted(fold(seed).split())), seed)
    return list(distinct.values())
