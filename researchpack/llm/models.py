"""The primary and fallback models as one chain."""

import re
import time
from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from anyio.abc import TaskGroup

from researchpack.flow.breaker import Breaker
from researchpack.flow.call import current_call
from researchpack.flow.chain import ChainFailed, run_chain
from researchpack.flow.errors import ProviderError, Rejected, TooLarge
from researchpack.flow.link import Link, OnStart, Step
from researchpack.flow.offload import preload
from researchpack.llm.budget import OverBudget, TokenBudget
from researchpack.llm.types import Completer, Schema
from researchpack.text.size import UNLIMITED

T = TypeVar("T")
Role = Literal["planner", "extractor", "classifier"]
ROLES: tuple[Role, ...] = ("planner", "extractor", "classifier")

SHORT_PROMPT = 4000  # characters; a model that cannot take this much is unusable
CONTEXTS = (2048, 4096, 8192, 16384, 32768)  # local models' usual sizes, in tokens
OFFLINE_AFTER, OFFLINE_SECONDS = 2, 60  # failures in a row, and for how long


class Unusable(Rejected):
    """A model answered, but not in a form that we can use."""


class RoleHealth(Breaker):
    """How the models last did in a role. The failed requests of one call count as one failure."""

    ok: bool | None = None  # None until first used
    checked_at: float | None = None
    error: str | None = None
    _last_call = ""

    def record(self, error: str | None) -> None:
        call = current_call().id
        if error is None:
            self.succeed()
        elif self.ok or call != self._last_call:
            self.fail(ProviderError(error))
        self.ok, self.checked_at, self.error = error is None, time.time(), error
        self._last_call = call


class Models:
    """Each link is named after its model."""

    def __init__(
        self, links: Sequence[Link[Completer]], input_chars: int, background: TaskGroup
    ) -> None:
        self.available = bool(links)
        self.input_chars = input_chars
        self.health = {role: RoleHealth(OFFLINE_AFTER, OFFLINE_SECONDS) for role in ROLES}
        self._links = links
        self._background = background

    def warm_up(self) -> None:
        """Load the model's client while the caller is still searching or reading."""
        if self._links:
            preload(self._background, self._links[0].provider.warm_up)

    async def ask(
        self,
        role: Role,
        system: str,
        user: str,
        parse: Callable[[str], T],
        *,
        max_tokens: int,
        schema: Schema | None = None,
        budget: TokenBudget | None = None,
    ) -> T:
        """The first answer that `parse` takes without a `ValueError`."""
        account = budget or TokenBudget(UNLIMITED)

        def step(link: Link[Completer]) -> Step[T]:
            async def run(on_start: OnStart) -> T:
                async with account.spending(system + user, max_tokens) as charge:
                    completion = await link.run(
                        lambda model: model.complete(link.name, system, user, max_tokens, schema),
                        on_start,
                    )
                    charge(completion)
                if _was_cut(system + user, completion.prompt_tokens):
                    raise TooLarge("it read only part of the prompt; lower LLM_MAX_INPUT_CHARS")
                try:
                    return parse(without_thinking(completion.text))
                except ValueError:
                    raise Unusable("unusable answer") from None

            return Step(link, run)

        try:
            answer = await run_chain([step(link) for link in self._links])
        except OverBudget:
            raise  # no fault of the model's
        except ProviderError as error:
            errors = error.errors.values() if isinstance(error, ChainFailed) else ()
            overflowed = any(isinstance(each, TooLarge) for each in errors)
            if not overflowed or len(system + user) < SHORT_PROMPT:
                self.health[role].record(str(error))
            if overflowed:
                raise TooLarge(str(error)) from None  # a shorter prompt may yet work
            if any(isinstance(each, Unusable) for each in errors):
                raise Unusable(str(error)) from None
            raise
        self.health[role].record(None)
        return answer


def without_thinking(text: str) -> str:
    """A template may open the tag for the model, and a token cap may leave it open."""
    answer = text.rpartition("</think>")[2].strip()
    return "" if answer.startswith("<think>") else answer


def _was_cut(prompt: str, tokens: int | None) -> bool:
    """Some servers drop what overflows their context and still answer. Only the count shows it."""
    usual = len(prompt) / 4
    if not tokens or usual < 500:
        return False
    # A prompt is cut to just under the context, or by Ollama to just over half of it.
    if any(-2 <= tokens - size <= 3 for size in CONTEXTS) or tokens - CONTEXTS[0] // 2 in (2, 3):
        return True  # if by chance, the prompt is only asked again in halves
    if tokens >= usual * 0.8:
        return False
    # No tokenizer takes less than a token for a word, or for three letters of an unspaced script.
    return tokens < 0.8 * len(re.findall(r"[^\W\x00-\u0dff]{1,3}|\w+", prompt))
