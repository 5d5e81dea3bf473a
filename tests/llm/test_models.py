import json

import pytest

from researchpack.flow.errors import ProviderError, TooLarge
from researchpack.llm.replies import find_object
from tests.fakes import Reply

OK = '{"ok": true}'
LONG = "Many plain words make a long prompt. " * 800


async def ask(pack, prompt="Ready?"):
    parse = lambda text: find_object(text, "ok")["ok"]  # noqa: E731
    return await pack.engine.models.ask(
        "extractor", "Answer in JSON.", prompt, parse, max_tokens=50
    )


@pytest.fixture
def llm(web):
    web.llm.always(OK)
    return web.llm


@pytest.mark.parametrize(
    "quirk", ["fenced", "think", "think_unopened", "reasoning", "odd_finish", "keep_alive"]
)
async def test_an_answer_is_found_however_it_is_wrapped(llm, connect, quirk):
    llm.fail(quirk)
    async with connect("llm") as pack:
        assert await ask(pack) is True


@pytest.mark.parametrize(
    "fault",
    ["think_unclosed", "null", "choice_error", "error_body", "no_choices", "html", "no_quota"],
)
async def test_a_failure_goes_to_the_fallback_model(llm, connect, fault):
    llm.fail(fault, model=llm.model)
    async with connect("llm", llm_fallback_model="spare") as pack:
        assert await ask(pack) is True
    assert llm.models[-1] == "spare"


@pytest.mark.parametrize("dialect", ["openai", "openai_legacy", "ollama", "groq", "gemini"])
@pytest.mark.parametrize("field", ["reasoning_effort", "response_format", "max_tokens"])
async def test_a_refused_field_is_dropped_and_remembered(llm, connect, dialect, field):
    llm.behave(dialect=dialect, refuses=[field])
    async with connect("llm") as pack:
        await ask(pack)
        before = len(llm.requests)
        await ask(pack)
    assert llm.requests[0].json["reasoning_effort"] == "low"
    assert len(llm.requests) == before + 1
    assert field not in llm.requests[-1].json


@pytest.mark.parametrize("dialect", ["openai", "vllm", "llamacpp", "gemini", "groq_tpm", "ollama"])
async def test_an_overflow_is_noticed_and_goes_to_the_fallback(llm, connect, dialect):
    llm.behave(dialect=dialect, context_tokens=4096, model=llm.model)
    async with connect("llm") as pack:
        with pytest.raises(TooLarge):
            await ask(pack, LONG)
    async with connect("llm", llm_fallback_model="large") as pack:
        assert await ask(pack, LONG) is True
    assert llm.models == [llm.model, llm.model, "large"]


async def test_a_model_that_thinks_away_its_cap_is_given_room(llm, connect):
    llm.always(f"<think>{'hm ' * 500}</think>{OK}")
    async with connect("llm") as pack:
        assert [await ask(pack), await ask(pack)] == [True, True]
    assert len(llm.requests) == 3


async def test_health_follows_failures_and_shows_no_key(llm, connect):
    llm.fail("bad_key")
    async with connect("llm") as pack:
        for _ in range(2):
            with pytest.raises(ProviderError):
                await ask(pack)
        health = pack.engine.models.health["extractor"]
        assert (health.ok, health.failures, health.resting) == (False, 2, True)
    assert llm.key not in health.error


async def test_an_openai_account_is_not_revealed_to_another_vendor(llm, connect, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "mine-alone")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: mine-alone")
    async with connect("llm") as pack:
        await ask(pack)
    assert "mine-alone" not in json.dumps(dict(llm.requests[0].headers))


async def test_room_to_think_does_not_overflow_a_small_context(llm, connect):
    llm.behave(dialect="vllm", context_tokens=4096)
    llm.fail("empty", times=1)
    async with connect("llm") as pack:
        assert [await ask(pack), await ask(pack)] == [True, True]


async def test_one_flagged_prompt_does_not_rest_the_model(llm, connect):
    llm.script(Reply({"error": {"message": "Input was flagged."}}, 403))
    async with connect("llm") as pack:
        with pytest.raises(ProviderError, match="flagged"):
            await ask(pack)
        assert await ask(pack) is True
