import re
from datetime import date

import pytest
from fastmcp.skills import Skill

from researchpack.catalog import CORE_TOOLS, TOOLS
from researchpack.research.brief.local import local_brief
from researchpack.research.brief.playbook import SKILL_NAME, playbook, skill

GOAL = "Should we migrate from Poetry to uv 0.5?"


@pytest.mark.parametrize(("setting", "listed"), [("core", CORE_TOOLS), ("all", TOOLS)])
async def test_the_playbook_names_just_the_listed_tools(connect, web, setting, listed):
    async with connect("llm", tools=setting) as pack:
        text = str(await pack.start_research())
    assert f"## The {len(listed)} tools" in text
    assert set(re.findall(r"^- `([a-z-]+)`: ", text, re.M)) == set(listed)
    assert {tool for tool in TOOLS if f"`{tool}`" in text} == set(listed)
    assert not web.llm.requests


async def test_a_blank_goal_is_no_goal(connect):
    async with connect() as pack:
        assert (await pack.start_research(" ")).brief is None


def test_local_seeds_leave_out_question_words_and_possessives():
    brief = local_brief("How long are Quillbase's backups kept?", TOOLS, date(2026, 1, 1))
    assert brief.seeds[0] == "Quillbase backups kept"


def test_local_seeds_keep_each_version_with_its_own_product():
    goal = "We run Django 2.2 on Python 3.7 with PostgreSQL 9.5. Can we upgrade Django 2.2 to 3.2?"
    seeds = local_brief(goal, TOOLS, date(2026, 1, 1)).seeds
    assert seeds[0] == "upgrade Django 2.2 to 3.2"
    assert {"Python 3.7", "PostgreSQL 9.5"} < set(seeds)
    assert not any("Django" in seed and "9.5" in seed for seed in seeds)


def test_the_skill_is_the_playbook():
    assert Skill.from_files({"SKILL.md": skill(CORE_TOOLS).encode()}).name == SKILL_NAME
    assert skill(CORE_TOOLS).endswith(playbook(CORE_TOOLS))


async def test_a_goal_gets_a_tailored_brief(connect):
    async with connect("llm") as pack:
        text = str(await pack.start_research(GOAL))
        tight = str(await pack.start_research(GOAL, max_chars=3500))
    assert "## Your research brief (goal-tailored)" in text
    assert "### Keyword seeds (30)" in text
    assert "1. `raw-web-search` — Find the primary sources." in text
    assert "local," not in text.partition("## The")[0]
    assert "The playbook did not fit" in tight
    assert "### Stop criteria" in tight


async def test_each_bad_field_is_replaced_alone(connect, web):
    web.llm.always(
        {
            "class": "nonsense",
            "branch": "Reddit",
            "freshness": 7,
            "calls": [{"tool": "paper-search"}, {"tool": "google"}, {"tool": "raw_web_search"}],
            "hints": ["Try paper-search.", *(f"Hint {n}" for n in range(6))],
            "seeds": ["uv lock", "Lock  UV", None, "site:https://astral.sh uv"],
        }
    )
    async with connect("llm", tools="core") as pack:
        reply = await pack.start_research(GOAL)
    brief = reply.brief
    assert (brief.goal_class, brief.branch, brief.freshness) == ("migration", "reddit", "months")
    assert [step.tool for step in brief.first_calls] == ["raw-web-search"]
    assert brief.hints == [f"Hint {n}" for n in range(5)]
    assert brief.seeds[:2] == ["uv lock", "site:astral.sh uv"]
    assert len(set(brief.seeds)) == 8
    assert "paper-search" not in str(reply)


async def test_a_failing_planner_gives_a_local_brief_and_then_rests(connect, web):
    web.llm.always("Sorry.")
    async with connect("llm") as pack:
        for _ in range(2):
            assert "The brief is local" in str(await pack.start_research(GOAL))
        assert len(web.llm.requests) == 4
        resting = str(await pack.start_research(GOAL))
        assert len(web.llm.requests) == 4
        await pack.start_research(GOAL, include_playbook=True)
        assert len(web.llm.requests) == 6
    assert "planner is offline" in resting
    assert "## The loop" in resting
    assert "- `migrate Poetry uv 0.5 breaking changes`" in resting


@pytest.mark.parametrize(
    "goal", [GOAL, "?", "the", "比较两个数据库的价格", "a `b`\n# c [d](e) " * 200, "guide examples"]
)
async def test_any_goal_gets_a_few_distinct_seeds_without_a_model(connect, goal):
    async with connect() as pack:
        reply = await pack.start_research(goal)
    assert len(set(reply.brief.seeds)) == len(reply.brief.seeds) == 8
    assert "no LLM is configured" in str(reply)
    assert re.findall(r"^# .*", str(reply), re.M) == ["# Research session started"]


def test_local_seeds_keep_the_names_and_phrases_of_a_long_goal():
    goal = "explain why our rather old nightly build keeps failing with “no such file” in Vite"
    brief = local_brief(goal, TOOLS, date(2026, 1, 1))
    assert brief.goal_class == "bug"
    assert brief.seeds[0].endswith('"no such file" Vite')


async def test_a_local_brief_neither_stutters_nor_shows_escapes(connect):
    async with connect() as pack:
        reply = await pack.start_research("What is the Quillbase price?")
    assert "Quillbase price increase" in reply.brief.seeds
    assert "\\" not in str(reply)
