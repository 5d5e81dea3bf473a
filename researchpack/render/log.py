"""The replies of research-log, and the notice on a recorded call."""

from dataclasses import dataclass

from researchpack.logs.entries import Entry
from researchpack.logs.log import Log
from researchpack.render.fit import fit, fit_text
from researchpack.render.log_report import report
from researchpack.render.log_text import journal, quoted_entry, tally
from researchpack.render.reply import Failure, Reply
from researchpack.text.counts import counted
from researchpack.text.escape import (
    FENCE_CLOSE,
    FENCE_OPEN,
    blocks,
    code,
    fence,
    inline,
    is_fenced,
    lines,
)
from researchpack.text.size import weigh

DRY_SHARE = 0.2  # with less than this new, another pass of the same kind is not worth it
LISTED_GAPS = 20

_NO_ROOM = "> Nothing fits in max_chars; raise it."


def novelty(log: Log, results: int, new: int) -> str:
    name = f"{'Log' if log.entries else 'New log'} {code(log.name)}"
    if not results:
        return f"{name}: recorded, with no sources."
    advice = " Little is new: try another angle, or stop." if new < DRY_SHARE * results else ""
    return f"{name}: recorded; {new:,} of {counted(results, 'source')} new.{advice}"


@dataclass(frozen=True, kw_only=True)
class Summary:
    name: str
    question: str = ""
    state: str = ""  # its counts, or why it cannot be read


@dataclass(frozen=True, kw_only=True)
class Recorded(Reply):
    """An entry is safely in the store."""

    log: str
    number: int
    entry: Entry
    state: str
    open_gaps: list[int]

    def render(self) -> str:
        gaps = ", ".join(f"#{number}" for number in self.open_gaps[-LISTED_GAPS:])
        usage = f"Pass log={code(self.log)} to searches and reads, and they are recorded too."
        return blocks(
            f"✓ Recorded as #{self.number} in log {code(self.log)}.",
            self.report.notice_block,
            usage if self.entry.kind == "start" else None,
            quoted_entry(self.number, self.entry) if self.entry.quote else None,
            lines(self.state, gaps and f"Open gaps: {gaps}"),
        )


@dataclass(frozen=True, kw_only=True)
class Misquote(Failure):
    closest: str | None

    def render(self) -> str:
        advice = (
            "Copy one unbroken stretch of the page. If it has changed, read it again with `log`."
        )
        closest = self.closest and lines("The closest passage:", fence(self.closest))
        return blocks(super().render(), advice, closest)


@dataclass(frozen=True, kw_only=True)
class LogText(Reply):
    """A log, entry by entry or as a report. Its parts, asked for in turn, join up to the whole."""

    log: Log
    as_report: bool
    offset: int = 0

    def render(self) -> str:
        text = report(self.log) if self.as_report else journal(self.log)
        total, rest = len(text), text[self.offset :]
        if not rest:
            return f"Nothing at offset={self.offset}: there are {total:,} characters."
        if not self.offset and weigh(text) <= self.report.budget:
            return text

        def frame(part: str) -> str:
            end = self.offset + len(part)
            more = f"; continue with offset={end}" if end < total else ": the end"
            opening = f"{FENCE_OPEN}\n" if is_fenced(text, self.offset) else ""
            closing = f"\n{FENCE_CLOSE}" if is_fenced(text, end) else ""
            status = f"> Characters {self.offset:,}-{end:,} of {total:,}{more}."
            return part and f"{status}\n\n{opening}{part}{closing}"

        return fit_text(rest, frame, self.report.budget) or _NO_ROOM


@dataclass(frozen=True, kw_only=True)
class LogList(Reply):
    logs: list[Summary]  # from `offset` on, as far as they were looked at
    total: int
    offset: int = 0

    def render(self) -> str:
        if not self.total:
            return "No research logs yet. Make one with action=start."
        heading = f"## Research logs ({self.total}), latest first"
        entries = (
            f"- {code(log.name)}: {inline(log.question, 200) or '(no question)'}\n  {log.state}"
            for log in self.logs
        )

        def frame(shown: list[str]) -> str:
            end = self.offset + len(shown)
            more = f"> For more, repeat with offset={end}." if end < self.total else None
            return blocks(heading, _NO_ROOM if self.logs and not shown else more, lines(*shown))

        return fit(entries, frame, self.report.budget).text


@dataclass(frozen=True, kw_only=True)
class Deleted(Reply):
    log: str
    entries: int

    def render(self) -> str:
        return (
            f"✓ Deleted log {code(self.log)}, with its pages and {counted(self.entries, 'entry')}."
        )


LogReply = Recorded | Misquote | LogText | LogList | Deleted


def summary(log: Log) -> Summary:
    last = log.entries[len(log.entries)].at
    question = log.masked(log.start).text if log.start else ""
    return Summary(name=log.name, question=question, state=f"{last:%Y-%m-%d}: {tally(log)}")
