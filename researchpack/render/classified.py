"""The reply of smart-web-search: results in tiers, with a summary, gaps and next searches."""

import re
from dataclasses import dataclass
from functools import cached_property

from researchpack.render.fit import Fitted, fit
from researchpack.render.search import SearchReply
from researchpack.research.tiers import TIERS, Classification, Tier
from researchpack.search.fusion import Ranked, consensus_threshold
from researchpack.text.escape import block_quote, blocks, code, fence, inline, lines, link
from researchpack.text.size import leading, weigh

START_HERE, START_HERE_AT_LEAST = 5, 3
OTHERS_LISTED = 3  # the engines' favourites among the irrelevant, in case that verdict is wrong
START_HERE_HEADING = "## Start here — best candidates for your extract"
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
        summary, next_steps, signals = sections
        best = self._best()
        rows = {r.rank: self._start(r) if r in best else self._row(r) for r in self._listed()}
        order = self._order(rows, (room - weigh(blocks(*sections))) // 2)

        def frame(shown: list[str]) -> str:
            shown_rows = dict(zip(order, shown, strict=False))
            notes = block_quote(filter(None, (left_out, self._continuation(rows, shown_rows))))
            starts = [shown_rows[result.rank] for result in best if result.rank in shown_rows]
            start_here = lines(START_HERE_HEADING, *starts) if starts else None
            tables = (self._table(tier, shown_rows, best) for tier in TIERS)
            results = blocks(summary, start_here, *tables)
            return blocks(opening, notes, results and fence(results), signals, next_steps, footer)

        text, shown = fit((rows[rank] for rank in order), frame, self.report.budget)
        ranks = set(order[: len(shown)])
        return Fitted(text, [result.url for result in self.ranking if result.rank in ranks])

    def _listed(self) -> list[Ranked]:
        unlisted = set() if self.verbose else {r.rank for r in self.tier("other")[OTHERS_LISTED:]}
        unlisted -= set(self.classification.synthesis.cited)
        return [result for result in self.ranking[self.offset :] if result.rank not in unlisted]

    def _sections(self, room: int) -> tuple[list[str], str]:
        """Each section, or "" if it has no room, and a note that names those."""
        sections = {
            "Summary": self._summary(),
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
            f"{len(self.tier('high'))} highly and {len(self.tier('maybe'))} possibly relevant."
        )
        confidence = f"Confidence: {synthesis.confidence}, from snippets only. "
        notes = (
            counts,
            self._method(),
            outcome.rejected
            and f"LLM claims rejected, as the results do not bear them out: {outcome.rejected}.",
            synthesis.confidence and confidence + inline(synthesis.confidence_reason),
        )
        title = f"## {inline(synthesis.title or 'Web Search Results')}"
        return lines(title, "> " + " ".join(note.strip() for note in notes if note))

    def _method(self) -> str:
        outcome = self.classification
        judged, total = outcome.judged_by_model, len(outcome.judgements)
        reason = inline(outcome.local_reason or "", 300)
        if not judged:
            return reason and f"Tiers are local, by shared words and rank: {reason}."
        rest = f"The LLM judged {judged} of {total}; the rest have local tiers, by shared words."
        return (rest if judged < total else "") + (reason and f" In part, {reason}.")

    def _order(self, rows: dict[int, str], room: int) -> list[int]:
        """The cited and highly relevant ranks jump the queue, as far as they fit in `room`."""
        high = (result.rank for result in (*self._best(), *self.tier("high")))
        first = list(dict.fromkeys([*self.classification.synthesis.cited, *high]))
        first = first[: len(leading((rows[rank] for rank in first), room, "\n"))]
        return list(dict.fromkeys([*list(rows)[:1], *first, *rows]))

    def _continuation(self, rows: dict[int, str], shown: dict[int, str]) -> str:
        if not shown:
            return self.continuation(0)
        if not (left := [rank for rank in rows if rank not in shown]):
            return ""
        return f"{len(left)} results did not fit. For them, repeat with `offset={left[0] - 1}`."

    def _best(self) -> list[Ranked]:
        best = self.tier("high")[:START_HERE]
        return best + self.tier("maybe")[: max(START_HERE_AT_LEAST - len(best), 0)]

    def _start(self, result: Ranked) -> str:
        judgement = self.classification.judgements[result.rank]
        date = f" ({inline(result.date, 30)})" if result.date else ""
        verdict = HEADINGS[judgement.tier].lower() + (judgement.reason and ": ")
        return lines(
            f"- [{result.rank}] {self._link(result, 100)}{date}, "
            + (verdict + inline(judgement.reason)),
            f"  > {inline(self.best_snippets[result.rank], 300)}" if result.snippets else None,
        )

    def _summary(self) -> str:
        summary = _ESCAPED_CITATION.sub(r"[\1]", inline(self.classification.synthesis.summary))
        return summary and f"**Summary:** {summary}"

    def _table(self, tier: Tier, shown: dict[int, str], above: list[Ranked]) -> str:
        results = self.tier(tier)
        listed = [result for result in results if result.rank in shown]
        rows = [shown[result.rank] for result in listed if result not in above]
        count = len(listed) if len(listed) == len(results) else f"{len(listed)} of {len(results)}"
        header = "| # | URL |" + " Date |" * self._has_dates + " Why |" * self._has_reasons(tier)
        rule = "|" + "---|" * (header.count("|") - 1)
        is_abridged = tier == "other" and not self.verbose and len(listed) < len(results)
        table = lines(
            f"### {HEADINGS[tier]} ({count})",
            f"The first {len(listed) - len(rows)} are above." if len(rows) < len(listed) else None,
            "`verbose=true` lists them all." if is_abridged else None,
            lines(header, rule, *rows) if rows else None,
        )
        return table if listed or is_abridged else ""

    def _row(self, result: Ranked) -> str:
        judgement = self.classification.judgements[result.rank]
        cells = [
            str(result.rank),
            self._link(result, 60 if judgement.tier == "other" else 100),
            *[inline(result.date or "", 30)] * self._has_dates,
        ]
        if self._has_reasons(judgement.tier):
            cells.append(inline(judgement.reason) if judgement.by_model else "local")
        return f"| {' | '.join(cells)} |"

    @cached_property
    def _has_dates(self) -> bool:
        return any(result.date for result in self.ranking)

    def _has_reasons(self, tier: Tier) -> bool:
        return tier != "other" and bool(self.classification.judged_by_model)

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
