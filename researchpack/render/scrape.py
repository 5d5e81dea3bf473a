"""The frame of both scrape tools' replies: status first, then a block for each URL."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from researchpack.flow.errors import StillLoading
from researchpack.read.types import Page, Reading
from researchpack.render.places import below_title
from researchpack.render.reply import Reply, Source, cached
from researchpack.text.counts import counted
from researchpack.text.escape import (
    FENCE_OPEN,
    blocks,
    defuse,
    href,
    inline,
    lines,
    one_line,
)
from researchpack.text.secrets import mask_named, mask_secrets, mask_urls
from researchpack.text.size import fair_shares, weigh
from researchpack.text.urls import url_key

ADDRESS_CHARS, ERROR_CHARS = 500, 800


@dataclass(frozen=True)
class Body:
    """What a block shows of a page, in whatever room it is given."""

    need: int  # to show all of it
    fit: Callable[[int], str]
    tight: "Body | None" = None  # a plainer form, which all take when they do not all fit


class _UrlBlock(NamedTuple):
    url: str
    header: str
    body: str


_NO_BODY = Body(0, lambda _: "")


@dataclass(frozen=True, kw_only=True)
class ScrapeReply(Reply):
    readings: list[Reading]

    @abstractmethod
    def body(self, reading: Reading, page: Page) -> Body:
        """Also asked for the best bad copy, which has a `reading.error`."""

    def status_lines(self) -> list[str]:
        """Further facts for the status line."""
        return []

    @abstractmethod
    def advice(self) -> str:
        """How to get what did not fit of several pages. A single page's body says it alone."""

    @property
    def is_continued(self) -> bool:
        """Whether this is a later part of its pages, whose titles came with the first."""
        return False

    @property
    def is_error(self) -> bool:
        return all(reading.error for reading in self.readings)

    def listed(self) -> list[Reading]:
        """The readings that get a block of their own."""
        return self.readings

    def sources(self) -> Iterable[Source]:
        for reading in self.readings:
            if reading.page and not reading.error:
                document = reading.page.document
                yield Source(reading.url, document.title or "", document.text)

    def shown_texts(self) -> dict[str, str]:
        return {block.url: block.body for block in self._fitted()[1] if block.body}

    def render(self) -> str:
        status, shown = self._fitted()
        return blocks(status, *(lines(block.header, block.body) for block in shown))

    def _fitted(self) -> tuple[str, list[_UrlBlock]]:
        """The status and the blocks, within the budget."""
        status = self.status()
        headers, shown = self._headers()
        bodies = [self._introduced(r, r.page) if r.page else _NO_BODY for r in shown]
        room = self.report.budget - weigh(blocks(status, *headers)) - len(headers)
        if sum(body.need for body in bodies) > room:
            if sum(bool(reading.page) for reading in shown) > 1:
                status = lines(status, self.advice())
                room -= weigh(self.advice()) + 1
            bodies = [body.tight or body for body in bodies]
        shares = fair_shares([body.need for body in bodies], room)
        parts = zip(shown, headers, bodies, shares, strict=True)
        return status, [_UrlBlock(r.url, header, body.fit(n)) for r, header, body, n in parts]

    def status(self) -> str:
        """One line, and any notices."""
        total = len(self.readings)
        read = sum(not reading.error for reading in self.readings)
        loading = sum(isinstance(reading.error, StillLoading) for reading in self.readings)
        credits = self.report.credits
        spenders = ", ".join(f"{name} {count}" for name, count in credits.items())
        mark = "✓" if read == total else "⚠️" if 2 * read >= total else "❌"
        facts = (
            f"{mark} Scraped Content ({counted(total, 'URL')})",
            total > 1 and f"Successful: {read}",
            total > read + loading and f"Failed: {total - read - loading}",
            loading and f"Still loading: {loading} (ask for them again shortly)",
            spenders and f"Credits used: {sum(credits.values())} ({spenders})",
            *self.status_lines(),
        )
        return lines(" · ".join(fact for fact in facts if fact), self.report.notice_block)

    def _introduced(self, reading: Reading, page: Page) -> Body:
        body = self.body(reading, page)
        return body if reading.error or self.is_continued else _under_title(body, reading, page)

    def _headers(self) -> tuple[list[str], list[Reading]]:
        """Each block's header and what it shows. A page that comes again is shown only once."""
        headers, shown = [], []
        first_at: dict[tuple[str, str], int] = {}
        listed = self.listed()
        for at, reading in enumerate(listed):
            page = reading.page
            first = first_at.setdefault((page.url, reading.text), at) if page else at
            if first == at or not page:
                headers.append(self.header(reading))
            else:
                said = (earlier := listed[first].page) and earlier.document.notes
                notes = _notes(note for note in page.document.notes if note not in (said or ()))
                reading = Reading(reading.url)
                same = f"The same page as {requested(listed[first].url)} above."
                headers.append(lines(self.header(reading), *notes, same))
            shown.append(reading)
        return headers, shown

    def header(self, reading: Reading) -> str:
        heading = f"## {requested(reading.url)}"
        page, error = reading.page, reading.error
        mark = "⏳" if isinstance(error, StillLoading) else "❌"
        problem = f"{mark} {inline(mask_urls(str(error)), ERROR_CHARS)}" if error else None
        if not page:
            return lines(heading, problem)
        if problem:
            return lines(heading, problem, f"Best copy seen, from {page.reader}: {page.verdict}.")
        facts = (
            page.reader != "direct" and f"via {page.reader}",
            reading.age is not None and cached(reading.age),
            self.report.seen_mark(reading.url).strip(),
        )
        notes = _notes(page.document.notes)
        return lines(heading, " · ".join(fact for fact in facts if fact), *notes)


def _notes(notes: Iterable[str]) -> list[str]:
    return [f"Note: {inline(note, 300)}" for note in notes]


def address(url: str) -> str:
    return href(one_line(url, ADDRESS_CHARS))


def requested(url: str) -> str:
    """The caller has the whole URL, and must still be able to tell which block is whose."""
    return address(mask_named(url))


def _under_title(body: Body, reading: Reading, page: Page) -> Body:
    """What the site says of its page is data too, so it becomes the first line inside the fence."""
    document = page.document
    moved = "://" in reading.url and url_key(page.url) != url_key(reading.url)
    title = document.title and f"**{inline(document.title, 120)}**"
    others = (
        document.author and f"by {inline(document.author, 60)}",
        document.published and inline(document.published, 30),
        moved and f"now at {address(mask_secrets(page.url))}",
    )

    def line(*facts: str | bool | None) -> str:
        return defuse(" · ".join(fact for fact in facts if isinstance(fact, str) and fact))

    if not (whole := line(title, *others)):
        return body
    cost = weigh(whole) + 1

    def fit(room: int) -> str:
        if 2 * cost > room < body.need + cost:  # the page's text matters more
            return body.fit(room)
        before, opening, inside = body.fit(room - cost).partition(f"{FENCE_OPEN}\n")
        if not opening:
            return before
        first = inside.partition("\n")[0]
        has_title = bool(first) and not below_title(first, document.title)
        return before + opening + lines(line(*others) if has_title else whole, inside)

    return Body(body.need + cost, fit, body.tight and _under_title(body.tight, reading, page))
