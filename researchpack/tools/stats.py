"""What this process's tools have been doing."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

RECENT_SEARCHES = 500  # of all callers together


@dataclass
class ToolStats:
    calls: int = 0
    errors: int = 0
    seconds: float = 0


@dataclass(frozen=True)
class RecentSearch:
    tool: str
    queries: Sequence[str]
    at: str


class Stats:
    def __init__(self) -> None:
        self.tools: defaultdict[str, ToolStats] = defaultdict(ToolStats)
        self._searches: deque[tuple[str, RecentSearch]] = deque(maxlen=RECENT_SEARCHES)

    def record_call(self, tool: str, seconds: float, *, failed: bool) -> None:
        stats = self.tools[tool]
        stats.calls += 1
        stats.errors += failed
        stats.seconds += seconds

    def record_search(self, caller: str, tool: str, queries: Sequence[str]) -> None:
        at = datetime.now(UTC).isoformat(timespec="seconds")
        self._searches.appendleft((caller, RecentSearch(tool, [q[:200] for q in queries], at)))

    def recent_searches(self, caller: str, count: int = 20) -> list[RecentSearch]:
        return [search for owner, search in self._searches if owner == caller][:count]
