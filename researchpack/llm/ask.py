"""What the smart tools share in asking a model: fenced data, parts and honest fallbacks."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import anyio

from researchpack.flow.errors import ProviderError
from researchpack.llm.models import RoleHealth, Unusable
from researchpack.text.escape import fence

T = TypeVar("T")

NO_MODEL = "no LLM is configured (LLM_BASE_URL, LLM_MODEL)"
LATE_MODEL = "the LLM did not answer in time"
USELESS_MODEL = "the LLM's answers are unusable, so the rest were not waited for"

UNUSABLE_ANSWERS = 3
LAST_CHANCE = 5  # seconds, since a short refusal comes sooner than a long, good answer


@dataclass
class Patience:
    """Ends a call's wait for a model whose answers have all been unusable."""

    ends: float = math.inf
    scopes: set[anyio.CancelScope] = field(default_factory=set)
    _unusable: int = 0
    _has_worked: bool = False

    def record(self, *, usable: bool) -> None:
        self._has_worked |= usable
        self._unusable += not usable
        if self._has_worked:
            self.ends = math.inf
        elif self._unusable == UNUSABLE_ANSWERS:
            self.ends = anyio.current_time() + LAST_CHANCE
        for scope in self.scopes:
            scope.deadline = self.ends


@dataclass
class Trouble:
    """Holds the first reason why a local result has to stand in for the model's."""

    health: RoleHealth
    deadline: float
    reason: str | None = None
    patience: Patience = field(default_factory=Patience)

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Leaves the block, with a reason in place of an error, if the model fails or is late."""
        patience = self.patience
        with anyio.move_on_at(self.deadline) as late, anyio.move_on_at(patience.ends) as given_up:
            patience.scopes.add(given_up)
            try:
                yield
                patience.record(usable=True)
            except ProviderError as error:
                self.reason = self.reason or f"the LLM failed ({error})"
                if isinstance(error, Unusable):
                    patience.record(usable=False)
            finally:
                patience.scopes.remove(given_up)
        if given_up.cancelled_caught:
            self.reason = self.reason or USELESS_MODEL
        if late.cancelled_caught and not self.reason:
            self.reason = LATE_MODEL
            self.health.record(LATE_MODEL)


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
