"""The reply of smart-web-search: results in tiers, with a summary, gaps and next searches."""

import re
from dataclasses import dataclass

from researchpack.render.fit import Fitted, fit
from researchpack.render.search import SearchReply
from researchpack.research.tiers import TIERS, Classification, Tier
from researchpack.search.fusion import Ranked, consensus_threshold
from researchpack.text.escape import block_quote, blocks, code, inline, lines, link
from researchpack.text.size import leading, weigh

START_HERE, START_HERE_AT_LEAST = 5, 3
HEADINGS: dict[Tier, str] = {
    "high": "Highly Relevant",
    "maybe": "Maybe Relevant",
    "other": "Other Results",
}

_ESCAPED_CITATION = re.compile(r"\\\[(\d+)\\\](?![(:])")


@dataclass(frozen=True, kw_only=True)
class ClassifiedReply(SearchReply):
    extract: str
    classification: Classification  # of the results after `offset`
    best_snippets: dict[int, str]  # by rank, for the two upper tiers
    verbose: bool = False
    tool: str = "smart-web-search"

    def tier(self, tier: Tier) -> list[Ranked]:
        judgements = self.classification.judgements
        return [r for r in self.ranking[self.offset :] if judgements[r.rank].tier == tier]

    def fitted(self) -> Fitted:
        kind = "LLM classified" if self.classification.judged_by_model else "local tiers"
        opening, footer = blocks(self._opening(), self.status()), self.footer(kind)
        room = self.report.budget - weigh(blocks(opening, self.continuation(0), footer))
        # The results themselves keep at least half of a tight budget.
        sections, left_out = self._sections(room // 2)
        summary, start_here, next_steps, signals = sections
        rows = {result.rank: self._row(result) for result in self.ranking[self.offset :]}
        order = self._order(rows, (room - weigh(blocks(*sections))) // 2)

        def frame(shown: list[str]) -> str:
            shown_rows = dict(zip(order, shown, strict=False))
            notes = block_quote(filter(None, (left_out, self._continuation(shown_rows))))
            tables = (self._table(tier, shown_rows) for tier in TIERS)
            return blocks(opening, notes, start_here, summary, *tables, signals, next_steps, footer)

        text, shown = fit((rows[rank] for rank in order), frame, self.report.budget)
        ranks = {*order[: len(shown)], *(r.rank for r in self._best() if start_here)}
        return Fitted(text, [result.url for result in self.ranking if result.rank in ranks])

    def _sections(self, room: int) -> tuple[list[str], str]:
        """Each section, or "" if it has no room, and a note that names those."""
        sections = {
            "Summary": self._summary(),
            "Start here": self._start_here(),
            "Gaps and follow-ups": self._next_steps(),
            "Signals": self._signals(),
        }
        dropped = []
        for name, section in sections.items():
            if section and weigh(section) >= room:
                dropped.append(name)
                sections[name] = ""
            room -= weigh(sections[name])
        note = f"Left out for room: {', '.join(dropped)}. Raise max_chars." if dropped else ""
        return list(sections.values()), note

    def _opening(self) -> str:
        outcome, synthesis = self.classification, self.classification.synthesis
        counts = (
            f"{len(self.answers)} queries, {len(self.ranking)} unique URLs: "
            f"{len(self.tier('high'))} highly and {len(self.tier('maybe'))} possibly relevant"
        )
        confidence = f"Confidence: {synthesis.confidence}, from snippets only. "
        notes = (
            f"Looking for: {inline(self.extract, 200)}",
            counts,
            self._method(),
            synthesis.confidence and confidence + inline(synthesis.confidence_reason),
            outcome.rejected
            and f"LLM claims rejected, as the results do not bear them out: {outcome.rejected}",
        )
        title = f"## {inline(synthesis.title or 'Web Search Results')}"
        return lines(title, *(f"> {note}".rstrip() for note in notes if note))

    def _method(self) -> str:
        outcome = self.classification
        judged, total = outcome.judged_by_model, len(outcome.judgements)
        reason = inline(outcome.local_reason or "", 300)
        if not judged:
            return reason and f"Tiers are local, by shared words and rank: {reason}."
        rest = "; the rest have local tiers, by shared words" if judged < total else ""
        return f"The LLM judged {judged} of {total}{rest}." + (reason and f" In part, {reason}.")

    def _order(self, rows: dict[int, str], room: int) -> list[int]:
        """The cited and highly relevant ranks jump the queue, as far as they fit in `room`."""
        high = (result.rank for result in self.tier("high"))
        first = list(dict.fromkeys([*self.classification.synthesis.cited, *high]))
        first = first[: len(leading((rows[rank] for rank in first), room, "\n"))]
        return list(dict.fromkeys([*list(rows)[:1], *first, *rows]))

    def _continuation(self, shown: dict[int, str]) -> str:
        left = [r.rank for r in self.ranking[self.offset :] if r.rank not in shown]
        if not (left and shown):
            return self.continuation(len(shown))
        return f"{len(left)} results did not fit. For them, repeat with `offset={left[0] - 1}`."

    def _best(self) -> list[Ranked]:
        best = self.tier("high")[:START_HERE]
        return best + self.tier("maybe")[: max(START_HERE_AT_LEAST - len(best), 0)]

    def _start_here(self) -> str:
        best = self._best()
        entries = [
            lines(
                f"- [{result.rank}] {self._link(result, 100)}, "
                + HEADINGS[self.classification.judgements[result.rank].tier].lower(),
                f"  > {inline(self.best_snippets[result.rank], 300)}" if result.snippets else None,
            )
            for result in best
        ]
        return lines("## Start here — best candidates for your extract", *entries) if best else ""

    def _summary(self) -> str:
        summary = _ESCAPED_CITATION.sub(r"[\1]", inline(self.classification.synthesis.summary))
        return summary and f"**Summary:** {summary}"

    def _table(self, tier: Tier, shown: dict[int, str]) -> str:
        results = self.tier(tier)
        rows = [shown[result.rank] for result in results if result.rank in shown]
        count = len(rows) if len(rows) == len(results) else f"{len(rows)} of {len(results)}"
        header = "| # | URL | Date | Seen in |" + ("" if tier == "other" else " Why |")
        rule = "|" + "---|" * (header.count("|") - 1)
        return lines(f"### {HEADINGS[tier]} ({count})", header, rule, *rows) if rows else ""

    def _row(self, result: Ranked) -> str:
        judgement = self.classification.judgements[result.rank]
        cells = [
            str(result.rank),
            self._link(result, 60 if judgement.tier == "other" else 100),
            inline(result.date or "", 30),
            f"{len(result.queries)}/{len(self.answers)}",
        ]
        if judgement.tier != "other":
            cells.append(inline(judgement.reason) if judgement.by_model else "local")
        return f"| {' | '.join(cells)} |"

    def _link(self, result: Ranked, title_chars: int) -> str:
        return link(result.title, result.url, title_chars) + self.report.seen_mark(result.url)

    def _signals(self) -> str:
        if not self.verbose:
            return ""
        threshold = max(consensus_threshold(self.ranking), 2)
        agreed = sum(len(result.queries) >= threshold for result in self.ranking)
        return lines(
            "**Signals**",
            f"- Coverage: {self.covered()}",
            f"- Consensus URLs: {agreed} found by {threshold} or more queries",
            self.low_yield() and f"- {self.low_yield()}",
        )

    def _next_steps(self) -> str:
        synthesis = self.classification.synthesis
        gaps = [f"- **[{number}]** {inline(text)}" for number, text in synthesis.gaps.items()]
        searches = [
            f"- {code(follow_up.query)}"
            + (follow_up.reason and f" — {inline(follow_up.reason)}")
            + ("" if follow_up.gap is None else f" _(closes gap [{follow_up.gap}])_")
            for follow_up in synthesis.follow_ups
        ]
        return blocks(
            lines("## Gaps", *gaps) if gaps else None,
            lines("## Suggested follow-up searches", *searches) if searches else None,
        )
