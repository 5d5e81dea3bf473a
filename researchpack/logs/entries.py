"""The stored format. Logs are users' data: every later release must read what this one writes."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from researchpack.store.types import StoreError
from researchpack.verify.quotes import Quote

VERSION = 1

EntryKind = Literal["start", "step", "finding", "gap", "conclusion", "call"]
REFUSED = "refused finding"  # the `tool` of the step that such an attempt leaves


class Unreadable(StoreError):
    """A log that is damaged, or in a later release's format. It is left as it is."""


@dataclass(frozen=True)
class Mention:
    url: str
    title: str = ""
    page: str = ""  # if it was read, the digest under which the log keeps its text
    key: str = ""  # if the URL is masked, a digest that tells it from others with the same mask
    section: str = ""  # if that text is only the part of the page that was asked for
    # What one reply showed of that text: its length, the stretches, and their sections' headings.
    size: int = field(default=0, compare=False)
    parts: tuple[tuple[int, int], ...] = field(default=(), compare=False)
    sections: tuple[str, ...] = field(default=(), compare=False)


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Entry:
    """Its number, by which others refer to it, is its position in the log, from 1."""

    kind: EntryKind
    text: str = ""
    at: datetime = field(default_factory=now)
    branch: str = ""
    revises: int = 0
    closes: int = 0
    expires: datetime | None = None  # of a start
    tool: str = ""  # of a call
    results: int = 0  # of a call: how many sources it gave, new or not
    new: int = 0
    sources: tuple[Mention, ...] = ()  # a call's new or changed ones; a finding's page
    quote: Quote | None = None
    state: dict[str, Any] = field(default_factory=dict)  # what `research` needs to go on from here

    @property
    def is_search(self) -> bool:
        """Whether its sources came from a search of the public web."""
        return "search" in self.tool and self.tool != "library-search"


def digest(page: str) -> str:
    return hashlib.sha256(page.encode()).hexdigest()


def encode(entry: Entry) -> str:
    fields = _schema().dump_python(entry, mode="json", exclude_defaults=True)
    fields["at"] = entry.at.isoformat()  # on a coarse clock it would pass for its default
    return json.dumps({"version": VERSION, **fields}, ensure_ascii=False)


def decode(record: str) -> Entry:
    try:
        fields = json.loads(record)
        if (version := fields["version"]) > VERSION:
            raise Unreadable(
                f"the log is in format {version}, and this release reads up to {VERSION}: "
                "upgrade researchpack"
            )
        return _schema().validate_python(fields)
    except (ValueError, LookupError, TypeError):
        raise Unreadable("the log holds a damaged entry") from None


@cache
def _schema() -> TypeAdapter[Entry]:
    return TypeAdapter(Entry)
