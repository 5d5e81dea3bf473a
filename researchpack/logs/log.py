"""What a log's entries add up to."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Self

from researchpack.logs.entries import Entry, EntryKind, Mention, decode
from researchpack.logs.types import Address
from researchpack.text.urls import url_key


@dataclass(frozen=True)
class Log:
    address: Address
    entries: dict[int, Entry]  # by number, in order

    @classmethod
    def of_records(cls, address: Address, records: Iterable[str]) -> Self:
        return cls(address, dict(enumerate(map(decode, records), 1)))

    @property
    def name(self) -> str:
        return self.address.name

    @property
    def start(self) -> Entry | None:
        """The latest, which is the one in force."""
        return next(reversed(self.current("start").values()), None)

    @property
    def question(self) -> str:
        return self.start.text if self.start else ""

    @property
    def expires(self) -> datetime | None:
        return self.start.expires if self.start else None

    @cached_property
    def revised_by(self) -> dict[int, int]:
        return {entry.revises: n for n, entry in self.entries.items() if entry.revises}

    def current(self, kind: EntryKind) -> dict[int, Entry]:
        """The entries of a kind that no later one has replaced."""
        return {
            n: e for n, e in self.entries.items() if e.kind == kind and n not in self.revised_by
        }

    @cached_property
    def closed_by(self) -> dict[int, int]:
        """A gap opens again when what closed it is withdrawn."""
        return {
            e.closes: n for n, e in self.entries.items() if e.closes and n not in self.revised_by
        }

    @property
    def open_gaps(self) -> dict[int, Entry]:
        return {n: gap for n, gap in self.current("gap").items() if n not in self.closed_by}

    @cached_property
    def sources(self) -> dict[str, list[Mention]]:
        """By URL key, each source's distinct mentions, oldest first."""
        sources: dict[str, list[Mention]] = {}
        for mention in dict.fromkeys(m for entry in self.entries.values() for m in entry.sources):
            sources.setdefault(url_key(mention.url), []).append(mention)
        return sources

    def copies(self, url: str) -> list[Mention]:
        """The versions of a page that were read, newest first."""
        return [m for m in reversed(self.sources.get(url_key(url), [])) if m.page]

    @property
    def pages(self) -> list[Mention]:
        """The latest copy of each page that was read."""
        read = {key: m for key, mentions in self.sources.items() for m in mentions if m.page}
        return list(read.values())

    def with_entry(self, number: int, entry: Entry) -> "Log":
        return Log(self.address, {**self.entries, number: entry})
