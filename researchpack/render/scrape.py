"""The frame of both scrape tools' replies: status first, then a block for each URL."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from researchpack.flow.errors import StillLoading
from researchpack.read.types import Page, Reading
from researchpack.render.reply import Reply, Source, cached, duration
from researchpack.text.escape import blocks, href, inline, lines, one_line
from researchpack.text.size import fair_shares, weigh
from researchpack.text.urls import url_key

SEPARATOR = "\n\n---\n\n"


@dataclass(frozen=True)
class Body:
    """What a block shows of a page, in whatever room it is given."""

    need: int  # to show all of it
    fit: Callable[[int], str]
    tight: "Body | None" = None  # a plainer form, which all take when they do not all fit


_NO_BODY = Body(0, lambda _: "")


@dataclass(frozen=True, kw_only=True)
class ScrapeReply(Reply):
    readings: list[Reading]

    @abstractmethod
    def body(self, reading: Reading, page: Page) -> Body:
        """Also asked for the best bad copy, which has a `reading.error`."""

    def status_lines(self) -> list[str]:
        """Further bullets of the summary."""
        return []

    @abstractmethod
    def advice(self) -> str:
        """How to get what did not fit. Shown, first, only when something did not."""

    @property
    def is_error(self) -> bool:
        return all(reading.error for reading in self.readings)

    def sources(self) -> Iterable[Source]:
        for reading in self.readings:
            if reading.page and not reading.error:
                document = reading.page.document
                yield Source(reading.url, document.title or "", document.text)

    def render(self) -> str:
        summary, footer = self._summary(), f"*Execution time: {duration(self.report.seconds)}*"
        headers, shown = self._headers()
        bodies = [self.body(r, r.page) if r.page else _NO_BODY for r in shown]
        frame = weigh("".join([summary, footer, *headers])) + (len(SEPARATOR) + 1) * len(headers)
        room = self.report.budget - frame
        if sum(body.need for body in bodies) > room:
            summary = blocks(summary, self.advice())
            room -= weigh(self.advice()) + 2
            bodies = [body.tight or body for body in bodies]
        shares = fair_shares([body.need for body in bodies], room)
        parts = zip(headers, bodies, shares, strict=True)
        pages = SEPARATOR.join(lines(header, body.fit(share)) for header, body, share in parts)
        return blocks(summary, pages, footer)

    def _summary(self) -> str:
        total = len(self.readings)
        read = sum(not reading.error for reading in self.readings)
        loading = sum(isinstance(reading.error, StillLoading) for reading in self.readings)
        credits = self.report.credits
        spenders = ", ".join(f"{name} {count}" for name, count in credits.items())
        mark = "✓" if read == total else "⚠️" if 2 * read >= total else "❌"
        bullets = (
            f"Total: {total}",
            f"Successful: {read}",
            total > read + loading and f"Failed: {total - read - loading}",
            loading and f"Still loading: {loading} (ask for them again shortly)",
            f"Credits used: {sum(credits.values())}" + (spenders and f" ({spenders})"),
            *self.status_lines(),
        )
        title = "✓ Scraping Complete" if read else "❌ Scraping Failed"
        counts = (f"• {bullet}" for bullet in bullets if bullet)
        summary = lines(title, f"{mark} Scraped Content ({total} URLs)", *counts)
        return blocks(summary, self.report.notice_block)

    def _headers(self) -> tuple[list[str], list[Reading]]:
        """Each block's header and what it shows. A page that comes again is shown only once."""
        headers, shown = [], []
        first_at: dict[Page, int] = {}
        for at, reading in enumerate(self.readings):
            first = first_at.setdefault(reading.page, at) if reading.page else at
            if first == at:
                headers.append(self._header(reading))
            else:
                reading = Reading(reading.url)
                same = f"The same page as {_address(self.readings[first])} above."
                headers.append(lines(self._header(reading), same))
            shown.append(reading)
        return headers, shown

    def _header(self, reading: Reading) -> str:
        heading = f"## {_address(reading)}"
        page, error = reading.page, reading.error
        mark = "⏳" if isinstance(error, StillLoading) else "❌"
        problem = f"{mark} {inline(str(error))}" if error else None
        if not page:
            return lines(heading, problem)
        if problem:
            return lines(heading, problem, f"Best copy seen, from {page.reader}: {page.verdict}.")
        document = page.document
        moved = "://" in reading.url and url_key(page.url) != url_key(reading.url)
        facts = (
            document.title and f"**{inline(document.title, 120)}**",
            document.author and f"by {inline(document.author, 60)}",
            document.published and inline(document.published, 30),
            page.reader != "direct" and f"via {page.reader}",
            moved and f"now at {href(page.url)}",
            reading.age is not None and cached(reading.age),
            self.report.seen_mark(reading.url).strip(),
        )
        notes = (f"Note: {inline(note, 300)}" for note in document.notes)
        return lines(heading, " · ".join(fact for fact in facts if fact), *notes)


def _address(reading: Reading) -> str:
    return href(one_line(reading.url, 2000))
