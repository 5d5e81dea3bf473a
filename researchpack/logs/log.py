"""What a log's entries add up to, kept up to date as each arrives."""

from dataclasses import dataclass, replace
from datetime import datetime

from researchpack.logs.entries import Entry, EntryKind, Mention, digest
from researchpack.logs.parts import Span, merged
from researchpack.logs.types import Address
from researchpack.text.secrets import mask_named, mask_secrets, mask_url, mask_urls
from researchpack.text.urls import url_key


@dataclass
class Log:
    address: Address
    entries: dict[int, Entry]  # by number, in order

    def __post_init__(self) -> None:
        self.revised_by: dict[int, int] = {}
        self.closed_by: dict[int, int] = {}
        self.open_gaps: dict[int, Entry] = {}
        self.sources: dict[str, list[Mention]] = {}  # each one's distinct mentions, oldest first
        self.read: dict[str, Mention] = {}  # the latest copy of each source that was read
        self._current: dict[EntryKind, dict[int, Entry]] = {}
        self._closers: dict[int, list[int]] = {}  # by gap
        self._parts: dict[str, list[Span]] = {}  # by a copy's digest
        self._by_mask: dict[str, list[Mention]] = {}
        self._public: set[str] = set()  # URLs that a search gave
        given, self.entries = self.entries, {}
        for entry in given.values():
            self.append(entry)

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

    @property
    def pages(self) -> list[Mention]:
        return list(self.read.values())

    def current(self, kind: EntryKind) -> dict[int, Entry]:
        """The entries of a kind that no later one has replaced."""
        return self._current.setdefault(kind, {})

    def mentions(self, url: str) -> list[Mention]:
        """Of a source, named by its real URL or by the masked one that the log shows."""
        key = url_key(url)
        return self.sources.get(key) or self.sources.get(digest(key)) or self._by_mask.get(key, [])

    def copies(self, url: str) -> list[Mention]:
        """The versions of a page that were read, newest first."""
        return [mention for mention in reversed(self.mentions(url)) if mention.page]

    def parts(self, copy: Mention) -> list[Span]:
        """What all the replies together have shown of it."""
        return self._parts.get(copy.page, [])

    def lacks(self, copy: Mention) -> bool:
        """Whether that version of the page, or some of what was shown of it, is new."""
        if not copy.page:
            return False
        is_known = any(known.page == copy.page for known in self.copies(copy.url))
        return not is_known or merged([*self.parts(copy), *copy.parts]) != self.parts(copy)

    def masked(self, entry: Entry) -> Entry:
        """Without the secrets in its URLs. What a search gave is public, and keeps its ids."""

        def mask(text: str) -> str:
            return mask_urls(text, self._public)

        def hide(source: Mention) -> Mention:
            url = mask_named(source.url) if entry.is_search else mask_url(source.url, self._public)
            if url == source.url:
                return source
            key = source.key or digest(url_key(source.url))
            section = mask_secrets(source.section) if source.section[:1] == "#" else source.section
            return replace(source, url=url, title=mask(source.title), key=key, section=section)

        quote = entry.quote and replace(
            entry.quote, text=mask(entry.quote.text), sentence=mask(entry.quote.sentence)
        )
        sources = tuple(map(hide, entry.sources))
        return replace(entry, text=mask(entry.text), sources=sources, quote=quote)

    def append(self, entry: Entry) -> None:
        number = len(self.entries) + 1
        self.entries[number] = self.current(entry.kind)[number] = entry
        if entry.kind == "gap":
            self.open_gaps[number] = entry
        if entry.closes:
            self._closers.setdefault(entry.closes, []).append(number)
            self._settle(entry.closes)
        if old := self.entries.get(entry.revises):
            self.revised_by[entry.revises] = number
            self.current(old.kind).pop(entry.revises, None)
            self.open_gaps.pop(entry.revises, None)
            if old.closes:
                self._settle(old.closes)
        for source in entry.sources:
            self._note(source)
        if entry.is_search:
            self._public.update(source.url for source in entry.sources)

    def _settle(self, gap: int) -> None:
        """A gap opens again when all that closed it is withdrawn."""
        if closers := [n for n in self._closers[gap] if n not in self.revised_by]:
            self.closed_by[gap] = closers[-1]
            self.open_gaps.pop(gap, None)
        elif self.closed_by.pop(gap, None) and gap in self.current("gap"):
            self.open_gaps = dict(sorted({**self.open_gaps, gap: self.entries[gap]}.items()))

    def _note(self, source: Mention) -> None:
        key = source.key or url_key(source.url)
        if source not in (known := self.sources.setdefault(key, [])):
            known.append(source)
            if source.page:
                self.read[key] = source
            if source.key:
                self._by_mask.setdefault(url_key(source.url), []).append(source)
        if source.parts:
            self._parts[source.page] = merged([*self.parts(source), *source.parts])
