"""Research goes on from its log: after the call's time, an outage, a kill, or the agent's turn."""

import sys

import anyio
import pytest

from researchpack import InvalidInput, ProviderError
from researchpack.store import long_work
from tests.fakes.llm import text_of

STEPS = ["You plan", "You find", "You steer", "You write part"]


def at(step):
    return lambda call: text_of(call.json["messages"]).startswith(step)


def is_whole(reply, bridge):
    written = [s.text for part in reply.outcome.sections for p in part.paragraphs for s in p]
    return reply.status == "finished" and written == [bridge.length, bridge.designer, bridge.born]


async def test_it_replies_in_time_and_goes_on_behind(connect, web, bridge):
    web.llm.delay = 0.4
    async with connect("serper", "llm", call_timeout=0.6) as pack:
        reply = await pack.research(bridge.question)
        assert reply.status == "working" and f"again with log=`{reply.log}`" in str(reply)
        assert "No evidence" not in str(reply)
        await web.until(lambda: sum(map(at(STEPS[-1]), web.llm.requests)) == 4, 30)
        while reply.status == "working":
            reply = await pack.research(log=reply.log)
        assert is_whole(reply, bridge)
        asked = len(web.llm.requests)
        assert str(await pack.research(bridge.question.upper(), log=reply.log)) == str(reply)
    assert len(web.llm.requests) == asked and len(web.serper.queries) == 3


@pytest.mark.parametrize("step", STEPS)
async def test_an_outage_of_the_model_loses_nothing(connect, web, bridge, step):
    web.llm.fail("no_quota", when=at(step))
    async with connect("serper", "llm") as pack:
        first = await pack.research(bridge.question, log="bridge")
    assert first.status == "interrupted" and "again with log=`bridge`" in str(first)
    assert f"> {bridge.length}" in str(first)
    web.llm.heal()
    async with connect("serper", "llm", data_dir=pack.engine.settings.data_dir) as pack:
        reply = await pack.research(log="bridge")
    assert is_whole(reply, bridge) and reply.outcome.cost.searches == 3
    assert reply.outcome.cost.tokens >= web.llm.tokens_in + web.llm.tokens_out


async def test_an_outage_of_search_is_no_proof_that_there_is_nothing(connect, web, bridge):
    web.serper.fail("no_credit")
    async with connect("serper", "llm", search_chain="serper") as pack:
        first = await pack.research(bridge.question)
    assert first.is_error and "No evidence" not in str(first)
    web.serper.heal()
    async with connect("serper", "llm") as pack:
        reply = await pack.research(log=first.log)
    assert is_whole(reply, bridge) and reply.outcome.cost.searches == 3


@pytest.mark.parametrize("step", ["You steer", "You write part"])
async def test_it_survives_a_kill(configure, connect, web, bridge, step):
    configure("serper", "llm", cache_store="memory")
    web.llm.fail("stall", when=at(step))
    script = f"""import researchpack.cli, {long_work.__name__} as work
work.LEASE = 0.5
researchpack.cli.main(["research", {bridge.question!r}, "--log", "bridge"])"""
    async with await anyio.open_process([sys.executable, "-c", script]) as process:
        try:
            await web.until(lambda: any(map(at(step), web.llm.requests)), 60)
        finally:
            process.kill()
    web.llm.heal()
    async with connect("serper", "llm") as pack:
        assert is_whole(await pack.research(log="bridge"), bridge)
    counts = [sum(map(at(each), web.llm.requests)) for each in STEPS[:2]]
    assert (counts, len(web.serper.queries), len(web.site.requests)) == ([1, 3], 3, 3)


async def test_a_dossier_becomes_a_report_once_there_is_a_model(connect, web, bridge):
    async with connect("serper") as pack:
        await pack.research(bridge.question, log="bridge")
    searches = len(web.serper.queries)
    async with connect("serper", "llm") as pack:
        reply = await pack.research(log="bridge")
    assert reply.outcome.answer and len(web.serper.queries) == searches


