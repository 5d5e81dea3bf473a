import json

import pytest

from researchpack.flow.errors import ProviderError, TooLarge
from researchpack.llm.replies import find_object
from tests.fakes import Reply

OK = '{"ok": true}'
SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
LONG = "Many plain words make a long prompt. " * 800


async def ask(pack, prompt="Ready?", schema=None):
    parse = lambda text: find_object(text, "ok")["ok"]  # noqa: E731
    return await pack.engine.models.ask(
        "extractor", "Answer in JSON.", prompt, parse, max_tokens=50, schema=schema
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


def refusal(message, status=400, **fields):
    return Reply({"error": {"message": message, **fields}}, status)


def options(call):
    return set(call.json) - {"model", "messages"}


def formats(llm):
    return [call.json.get("response_format", {}).get("type") for call in llm.requests]


async def failure(pack):
    with pytest.raises(ProviderError) as raised:
        await ask(pack)
    return raised.value


async def test_thinking_that_shows_only_in_the_total_is_given_room(llm, connect):
    llm.behave(dialect="gemini", hidden_thinking=49)
    async with connect("llm") as pack:
        assert [await ask(pack), await ask(pack)] == [True, True]
    assert ["max_tokens" in call.json for call in llm.requests] == [True, False, False]


@pytest.mark.parametrize(
    ("dialect", "fault", "code"),
    [
        ("gemini", "bad_key", "AUTH_ERROR"),
        ("anthropic", "no_credit", "QUOTA_EXCEEDED"),
        ("openai", refusal("Incorrect API key provided: xa***3f."), "AUTH_ERROR"),
        ("openai", refusal("API key expired. Please renew the API key.", 403), "AUTH_ERROR"),
        ("openai", refusal("User location is not supported for the API use."), "AUTH_ERROR"),
        ("openai", refusal("Budget has been exceeded! Current cost: 10.2"), "QUOTA_EXCEEDED"),
        ("openai", refusal("Rate limit exceeded: free-models-per-day", 429), "QUOTA_EXCEEDED"),
        ("openai", refusal("Insufficient credits", 200, code=402), "QUOTA_EXCEEDED"),
    ],
)
async def test_a_problem_with_the_account_rests_the_model(llm, connect, dialect, fault, code):
    llm.behave(dialect=dialect)
    llm.fail(fault)
    async with connect("llm") as pack:
        assert [(await failure(pack)).code for _ in range(2)] == [code, code]
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    ("stray", "lost"),
    [
        (refusal("Failed to generate JSON.", failed_generation="insufficient balance"), set()),
        (refusal("Something went wrong upstream."), set()),
        (refusal("max_tokens or model output limit was reached."), {"max_tokens"}),
    ],
)
async def test_a_stray_400_costs_no_field_but_its_own(llm, connect, stray, lost):
    llm.script(stray)
    async with connect("llm") as pack:
        assert [await ask(pack), await ask(pack)] == [True, True]
    first, _, later = map(options, llm.requests)
    assert first - later == lost


@pytest.mark.parametrize("message", ["Request contains an invalid argument.", "Bad max_tokens."])
async def test_a_field_that_has_been_accepted_is_not_blamed_later(llm, connect, message):
    llm.script(OK, refusal(message))
    async with connect("llm") as pack:
        assert [await ask(pack) for _ in range(3)] == [True] * 3
    assert options(llm.requests[-1]) == options(llm.requests[0])


async def test_only_the_guess_that_helped_is_remembered(llm, connect):
    llm.behave(dialect="gemini", refuses=["response_format"])
    async with connect("llm") as pack:
        assert [await ask(pack), await ask(pack)] == [True, True]
    assert options(llm.requests[-1]) == {"reasoning_effort", "max_tokens"}


@pytest.mark.parametrize(
    ("message", "requests"),
    [
        ("The prompt triggered our content management policy.", 1),
        ("small is not a valid model ID", 1),
        ("Nobody knows why.", 2),
    ],
)
async def test_a_400_about_no_field_is_shown_and_not_repeated(llm, connect, message, requests):
    llm.always(refusal(message))
    async with connect("llm") as pack:
        assert message in str(await failure(pack))
    assert len(llm.requests) == requests


async def test_a_model_without_a_system_role_gets_one_message(llm, connect):
    llm.script(refusal("'messages[0].role' does not support 'system' with this model."))
    async with connect("llm") as pack:
        assert [await ask(pack), await ask(pack)] == [True, True]
    assert llm.requests[-1].json["messages"] == [
        {"role": "user", "content": "Answer in JSON.\n\nReady?"}
    ]
    assert options(llm.requests[-1]) == options(llm.requests[0])


async def test_a_wait_given_in_the_body_is_kept_to(llm, connect):
    llm.behave(dialect="gemini")
    llm.fail("throttled", retry_after=37)
    async with connect("llm") as pack:
        assert [(await failure(pack)).code for _ in range(2)] == ["RATE_LIMITED"] * 2
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    ("dialect", "refuses", "sent"),
    [
        ("llamacpp", [], ["json_schema"] * 2),
        ("deepseek", ["json_schema"], ["json_schema", "json_object", "json_object"]),
        ("groq", ["response_format"], ["json_schema", "json_object", None, None]),
        ("gemini", ["json_schema"], ["json_schema", "json_schema", "json_object", "json_object"]),
    ],
)
async def test_a_schema_steps_down_to_what_the_endpoint_takes(llm, connect, dialect, refuses, sent):
    llm.behave(dialect=dialect, refuses=refuses)
    async with connect("llm") as pack:
        assert [await ask(pack, schema=SCHEMA) for _ in range(2)] == [True, True]
    assert llm.requests[0].json["response_format"]["json_schema"]["schema"] == SCHEMA
    assert formats(llm) == sent


async def test_an_endpoint_that_takes_only_schemas_keeps_getting_them(llm, connect):
    llm.behave(dialect="lmstudio", refuses=["json_object"])
    async with connect("llm") as pack:
        assert [await ask(pack), await ask(pack, schema=SCHEMA)] == [True, True]
    assert formats(llm) == ["json_object", None, "json_schema"]


@pytest.mark.parametrize("path", ["", "/", "/chat/completions"])
async def test_azures_address_keeps_its_query(llm, connect, path):
    async with connect("llm", llm_base_url=f"{llm.url}{path}?api-version=2024-10-21") as pack:
        assert await ask(pack) is True
    [call] = llm.requests
    assert (call.path, dict(call.query)) == ("/chat/completions", {"api-version": "2024-10-21"})
    assert call.headers["api-key"] == llm.key


@pytest.mark.parametrize("context", [2048, 4096, 8192])
async def test_a_prompt_cut_to_half_the_context_is_noticed(llm, connect, context):
    llm.behave(dialect="ollama", context_tokens=context)
    async with connect("llm") as pack:
        with pytest.raises(TooLarge):
            await ask(pack, "some_long_identifier " * (context // 5))


async def test_fields_are_not_guessed_at_again_once_that_has_failed(llm, connect):
    llm.always(refusal("Request contains an invalid argument."))
    async with connect("llm") as pack:
        await failure(pack)
        llm.requests.clear()
        await failure(pack)
    assert len(llm.requests) == 2
