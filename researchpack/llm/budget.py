"""A limit on the tokens of many requests, checked before each is sent."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio

from researchpack.flow.errors import Refused
from researchpack.llm.types import Completion
from researchpack.text.size import weigh

OVER_BUDGET = "max_tokens was reached"
USUAL_CHARS, FEWEST_CHARS = 4, 3  # to a token: in prose, and in code or tables


class OverBudget(Refused):
    pass


class TokenBudget:
    """A request holds the most that it may cost until its real cost is known."""

    def __init__(self, limit: int, spent: int = 0) -> None:
        self.limit, self.spent = limit, spent
        self.kept_back = 0  # for later requests
        self._held = 0
        self._reasoning = 0  # the most that an answer has cost beyond its text
        self._released = anyio.Event()

    @property
    def left(self) -> int:
        return self.limit - self.kept_back - self.spent

    @asynccontextmanager
    async def spending(
        self, prompt: str, max_tokens: int
    ) -> AsyncIterator[Callable[[Completion], None]]:
        """Gives the function that charges the answer. Raises `OverBudget` if there is no room."""
        usual = weigh(prompt) // USUAL_CHARS
        most = weigh(prompt) // FEWEST_CHARS + max_tokens + self._reasoning
        while self._held and self._held + most > self.left >= most:
            await self._released.wait()
        if most > self.left:
            raise OverBudget(OVER_BUDGET)

        def charge(answer: Completion) -> None:
            guess = (answer.prompt_tokens or usual) + weigh(answer.text) // USUAL_CHARS
            self.spent += answer.total_tokens or guess
            self._reasoning = max(self._reasoning, (answer.total_tokens or 0) - guess)

        self._held += most
        try:
            yield charge
        except anyio.get_cancelled_exc_class():
            self.spent += usual  # a request that is given up may be billed all the same
            raise
        finally:
            self._held -= most
            self._released.set()
            self._released = anyio.Event()
