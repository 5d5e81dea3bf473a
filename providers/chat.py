"""Any OpenAI-compatible chat endpoint. Only `model` and `messages` are safe everywhere."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

import anyio
import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.llm.types import Completion, Schema
from researchpack.provider import Context, Json, Provider, reveal, stated_wait

from .chat_errors import BadRequest, CapReached, FeatureRefused, InvalidJson, classify

if TYPE_CHECKING:
    from openai import AsyncOpenAI

# Each feature's forms, best first. Once all are refused, a request does without the feature.
_FORMS = {
    "reasoning_effort": ("reasoning_effort",),
    "response_format": ("json_schema", "json_object"),
    "cap": ("max_tokens", "max_completion_tokens"),
    "system": ("system",),
}
_OPTIONS = ("reasoning_effort", "response_format", "cap")  # the likeliest to be refused first


@dataclass
class _Quirks:
    """The forms that one model has been seen to take, and those that it must go without."""

    accepted: set[str] = field(default_factory=set)
    unusable: set[str] = field(default_factory=set)
    guessed_in_vain: bool = False  # since its last answer, it refused a request with no options


class _Request:
    """One prompt, which sheds what the server objects to."""

    def __init__(
        self, known: _Quirks, system: str, user: str, max_tokens: int, schema: Schema | None
    ) -> None:
        self._known, self._system, self._user = known, system, user
        self._max_tokens, self._schema = max_tokens, schema
        self._dropped = set(known.unusable)
        self._blamed: set[str] = set()
        self._guess: str | None = None
        if not schema:
            self._dropped.add("json_schema")
        if "JSON" not in system:  # OpenAI refuses that format unless the prompt says the word
            self._dropped.add("json_object")

    @property
    def forms(self) -> dict[str, str]:
        """The form in which each feature is sent."""
        left = {
            name: [f for f in forms if f not in self._dropped] for name, forms in _FORMS.items()
        }
        return {name: forms[0] for name, forms in left.items() if forms}

    def body(self) -> Json:
        system, user, schema = self._system, self._user, {"name": "answer", "schema": self._schema}
        fields: dict[str, Json] = {
            "reasoning_effort": {"reasoning_effort": "low"},
            "json_schema": {"response_format": {"type": "json_schema", "json_schema": schema}},
            "json_object": {"response_format": {"type": "json_object"}},
            "max_tokens": {"max_tokens": self._max_tokens},
            "max_completion_tokens": {"max_completion_tokens": self._max_tokens},
            "system": {"messages": [_message("system", system), _message("user", user)]},
        }
        body: Json = {"messages": [_message("user", f"{system}\n\n{user}")]}
        for form in self.forms.values():
            body |= fields[form]
        return body

    def adapt(self, refusal: BadRequest) -> bool:
        """Whether there is another request worth sending."""
        before, known = self.forms, self._known
        if isinstance(refusal, CapReached):
            self.lift_cap()
        elif isinstance(refusal, FeatureRefused) and (
            refusal.features or not known.guessed_in_vain
        ):
            self._drop_one(refusal.features)
        else:  # nothing shows that a field is at fault for good, so only this request changes
            features = ("response_format",) if isinstance(refusal, InvalidJson) else _OPTIONS
            self._dropped.update(*(_FORMS[name] for name in features))
        known.guessed_in_vain |= not before.keys() & _OPTIONS
        return self.forms != before

    def lift_cap(self) -> None:
        """Reasoning counts against a cap, so a model that thinks gets none."""
        self._dropped.update(_FORMS["cap"])
        self._known.unusable.update(_FORMS["cap"])

    def answered(self) -> None:
        """Only now is it proven what the cause was. Of the guesses, it was the last."""
        self._known.unusable.update(self._blamed, filter(None, [self._guess]))
        self._known.accepted.update(self.forms.values())
        self._known.guessed_in_vain = False

    def _drop_one(self, named: list[str]) -> None:
        sent, accepted = self.forms, self._known.accepted
        suspects = [sent[name] for name in named or _OPTIONS if name in sent]
        if untried := [form for form in suspects if form not in accepted]:
            self._dropped.add(untried[0])
            if named:
                self._blamed.add(untried[0])
            else:
                self._guess = untried[0]
        else:  # it has taken them before, so only this request's values can be at fault
            self._dropped.update(suspects[:1] if named else suspects)


class ChatCompletions(Provider):
    remedy = "set LLM_BASE_URL, LLM_MODEL and LLM_API_KEY"
    loss = "briefs, tiers and matches come from the local ranker"

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self._quirks: dict[str, _Quirks] = defaultdict(_Quirks)

    @property
    def is_configured(self) -> bool:
        settings = self.settings
        return bool(settings.llm_base_url and (settings.llm_model or settings.llm_fallback_model))

    def policy(self, role: str) -> Policy:
        timeout = self.settings.call_timeout
        return Policy(timeout, patience=timeout / 4, concurrency=self.settings.llm_concurrency)

    def warm_up(self) -> None:
        import_module("openai")

    async def complete(
        self, model: str, system: str, user: str, max_tokens: int, schema: Schema | None = None
    ) -> Completion:
        request = _Request(self._quirks[model], system, user, max_tokens, schema)
        billed = 0
        while True:
            try:
                reply = await self._post({"model": model, **request.body()})
            except BadRequest as refusal:
                if not request.adapt(refusal):
                    raise
                continue
            request.answered()
            usage = reply.get("usage") or {}
            billed += usage.get("total_tokens") or 0
            if "cap" not in request.forms or not _cut_while_thinking(reply):
                return Completion(_content(reply), usage.get("prompt_tokens"), billed or None)
            request.lift_cap()

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        try:
            body = response.json()
        except ValueError:
            body = response.text
        status = response.status_code
        if response.is_success:
            # Once generation has begun, a gateway can only report a failure under status 200.
            if not (body := body.get("error") or body["choices"][0].get("error")):
                return None
            code = body.get("code") if isinstance(body, dict) else None
            status = code if isinstance(code, int) else 502
        return classify(status, body, self.explain(response), stated_wait(response))

    async def _post(self, body: Json) -> Json:
        if "_client" not in vars(self):  # the first request imports the SDK off the loop
            await anyio.to_thread.run_sync(self.warm_up, abandon_on_cancel=True)
        import openai

        try:
            response = await self._client.post(
                "/chat/completions", cast_to=httpx2.Response, body=body
            )
        except openai.APIStatusError as failure:
            response = failure.response
        except openai.APIConnectionError:
            raise errors.Unavailable("cannot connect") from None
        if error := self.error(response):
            raise error
        reply: Json = response.json()
        return reply

    @cached_property
    def _client(self) -> "AsyncOpenAI":
        import openai

        # The SDK would send the user's OpenAI account ids and gateway headers to any vendor.
        custom = re.findall(r"^\s*([^:\s]+)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""), re.M)
        unsent: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project", *custom), openai.omit)
        key = reveal(self.settings.llm_api_key) or "none"
        # Azure's portal gives the whole address, with the API's version as its query.
        base, _, query = str(self.settings.llm_base_url).partition("?")
        azure_key = {"api-key": key} if "api-version=" in query else {}
        return openai.AsyncOpenAI(
            api_key=key,
            base_url=base.rstrip("/").removesuffix("/chat/completions"),
            default_query=dict(parse_qsl(query)),
            http_client=self.context.clients.services,
            max_retries=0,
            default_headers=unsent | azure_key | {"Authorization": f"Bearer {key}"},
        )


def _message(role: str, content: str) -> Json:
    return {"role": role, "content": content}


def _content(reply: Json) -> str:
    content = reply["choices"][0]["message"].get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def _cut_while_thinking(reply: Json) -> bool:
    choice, text, usage = reply["choices"][0], _content(reply), reply.get("usage") or {}
    message = choice["message"]
    parts = message["content"] if isinstance(message.get("content"), list) else ()
    prompt, completion, total = (
        usage.get(f"{kind}_tokens") or 0 for kind in ("prompt", "completion", "total")
    )
    thought = (
        (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
        or total > prompt + completion  # all that Gemini shows of it
        or any(
            message.get(name) for name in ("reasoning", "reasoning_content", "reasoning_details")
        )
        or any(part.get("type") == "thinking" for part in parts)
        or "think>" in text
    )
    return choice.get("finish_reason") == "length" and bool(thought or not text.strip())
