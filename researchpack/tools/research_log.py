from dataclasses import KW_ONLY, dataclass, replace
from datetime import timedelta
from typing import Annotated, Any, Literal

import anyio
from pydantic import BeforeValidator, Field

from researchpack.flow.call import Call
from researchpack.flow.errors import NotFound, ProviderError
from researchpack.logs.book import Logbook, log_name, name_for
from researchpack.logs.entries import Entry, EntryKind, Unreadable, now
from researchpack.logs.findings import Misquoted, cite, refusal
from researchpack.logs.log import Log
from researchpack.logs.types import Address
from researchpack.render.log import (
    Deleted,
    LogList,
    LogReply,
    LogText,
    Misquote,
    Recorded,
    Summary,
    summary,
)
from researchpack.render.log_text import tally
from researchpack.render.reply import Report
from researchpack.text.escape import inline
from researchpack.tools.base import InvalidInput, Tool
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import AnyCase, Natural, Words
from researchpack.tools.store_errors import store_errors
from researchpack.verify.claims import is_supported

LISTED_LOGS = 50  # in one reply
UNSUPPORTED = "⚠️ A number or quotation in `text` is not in the quote. Revise it if that is a slip."

Action = Literal[
    "start", "step", "finding", "gap", "conclusion", "show", "export", "list", "delete"
]
_LINKS = ("revises", "closes", "branch")
# For each action, the parameters that it needs, and those that it may have.
_PARAMETERS: dict[Action, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "start": (("text",), ("log", "keep_days")),
    "step": (("log", "text"), _LINKS),
    "finding": (("log", "text", "url", "quote"), _LINKS),
    "gap": (("log", "text"), _LINKS),
    "conclusion": (("log", "text"), _LINKS),
    "show": (("log",), ("offset",)),
    "export": (("log",), ("offset",)),
    "list": ((), ("offset", "log")),
    "delete": (("log",), ()),
}


def _without_hash(value: Any) -> Any:
    return value.strip().removeprefix("#") or 0 if isinstance(value, str) else value


# Some clients fill in every parameter, so "" and 0 mean that it was left out.
Number = Annotated[Natural, BeforeValidator(_without_hash)]


