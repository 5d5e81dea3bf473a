"""Chat completions. Time is charged by the token, by one rule for every client.

web.llm.script("first reply", lambda call: "second")    then the default answers again
web.llm.always(lambda call: answer(call.json["messages"]).upper())
web.llm.behave(dialect="gemini", refuses=["reasoning_effort"], context_tokens=4000, model="small")
web.llm.fail("think", times=1)     any name in QUIRKS, and the usual faults

A reply is text, a JSON value (sent as the text), or a whole `Reply`.
"""

import asyncio
import importlib
import json
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from . import baseline_answers
from . import llm_dialects as dialects
from .service import Service
from .wire import Call, Reply

if TYPE_CHECKING:
    from .web import FakeWeb

Json = dict[str, Any]
CHARS_PER_TOKEN = 4
FIRST_TOKEN_SECONDS = 0.5
TOKENS_IN_PER_SECOND = 10_000
TOKENS_OUT_PER_SECOND = 100
STREAM_CHUNK_CHARS = 40
THOUGHT = "I could try {a} or [1] here."
UPSTREAM_ERROR = {"code": 502, "message": "The provider returned an error."}


def _choice(text: str | None, finish: str = "stop", **fields: str) -> Json:
    message = {"role": "assistant", "content": text, **fields}
    return {"index": 0, "message": message, "finish_reason": finish}


