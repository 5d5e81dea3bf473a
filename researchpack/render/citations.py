"""A draft's citations with their verdicts, the problems first."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from researchpack.drafts.types import CheckedCitation
from researchpack.read.types import Reading
from researchpack.render.fit import Fitted, fit
from researchpack.render.reply import Reply, Source
from researchpack.render.scrape import address
from researchpack.text.counts import counted
from researchpack.text.escape import blocks, fence, inline, lines, one_line

CLAIM_CHARS, BRIEF_CLAIM_CHARS, REASON_CHARS, PASSAGE_CHARS = 400, 80, 500, 1200
LISTED_QUOTES, LISTED_LINES = 5, 10

_GRAVEST_FIRST = ("misquoted", "contradicted", "unreadable", "unconfirmed", "confirmed")
_GROUPS = ("Problems", "Unconfirmed", "Confirmed")
_NONE_FOUND = (
    "⚠️ No citations found. Give the draft's whole text, with its links, URLs, DOIs, footnotes or "
    "reference list."
)


@dataclass(frozen=True, kw_only=True)
class CitationsReply(Reply):
    citations: list[CheckedCitation]  # in the draft's order
    uncited_quotes: list[str] = field(default_factory=list)
    unchecked_code: list[int] = field(default_factory=list)  # lines where it seems to cite
    unjudged: str | None = None  # why a model did not judge all that code could not
    readings: list[Reading] = field(default_factory=list, repr=False)
    _not_in_json: ClassVar[Any] = {"readings"}

    @property
    def problems(self) -> list[CheckedCitation]:
        return [citation for citation in self.citations if citation.is_problem]

    def sources(self) -> Iterable[Source]:
        for reading in self.readings:
            if reading.page and not reading.error:
                yield Source(reading.url, reading.page.document.title or "", reading.text)

    def render(self) -> str:
        """The passages go before any citation does, and those of the problems go last."""
        ordered = sorted(enumerate(self.citations, 1), key=lambda each: _rank(each[1]))
        for detailed in (3, 2, 1):
            fitted = self._fitted(ordered, detailed)
            if len(fitted.shown) == len(ordered):
                return fitted.text
        return (
            fitted if len(fitted.shown) >= len(self.problems) else self._fitted(ordered, 0)
        ).text

    def _fitted(self, ordered: list[tuple[int, CheckedCitation]], detailed: int) -> Fitted:
        """With passages in that many of the groups."""
        groups = [_rank(citation)[0] for _, citation in ordered]

        def frame(shown: list[str]) -> str:
            rest = [citation for _, citation in ordered[len(shown) :]]
            cut = rest and f"Not shown: {_tally(rest)}."
            brief = any(group >= detailed for group in groups) and "Some passages are left out."
            advice = (
                cut or brief
            ) and f"{cut or brief} Raise max_chars, or check a part at a time."
            sections = []
            for group, title in enumerate(_GROUPS):
                if entries := [e for e, g in zip(shown, groups, strict=False) if g == group]:
                    gap = "\n\n" if group < detailed else "\n"
                    sections.append(blocks(f"## {title}", gap.join(entries)))
            return blocks(lines(self._status(), advice or None), *sections)

        entries = (
            (_entry if group < detailed else _brief)(*each)
            for each, group in zip(ordered, groups, strict=True)
        )
        return fit(entries, frame, self.report.budget)

    def _status(self) -> str:
        quotes = ", ".join(f"“{inline(q, 50)}”" for q in self.uncited_quotes[:LISTED_QUOTES])
        uncited = (
            f"Not checked, for want of a citation: {counted(len(self.uncited_quotes), 'quote')}"
        )
        code = ", ".join(f"line {line}" for line in self.unchecked_code[:LISTED_LINES])
        if (more := len(self.unchecked_code) - LISTED_LINES) > 0:
            code += f" and {more} more"
        is_open = any(c.verdict == "unconfirmed" and c.claim for c in self.citations)
        unjudged = f"Only quotes and figures were checked where {inline(self.unjudged or '', 300)}."
        return lines(
            self._headline() if self.citations else _NONE_FOUND,
            self.report.notice_block,
            unjudged if self.unjudged and is_open else None,
            quotes and f"{uncited} ({quotes}).",
            code and f"Not checked, as it is code: {code}.",
        )

    def _headline(self) -> str:
        problems = len(self.problems)
        dead = len({c.url for c in self.citations if c.dead})
        retracted = len({c.url for c in self.citations if c.retracted})
        facts = (
            f"{'⚠️' if problems else '✓'} Checked {counted(len(self.citations), 'citation')}",
            counted(problems, "problem") if problems else "no problem found",
            _tally(self.citations),
            counted(dead, "dead link") if dead else "",
            counted(retracted, "retracted paper") if retracted else "",
        )
        return " · ".join(filter(None, facts))


def _rank(citation: CheckedCitation) -> tuple[int, int]:
    group = 0 if citation.is_problem else 1 if citation.verdict == "unconfirmed" else 2
    return group, -1 if citation.retracted else _GRAVEST_FIRST.index(citation.verdict)


def _tally(citations: list[CheckedCitation]) -> str:
    counts = Counter[str](citation.verdict for citation in citations)
    return ", ".join(
        f"{counts[verdict]} {verdict}" for verdict in _GRAVEST_FIRST if counts[verdict]
    )


def _head(number: int, citation: CheckedCitation) -> str:
    source = " ".join(filter(None, (inline(citation.label, 60), address(citation.url))))
    retracted = ", RETRACTED paper" if citation.retracted else ""
    figures = ", FIGURE NOT IN SOURCE" if citation.missing_figures else ""
    return f"**{number}. {citation.verdict}{retracted}{figures}** · line {citation.line} · {source}"


def _entry(number: int, citation: CheckedCitation) -> str:
    place = citation.place and f"({one_line(citation.place, 150)})"
    rows = re.split(r"(?<=\|)\n|\n(?=\|)", citation.passage)  # a table's keep their lines
    text = "\n".join(map(one_line, rows))
    passage = lines(text if len(text) <= PASSAGE_CHARS else one_line(text, PASSAGE_CHARS), place)
    return lines(
        _head(number, citation),
        citation.claim and f"Draft: {inline(citation.claim, CLAIM_CHARS)}",
        inline(citation.reason, REASON_CHARS),
        passage and fence(passage),
    )


def _brief(number: int, citation: CheckedCitation) -> str:
    about = citation.reason if citation.is_problem else citation.claim
    limit = REASON_CHARS if citation.is_problem else BRIEF_CLAIM_CHARS
    return " · ".join(filter(None, (f"- {_head(number, citation)}", inline(about, limit))))