@dataclass(frozen=True)
class ResearchLog(Tool[LogReply]):
    """Keep an investigation's state outside your context. `start` a log, then pass its name as
    `log` to searches and reads: they are recorded and say how much was new. Add a `step` (your
    reasoning), `finding` (needs url and quote), `gap` (open question) or `conclusion`; each gets a
    #number. `show` resumes; `export` gives a report with citations."""

    name = "research-log"
    title = "Research Log"
    read_only = False

    action: Annotated[Action, AnyCase, Field(description="What to add or do.")]
    log: Annotated[Words, Field(description="The log's name; start makes one up if absent.")] = ""
    text: Annotated[Words, Field(description="The entry; for start, the question.")] = ""
    _: KW_ONLY
    url: Annotated[Words, Field(description="finding: the page quoted.")] = ""
    quote: Annotated[Words, Field(description="finding: the page's exact words; checked.")] = ""
    closes: Annotated[Number, Field(description="Number of the gap that this settles.")] = 0
    revises: Annotated[Number, Field(description="Number of the entry that this replaces.")] = 0
    branch: Annotated[Words, Field(description="Name of a side line of inquiry.")] = ""
    keep_days: Annotated[
        Natural, Field(le=36_500, description="start: delete after this long. Default: never.")
    ] = 0
    offset: Annotated[Natural, Field(description="To continue a reply.")] = 0

    def __post_init__(self) -> None:
        needed, allowed = _PARAMETERS[self.action]
        if missing := [name for name in needed if not getattr(self, name)]:
            raise ValueError(f"{self.action} needs {' and '.join(missing)}")
        for name in ResearchLog.__annotations__.keys() - {"action", "_", *needed, *allowed}:
            if getattr(self, name):
                takers = [a for a, (n, m) in _PARAMETERS.items() if name in n + m]
                raise ValueError(f"{name} is for {', '.join(takers)}, not {self.action}")
        if self.log:
            log_name(self.log)

    async def run(self, engine: Engine, call: Call) -> LogReply:
        try:
            with store_errors(self.action, engine):
                return await self._act(engine, call)
        except Misquoted as error:
            report = Report.of(call)
            return Misquote(report=report, tool=self.name, error=error, closest=error.closest)

    async def _act(self, engine: Engine, call: Call) -> LogReply:
        if self.action == "list":
            return await self._list(engine.logs, call)
        address = Address(call.caller.id, log_name(self.log or name_for(self.text)))
        if self.action == "delete":
            if not (entries := await engine.logs.delete(address)):
                raise await _no_such_log(engine.logs, address)
            await engine.library.prune(address.owner)  # its index holds its pages too
            return Deleted(report=Report.of(call), log=address.name, entries=entries)
        log = await engine.logs.open(address)
        if self.action != "start" and not log.entries:
            raise await _no_such_log(engine.logs, address)
        if self.action in ("show", "export"):
            export = self.action == "export"
            log = await anyio.to_thread.run_sync(_masked_copy, log, dict(log.entries))
            return LogText(report=Report.of(call), log=log, as_report=export, offset=self.offset)
        entry = self._start(log) if self.action == "start" else self._note(self.action, log)
        return await self._add(entry, log, engine, call)

    async def _add(self, entry: Entry, log: Log, engine: Engine, call: Call) -> Recorded:
        pages, doubts = {}, []
        if entry.kind == "finding":
            try:
                cited = await cite(engine.logs, engine.readers, log, self.url, self.quote)
            except ProviderError as error:
                await engine.logs.add(log, refusal(entry, self.url, self.quote, error))
                raise
            entry, pages = replace(entry, sources=(cited.source,), quote=cited.quote), cited.pages
            if not is_supported(self.text, f"{cited.quote.text}\n{cited.quote.place}"):
                doubts.append(UNSUPPORTED)
        number = await engine.logs.add(log, entry, pages)
        report = Report.of(call)
        if number not in log.entries:  # it was new, or has left this process's memory
            log = await engine.logs.open(log.address)
        return Recorded(
            report=replace(report, notices=(*doubts, *report.notices)),
            log=log.name,
            number=number,
            entry=log.masked(entry),
            state=tally(log),
            open_gaps=list(log.open_gaps),
        )

    def _start(self, log: Log) -> Entry:
        if log.question not in ("", self.text, log.masked(Entry("start", self.text)).text):
            raise InvalidInput(
                f'log: "{log.name}" is already about "{log.question[:200]}". '
                "Resume it with show, or choose another name"
            )
        expires = now() + timedelta(self.keep_days) if self.keep_days else None
        return Entry("start", self.text, expires=expires)

    def _note(self, kind: EntryKind, log: Log) -> Entry:
        entry = Entry(kind, self.text, branch=self.branch, revises=self.revises, closes=self.closes)
        if self.closes and self.closes not in log.current("gap"):
            gaps = ", ".join(f"#{number}" for number in log.open_gaps) or "none"
            raise InvalidInput(f"closes: #{self.closes} is not a gap. Open gaps: {gaps}")
        if not self.revises:
            return entry
        old = log.entries.get(self.revises)
        if not old or old.kind in ("start", "call"):
            raise InvalidInput(f"revises: #{self.revises} is no step, finding, gap or conclusion")
        if later := log.revised_by.get(self.revises):
            raise InvalidInput(f"revises: #{self.revises} was already replaced by #{later}")
        # A correction takes the old entry's place. One of another kind withdraws it.
        closes = self.closes or (old.closes if old.kind == kind else 0)
        return replace(entry, branch=self.branch or old.branch, closes=closes)

    async def _list(self, logbook: Logbook, call: Call) -> LogList:
        names = await logbook.names(call.caller.id)
        looked_at, logs = names[self.offset : self.offset + LISTED_LOGS], []
        for name in looked_at:
            try:
                if (log := await logbook.open(Address(call.caller.id, name))).entries:
                    logs.append(summary(log))
            except Unreadable as error:
                logs.append(Summary(name=name, state=f"⚠️ {inline(str(error))}"))
        total = len(names) - (len(looked_at) - len(logs))  # less those that had expired
        return LogList(report=Report.of(call), logs=logs, total=total, offset=self.offset)


def _masked_copy(log: Log, entries: dict[int, Entry]) -> Log:
    """The first release stored URLs as they came."""
    return Log(log.address, {number: log.masked(entry) for number, entry in entries.items()})


async def _no_such_log(logbook: Logbook, address: Address) -> NotFound:
    latest = ", ".join(f'"{name}"' for name in (await logbook.names(address.owner))[:5])
    hint = f"Your latest: {latest}" if latest else "Make one with action=start"
    return NotFound(f'there is no log named "{address.name}". {hint}')
