"""The reply of smart-scrape-links: each page's own words on each facet, and what is not there."""

from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from researchpack.read.types import Page, Reading
from researchpack.render.pages import LATE, OPENING_CHARS, glimpse
from researchpack.render.quotes import Point, Quotation
from researchpack.render.scrape import Body, ScrapeReply
from researchpack.research.evidence import Evidence, Match
from researchpack.research.pointers import STANCES
from researchpack.text.escape import code, fence, href, inline, lines
from researchpack.text.size import fair_shares, weigh

SHORT_QUOTE = 200  # in a tight reply, fewer quotes beat ones shorter than this
SHORTEST_QUOTE = 50  # for a page's only quote
BY_RAW = "As raw-scrape-links gives it. "


@dataclass(frozen=True, kw_only=True)
class EvidenceReply(ScrapeReply):
    evidence: dict[str, Evidence]  # by URL, for each page that was examined in time

    def advice(self) -> str:
        return (
            "> Cut to fit. For whole quotes and their links, ask for fewer URLs or facets, or "
            "call raw-scrape-links with a quote's `offset`."
        )

    def status_lines(self) -> list[str]:
        pages = self.evidence.values()
        late = sum(not r.error and r.url not in self.evidence for r in self.readings)
        status = [f"Not examined in time: {late} (ask for them again)"] if late else []
        if pages:
            done = sum(evidence.local_reason is None for evidence in pages)
            status.append(f"LLM extraction: {done}/{len(pages)} succeeded")
        if in_part := sum(evidence.over_allowance for evidence in pages):
            status.append(
                f"Read only in part, to bound the LLM's cost: {in_part}. "
                "Ask for fewer URLs at a time, or use raw-scrape-links with `focus`"
            )
        for reason, count in Counter(e.local_reason for e in pages if e.local_reason).items():
            status.append(
                f"Local matches, by shared words, on {count}/{len(pages)}: {inline(reason, 300)}"
            )
        if rejected := sum(evidence.rejected for evidence in pages):
            status.append(f"LLM claims rejected, as the page does not bear them out: {rejected}")
        return status

    def body(self, reading: Reading, page: Page) -> Body:
        if (evidence := self.evidence.get(reading.url)) is None:
            return glimpse(page.document.text, BY_RAW if reading.error else LATE + BY_RAW)
        block = _PageBlock(evidence, page)
        return Body(weigh(block.whole), lambda _: block.whole, Body(block.tight_need, block.fit))


