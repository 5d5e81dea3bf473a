"""The reply of raw-scrape-links: each page's text, passages, outline, links or matches."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from researchpack.logs.parts import shown_parts
from researchpack.passages.cut import Heading, Passage
from researchpack.passages.literal import Occurrences
from researchpack.passages.rank import Closest
from researchpack.read.types import Document, Page, PageLink, Reading
from researchpack.render.fit import fit, fit_text
from researchpack.render.focus import cautions, closest_body
from researchpack.render.found import absent_line, found_body
from researchpack.render.reply import Source
from researchpack.render.scrape import Body, ScrapeReply
from researchpack.render.unlinked import Unlinked
from researchpack.text.counts import counted
from researchpack.text.escape import fence, href, lines, link, one_line
from researchpack.text.size import UNLIMITED, leading, weigh

GLIMPSE_CHARS = 1500  # enough to see what a wall or shell says
OPENING_CHARS = 500  # enough to see a page's subject and language, when nothing in it matched
MUCH_LEFT_OUT = 1000  # characters, or else a quarter of what was kept
NO_MATCH = "No passage matches the focus; try other words, or `mode=outline`. "
LATE = "There was no time to examine this page, so here is its text. "


@dataclass(frozen=True, kw_only=True)
class PagesReply(ScrapeReply):
    offset: int = 0
    # By URL, and None for a page that was not examined in time.
    outlines: dict[str, list[Heading] | None] = field(default_factory=dict)
    focused: dict[str, list[Passage] | None] = field(default_factory=dict)  # best first
    closest: dict[str, Closest] = field(default_factory=dict)  # their sentences
    found: dict[str, Occurrences] = field(default_factory=dict)
    links: dict[str, list[PageLink]] = field(default_factory=dict)
    unlinked: dict[str, Unlinked] = field(default_factory=dict)
    _not_in_json = frozenset({"unlinked"})

    @property
    def is_continued(self) -> bool:
        return self.offset > 0

    def sources(self) -> Iterable[Source]:
        """With their targets, as offsets count those."""
        for source in super().sources():
            unlinked = self.unlinked.get(source.url)
            yield replace(source, text=unlinked.markdown) if unlinked else source

    def shown_texts(self) -> dict[str, str]:
        texts = super().shown_texts()
        for url, unlinked in self.unlinked.items():
            spans = shown_parts(unlinked.text, texts.get(url, ""), unlinked.index(self.offset))
            texts[url] = lines(*(unlinked.linked(*span) for span in spans))
        return texts

    def status_lines(self) -> list[str]:
        if not self.found:
            return []
        matched = sum(bool(found.count) for found in self.found.values())
        way_on = " (to read on from an offset: mode=full)" if matched else ""
        return [f"Found in {matched}{way_on}"]

    def status(self) -> str:
        absent = [url for url, found in self.found.items() if not found.count]
        return lines(
            super().status(), absent_line(absent, self.report.budget // 3) if absent else ""
        )

    def listed(self) -> list[Reading]:
        """A page without a match keeps its block if a note may say why."""
        return [
            reading
            for reading in self.readings
            if (found := self.found.get(reading.url)) is None
            or found.count
            or (reading.page and reading.page.document.notes)
        ]

    def advice(self) -> str:
        return (
            "> Cut to fit. For the rest of a page, call raw-scrape-links with its URL and the "
            "`offset` shown, or with `focus`."
        )

    def body(self, reading: Reading, page: Page) -> Body:
        text, url = page.document.text, reading.url
        if reading.error and not self.offset:
            return glimpse(text)
        if occurrences := self.found.get(url):
            return found_body(occurrences, self.report.budget)
        if (links := self.links.get(url)) is not None:
            return _links_body(links, self.offset)
        if (outline := self.outlines.get(url)) is not None:
            found = [heading for heading in outline if heading.offset >= self.offset]
            return _outline_body(text, found, self.report.budget)
        if closest := self.closest.get(url):
            where = "the text from this offset on" if self.offset else "the text"
            if closest.sentences:
                return closest_body(page.document, closest, self.report.budget, where)
            lead = " ".join([*cautions(closest, where), NO_MATCH])
            return glimpse(text, lead, self.offset, OPENING_CHARS, self.unlinked.get(url))
        is_late = url in self.outlines or url in self.focused
        return text_body(text, self.offset, LATE if is_late else "", self.unlinked.get(url))


def left_out_note(document: Document) -> str | None:
    if document.left_out < min(MUCH_LEFT_OUT, max(200, len(document.text) // 4)):
        return None
    return f"{document.left_out:,} more characters are outside the main content: see mode=full."


def section_note(document: Document, section: str) -> str:
    return f"Only {one_line(section, 100)}; the whole has {len(document.text):,} characters."


def no_section_note(section: str) -> str:
    return f"The page has no part named {one_line(section, 100)}, so this covers all of it."


def highlight_note(found: Occurrences) -> str:
    if not found.count:
        return "The words that the URL highlights are not in this text."
    return f"The words that the URL highlights are at offset={found.excerpts[0].offset}."


def glimpse(
    text: str,
    lead: str = "",
    offset: int = 0,
    most: int = GLIMPSE_CHARS,
    unlinked: Unlinked | None = None,
) -> Body:
    """The start of a text that may be worthless, and the offset that gets the rest."""
    body = text_body(text, offset, lead, unlinked)
    return Body(min(body.need, most), body.fit)


def text_body(text: str, offset: int = 0, lead: str = "", unlinked: Unlinked | None = None) -> Body:
    """The text from `offset` on. Its parts, asked for in turn, join up to the whole."""
    total, start = (unlinked.length, unlinked.index(offset)) if unlinked else (len(text), offset)
    rest = text[start:]
    if offset and not rest:
        past = f"Nothing at offset={offset}: the page has {total:,} characters."
        return Body(len(past), lambda _: past)

    def position(end: int) -> str:
        span = f"{lead}Characters {offset:,}-{end:,} of {total:,}"
        if end < total:
            return f"{span}; continue with offset={end}"
        return f"{span}: the end." if offset else lead

    def frame(part: str) -> str:
        end = unlinked.offset(start + len(part)) if unlinked else start + len(part)
        return lines(position(end), fence(part)) if part else _no_room(text)

    return Body(
        weigh(lines(position(total), fence(""))) + weigh(rest), partial(fit_text, rest, frame)
    )


def _links_body(links: list[PageLink], offset: int) -> Body:
    count = f"{counted(len(links), 'link')}. "
    if not links:
        return Body(len(count), lambda _: count.strip())
    entries = (f"- {link(text, url) if text else href(url)}" for url, text in links)
    return text_body(lines(*entries), offset, count)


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
