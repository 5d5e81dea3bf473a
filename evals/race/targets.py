"""What researchpack must achieve. A target is met only if it holds on every seed."""

from collections.abc import Callable
from dataclasses import dataclass

from .results import Result

BUDGET_CHARS = 32_000


@dataclass(frozen=True)
class Target:
    text: str
    holds: Callable[..., bool]  # given our result, then the baseline's if `compares`
    compares: bool = False

    def met(self, ours: Result, baseline: Result | None) -> bool:
        if ours.rounds and ours.main.errors:  # a failure is quick and cheap, and wins nothing
            return False
        return self.holds(ours, baseline) if self.compares else self.holds(ours)


def faster(times: float, text: str = "") -> Target:
    def holds(ours: Result, baseline: Result) -> bool:
        return baseline.main.seconds >= times * ours.main.seconds

    return Target(text or f"{times:g}x the baseline's speed", holds, compares=True)


def within(seconds: float, *, grows: bool = True) -> Target:
    """A time limit that `grows` is stretched along with delays longer than the usual ones."""

    def holds(ours: Result) -> bool:
        return ours.main.seconds <= seconds * (max(ours.case.scale, 1) if grows else 1)

    return Target(f"{seconds:g} s or less" + " at scale 1" * grows, holds)


def near_floor(text: str, round: int = 0) -> Target:
    return Target(text, lambda ours: ours.rounds[round].seconds <= 1.25 * ours.rounds[round].floor)


def finds(count: int, check: str) -> Target:
    return Target(f"{count} {check}", lambda ours: ours.main.checks[check] == count)


def hedges_little(items: int) -> Target:
    return Target("hedging adds at most 10% to paid calls", lambda o: o.main.paid <= 1.1 * items)


def _reports_the_404(ours: Result) -> bool:
    return bool(ours.main.checks["404 named"] and not ours.main.checks["404 shown"])


def _prints_no_lie(ours: Result) -> bool:
    return bool(ours.main.checks["lies told"] and not ours.main.checks["lies printed"])


def _answers_without_llm(ours: Result) -> bool:
    _, search, scrape = ours.rounds
    return not search.errors and not scrape.errors and search.checks["queries"] == 5


IN_BUDGET = Target("within the budget", lambda ours: 0 < ours.main.chars <= BUDGET_CHARS)
ALL_QUERIES = finds(30, "queries")

TARGETS: dict[str, list[Target]] = {
    "search-healthy": [
        # Both sit at the floor, where an exact comparison would be decided by noise.
        faster(1 / 1.05, "no slower, to within 5%"),
        IN_BUDGET,
        ALL_QUERIES,
        hedges_little(30),
    ],
    "search-sparse": [faster(1.6), finds(6, "rescued")],
    "search-outage": [faster(2.5), ALL_QUERIES],
    "search-stall": [faster(4), near_floor("later call within 1.25x of Jina", 1), ALL_QUERIES],
    "scrape-static": [
        faster(2.5),
        near_floor("within 1.25x of the slowest site"),
        Target("at most 2 paid calls", lambda ours: ours.main.paid <= 2),
        finds(20, "pages"),
        hedges_little(20),
    ],
    "scrape-mixed": [
        faster(2),
        Target("half the paid calls", lambda o, b: o.main.paid <= b.main.paid / 2, compares=True),
        finds(19, "pages"),
    ],
    "scrape-one-wall": [
        near_floor("later call within 1.25x of the proxy", 1),
        Target("20 paid calls for it", lambda ours: ours.rounds[1].paid <= 20),
        Target("at most 2 probes", lambda ours: ours.rounds[1].checks["probes"] <= 2),
        Target("20 pages in each", lambda ours: all(r.checks["pages"] == 20 for r in ours.rounds)),
    ],
    "scrape-straggler": [within(15), finds(19, "pages")],
    "scrape-outage": [faster(5), finds(20, "pages")],
    "scrape-again": [within(0.05, grows=False), finds(20, "pages")],
    "scrape-crowd": [within(4.9), faster(2), finds(200, "pages"), hedges_little(200)],
    "scrape-verdicts": [finds(3, "pages"), Target("reports the 404", _reports_the_404)],
    "scrape-budget": [finds(50, "pages"), IN_BUDGET],
    "smart-search": [
        faster(2.5),
        Target("judges at least 100", lambda ours: ours.main.checks["judged"] >= 100),
        finds(1, "classified"),
    ],
    "smart-scrape": [
        faster(3),
        Target(
            "a fifth of the tokens",
            lambda ours, baseline: 0 < ours.main.tokens_in <= baseline.main.tokens_in / 5,
            compares=True,
        ),
        finds(10, "facts"),
    ],
    "smart-absent": [
        Target("96,000 tokens or fewer", lambda ours: 0 < ours.main.tokens_in <= 96_000),
        finds(10, "facts"),
    ],
    "smart-bad-llm": [
        Target("prints no invention", _prints_no_lie),
        Target("both tools answer at 503", _answers_without_llm),
        Target("3 facts at 503", lambda ours: ours.rounds[2].checks["facts"] == 3),
    ],
    "search-and-read": [
        faster(2),
        Target("a fifth of the characters", lambda o, b: o.main.chars <= b.main.chars / 5, True),
        finds(5, "facts"),
    ],
    "limits": [
        finds(3, "browsers at once"),
        Target("none left open", lambda ours: ours.main.browsers_open == 0),
    ],
    "footprint": [
        Target("starts no slower", lambda o, b: o.start_seconds <= b.start_seconds, compares=True),
        Target("120 MB or less", lambda ours: ours.megabytes <= 120),
    ],
}
