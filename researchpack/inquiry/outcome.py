"""The report as typed values, put together from the log. Every quote in it is a page's own text."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from researchpack.inquiry.limits import Cost
from researchpack.inquiry.records import Disagreement, Pointed, Statement, Written
from researchpack.inquiry.sources import UNREAD
from researchpack.inquiry.state import Standing, SubQuestion
from researchpack.text.counts import counted
from researchpack.text.words import words

Paragraphs = tuple[tuple[Statement, ...], ...]


@dataclass(frozen=True)
class SourceQuote:
    number: int  # by which the report cites it, from 1
    text: str
    url: str
    title: str
    link: str  # opens the page at the quote
    place: str = ""
    date: str = ""
    is_code: bool = False
    also_at: tuple[str, ...] = ()  # pages with the same words, which are no second witness
    about: str = ""  # the words that cite it, by which it is shortened


@dataclass(frozen=True)
class ReportSection:
    question: str
    paragraphs: Paragraphs = ()
    quotes: tuple[int, ...] = ()  # shown in full, where nothing was written
    is_confirmed: bool = True  # False if they only rank best
    is_weak: bool = False


@dataclass(frozen=True)
class Unanswered:
    question: str
    why: str


@dataclass(frozen=True)
class ResearchOutcome:
    question: str
    answer: Paragraphs
    sections: list[ReportSection]
    disagreements: list[Disagreement]
    not_found: list[Unanswered]
    problems: list[str]  # failed searches and unreadable pages
    quotes: list[SourceQuote]
    passes: int
    pages_read: int
    cost: Cost
    repaired: int  # sentences
    removed: int
    stopped: str  # why searching ended
    unwritten: str  # why there are quotes in place of prose


def outcome_of(standing: Standing) -> ResearchOutcome:
    cite = _Numbering(standing)
    parts = list(standing.parts.values())
    written = [
        section for gap, section in standing.written.items() if not gap or gap in standing.parts
    ]
    lead = standing.written.get(0)
    answer = cite.paragraphs(lead)
    # The answer to a question of one part is its section.
    is_whole = answer and sum(bool(part.confirmed) for part in parts) < 2
    sections = [
        _section(part, standing.written.get(part.gap), cite)
        for part in parts
        if part.evidence and not (is_whole and part.confirmed)
    ]
    not_found = [Unanswered(part.question, _why(part)) for part in parts if not part.evidence]
    # The answer's writer would only say again what the sections' writers and that list do.
    remarks = [each for each in written if each.missing and (each.gap or is_whole)]
    not_found += [
        Unanswered(
            standing.parts[each.gap].question if each.gap else standing.log.question,
            f"Answered only in part. Missing: {each.missing.rstrip('.')}.",
        )
        for each in remarks
        if each.gap or not not_found
    ]
    verdicts = [verdict for part in parts for verdict in part.verdicts]
    disagreements = [
        replace(each, quotes=cite.quotes(each.quotes, each.label))
        for each in dict.fromkeys(each for verdict in verdicts for each in verdict.disagreements)
        if len(each.quotes) > 1 and cite.holds(each.quotes)
    ]
    visits = [effort.visited for part in parts for effort in part.efforts if effort.visited]
    problems = dict.fromkeys(problem for visit in visits for problem in visit.problems)
    read_later = tuple(f"{UNREAD} {page.url} (" for part in parts for page in part.pages)
    unjudged = (part.verdicts[-1].unjudged for part in parts if part.verdicts)
    return ResearchOutcome(
        standing.log.question,
        answer,
        sections,
        disagreements,
        not_found=not_found,
        problems=[problem for problem in problems if not problem.startswith(read_later)],
        quotes=list(cite.cited.values()),
        passes=standing.passes,
        pages_read=len(standing.log.read),
        cost=standing.cost,
        repaired=sum(section.repaired for section in written),
        removed=sum(section.removed for section in written),
        stopped=standing.stopped.reason if standing.stopped else "",
        unwritten=next(filter(None, unjudged), standing.ended.unwritten if standing.ended else ""),
    )


def _section(part: SubQuestion, written: Written | None, cite: "_Numbering") -> ReportSection:
    if part.confirmed and (paragraphs := cite.paragraphs(written)):
        return ReportSection(part.question, paragraphs)
    quotes = cite.quotes(part.evidence)
    is_weak = not part.confirmed and part.verdicts[-1].weak
    return ReportSection(part.question, (), quotes, bool(part.confirmed), is_weak)


def _why(part: SubQuestion) -> str:
    if not any(effort.visited for effort in part.efforts):
        return "Not searched for."
    if not part.verdicts:
        return "Its pages have not been looked through yet."
    if not part.pages:
        return "The searches gave no page that could be read."
    pages = counted(len(part.pages), "page")
    if part.verdicts[-1].unjudged:
        return f"No passage of {pages} comes close."
    return f"The model found no answer in the closest passages of {pages}."


class _Numbering:
    """Numbers quotes in the order of their first citation, and each text once."""

    def __init__(self, standing: Standing) -> None:
        self._standing = standing
        self.cited: dict[tuple[str, ...], SourceQuote] = {}

    def holds(self, findings: Iterable[int]) -> bool:
        """False if the agent has withdrawn one."""
        return all(number in self._standing.log.current("finding") for number in findings)

    def paragraphs(self, written: Written | None) -> Paragraphs:
        paragraphs = (
            tuple(
                replace(each, quotes=self.quotes(each.quotes, each.text))
                for each in paragraph
                if self.holds(each.quotes)
            )
            for paragraph in (written.paragraphs if written else ())
        )
        return tuple(filter(None, paragraphs))

    def quotes(self, findings: Iterable[int], about: str = "") -> tuple[int, ...]:
        return tuple(dict.fromkeys(self._number(n, about) for n in findings if self.holds([n])))

    def _number(self, finding: int, about: str) -> int:
        entry = self._standing.log.entries[finding]
        assert entry.quote
        text, (source, *copies) = entry.quote.in_sentence, entry.sources
        pointed = self._standing.pointed.get(finding, Pointed(0))
        new = SourceQuote(
            len(self.cited) + 1,
            text,
            source.url,
            source.title,
            source.url + pointed.anchor,
            entry.quote.place,
            pointed.date,
            entry.quote.is_code,
            tuple(copy.url for copy in copies),
        )
        quote = self.cited.get(key := tuple(words(text)), new)
        about = about or pointed.focus or entry.text
        self.cited[key] = replace(quote, about=f"{quote.about} {about}".strip())
        return quote.number
