from dataclasses import dataclass

MIN_SEEDS, MAX_SEEDS = 8, 50  # each is a search, which may be paid for


@dataclass(frozen=True)
class PlannedCall:
    tool: str
    reason: str


@dataclass(frozen=True)
class Brief:
    goal_class: str
    class_reason: str
    branch: str  # reddit, web or both
    branch_reason: str
    freshness: str  # days, weeks, months or years
    first_calls: list[PlannedCall]
    seeds: list[str]
    hints: list[str]
    gaps: list[str]
    stop_criteria: list[str]
    tailored: bool = False  # whether a model wrote any of it
    local_reason: str | None = None  # why all or some of it comes from rules
