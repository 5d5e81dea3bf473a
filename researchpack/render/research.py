"""A research report as Markdown. Code prints every citation and quote."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from textwrap import indent
from typing import Literal

from researchpack.inquiry.outcome import Paragraphs, ReportSection, ResearchOutcome, SourceQuote
from researchpack.render.log_text import section
from researchpack.render.reply import Reply, Source
from researchpack.render.research_html import as_html
from researchpack.render.research_quotes import ITEM, QuoteBlock, shortened
from researchpack.render.research_words import (
    NOTHING,
    by_source,
    caveat,
    cost_line,
    prose_pieces,
)
from researchpack.text.counts import counted
from researchpack.text.escape import (
    block_quote,
    blocks,
    code,
    defuse,
    fence,
    href,
    inline,
    lines,
    link,
    one_line,
)
from researchpack.text.markdown import code_block
from researchpack.text.size import UNLIMITED, weigh

# Characters of each quote, tried in turn until the report fits.
QUOTE_CHARS = (400, 250, 120, 0)
LEAST_SHOWN = 200  # of a quote that stands in place of prose
LISTED_PROBLEMS = 5

Fence = Callable[[str], str]


@dataclass(frozen=True, kw_only=True)
class ResearchReply(Reply):
    log: str
    status: Literal["finished", "working", "interrupted"]
    outcome: ResearchOutcome
    outage: str = ""  # what interrupted it

    @property
    def is_error(self) -> bool:
        return self.status == "interrupted"

    def sources(self) -> Iterable[Source]:
        return [Source(quotes[0].url, quotes[0].title) for quotes in by_source(self.outcome.quotes)]

    def document(self) -> str:
        """The report as a Markdown file for people: whole, and without the agent's fences."""
        return _Markdown(self.outcome, defuse, UNLIMITED).report(self._unfinished()) + "\n"

    def html(self) -> str:
        """The report as one page that needs no other file, where a citation opens to its quote."""
        return as_html(self.outcome, self._unfinished())

    def render(self) -> str:
        """Quotes give way first, then sections. The answer and what is missing stay longest."""
        total = len(self.outcome.sections)
        ways = [(chars, total) for chars in QUOTE_CHARS] + [(0, n) for n in reversed(range(total))]
        for chars, kept in ways:
            cut = f"Left out to fit max_chars: {counted(total - kept, 'section')}, and most quotes."
            if kept == total:
                cut = "Quotes are shortened to fit max_chars." if chars < QUOTE_CHARS[0] else ""
            outcome = replace(self.outcome, sections=self.outcome.sections[:kept])
            body = _Markdown(outcome, fence, chars).report(is_open=self.status != "finished")
            text = blocks(lines(self.status_line(), cut), self.report.notice_block, body)
            if weigh(text) <= self.report.budget:
                break
        return text

    def status_line(self) -> str:
        again = f"Call `research` again with log={code(self.log)}"
        if self.status == "working":
            return f"⏳ Research is still at work. {again} for the report. So far:"
        if self.status == "interrupted":
            return f"⚠️ Research was interrupted: {inline(self.outage, 300)}. {again} to go on."
        sources = counted(len(by_source(self.outcome.quotes)), "source")
        is_weak = any(part.is_weak for part in self.outcome.sections)
        mark = "⚠️" if is_weak or self.outcome.not_found or not self.outcome.quotes else "✓"
        return f"{mark} Research finished · {sources} cited · log={code(self.log)}"

    def _unfinished(self) -> str:
        if self.status == "finished":
            return ""
        return f"This research is unfinished: {self.outage or 'it is still at work'}."


