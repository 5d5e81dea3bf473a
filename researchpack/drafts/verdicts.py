"""Gives each citation its verdict, from what all the sources of its statement had to say."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from researchpack.drafts.examine import Examined, QuoteMatch, own_words
from researchpack.drafts.types import (
    CheckedCitation,
    CitedSource,
    DraftStatement,
    ParsedDraft,
    QuotedText,
)
from researchpack.flow.errors import NotFound
from researchpack.read.types import Page, Reading
from researchpack.text.escape import one_line
from researchpack.text.markdown import without_links
from researchpack.text.secrets import mask_named, mask_urls
from researchpack.text.urls import without_password
from researchpack.verify.numbers import Figures, figures_in
from researchpack.verify.quotes import Quote

QUOTE_CHARS = 80  # of a quote that a reason names

Examinations = Mapping[tuple[DraftStatement, str], Examined]  # by statement and URL


def verdicts(
    draft: ParsedDraft, readings: Mapping[str, Reading], examinations: Examinations
) -> Iterator[CheckedCitation]:
    # A quote between two citations may be from either.
    placed = {
        quote
        for examined in examinations.values()
        for quote, match in examined.quotes.items()
        if match.found
    }
    for statement in draft.statements:
        for source in statement.sources:
            reading = readings.get(source.url)
            citation = _unread(statement, source, reading)
            own = examinations.get((statement, source.url))
            # Where an entry is cited, a dead link is told there. Its title claims nothing.
            if statement.is_cited_entry and not (own and own.real_quotes):
                continue
            if reading and reading.page and own:
                others = [examinations.get((statement, s.url)) for s in statement.sources]
                weighing = _Weighing(statement, reading.page, own, others, placed)
                citation = weighing.verdict(replace(citation, verdict="unconfirmed"))
            yield citation


def _unread(
    statement: DraftStatement, source: CitedSource, reading: Reading | None
) -> CheckedCitation:
    is_dead = bool(reading and isinstance(reading.error, NotFound))
    if not reading:
        missing = "gives no URL or DOI" if source.is_listed else "has no such entry"
        reason = f"The reference list {missing}."
    elif reading.error:
        reason = f"{'Dead link' if is_dead else 'Not read'}: {mask_urls(str(reading.error))}"
    else:
        reason = "It was read, but the call's time ran out before it was checked."
    return CheckedCitation(
        verdict="unreadable",
        reason=reason,
        url=mask_named(without_password(source.url)),
        label=source.label,
        claim=mask_urls(statement.text),
        line=statement.line,
        quotes=tuple(quote.text for quote in statement.quotes if not quote.is_name),
        dead=is_dead,
        retracted=reading.page.retracted if reading and reading.page else None,
    )


class _Weighing:
    """One source's part in a statement. What it lacks, another of the sources may have."""

    def __init__(
        self,
        statement: DraftStatement,
        page: Page,
        own: Examined,
        sources: list[Examined | None],
        found_anywhere: set[QuotedText],
    ) -> None:
        self._statement, self._page, self._own = statement, page, own
        self._read = [examined for examined in sources if examined]
        self._is_all_read = len(self._read) == len(sources) and not page.abstract_only
        quotes = own.real_quotes
        self._found = [match for match in quotes.values() if match.found]
        self._lost = {
            quote: match
            for quote, match in quotes.items()
            if not any(examined.quotes[quote].found for examined in self._read)
            and (quote.is_firm or quote not in found_anywhere)
        }
        self._is_quoted_elsewhere = len(quotes) > len(self._found) + len(self._lost)

    def verdict(self, citation: CheckedCitation) -> CheckedCitation:
        missing = self._in_none(lambda examined: examined.missing_figures)
        citation = _showing(replace(citation, missing_figures=missing), *self._own.closest)
        citation = self._faulted(citation) or self._doubted(citation) or self._upheld(citation)
        remarks = (
            citation.reason,
            missing and f"The source lacks {_listed(missing)}{self._instead()}.",
            self._page.abstract_only and "Only the paper's abstract could be read.",
        )
        return replace(citation, reason=" ".join(remark for remark in remarks if remark))

    def _faulted(self, citation: CheckedCitation) -> CheckedCitation | None:
        for quote, match in self._lost.items():
            if any(examined.quotes[quote].is_hidden for examined in self._read):
                continue
            is_meant = match.is_alike or not any(e.quotes[quote].is_alike for e in self._read)
            if is_meant and (match.is_alike or (quote.is_firm and self._is_all_read)):
                near = match.parts_at and f" They differ at “{mask_urls(match.parts_at)}”."
                reason = f"The source does not have {_named(quote)}.{near}"
                citation = replace(citation, verdict="misquoted", reason=reason)
                return _showing(citation, Quote(match.closest) if match.closest else None)
        if cut := self._cut("reversed"):
            reason = "The words are there, but the quote leaves out a negation."
            return _showing(replace(citation, verdict="misquoted", reason=reason), cut.found)
        if self._own.judgement == "contradicts":
            reason = "The LLM finds that the source says otherwise."
            return self._judged(replace(citation, verdict="contradicted", reason=reason))
        return None

    def _doubted(self, citation: CheckedCitation) -> CheckedCitation | None:
        for quote, match in self._lost.items():
            if match.is_hidden:
                reason = f"The page has {_named(quote)}, but in a part that a reader may not see."
                return replace(citation, reason=reason, passage="", place="", needs_a_look=True)
            why = "It may be from what was not read" if quote.is_firm else "It may be no quote"
            reason = f"The source does not have {_named(quote)}. {why}."
            return replace(citation, reason=reason, needs_a_look=True)
        if citation.missing_figures:
            return replace(citation, reason="The quote is real." if self._found else "")
        return None

    def _upheld(self, citation: CheckedCitation) -> CheckedCitation:
        own = self._own
        if match := self._cut("doubtful"):
            reason = "The quote is real, but leaves out a negation or a condition near it."
            citation = replace(citation, verdict="confirmed", reason=reason, needs_a_look=True)
            return _showing(citation, match.found)
        if self._found:
            return replace(citation, verdict="confirmed", reason="The quote is real.")
        if own.copied:
            reason = "The source has these very words."
            return _showing(replace(citation, verdict="confirmed", reason=reason), own.copied)
        if own.judgement == "supports":
            pointed = Figures(without_links("\n".join(p.in_context for p in own.pointed_at)))
            lacking = pointed.lacking(own_words(self._statement))
            if lacking and len(self._statement.sources) == 1:
                reason = f"The LLM finds support, but its passage lacks {_listed(lacking)}."
                return self._judged(replace(citation, reason=reason, needs_a_look=True))
            reason = "The LLM finds that the source supports it."
            return self._judged(replace(citation, verdict="confirmed", reason=reason))
        if distant := self._in_none(lambda examined: examined.distant_figures):
            reason = f"The source has {_listed(distant)}, but only elsewhere{self._instead()}."
            return replace(citation, reason=reason, needs_a_look=True)
        if own.judgement:
            reason = "The LLM finds no support in the closest passages."
            return replace(citation, reason=reason, judged_by_model=True, needs_a_look=True)
        return replace(citation, reason=self._why_unconfirmed())

    def _why_unconfirmed(self) -> str:
        if not self._statement.text:
            return "The link works, and nothing is claimed of it."
        if self._is_quoted_elsewhere:
            return "The quote is in another of the sources, and not in this one."
        absent = [q for q, m in self._own.quotes.items() if not (m.found or m.is_title)]
        term = f" The source does not have the term or title {_named(absent[0])}." if absent else ""
        return f"There is no quote to check{self._figures_shown()}.{term}"

    def _figures_shown(self) -> str:
        claim, closest = own_words(self._statement), self._own.closest
        if not (closest and (figures := figures_in(claim))):
            return ""
        if lacking := Figures(closest[0].text).lacking(claim):
            return f". The closest line lacks {_listed(lacking)}{self._instead('it')}"
        return f", but the closest line has {_listed(figures)}"

    def _instead(self, line: str = "its closest line") -> str:
        claim, lines = own_words(self._statement), self._own.closest[:1]
        others = [
            figure for each in lines for figure in Figures(each.in_sentence).in_place_of(claim)
        ]
        return f"; {line} has {', '.join(others[:3])}" if others else ""

    def _cut(self, kind: str) -> QuoteMatch | None:
        return next((match for match in self._found if match.cut == kind), None)

    def _in_none(self, lacking: Callable[[Examined], list[str]]) -> tuple[str, ...]:
        return tuple(f for f in lacking(self._own) if all(f in lacking(e) for e in self._read))

    def _judged(self, citation: CheckedCitation) -> CheckedCitation:
        pointed = (Quote(passage.text, passage.place) for passage in self._own.pointed_at)
        return _showing(replace(citation, judged_by_model=True), *pointed)


def _showing(citation: CheckedCitation, *quotes: Quote | None) -> CheckedCitation:
    if not (shown := [quote for quote in quotes if quote]):
        return citation
    passages = dict.fromkeys(without_links(quote.in_sentence) for quote in shown)
    return replace(citation, passage="\n[…]\n".join(passages), place=shown[0].place)


def _named(quote: QuotedText) -> str:
    return f"“{one_line(mask_urls(quote.text), QUOTE_CHARS)}”"


def _listed(figures: Sequence[str]) -> str:
    return f"the {'figures' if len(figures) > 1 else 'figure'} {', '.join(figures)}"
