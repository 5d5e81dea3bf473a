"""Ask a model about more than fits one prompt, and say why whenever it gives no answer."""

import math
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import anyio

from researchpack.flow.errors import ProviderError, TooLarge
from researchpack.llm import templates
from researchpack.llm.budget import OVER_BUDGET, OverBudget, TokenBudget
from researchpack.llm.models import Models, Role, Unusable
from researchpack.llm.types import Schema
from researchpack.text.escape import fence

T = TypeVar("T")
Item = TypeVar("Item")

NO_MODEL = "no LLM is configured (LLM_BASE_URL, LLM_MODEL)"
LATE_MODEL = "the LLM did not answer in time"
USELESS_MODEL = "the LLM's answers are unusable, so the rest were not waited for"

UNUSABLE_ANSWERS = 3
LAST_CHANCE = 5  # seconds, since a short refusal comes sooner than a long, good answer


@dataclass(frozen=True)
class Question(Generic[T]):
    template: str  # the system prompt's name
    text: str
    parse: Callable[[str], T]  # raises ValueError for an unusable answer
    max_tokens: int
    schema: Schema | None = None  # keeps a small model to the form, where its endpoint takes one


@dataclass(frozen=True)
class Fallback:
    """The model gave no answer, so a local result has to stand in."""

    reason: str
    overflowed: bool = False
    unusable: bool = False  # the model is there, and may do better with another question


class Asker:
    """Asks the questions of one call, side by side if need be. Never fails for the model's sake."""

    def __init__(
        self, models: Models, role: Role, deadline: float, budget: TokenBudget | None = None
    ) -> None:
        self.reason: str | None = None  # of the first fallback
        self.models, self._role, self._deadline = models, role, deadline
        self._budget = budget
        self._longest = math.inf  # characters in a question, as overflows have shown
        self._usable = self._unusable = 0
        self._give_up_at = math.inf
        self._waits: set[anyio.CancelScope] = set()

    async def ask(self, question: Question[T]) -> T | Fallback:
        return self._noted(await self._attempt(question))

    async def ask_in_parts(
        self, items: Sequence[Item], about: Callable[[Sequence[Item]], Question[T]]
    ) -> AsyncIterator[T | Fallback]:
        """The answer about all the items or, if they overflow, about each half in turn.

        A part is asked about only when its answer is wanted, so the caller may stop early.
        """
        parts = [items]
        while parts:
            part = parts.pop()
            question = about(part)
            if len(part) == 1:
                yield await self.ask(question)
                continue
            if len(question.text) <= self._longest:
                answer = await self._attempt(question)
                if not (isinstance(answer, Fallback) and answer.overflowed):
                    yield self._noted(answer)
                    continue
                self._longest = min(self._longest, len(question.text) * 2 // 3)
            parts += [part[len(part) // 2 :], part[: len(part) // 2]]

    async def _attempt(self, question: Question[T]) -> T | Fallback:
        if not self.models.available:
            return Fallback(NO_MODEL)
        system = templates.load(question.template)
        with anyio.move_on_at(self._deadline), anyio.move_on_at(self._give_up_at) as wait:
            self._waits.add(wait)
            try:
                answer = await self.models.ask(
                    self._role,
                    system,
                    question.text,
                    question.parse,
                    max_tokens=question.max_tokens,
                    schema=question.schema,
                    budget=self._budget,
                )
                self._count(usable=True)
                return answer
            except OverBudget:
                return Fallback(OVER_BUDGET)
            except ProviderError as error:
                if unusable := isinstance(error, Unusable):
                    self._count(usable=False)
                return Fallback(f"the LLM failed ({error})", isinstance(error, TooLarge), unusable)
            finally:
                self._waits.remove(wait)
        if wait.cancelled_caught:
            return Fallback(USELESS_MODEL, unusable=True)
        self.models.health[self._role].record(LATE_MODEL)
        return Fallback(LATE_MODEL)

    def _count(self, *, usable: bool) -> None:
        """Ends the wait for a model whose answers have all been unusable."""
        self._usable += usable
        self._unusable += not usable
        if self._usable:
            self._give_up_at = math.inf
        elif self._unusable == UNUSABLE_ANSWERS:
            self._give_up_at = anyio.current_time() + LAST_CHANCE
        for wait in self._waits:
            wait.deadline = self._give_up_at

    def _noted(self, answer: T | Fallback) -> T | Fallback:
        if isinstance(answer, Fallback):
            self.reason = self.reason or answer.reason
        return answer


def fenced(entries: Iterable[str]) -> str:
    """Untrusted entries, with their later lines indented so that none can pose as another."""
    return fence("\n".join("\n  ".join(filter(str.strip, e.splitlines())) for e in entries))


def parts_of(items: Iterable[T], size: Callable[[T], int], limit: int) -> list[list[T]]:
    """Consecutive runs, each within the limit unless a single item is over it."""
    parts: list[list[T]] = []
    room = 0
    for item in items:
        needed = size(item)
        if not parts or needed > room:
            parts.append([])
            room = limit
        parts[-1].append(item)
        room -= needed
    return parts
