"""What a crawl is asked for, and what it keeps of each address. Both are stored as JSON."""

from dataclasses import dataclass, field
from enum import StrEnum, auto


class Outcome(StrEnum):
    WAITING = auto()
    NEW = auto()
    CHANGED = auto()
    UNCHANGED = auto()
    GONE = auto()
    MOVED = auto()
    DUPLICATE = auto()
    FAILED = auto()
    EXCLUDED = auto()
    BLOCKED = auto()  # by robots.txt
    ENDLESS = auto()
    NOT_TEXT = auto()


READ = (Outcome.NEW, Outcome.CHANGED, Outcome.UNCHANGED)


@dataclass(frozen=True)
class CrawlPlan:
    url: str
    query: str | None = None
    is_map: bool = False
    max_pages: int = 100
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    is_capped: bool = False  # the caller gave `max_pages`, so it holds for the whole collection


@dataclass(frozen=True)
class CrawlOrder:
    """A plan, as part of a run. Within a run, no page is fetched twice."""

    id: str
    plan: CrawlPlan
    run: int
    began: float  # the run
    read_before: int = 0  # pages of the run that do not count against this plan's `max_pages`


@dataclass(slots=True)
class Lead:
    """An address that the crawl knows of."""

    url: str
    label: str = ""
    depth: int = 0
    number: int = 0  # in the order of discovery
    inbred: bool = False  # only addresses of its own family lead to it
    listed: bool = False  # in a sitemap
    outcome: Outcome = Outcome.WAITING
    run: int = 0  # of the last visit
    detail: str = ""  # why it failed, or where it has moved
    passing: bool = False  # the failure may pass
    digest: str = ""  # of the words of the page, if the collection has it
    validators: dict[str, str] | None = None
