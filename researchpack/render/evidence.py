"""The reply of smart-scrape-links: each page's own words on each facet, and what is not there."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import zip_longest

from researchpack.llm.ask import NO_MODEL
from researchpack.read.types import Page, Reading
from researchpack.render.focus import MOST_NAMED, closest_body
from researchpack.render.pages import LATE, OPENING_CHARS, glimpse, left_out_note
from researchpack.render.quotes import Point, Quotation
from researchpack.render.scrape import Body, ScrapeReply, address
from researchpack.research.evidence import Evidence, Match
from researchpack.research.pointers import STANCES
from researchpack.text.escape import code, fence, inline, lines
from researchpack.text.size import fair_shares, weigh

SHORT_QUOTE = 200  # in a tight reply, fewer quotes beat ones shorter than this
SHORTEST_QUOTE = 50  # for a page's only quote
CLOSEST_CHARS, CLOSEST_CHARS_PER_FACET = 3500, 1500  # of a page that no model judged
BY_RAW = "As raw-scrape-links gives it. "


@dataclass(frozen=True, kw_only=True)
class EvidenceReply(ScrapeReply):
    evidence: dict[str, Evidence]  # by URL, for each page that was examined in time

    # It ranks every sentence of the page, and the best of them are among the matches.
    _not_in_json = {"evidence": {"__all__": {"closest", "lines"}}}  # noqa: RUF012

    def advice(self) -> str:
        return (
            "> Cut to fit. For whole quotes, ask for fewer URLs or facets, or call "
            "raw-scrape-links with a quote's `offset`."
        )

    def status_lines(self) -> list[str]:
        pages = self.evidence.values()
        late = sum(not r.error and r.url not in self.evidence for r in self.readings)
        status = [f"Not examined in time: {late} (ask for them again)"] if late else []
        reasons = Counter(page.local_reason for page in pages if page.local_reason)
        if NO_MODEL in reasons:
            return [*status, "No LLM configured"]
        if reasons or len(pages) > 1:
            why = "; ".join(inline(reason, 300) for reason, _ in reasons.most_common(3))
            done = f"LLM extraction: {len(pages) - reasons.total()}/{len(pages)} succeeded"
            status.append(done + (why and f", as {why}"))
        if in_part := sum(page.over_allowance for page in pages):
            status.append(f"Read in part: {in_part} (`thorough=true` reads all)")
        if rejected := sum(page.rejected for page in pages):
            status.append(f"LLM claims rejected, as the page does not bear them out: {rejected}")
        return status

    def body(self, reading: Reading, page: Page) -> Body:
        if (evidence := self.evidence.get(reading.url)) is None:
            return glimpse(page.document.text, BY_RAW if reading.error else LATE + BY_RAW)
        block = _PageBlock(evidence, page)
        whole = Body(weigh(block.whole), lambda _: block.whole)
        closest = self._closest(evidence, page)
        tight = _stacked([Body(block.tight_need, block.fit), closest])
        return replace(_stacked([whole, closest]), tight=tight)

    def _closest(self, evidence: Evidence, page: Page) -> Body:
        """What the ranker has for the facets that no model judged."""
        closest = evidence.closest
        if not (facets := len(evidence.unjudged) - len(closest.missing)):
            return Body(0, lambda _: "")
        if not closest.sentences:
            lead = f"No passage matches.\n### Raw content (unextracted)\n{BY_RAW}"
            return glimpse(page.document.text, lead, most=OPENING_CHARS)
        unsaid = [term for term in closest.absent if term not in closest.missing]
        budget = min(CLOSEST_CHARS + CLOSEST_CHARS_PER_FACET * facets, self.report.budget)
        return closest_body(page.document, replace(closest, absent=unsaid), budget)


def _stacked(bodies: list[Body]) -> Body:
    """One beneath the other, sharing their room."""
    bodies = [body for body in bodies if body.need]
    needs, breaks = [body.need for body in bodies], max(len(bodies) - 1, 0)

    def fit(room: int) -> str:
        shares = fair_shares(needs, room - breaks)
        return lines(*(body.fit(share) for body, share in zip(bodies, shares, strict=True)))

    return Body(sum(needs) + breaks, fit)


class _PageBlock:
    def __init__(self, evidence: Evidence, page: Page) -> None:
        self.evidence, self.page = evidence, page
        title = page.document.title
        # The ranker's choices for an unjudged facet are shown as closest passages.
        matches = [m for m in evidence.matches if m.by_model or m.facet not in evidence.unjudged]
        # A passage that answers several facets is quoted once, for them all.
        quotes = {m.passage: Quotation(m.passage, [], title, m.link) for m in matches}
        for match in matches:
            quotes[match.passage].points.append(self._point(match))
        self.matches = sorted(quotes.values(), key=lambda quote: quote.passage.start)
        self.by_facet = [
            [quotes[match.passage] for match in matches if match.facet == facet]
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
            self._sections({quote: quote.whole() for quote in self.quotes}),
            self._more(),
            self._not_found(),
            self._signals(),
        )
        frame = self._terse(dict.fromkeys([*self.matches[:1], *self.contradictions[:1]], ""))
        self._frame = weigh(frame) + (len(_left_out(len(self.quotes))) if self.quotes else 0)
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
        is_unsaid = self.evidence.share_read and not self.evidence.denied
        return lines(
            self._extent() if is_unsaid else None,
            self._sections(shown),
            _left_out(left) if left else None,
            self._more(),
            self._not_found(),
        )

    def _point(self, match: Match) -> Point:
        doubt = "label rejected" if match.by_model else "local match"
        part = match.parts > 1 and f"part {match.part} of {match.parts}"
        marks = (match.tag if match.confirmed else doubt, part)
        return Point(
            inline(match.facet, 80),
            match.label if match.part == 1 else None,
            match.key_sentence,
            mark="".join(f" [{mark}]" for mark in marks if mark),
            names_topic=len(self.evidence.facets) > 1,
        )

    def _source(self) -> str:
        evidence = self.evidence
        if not evidence.share_read:
            return ""
        tags = (match.tag for match in evidence.matches if match.part == 1)
        stances = Counter(tag for tag in tags if tag in STANCES)
        split = ", ".join(f"{count} {stance}" for stance, count in stances.items())
        facts = (
            self._extent(),
            evidence.page_type and f"Page type: {evidence.page_type}",
            split and f"Opinions among these matches: {split}",
        )
        return lines("### Source", " · ".join(fact for fact in facts if fact))

    def _extent(self) -> str:
        size = len(self.page.document.text)
        return f"The LLM read {share_read(self.evidence)} of {size:,} characters"

    def _sections(self, shown: dict[Quotation, str]) -> str:
        def section(heading: str, quotes: list[Quotation]) -> str | None:
            texts = [shown[quote] for quote in quotes if quote in shown]
            return lines(heading, fence("\n".join(texts))) if texts else None

        return lines(
            section("### Matches", self.matches), section("### Contradictions", self.contradictions)
        )

    def _more(self) -> str:
        facets = " | ".join(self.evidence.crowded)
        return lines(
            facets and f"More may exist: use raw-scrape-links with focus {code(facets, 200)}",
            *(
                f"A section of about {round(size, -2):,} characters is on this. For all of it, use "
                f"raw-scrape-links with section {code(heading, 80)}"
                for heading, size in self.evidence.sections[:MOST_NAMED]
            ),
        )

    def _not_found(self) -> str:
        evidence = self.evidence
        is_whole = evidence.share_read == 1
        text = "text that we have (see the note above)" if self.page.document.notes else "text"
        share = "all" if is_whole else f"only {share_read(evidence)}"
        missing = evidence.closest.missing
        unclear = [facet for facet in evidence.unjudged if facet not in missing + evidence.doubted]
        heading = "### Not found" + ("" if is_whole or missing else " in the part read")
        return lines(
            heading if evidence.not_found else None,
            _listed(
                f"The LLM read {share} of the {text}, and found no answer to:", evidence.denied
            ),
            _listed(f"Nowhere in the {text}:", missing),
            left_out_note(self.page.document) if evidence.not_found else None,
            _listed("The LLM gave no usable answer to:", unclear if evidence.unclear else ()),
            _listed("The LLM seemed to guess, so see the closest passages for:", evidence.doubted),
        )

    def _signals(self) -> str:
        terms = ", ".join(map(code, self.evidence.terms))
        links = (f"- {address(url)}" for url in self.evidence.links)
        signals = lines(terms and f"- Terms: {terms}", *links)
        return signals and lines("### Follow-up signals", fence(signals))


def _listed(lead: str, facets: Iterable[str]) -> str:
    items = [f"- {inline(facet, 120)}" for facet in facets]
    return lines(lead, *items) if items else ""


def share_read(evidence: Evidence) -> str:
    """Rounded down, so that it never claims more than was read."""
    percent = int(evidence.share_read * 100)
    return f"{percent}%" if percent else "under 1%"


def _left_out(count: int) -> str:
    return f"Quotes left out for room: {count}"
