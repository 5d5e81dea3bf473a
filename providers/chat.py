"""Any OpenAI-compatible chat endpoint. Only `model` and `messages` are safe everywhere."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

import anyio
import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.llm.types import Completion
from researchpack.net.http import status_error
from researchpack.provider import Context, Provider, reveal

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_OVERFLOW = re.compile(
    r"context[ _](length|window|size)|tokens exceed|exceeds the maximum number of tokens"
    r"|reduce the length|request too large|prompt is too long",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credits)", re.IGNORECASE)


@dataclass
class _Quirks:
    """What one model has been seen to need."""

    refused: set[str] = field(default_factory=set)
    thinks: bool = False  # reasoning counts against a cap, so it gets none

    def options(self, max_tokens: int, wants_json: bool) -> dict[str, Any]:
        cap = "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"
        options: dict[str, Any] = {"reasoning_effort": "low"}
        if wants_json:  # where it is honoured, this keeps a small model to the format
            options["response_format"] = {"type": "json_object"}
        if not self.thinks:
            options[cap] = max_tokens
        return {name: value for name, value in options.items() if name not in self.refused}


class ChatCompletions(Provider):
    remedy = "set LLM_BASE_URL, LLM_MODEL and LLM_API_KEY"
    loss = "briefs, tiers and matches come from the local ranker"

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self._quirks: dict[str, _Quirks] = {}

    @property
    def is_configured(self) -> bool:
        settings = self.settings
        return bool(settings.llm_base_url and (settings.llm_model or settings.llm_fallback_model))

    def policy(self, role: str) -> Policy:
        timeout = self.settings.call_timeout
        return Policy(timeout, patience=timeout / 4, concurrency=self.settings.llm_concurrency)

    def warm_up(self) -> None:
        import_module("openai")

    async def complete(self, model: str, system: str, user: str, max_tokens: int) -> Completion:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        known = self._quirks.setdefault(model, _Quirks())
        trial = _Quirks(set(known.refused), known.thinks)
        while True:
            options = trial.options(max_tokens, wants_json="JSON" in system)
            try:
                reply = await self._post({"model": model, "messages": messages, **options})
            except _FieldRefused as refusal:
                if not options:
                    raise
                # Some servers do not name the field; the likeliest one comes first.
                named = (name for name in options if name in str(refusal))
                trial.refused.add(next(named, next(iter(options))))
                continue
            known.refused |= trial.refused  # only now is it proven that these were the cause
            if trial.thinks or not _cut_while_thinking(reply):
                usage = reply.get("usage") or {}
                return Completion(_content(reply), usage.get("prompt_tokens"))
            trial.thinks = known.thinks = True

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if response.is_success:
            return None
        if _NO_CREDIT.search(response.text):
            return errors.OutOfCredit("out of credit")
        if response.status_code == 413 or _OVERFLOW.search(response.text):
            return errors.TooLarge("the prompt is too long for it")
        if response.status_code in (400, 422):
            return _FieldRefused(self.explain(response) or "request refused")
        if response.status_code == 403:  # gateways say so of input that their moderation flags
            return errors.Rejected(f"refused (HTTP 403): {self.explain(response)}")
        return super().error(response)

    async def _post(self, body: dict[str, Any]) -> dict[str, Any]:
        if "_client" not in vars(self):  # the first request imports the SDK off the loop
            await anyio.to_thread.run_sync(self.warm_up)
        import openai

        try:
            response = await self._client.post(
                "/chat/completions", cast_to=httpx2.Response, body=body
            )
        except openai.APIStatusError as failure:
            raise self.error(failure.response) or errors.Malformed("unexpected reply") from None
        except openai.APIConnectionError:
            raise errors.Unavailable("cannot connect") from None
        reply: dict[str, Any] = response.json()
        # Once generation has begun, a gateway can only report a failure under status 200.
        if problem := reply.get("error") or reply["choices"][0].get("error"):
            if _OVERFLOW.search(str(problem)):
                raise errors.TooLarge("the prompt is too long for it")
            status = problem.get("code") if isinstance(problem, dict) else None
            raise status_error(status if isinstance(status, int) else 502, self.explain(response))
        return reply

    @cached_property
    def _client(self) -> "AsyncOpenAI":
        import openai

        # The SDK would send the user's OpenAI account ids and gateway headers to any vendor.
        custom = re.findall(r"^\s*([^:\s]+)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""), re.M)
        unsent: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project", *custom), openai.omit)
        key = reveal(self.settings.llm_api_key) or "none"
        return openai.AsyncOpenAI(
            api_key=key,
            base_url=self.settings.llm_base_url,
            http_client=self.context.clients.services,
            max_retries=0,
            default_headers=unsent | {"Authorization": f"Bearer {key}"},
        )


class _FieldRefused(errors.Rejected):
    pass


def _content(reply: dict[str, Any]) -> str:
    content = reply["choices"][0]["message"].get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def _cut_while_thinking(reply: dict[str, Any]) -> bool:
    choice, text = reply["choices"][0], _content(reply)
    details = (reply.get("usage") or {}).get("completion_tokens_details") or {}
    thought = (
        details.get("reasoning_tokens")
        or choice["message"].get("reasoning")
        or choice["message"].get("reasoning_content")
        or "think>" in text
    )
    return choice.get("finish_reason") == "length" and bool(thought or not text.strip())
