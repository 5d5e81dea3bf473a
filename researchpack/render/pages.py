"""The reply of raw-scrape-links: each page's text, its passages on a focus, or its outline."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from researchpack.passages.cut import Heading, Passage
from researchpack.read.types import Document, Page, Reading
from researchpack.render.places import label
from researchpack.render.scrape import Body, ScrapeReply
from researchpack.text.escape import fence, lines, one_line
from researchpack.text.size import head, leading, weigh

GLIMPSE_CHARS = 1500  # enough to see what a wall or shell says
OPENING_CHARS = 500  # enough to see a page's subject and language, when nothing in it matched
NO_MATCH = "No passage matches the focus; try other words, or `mode=outline`. "
LATE = "There was no time to examine this page, so here is its text. "
_FENCE = len(fence("")) + 2


@dataclass(frozen=True, kw_only=True)
class PagesReply(ScrapeReply):
    offset: int = 0
    # By URL, and None for a page that was not examined in time.
    outlines: dict[str, list[Heading] | None] = field(default_factory=dict)
    focused: dict[str, list[Passage] | None] = field(default_factory=dict)  # best first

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
            return _outline_body(
                text, [h for h in outline if h.offset >= self.offset], self.report.budget
            )
        if passages := self.focused.get(url):
            return _focus_body(page.document, passages, self.report.budget)
        if passages is not None:
            opening = text_body(text, self.offset, NO_MATCH)
            return Body(min(opening.need, OPENING_CHARS), opening.fit)
        return text_body(text, self.offset, LATE * (url in self.outlines or url in self.focused))


def glimpse(text: str, lead: str = "") -> Body:
    """The start of a text that may be worthless, and the offset that gets the rest."""
    body = text_body(text, lead=lead)
    return Body(min(body.need, GLIMPSE_CHARS), body.fit)


def text_body(text: str, offset: int = 0, lead: str = "") -> Body:
    """The text from `offset` on. Its parts, asked for in turn, join up to the whole."""
    total, rest = len(text), text[offset:]
    if offset and not rest:
        past = f"Nothing at offset={offset}: the page has {total:,} characters."
        return Body(len(past), lambda _: past)

    def position(end: int) -> str:
        if end == total:
            return lead + (f"Characters {offset:,}-{total:,} of {total:,}: the end." * bool(offset))
        return f"{lead}Characters {offset:,}-{end:,} of {total:,}; continue with offset={end}"

    need = weigh(rest) + len(position(total)) + _FENCE

    def fit(room: int) -> str:
        part = rest if room >= need else head(rest, room - len(position(total - 1)) - _FENCE)
        return lines(position(offset + len(part)), fence(part)) if part else _no_room(text)

    return Body(need, fit)


def _outline_body(text: str, found: list[Heading], budget: int) -> Body:
    entries = _up_to(
        budget,
        (f"{'  ' * (h.level - 1)}- {one_line(h.title, 100)} (offset={h.offset})" for h in found),
    )
    size = f"{len(text):,} characters, {len(found)} headings"
    frame = len(f"{size}; for the later ones, repeat with offset={len(text)}") + _FENCE

    def fit(room: int) -> str:
        shown = leading(entries, room - frame, "\n")
        if found and not shown:
            return _no_room(text)
        left = found[len(shown) :]
        more = f"; for the later ones, repeat with offset={left[0].offset}" if left else ""
        return lines(size + more, fence("\n".join(shown)) if shown else None)

    return Body(frame + sum(weigh(entry) + 1 for entry in entries), fit)


def _focus_body(document: Document, passages: list[Passage], budget: int) -> Body:
    text = document.text

    def entry(passage: Passage, above: Passage | None = None) -> str:
        return lines(label(passage, document.title, above), passage.text.strip())

    entries = _up_to(budget, map(entry, passages))

    def status(count: int) -> str:
        return (
            f"The best {count} of {len(passages)} matching passages, from {len(text):,} characters"
        )

    frame = len(status(len(passages))) + _FENCE

    def fit(room: int) -> str:
        if room - frame <= weigh(entries[0].partition("\n")[0]) + 4:
            return _no_room(text)
        best = sorted(passages[: len(leading(entries, room - frame))], key=lambda p: p.start)
        shown = list(map(entry, best, [None, *best])) or [
            head(entries[0], room - frame - weigh("…")) + "…"
        ]
        return lines(status(len(shown)), fence("\n\n".join(shown)))

    return Body(frame + sum(weigh(each) + 2 for each in entries), fit)


def _up_to(budget: int, entries: Iterable[str]) -> list[str]:
    """The entries until one is over the budget. A long page has thousands that cannot be shown."""
    taken = []
    for entry in entries:
        taken.append(entry)
        if (budget := budget - weigh(entry)) < 0:
            break
    return taken


def _no_room(text: str) -> str:
    return f"{len(text):,} characters; max_chars is too small to show any" if text else ""
