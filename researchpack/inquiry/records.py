"""What the loop keeps in a log entry's `state`. It is stored, so later releases must read it.

An entry's text and sources say the same for people, and for an agent that takes the work over.
"""

from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from researchpack.inquiry.limits import Cost, Depth
from researchpack.logs.entries import Entry, Unreadable


@dataclass(frozen=True)
class Options:
    """In force until the next ones."""

    depth: Depth = "quick"
    max_tokens: int = 0  # 0 is the depth's own
    collection: str = ""
    filters: dict[str, str] = field(default_factory=dict)  # as they were typed


@dataclass(frozen=True)
class Planned:
    """Marks a gap as one of the loop's sub-questions."""

    queries: tuple[str, ...] = ()
    after: int = 0  # the gap whose answer is needed before this one can be searched for


@dataclass(frozen=True)
class Task:
    """One pass's work on one sub-question."""

    gap: int
    question: str  # which may now name what an earlier pass found
    queries: tuple[str, ...] = ()
    links: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pass:
    tasks: tuple[Task, ...]


@dataclass(frozen=True)
class PagesRead:
    """A task's searching and reading is done. The entry's sources are the pages."""

    gap: int
    dates: tuple[str, ...] = ()  # one for each of them
    problems: tuple[str, ...] = ()  # failed searches and unreadable pages


@dataclass(frozen=True)
class Pointed:
    """A finding. Its further sources are copies of the same text."""

    gap: int
    anchor: str = ""  # added to the URL, it opens the page at the quote
    date: str = ""
    tag: str = ""  # the model's caution, such as "unsourced claim"
    focus: str = ""  # its sentences that rank best


@dataclass(frozen=True)
class Disagreement:
    label: str
    quotes: tuple[int, ...]  # the findings' numbers


@dataclass(frozen=True)
class Judged:
    """A task's pages have been looked through, and its findings recorded."""

    gap: int
    unjudged: str = ""  # why no model did it
    closest: tuple[int, ...] = ()  # then the findings that rank best, over all passes
    weak: bool = False  # and whether even those are far off
    terms: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    disagreements: tuple[Disagreement, ...] = ()


@dataclass(frozen=True)
class Statement:
    text: str
    quotes: tuple[int, ...]


@dataclass(frozen=True)
class Written:
    """A checked section, or with a gap of 0 the answer that leads the report."""

    gap: int
    evidence: tuple[int, ...]  # the findings that it was written from
    paragraphs: tuple[tuple[Statement, ...], ...] = ()
    repaired: int = 0
    removed: int = 0
    missing: str = ""  # what the writer says that its quotes leave unanswered


@dataclass(frozen=True)
class Stopped:
    """Searching is over."""

    reason: str


@dataclass(frozen=True)
class Ended:
    outage: str = ""  # what failed; the next call tries that again
    unwritten: str = ""  # why some sections have only their quotes


Record = Options | Planned | Pass | PagesRead | Pointed | Judged | Written | Stopped | Ended
_KINDS = {kind.__name__.lower(): kind for kind in Record.__args__}


def state_of(record: Record, cost: Cost | None) -> dict[str, Any]:
    spent = {"cost": asdict(cost)} if cost else {}
    return {type(record).__name__.lower(): asdict(record), **spent}


def record_of(entry: Entry) -> Record | None:
    for name in _KINDS.keys() & entry.state.keys():
        record: Record = _read(_KINDS[name], entry.state[name])
        return record
    return None


def cost_of(entry: Entry) -> Cost | None:
    return _read(Cost, entry.state["cost"]) if "cost" in entry.state else None


def _read(kind: type, fields: object) -> Any:
    try:
        return _adapter(kind).validate_python(fields)
    except ValidationError:
        raise Unreadable("the log holds a damaged entry") from None


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
