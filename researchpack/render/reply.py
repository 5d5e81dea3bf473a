"""What every tool returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from pydantic_core import to_json

from researchpack.flow.call import Call
from researchpack.flow.errors import ProviderError
from researchpack.read.source import PackedHtml
from researchpack.read.types import PageImage
from researchpack.render.fit import fit_text
from researchpack.text.escape import FENCE_CLOSE, block_quote, blocks, inline, is_fenced, lines
from researchpack.text.size import UNLIMITED, weigh
from researchpack.text.urls import url_key

_CUT = "[Cut to fit max_chars: raise it, or ask for fewer items.]"
_RETRYABLE = ("RATE_LIMITED", "TIMEOUT", "SERVICE_UNAVAILABLE", "STILL_LOADING")


@dataclass(frozen=True)
class Source:
    """A URL that a reply holds. `text` is the whole page, if it was read."""

    url: str
    title: str = ""
    text: str | None = None


@dataclass(frozen=True)
class Report:
    """About the call, rather than its items."""

    seconds: float = 0
    max_chars: int = 0
    credits: dict[str, int] = field(default_factory=dict)
    notices: tuple[str, ...] = ()  # Markdown, a line each: what the agent should read first
    seen: frozenset[str] = frozenset()  # keys of the URLs that the call's log already held

    @classmethod
    def of(cls, call: Call) -> Self:
        notices = (f"⚠️ {inline(name)}: {inline(str(why))}" for name, why in call.troubles.items())
        return cls(
            call.elapsed, call.max_chars, dict(sorted((+call.credits).items())), tuple(notices)
        )

    @property
    def budget(self) -> int:
        return self.max_chars or UNLIMITED

    @property
    def notice_block(self) -> str:
        return block_quote(self.notices)

    def seen_mark(self, url: str) -> str:
        return " _(seen before)_" if self.seen and url_key(url) in self.seen else ""


@dataclass(frozen=True, kw_only=True)
class Reply(ABC):
    """A typed result. `str(reply)` is the Markdown that the MCP tool sends."""

    report: Report
    _not_in_json: ClassVar[Any] = None  # as pydantic's `exclude`

    @abstractmethod
    def render(self) -> str:
        """Markdown within `report.budget`, with status and the way to continue first."""

    @property
    def is_error(self) -> bool:
        return False

    def sources(self) -> Iterable[Source]:
        """Every URL that the reply holds, whether or not the budget has room for it."""
        return ()

    def shown_urls(self) -> Iterable[str]:
        """Those of the sources that its Markdown shows, which a research log records."""
        return (source.url for source in self.sources())

    def shown_texts(self) -> Mapping[str, str]:
        """By URL, what its Markdown shows of each page that was read."""
        return {}

    def pictures(self) -> list[PageImage]:
        """What goes beside the Markdown, in the order in which that numbers them."""
        return []

    def markdown(self) -> str:
        text, budget = self.render(), self.report.budget
        if weigh(text) <= budget:
            return text
        # Even the headings and status lines are over the budget.
        return fit_text(text, _cut_short, budget)[:budget]

    def json(self) -> str:
        return to_json(self, indent=2, exclude=self._not_in_json, fallback=_describe).decode()

    def __str__(self) -> str:
        return self.markdown()


@dataclass(frozen=True, kw_only=True)
class Failure(Reply):
    """A call that gave nothing."""

    tool: str
    error: ProviderError

    @property
    def is_error(self) -> bool:
        return True

    def render(self) -> str:
        timing = f"Execution time: {duration(self.report.seconds)}"
        return blocks(error_line(self.tool, self.error), self.report.notice_block, timing)


def error_line(tool: str, error: ProviderError) -> str:
    retry = " *Retryable.*" if error.code in _RETRYABLE else ""
    return f"❌ [{tool}] {error.code}: {inline(str(error))}{retry}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f}ms"
    return f"{seconds:.1f}s" if seconds < 60 else f"{seconds / 60:.1f}m"


def cached(age: float) -> str:
    return f"cached {age:.0f}s ago" if age < 60 else f"cached {age / 60:.0f}m ago"


def _cut_short(text: str) -> str:
    unclosed = is_fenced(text, len(text))
    return blocks(lines(text.strip(), FENCE_CLOSE if unclosed else None), _CUT)


def _describe(value: ProviderError | PackedHtml) -> dict[str, str] | None:
    return None if isinstance(value, PackedHtml) else {"code": value.code, "message": str(value)}