class _PageBlock:
    def __init__(self, evidence: Evidence, page: Page) -> None:
        self.evidence, self.page = evidence, page
        title = page.document.title
        # A passage that answers several facets is quoted once, for them all.
        quotes = {m.passage: Quotation(m.passage, [], title, m.link) for m in evidence.matches}
        for match in evidence.matches:
            quotes[match.passage].points.append(self._point(match))
        self.matches = list(quotes.values())
        self.by_facet = [
            [quotes[match.passage] for match in evidence.matches if match.facet == facet]
            for facet in evidence.facets
        ]
        self.contradictions = [
            Quotation(passage, [Point("These differ", c.label, key, f", side {n}")], title)
            for c in evidence.contradictions
            for n, passage, key in zip((1, 2), c.passages, c.key_sentences, strict=True)
        ]
        self.quotes = [*self.matches, *self.contradictions]
        self.whole = lines(
            self._source(),
            None if self.matches else "## Matches\nNone.",
            self._sections({quote: quote.whole() for quote in self.quotes}),
            self._more(),
            self._not_found(),
            self._signals(),
            self._unextracted(),
        )
        frame = self._terse(dict.fromkeys([*self.matches[:1], *self.contradictions[:1]], ""))
        self._frame = weigh(frame) + len(_left_out(len(self.quotes)))
        self.tight_need = self._frame + sum(quote.need + 2 for quote in self.quotes)

    def fit(self, room: int) -> str:
        room -= self._frame
        # Each facet's best quote comes before any facet's second.
        turns = zip_longest(*self.by_facet, self.contradictions)
        floors: dict[Quotation, int] = {}
        for quote in dict.fromkeys(quote for turn in turns for quote in turn if quote):
            least = weigh(quote.heading()) + (SHORT_QUOTE if floors else SHORTEST_QUOTE)
            if min(least, quote.need) >= room:
                break
            short = weigh(quote.heading()) + SHORT_QUOTE * len(quote.points)
            floors[quote] = min(short, quote.need, room - 1)
            room -= floors[quote] + 1
        extras = fair_shares([q.need - floor for q, floor in floors.items()], room)
        shares = zip(floors.items(), extras, strict=True)
        return self._terse({quote: quote.within(floor + extra) for (quote, floor), extra in shares})

    def _terse(self, shown: dict[Quotation, str]) -> str:
        left = len(self.quotes) - len(shown)
        is_unsaid = self.evidence.share_read and not self.evidence.not_found
        return lines(
            self._extent() if is_unsaid else None,
            self._sections(shown),
            _left_out(left) if left else None,
            self._more(),
            self._not_found(),
        )

    def _point(self, match: Match) -> Point:
        local = "weak local match" if match.faint else "local match"
        tag = match.tag if match.confirmed else local
        return Point(
            inline(match.facet, 80),
            match.label,
            match.key_sentence,
            mark=f" [{tag}]" if tag else "",
            names_topic=len(self.evidence.facets) > 1,
        )

    def _source(self) -> str:
        evidence = self.evidence
        stances = Counter(match.tag for match in evidence.matches if match.tag in STANCES)
        split = ", ".join(f"{count} {stance}" for stance, count in stances.items())
        bullets = (
            f"URL: {href(self.page.url)}",
            evidence.page_type and f"Page type: {evidence.page_type}",
            self._extent(),
            split and f"Opinions among these matches: {split}",
        )
        return lines("## Source", *(f"- {bullet}" for bullet in bullets if bullet))

    def _extent(self) -> str:
        size = f"{len(self.page.document.text):,} characters"
        return (
            f"The LLM read {_share(self.evidence)} of {size}" if self.evidence.share_read else size
        )

    def _sections(self, shown: dict[Quotation, str]) -> str:
        def section(heading: str, quotes: list[Quotation]) -> str | None:
            texts = [shown[quote] for quote in quotes if quote in shown]
            return lines(heading, fence("\n".join(texts))) if texts else None

        return lines(
            section("## Matches", self.matches), section("## Contradictions", self.contradictions)
        )

    def _more(self) -> str:
        facets = " | ".join(self.evidence.crowded)
        return facets and f"More may exist: use raw-scrape-links with focus {code(facets, 200)}"

    def _not_found(self) -> str:
        evidence = self.evidence
        if not (missing := evidence.not_found):
            return ""
        share = "all" if evidence.share_read == 1 else f"only {_share(evidence)}"
        text = "text that we have (see the note above)" if self.page.document.notes else "text"
        outcome = "gave no usable answer" if evidence.unclear else "found no answer"
        extent = f"The LLM read {share} of the {text}, and {outcome} to:"
        if not evidence.share_read:
            extent = "No LLM read the page, and no passage has most of the words of:"
        return lines("## Not found", extent, *(f"- {inline(facet, 120)}" for facet in missing))

    def _signals(self) -> str:
        terms = ", ".join(map(code, self.evidence.terms))
        links = (f"- {href(url)}" for url in self.evidence.links)
        signals = lines(terms and f"- Terms: {terms}", *links)
        return signals and lines("## Follow-up signals", fence(signals))

    def _unextracted(self) -> str:
        """With neither a model nor a shared word, the page's start is the best there is."""
        if self.quotes or self.evidence.share_read:
            return ""
        start = glimpse(self.page.document.text, BY_RAW).fit(OPENING_CHARS)
        return lines("## Raw content (unextracted)", start)


def _share(evidence: Evidence) -> str:
    """Rounded down, so that it never claims more than was read."""
    percent = int(evidence.share_read * 100)
    return f"{percent}%" if percent else "under 1%"


def _left_out(count: int) -> str:
    return f"Quotes left out for room: {count}"
