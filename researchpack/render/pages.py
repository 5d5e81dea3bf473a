"""The reply of raw-scrape-links: each page's text, its passages on a focus, or its outline."""

from dataclasses import dataclass, field
from functools import partial

from researchpack.passages.cut import Heading, Passage
from researchpack.passages.rank import Closest
from researchpack.read.types import Page, Reading
from researchpack.render.fit import fit, fit_text
from researchpack.render.focus import cautions, closest_body
from researchpack.render.scrape import Body, ScrapeReply
from researchpack.text.escape import fence, lines, one_line
from researchpack.text.size import UNLIMITED, leading, weigh

GLIMPSE_CHARS = 1500  # enough to see what a wall or shell says
OPENING_CHARS = 500  # enough to see a page's subject and language, when nothing in it matched
NO_MATCH = "No passage matches the focus; try other words, or `mode=outline`. "
LATE = "There was no time to examine this page, so here is its text. "


@dataclass(frozen=True, kw_only=True)
class PagesReply(ScrapeReply):
    offset: int = 0
    # By URL, and None for a page that was not examined in time.
    outlines: dict[str, list[Heading] | None] = field(default_factory=dict)
    focused: dict[str, list[Passage] | None] = field(default_factory=dict)  # best first
    closest: dict[str, Closest] = field(default_factory=dict)  # their sentences

    @property
    def is_continued(self) -> bool:
        return self.offset > 0

    def advice(self) -> str:
        return (
            "> Cut to fit. For the rest of a page, call raw-scrape-links with its URL and the "
            "`offset` shown, or with `focus`."
        )

    def body(self, reading: Reading, page: Page) -> Body:
        text, url = page.document.text, reading.url
        if reading.error and not self.offset:
            return glimpse(text)
        if (outline := self.outlines.get(url)) is not None:
            found = [heading for heading in outline if heading.offset >= self.offset]
            return _outline_body(text, found, self.report.budget)
        if closest := self.closest.get(url):
            if closest.sentences:
                return closest_body(page.document, closest, self.report.budget)
            lead = " ".join([*cautions(closest, "the text"), NO_MATCH])
            return glimpse(text, lead, self.offset, OPENING_CHARS)
        is_late = url in self.outlines or url in self.focused
        return text_body(text, self.offset, LATE if is_late else "")


def glimpse(text: str, lead: str = "", offset: int = 0, most: int = GLIMPSE_CHARS) -> Body:
    """The start of a text that may be worthless, and the offset that gets the rest."""
    body = text_body(text, offset, lead)
    return Body(min(body.need, most), body.fit)


def text_body(text: str, offset: int = 0, lead: str = "") -> Body:
    """The text from `offset` on. Its parts, asked for in turn, join up to the whole."""
    total, rest = len(text), text[offset:]
    if offset and not rest:
        past = f"Nothing at offset={offset}: the page has {total:,} characters."
        return Body(len(past), lambda _: past)

    def position(end: int) -> str:
        span = f"{lead}Characters {offset:,}-{end:,} of {total:,}"
        if end < total:
            return f"{span}; continue with offset={end}"
        return f"{span}: the end." if offset else lead

    def frame(part: str) -> str:
        return lines(position(offset + len(part)), fence(part)) if part else _no_room(text)

    return Body(
        weigh(lines(position(total), fence(""))) + weigh(rest), partial(fit_text, rest, frame)
    )


def _outline_body(text: str, found: list[Heading], budget: int) -> Body:
    def entry(h: Heading) -> str:
        return f"{'  ' * (h.level - 1)}- {one_line(h.title, 100)} (offset={h.offset})"

    def frame(shown: list[str]) -> str:
        if found and not shown:
            return _no_room(text)
        status = f"{len(text):,} characters, {len(found)} headings"
        if len(shown) < len(found):
            status += f"; for the later ones, repeat with offset={found[len(shown)].offset}"
        return lines(status, fence(lines(*shown)) if shown else None)

    entries = leading(map(entry, found), budget, "")
    need = weigh(frame(entries)) if len(entries) == len(found) else UNLIMITED
    return Body(need, lambda room: fit(entries, frame, room).text)


def _no_room(text: str) -> str:
    return f"{len(text):,} characters; max_chars is too small to show any" if text else ""
