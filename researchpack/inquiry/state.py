"""Where a piece of research stands, worked out from its log alone.

Sub-questions are the log's gaps and evidence is its findings, whoever added them.
"""

from dataclasses import dataclass, field

from researchpack.flow.errors import NotFound
from researchpack.inquiry.limits import LIMITS, SETBACKS, Cost, Limits, Meter
from researchpack.inquiry.records import (
    Ended,
    Judged,
    Options,
    PagesRead,
    Pass,
    Planned,
    Pointed,
    Record,
    Stopped,
    Task,
    Written,
    cost_of,
    record_of,
    state_of,
)
from researchpack.logs.book import Logbook
from researchpack.logs.entries import Entry, Mention
from researchpack.logs.log import Log
from researchpack.logs.types import Address


@dataclass
class Effort:
    """A task, and as much as has come of it."""

    task: Task
    visited: PagesRead | None = None
    pages: tuple[Mention, ...] = ()
    judged: Judged | None = None


@dataclass
class SubQuestion:
    gap: int
    question: str
    plan: Planned
    efforts: list[Effort] = field(default_factory=list)
    confirmed: list[int] = field(default_factory=list)  # findings that a model or the agent chose

    @property
    def verdicts(self) -> list[Judged]:
        return [effort.judged for effort in self.efforts if effort.judged]

    @property
    def closest(self) -> list[int]:
        """What ranks best, where no model has judged the latest pages."""
        return list(self.verdicts[-1].closest) if self.verdicts else []

    @property
    def evidence(self) -> list[int]:
        return self.confirmed or self.closest

    @property
    def pages(self) -> list[Mention]:
        return [page for effort in self.efforts for page in effort.pages]

    @property
    def queries(self) -> list[str]:
        return [query for effort in self.efforts for query in effort.task.queries]


class Standing:
    """Takes in a log's entries as they come."""

    def __init__(self, log: Log) -> None:
        self.options = Options()
        self.parts: dict[int, SubQuestion] = {}  # by gap
        self.passes = 0
        self.pass_began = 0  # the number of the latest pass's entry
        self.pointed: dict[int, Pointed] = {}  # by finding
        self.written: dict[int, Written] = {}  # by gap
        self.stopped: Stopped | None = None
        self.ended: Ended | None = None
        self.cost = Cost()
        self.is_begun = False
        self._seen = 0
        self.catch_up(log)

    @property
    def limits(self) -> Limits:
        return LIMITS[self.options.depth]

    @property
    def max_tokens(self) -> int:
        return self.options.max_tokens or self.limits.tokens

    @property
    def loose(self) -> list[int]:
        """The agent's own findings that close no gap."""
        findings = self.log.current("finding").items()
        return [n for n, entry in findings if n not in self.pointed and not entry.closes]

    def catch_up(self, log: Log) -> None:
        self.log = log
        for number in range(self._seen + 1, len(log.entries) + 1):
            self._take(number, log.entries[number])
        self._seen = len(log.entries)

    def _take(self, number: int, entry: Entry) -> None:
        record = record_of(entry)
        self.cost = cost_of(entry) or self.cost
        self.parts.pop(entry.revises, None)
        for part in self.parts.values():
            if entry.revises in part.confirmed:
                part.confirmed.remove(entry.revises)
        if entry.kind == "gap":
            plan = record if isinstance(record, Planned) else Planned((entry.text,))
            self.parts[number] = SubQuestion(number, entry.text, plan)
            self.stopped = None
        if entry.kind == "finding" and entry.closes in self.parts:
            self.parts[entry.closes].confirmed.append(number)
        elif entry.closes in self.parts and not self.parts[entry.closes].confirmed:
            del self.parts[entry.closes]  # the agent has set it aside
        if record or entry.revises or entry.closes or entry.kind in ("gap", "finding"):
            self.ended = None  # the report no longer says all that the log does
        match record:
            case Options():
                self.options, self.is_begun, self.stopped = record, True, None
                # They may allow more tokens.
                for effort in (part.efforts[-1] for part in self.parts.values() if part.efforts):
                    if effort.judged and effort.judged.unjudged in SETBACKS:
                        effort.judged = None
            case Pass():
                self.passes, self.pass_began, self.stopped = self.passes + 1, number, None
                for task in record.tasks:
                    if asked := self.parts.get(task.gap):
                        asked.efforts.append(Effort(task))
                        asked.question = task.question
            case PagesRead() if record.gap in self.parts:
                effort = self.parts[record.gap].efforts[-1]
                effort.visited, effort.pages = record, entry.sources
            case Judged() if record.gap in self.parts:
                self.parts[record.gap].efforts[-1].judged = record
            case Pointed():
                self.pointed[number] = record
            case Written():
                self.written[record.gap] = record
            case Stopped():
                self.stopped = record
            case Ended():
                self.ended = record


class Journal:
    """Writes the loop's steps to its log, and keeps `standing` up with them."""

    def __init__(self, logbook: Logbook, log: Log) -> None:
        self._logbook = logbook
        self._address: Address = log.address
        self.standing = standing = Standing(log)
        read = [page.url for page in log.pages]
        self.meter = Meter(standing.limits, standing.max_tokens, standing.cost, read)

    async def add(self, entry: Entry, record: Record, pages: dict[str, str] | None = None) -> int:
        log = await self._logbook.open(self._address)
        if log.entries.get(1) != self.standing.log.entries[1]:
            raise NotFound("the log was deleted while its research was at work")
        entry.state.update(state_of(record, self.meter.cost))
        number = await self._logbook.add(log, entry, pages)
        self.standing.catch_up(await self._logbook.open(self._address))
        return number

    async def text_of(self, page: Mention) -> str:
        return await self._logbook.text_of(self.standing.log, page)