@dataclass(frozen=True)
class _Markdown:
    outcome: ResearchOutcome
    fence: Fence  # goes around whatever a site controls
    quote_chars: int

    def report(self, warning: str = "", *, is_open: bool = False) -> str:
        outcome = self.outcome
        disagreements = [
            f"- {_prose(each.label or 'These passages differ')} {_marks(each.quotes)}"
            for each in outcome.disagreements
        ]
        missing = [
            f"- **{_prose(each.question)}** {_prose(each.why)}" for each in outcome.not_found
        ]
        is_empty = not (outcome.quotes or warning or is_open)
        return blocks(
            f"# {inline(outcome.question, 500)}",
            inline(warning),
            NOTHING if is_empty else _paragraphs(outcome.answer),
            inline(caveat(outcome)),
            *map(self._section, outcome.sections),
            section("Where sources disagree", disagreements),
            section("Still open" if is_open else "Not found", missing),
            section("Sources", self._sources(), "\n\n"),
            blocks("## Cost", cost_line(outcome)),
        )

    def _section(self, part: ReportSection) -> str:
        quotes = [self.outcome.quotes[number - 1] for number in part.quotes]
        shown = [
            lines(
                _quoted(shortened(quote, max(self.quote_chars * 3 // 2, LEAST_SHOWN))),
                ">",
                f"> — [{quote.number}] {_origin(quote)}",
            )
            for quote in quotes
        ]
        return blocks(
            f"## {_prose(part.question)}",
            _paragraphs(part.paragraphs),
            "Only weak matches were found." if part.is_weak else None,
            self.fence(blocks(*shown)) if shown else None,
        )

    def _sources(self) -> list[str]:
        outcome, entries = self.outcome, []
        above = {number for part in outcome.sections for number in part.quotes}
        for quotes in by_source(outcome.quotes):
            first = quotes[0]
            copies = dict.fromkeys(url for quote in quotes for url in quote.also_at)
            entries.append(
                f"- {_marks(quote.number for quote in quotes)} {link(first.title, first.url)}"
                + (first.date and f", {inline(first.date)}")
                + "".join(f"; same text at <{href(url)}>" for url in list(copies)[:2])
            )
            entries += [
                _listed(quote, self.quote_chars)
                for quote in quotes
                if self.quote_chars and quote.number not in above
            ]
        problems = [f"- {inline(problem, 250)}" for problem in outcome.problems[:LISTED_PROBLEMS]]
        if (more := len(outcome.problems) - len(problems)) > 0:
            problems.append(f"- And {more} more.")
        text = blocks(lines(*entries), "Not used:" if problems else None, lines(*problems))
        return [self.fence(text)] if text else []


def _quoted(quoted: list[QuoteBlock]) -> str:
    """As a block quote, in which a page's list stays a list."""
    written = []
    for text, is_verbatim in quoted:
        marker = ITEM.findall(text)[0]
        prose = marker + _opening(_prose(text.removeprefix(marker)))
        written.append(code_block(text, "") if is_verbatim else prose)
    return block_quote(blocks(*written).split("\n")).replace("> \n", ">\n")


def _listed(quote: SourceQuote, chars: int) -> str:
    quoted, place = shortened(quote, chars), _prose(one_line(quote.place, 100))
    if len(quoted) == 1 and not quoted[0].is_verbatim:
        return f"  - [{quote.number}] “{_prose(quoted[0].text)}”" + (place and f" ({place})")
    return lines(f"  - [{quote.number}] {place}", indent(_quoted(quoted), "    "))


def _origin(quote: SourceQuote) -> str:
    place = quote.place and f", {_prose(one_line(quote.place, 100))}"
    return link(quote.title or quote.url, quote.url, 80) + place


def _paragraphs(paragraphs: Paragraphs) -> str:
    return blocks(
        *(
            _opening(" ".join(f"{_prose(s.text)} {_marks(s.quotes)}" for s in each))
            for each in paragraphs
        )
    )


def _marks(numbers: Iterable[int]) -> str:
    return f"[{', '.join(map(str, numbers))}]"


def _prose(text: str) -> str:
    """Its code spans are kept. An address becomes one too, so that nothing turns it into a link."""
    written = []
    for piece, is_code in prose_pieces(text):
        before, after = " " * piece[:1].isspace(), " " * piece[-1:].isspace()
        written.append(code(piece) if is_code else before + inline(piece) + after)
    return " ".join("".join(written).split())


def _opening(line: str) -> str:
    """A line that starts no list, rule or code block."""
    return re.sub(r"^(?=[-+=~])|^\d+(?=[.)] )", r"\g<0>\\", line)