# Each turns the right answer into a choice that real servers have been seen to send with a 200.
QUIRKS: dict[str, Callable[[str], Json]] = {
    "fenced": lambda text: _choice(f"```json\n{text}\n```"),
    "think": lambda text: _choice(f"<think>{THOUGHT}</think>{text}"),
    "think_unopened": lambda text: _choice(f"{THOUGHT}</think>{text}"),
    "think_unclosed": lambda _: _choice(f"<think>{THOUGHT}", "length"),
    "reasoning": lambda text: _choice(text, reasoning=THOUGHT),
    "reasoning_content": lambda text: _choice(text, reasoning_content=THOUGHT),
    "cut": lambda text: _choice(text[: len(text) // 2], "length"),
    "empty": lambda _: _choice("", "length"),
    "null": lambda _: _choice(None, "length"),
    "odd_finish": lambda text: _choice(text, "eos"),
    "choice_error": lambda _: {**_choice("", "error"), "error": UPSTREAM_ERROR},
    "keep_alive": _choice,  # blank lines come first; the fault "trickle" never stops sending them
}
BROKEN_BODIES: dict[str, Any] = {
    "error_body": {"error": UPSTREAM_ERROR},
    "no_choices": {"id": "chatcmpl-fake", "object": "chat.completion"},
    "html": "<html><body><h1>Welcome to the gateway</h1></body></html>",
}


def text_of(messages: list[Json]) -> str:
    contents = [message.get("content") or "" for message in messages]
    return "\n\n".join(
        content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        for content in contents
    )


def answer(messages: list[Json]) -> str:
    """A full, valid answer to one of the baseline's prompts or one of researchpack's."""
    if reply := baseline_answers.answer(text_of(messages)):
        return reply
    return str(importlib.import_module(f"{__package__}.answers").answer(messages))


def seconds_for(tokens_in: float, tokens_out: float) -> float:
    reading, writing = tokens_in / TOKENS_IN_PER_SECOND, tokens_out / TOKENS_OUT_PER_SECOND
    return FIRST_TOKEN_SECONDS + reading + writing


@dataclass(frozen=True)
class Behaviour:
    dialect: dialects.Dialect = "openai"
    refuses: Collection[str] = ()  # request fields; "json_schema" refuses that format alone
    context_tokens: int | None = None
    hidden_thinking: int = 0  # tokens that count against the cap, and show only in the total


class Llm(Service):
    name = "llm"
    key_setting = "LLM_API_KEY"
    model = "fake-model"
    errors: ClassVar = {
        "bad_key": (401, "Incorrect API key provided."),
        "no_quota": (429, "You exceeded your current quota, please check your plan."),
        "unknown_model": (404, "The model does not exist or you do not have access to it."),
    }

    def __init__(self, web: "FakeWeb") -> None:
        super().__init__(web)
        self.tokens_in = self.tokens_out = 0
        self._script: deque[Any] = deque()
        self._default: Any = lambda call: answer(call.json["messages"])
        self._behaviours: dict[str | None, Behaviour] = {None: Behaviour()}

    def script(self, *replies: Any) -> None:
        self._script.extend(replies)

    def always(self, reply: Any) -> None:
        self._default = reply

    def behave(self, *, model: str | None = None, **behaviour: Any) -> None:
        """Set the `Behaviour` of one model, or of all the others."""
        self._behaviours[model] = Behaviour(**behaviour)

    @property
    def prompts(self) -> list[str]:
        return [text_of(call.params.get("messages", [])) for call in self.requests]

    @property
    def models(self) -> list[str]:
        return [call.params.get("model", "") for call in self.requests]

    def credentials(self) -> dict[str, str]:
        return {**super().credentials(), "LLM_MODEL": self.model}

    def fault_names(self) -> set[str]:
        return {*super().fault_names(), *QUIRKS, *BROKEN_BODIES, "throttled_ms"}

    def error(self, status: int, message: str) -> Reply:
        code = "insufficient_quota" if "quota" in message else None
        return dialects.error(self._behaviours[None].dialect, status, message, code=code)

    def refusal(self, name: str, retry_after: float | None = 1) -> Reply:
        own = dialects.own_refusal(self._behaviours[None].dialect, name, retry_after)
        return own or super().refusal(name, retry_after)

    async def misbehave(self, name: str, call: Call, retry_after: float | None) -> Reply:
        if name in QUIRKS:
            return await self._complete(call, name)
        if name in BROKEN_BODIES:
            return Reply(BROKEN_BODIES[name])
        if name == "throttled_ms":
            reply = self.refusal("throttled", retry_after=None)
            reply.headers["retry-after-ms"] = f"{1000 * (retry_after or 0):g}"
            return reply
        return await super().misbehave(name, call, retry_after)

    async def handle(self, call: Call) -> Reply:
        if call.path.endswith("/models"):
            return Reply({"object": "list", "data": [{"id": self.model, "object": "model"}]})
        if not call.path.endswith("/chat/completions"):
            return self.error(404, "Unknown request URL.")
        if not (call.params.get("model") and call.params.get("messages")):
            return self.error(400, "You must provide a model and messages.")
        return await self._complete(call)

    async def _complete(self, call: Call, quirk: str = "") -> Reply:
        request = call.params
        behaviour = self._behaviours.get(request["model"], self._behaviours[None])
        tokens_in = _tokens(text_of(request["messages"]))
        if refusal := _refusal(behaviour, request, tokens_in):
            return refusal
        if behaviour.context_tokens and tokens_in > behaviour.context_tokens:  # Ollama
            tokens_in = behaviour.context_tokens // 2 + 2

        reply = self._script.popleft() if self._script else self._default
        reply = reply(call) if callable(reply) else reply
        if isinstance(reply, Reply):
            return reply
        choice = QUIRKS.get(quirk, _choice)(reply if isinstance(reply, str) else json.dumps(reply))
        text = choice["message"]["content"] or ""
        cap = _output_cap(behaviour, request)
        if cap and _tokens(text) > (room := max(cap - behaviour.hidden_thinking, 0)):
            text = text[: room * CHARS_PER_TOKEN]
            choice = _choice(text, "length")

        tokens_out = _tokens(text)
        self.tokens_in += tokens_in
        self.tokens_out += tokens_out
        usage = {"prompt_tokens": tokens_in, "completion_tokens": tokens_out}
        body = {"id": "chatcmpl-fake", "created": 1_800_000_000, "model": request["model"]}
        body["usage"] = {**usage, "total_tokens": sum(usage.values()) + behaviour.hidden_thinking}
        if request.get("stream"):
            await self._think(seconds_for(tokens_in, 0))
            return Reply(self._stream(body, choice), headers={"Content-Type": "text/event-stream"})
        await self._think(seconds_for(tokens_in, tokens_out))
        body |= {"object": "chat.completion", "choices": [choice]}
        if quirk == "keep_alive":
            return Reply("\n\n\n" + json.dumps(body), headers={"Content-Type": "application/json"})
        return Reply(body)

    async def _think(self, seconds: float) -> None:
        await asyncio.sleep(seconds * self.web.scale if self.delay is None else self.delay)

    async def _stream(self, body: Json, choice: Json) -> AsyncIterator[bytes]:
        def event(delta: Json, finish: str | None = None) -> bytes:
            choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
            chunk = {**body, "object": "chat.completion.chunk", "choices": choices}
            return f"data: {json.dumps(chunk)}\n\n".encode()

        text = choice["message"]["content"] or ""
        for start in range(0, len(text), STREAM_CHUNK_CHARS):
            piece = text[start : start + STREAM_CHUNK_CHARS]
            await asyncio.sleep(self.web.scale * _tokens(piece) / TOKENS_OUT_PER_SECOND)
            yield event({"role": "assistant", "content": piece})
        yield event({}, choice["finish_reason"]) + b"data: [DONE]\n\n"


def _tokens(text: str) -> int:
    return -(-len(text) // CHARS_PER_TOKEN)


def _output_cap(behaviour: Behaviour, request: Json) -> int:
    newer = None if behaviour.dialect == "ollama" else request.get("max_completion_tokens")
    return int(newer or request.get("max_tokens") or 0)


def _refusal(behaviour: Behaviour, request: Json, tokens: int) -> Reply | None:
    dialect, limit = behaviour.dialect, behaviour.context_tokens
    response_format = (request.get("response_format") or {}).get("type")
    for refused in behaviour.refuses:
        name = "response_format" if refused == response_format else refused
        if name in request:
            return dialects.refused_parameter(dialect, name, request[name], request["model"])
    if dialect in ("openrouter", "vllm", "deepseek"):
        tokens += _output_cap(behaviour, request)
    if limit and tokens > limit and dialect != "ollama":
        return dialects.overflow(dialect, tokens, limit)
    return None
