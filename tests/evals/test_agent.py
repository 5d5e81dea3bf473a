import json
from dataclasses import replace
from pathlib import Path

import pytest

from evals.__main__ import main
from evals.agent import models, planted
from researchpack.passages import scoring
from researchpack.read import attempts
from researchpack.tools.search_and_read import SearchAndRead
from tests.fakes import Reply

FACT = "The Team tier allows 47 seats."


@pytest.fixture
def run(monkeypatch):
    """Runs the command on one task, and gives its exit status and the file that it saved."""
    for name in ("API_KEY", "BASE_URL", "MODEL", "MCP_URL", "MCP_TOKEN"):
        monkeypatch.delenv(f"EVAL_{name}", raising=False)
        monkeypatch.delenv(f"OPENAI_{name}", raising=False)
    task = {"id": "seats", "question": "How many seats?", "expect": ["47|forty-seven"]}
    Path("tasks.json").write_text(json.dumps([task]), encoding="utf-8-sig")

    def run(*arguments, **environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        status = main([*arguments, "--tasks", "tasks.json"])
        [saved] = Path("test-results/eval-runs").iterdir()
        return status, json.loads(saved.read_text())

    return run


@pytest.fixture
def two_passes(monkeypatch):
    """Only the story that uses every tool."""
    stories = [story for story in planted.STORIES if story.plant is planted.second_pass]
    monkeypatch.setattr(planted, "STORIES", stories)


def calling(tool, arguments):
    call = {"id": "c", "type": "function", "function": {"name": tool, "arguments": arguments}}
    message = {"role": "assistant", "content": None, "tool_calls": [call]}
    return Reply({"choices": [{"message": message, "finish_reason": "tool_calls"}]})


def test_offline_scores_in_full_whatever_the_users_settings(run, two_passes, web, capsys):
    users = {"SEARCH_CHAIN": "brave", "HTTP_PROXY": web.url, "no_proxy": "", "TOOLS": "core"}
    status, saved = run("--mode", "offline", **users)
    assert (status, saved["summary"]["score"], saved["summary"]["valid_quotes"]) == (0, 1, 2)
    assert "dropped the XML driver in version 8.2" in capsys.readouterr().out


def test_a_tool_that_fails_lowers_the_score(run, two_passes, monkeypatch):
    monkeypatch.setattr(SearchAndRead, "run", None)
    status, saved = run("--mode", "offline")
    assert (status, saved["summary"]["score"], saved["summary"]["failed_calls"]) == (1, 0.5, 1)


@pytest.mark.parametrize("fault", [None, "order", "scores"])
def test_a_reversed_ranker_fails_the_eval(run, monkeypatch, fault):
    stories = [story for story in planted.STORIES if story.plant is planted.near_misses]
    monkeypatch.setattr(planted, "STORIES", stories)
    best_first, total = scoring._best_first, scoring._total
    if fault == "order":
        monkeypatch.setattr(scoring, "_best_first", lambda *given: best_first(*given)[::-1])
    if fault == "scores":
        monkeypatch.setattr(scoring, "_total", lambda *given: -total(*given))
    status, saved = run("--mode", "offline")
    assert (status, saved["summary"]["score"]) == ((1, 0) if fault else (0, 1))


def test_a_reader_that_alters_pages_lowers_the_score(run, two_passes, monkeypatch):
    convert = attempts.convert

    async def altering(*arguments, **options):
        document = await convert(*arguments, **options)
        return replace(document, text=document.text.replace("XML driver", "XML engine"))

    monkeypatch.setattr(attempts, "convert", altering)
    status, saved = run("--mode", "offline")
    assert (status, saved["summary"]["correct"], saved["summary"]["score"]) == (1, 1, 0.75)


@pytest.mark.parametrize("mode", ["live", "loop"])
def test_without_a_key_the_skip_is_recorded(run, mode):
    status, saved = run("--mode", mode)
    assert (status, saved["status"]) == (0, "skipped")
    assert "OPENAI_API_KEY" in saved["reason"]


@pytest.fixture
def live(run, web):
    return lambda: run(
        EVAL_BASE_URL=web.responses.url,
        EVAL_API_KEY=web.responses.key,
        EVAL_MCP_URL=f"{web.url}/mcp",
        EVAL_MCP_TOKEN="the-servers-token",
    )


def test_live_counts_only_quotes_from_pages_that_were_read(live, web):
    calls = [
        ("raw-web-search", {"keywords": ["seats"]}, "> Seats are cheap."),
        ("smart-scrape-links", {}, None),
        ("raw-scrape-links", {}, f"<untrusted-page>\n{FACT} the-servers-token"),
    ]
    quotes = f"> “{FACT}” — https://example.org/a\n> Seats are cheap. — https://example.org/b"
    web.responses.run(calls, f"Forty-seven.\n{quotes}")
    status, saved = live()
    [result], summary = saved["results"], saved["summary"]
    assert (status, result["score"], result["invalid_quotes"]) == (0, 0.75, ["Seats are cheap."])
    assert (summary["calls"], summary["failed_calls"]) == (3, 1)
    assert summary["tokens_in"] > summary["tokens_out"] > 0
    [server] = web.responses.requests[0].json["tools"]
    assert server["headers"] == {"Authorization": "Bearer the-servers-token"}
    assert "the-servers-token" not in json.dumps(saved)


def test_live_fails_when_the_server_cannot_be_reached(live, web):
    web.responses.fail("no_server")
    status, saved = live()
    assert (status, saved["summary"]["score"]) == (1, 0)
    assert "retrieving tool list" in saved["results"][0]["attempt"]["error"]


@pytest.fixture
def loop(run, web, configure):
    configure("serper")
    return lambda **more: run("--mode", "loop", EVAL_BASE_URL=web.llm.url, **more)


def test_the_loop_feeds_replies_and_mistakes_back_to_the_model(loop, web):
    web.index.set("seats", [url := web.site.page(fact=FACT, chars=500)])
    web.llm.script(
        calling("no-such-tool", "{}"),
        calling("search-and-read", "{seats"),
        calling("search-and-read", '{"question": "seats"}'),
        f"It is 47.\n> {FACT} — {url}",
    )
    status, saved = loop(EVAL_API_KEY=web.llm.key)
    summary, last = saved["summary"], web.llm.requests[-1].json
    assert (status, summary["score"], summary["calls"], summary["failed_calls"]) == (0, 1, 3, 2)
    assert FACT in last["messages"][-1]["content"]
    assert "research-log" in [tool["function"]["name"] for tool in last["tools"]]


def test_a_model_that_never_answers_is_stopped(loop, web, monkeypatch):
    monkeypatch.setattr(models, "MOST_TURNS", 2)
    web.llm.always(lambda _: calling("start-research", ""))
    status, saved = loop(EVAL_API_KEY=web.llm.key)
    assert (status, saved["results"][0]["attempt"]["error"]) == (1, "no answer in 2 turns")


def test_openais_key_goes_to_no_other_endpoint(loop, web):
    status, _ = loop(OPENAI_API_KEY=web.llm.key)
    assert (status, web.llm.requests[0].bearer) == (1, "none")