async def test_the_agent_can_take_over_and_hand_back(connect, web, bridge, publish):
    toll = "The toll for the Varde bridge is 14 crowns."
    web.index.set("What is the toll?", [publish("Tolls", toll)])
    async with connect("serper", "llm") as pack:
        await pack.research(bridge.question, log="bridge")
        log = (await pack.research_log("show", "bridge")).log
        assert not log.open_gaps and len(log.pages) == 3
        assert bridge.born in str(await pack.research_log("export", "bridge"))
        wrong = next(n for n, e in log.current("finding").items() if e.quote.text == bridge.length)
        await pack.research_log("step", "bridge", "That page is unreliable.", revises=wrong)
        await pack.research_log("gap", "bridge", "What is the toll?")
        opened = "It opened to traffic in 1987."
        await pack.research_log(
            "finding", "bridge", "Opened", url=publish("X", opened), quote=opened
        )
        reply = await pack.research(log="bridge")
    assert {q.text for q in reply.outcome.quotes} == {opened, toll, bridge.designer, bridge.born}
    assert [each.question for each in reply.outcome.not_found] == ["How long is the Varde bridge?"]
    assert len(model_plans(web)) == 1


def model_plans(web):
    return list(filter(at("You plan"), web.llm.requests))


async def test_a_log_keeps_to_its_question_and_only_a_named_one_is_kept_for_good(connect, bridge):
    async with connect("serper") as pack:
        names = [(await pack.research(bridge.question, log=name)).log for name in ("a", None)]
        logs = [(await pack.research_log("show", name)).log for name in names]
        assert [bool(log.expires) for log in logs] == [False, True]
        with pytest.raises(InvalidInput, match="already about"):
            await pack.research("Another matter", log="a")
        with pytest.raises(ProviderError, match="no research in a log"):
            await pack.research(log="b")


async def test_a_deleted_log_ends_its_research(connect, web, bridge):
    web.llm.delay = 1
    async with connect("serper", "llm", call_timeout=0.6) as pack:
        await pack.research(bridge.question, log="bridge")
        await pack.research_log("delete", "bridge")
        while pack.engine.long_work._running:
            await web.until(lambda: True)
        assert not (await pack.research_log("list")).logs
    assert not web.serper.queries


async def test_more_tokens_finish_what_the_limit_cut_short(connect, web, bridge):
    web.llm.behave(hidden_thinking=1400)
    async with connect("serper", "llm") as pack:
        first = await pack.research(bridge.question, max_tokens=5000)
        assert not first.outcome.answer and f"> {bridge.length}" in str(first)
        assert is_whole(await pack.research(log=first.log, max_tokens=50_000), bridge)


async def test_it_takes_up_a_log_that_the_agent_began(connect, web, bridge):
    async with connect("serper", "llm") as pack:
        await pack.research_log("start", "bridge", bridge.question)
        await pack.research_log("gap", "bridge", "What colour is it?")
        await pack.research_log("gap", "bridge", "Who painted it?")
        await pack.research_log("step", "bridge", "That does not matter.", closes=3)
        reply = await pack.research(log="bridge")
    assert is_whole(reply, bridge)
    assert [each.question for each in reply.outcome.not_found] == ["What colour is it?"]


async def test_it_goes_on_from_redis_after_a_restart(connect, web, bridge, redis_server):
    web.llm.fail("no_quota", when=at("You steer"))
    async with connect("serper", "llm", store_url=redis_server.url) as pack:
        assert (await pack.research(bridge.question, log="bridge")).status == "interrupted"
    web.llm.heal()
    redis_server.restart()
    async with connect("serper", "llm", store_url=redis_server.url) as pack:
        reply = await pack.research(log="bridge")
    assert is_whole(reply, bridge) and len(web.serper.queries) == 3
    assert redis_server.client().dbsize()
