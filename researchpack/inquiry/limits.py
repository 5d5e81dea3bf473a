"""How far each depth goes, and the count of what has been spent."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import anyio

from researchpack.flow.call import current_call
from researchpack.llm.ask import Fallback
from researchpack.llm.budget import OVER_BUDGET, TokenBudget
from researchpack.search.links import result_key

Depth = Literal["quick", "deep"]

WRITING_SHARE = 0.4  # of `max_tokens`, which searching may not touch

UNUSABLE = "the LLM's answer was unusable"
SETBACKS = (OVER_BUDGET, UNUSABLE)  # no wait would mend these, so the work goes on without


def reason_of(fallback: Fallback) -> str:
    return UNUSABLE if fallback.unusable or fallback.overflowed else fallback.reason


@dataclass(frozen=True)
class Limits:
    passes: int
    planned: int  # sub-questions in the first plan
    parts: int  # sub-questions in all
    queries: int  # for a sub-question in one pass
    pages_at_once: int  # likewise
    searches: int
    pages: int
    tokens: int
    words: int  # of the report


LIMITS: dict[Depth, Limits] = {
    "quick": Limits(2, 5, 6, 2, 4, searches=16, pages=40, tokens=50_000, words=1200),
    "deep": Limits(4, 8, 12, 3, 5, searches=60, pages=120, tokens=150_000, words=2000),
}


@dataclass(frozen=True)
class Cost:
    tokens: int = 0  # the model's, in and out
    searches: int = 0
    pages: int = 0  # tried, whether or not they could be read
    seconds: float = 0
    credits: dict[str, int] = field(default_factory=dict)  # by provider


class Meter:
    """Goes on from what earlier runs spent. Each request asks it first."""

    def __init__(self, limits: Limits, max_tokens: int, before: Cost, read: list[str]) -> None:
        self.tokens = TokenBudget(max_tokens, before.tokens)
        self.tokens.kept_back = int(WRITING_SHARE * max_tokens)
        self._limits, self._before = limits, before
        self._searches, self._pages = before.searches, before.pages
        self._tried = set(map(result_key, read))
        self._started = anyio.current_time()

    def may_search(self) -> bool:
        """Counts the search, if it may be made."""
        if self._searches >= self._limits.searches:
            return False
        self._searches += 1
        return True

    def refund(self, searches: int) -> None:
        """For searches that nobody answered, so that waiting out an outage uses up nothing."""
        self._searches -= searches

    def may_read(self, url: str) -> bool:
        """Counts the page, if it may be read. One that was tried before is in the cache."""
        if (key := result_key(url)) not in self._tried:
            if self._pages >= self._limits.pages:
                return False
            self._tried.add(key)
            self._pages += 1
        return True

    @property
    def exhausted(self) -> str:
        """The limit that leaves no room for another pass, if any does."""
        if self._searches >= self._limits.searches:
            return f"the limit of {self._limits.searches} searches was reached"
        if self._pages >= self._limits.pages:
            return f"the limit of {self._limits.pages} pages was reached"
        return ""

    @property
    def cost(self) -> Cost:
        seconds = self._before.seconds + anyio.current_time() - self._started
        credits = Counter(self._before.credits) + current_call().credits
        return Cost(
            self.tokens.spent, self._searches, self._pages, round(seconds, 2), dict(credits)
        )
