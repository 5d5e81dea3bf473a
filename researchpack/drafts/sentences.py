"""Ties each citation in a paragraph to the words that it answers for."""

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from researchpack.drafts.markers import Marker, markers_in
from researchpack.drafts.prose import Prose
from researchpack.drafts.quotations import as_quote, is_announced, is_long, quoted_spans, word_count
from researchpack.drafts.references import References
from researchpack.drafts.types import CitedSource, DraftStatement, QuotedText
from researchpack.passages.cut import sentences
from researchpack.text.escape import one_line
from researchpack.verify.citing import ABBREVIATION
from researchpack.verify.matching import Span

SHORTEST_CLAUSE = 3  # words; fewer before a citation are a name: "Berg [1] says"

_ABBREVIATION = re.compile(ABBREVIATION)
_CREDIT = re.compile(
    r"\W*+(?:(?:sources?|see(?: also)?|from|via|cf|quelle|fuente|来源|出典|and)\b\W*+)*+", re.I
)
_GONE = "\ue001"  # where a citation mark was
_LEFT_EMPTY = re.compile(
    rf"\s?[(\[（](?:see|sources?:)?\s?{_GONE}[\s,;{_GONE}]*+[)\]）]|\s?{_GONE}(?:[,; ]*+{_GONE})*+",
    re.IGNORECASE,
)
_REFERENCE_LINK = re.compile(r"^\[(.*?)\](?:\[.*\])?$", re.S)


class CitingText:
    """A paragraph with its quotes and citations found."""

    def __init__(self, prose: Prose, references: References) -> None:
        self.prose = prose
        self.quotes = quoted_spans(prose.outside_code)
        self.markers = markers_in(prose, self.quotes, references)
        self._starts = [marker.start for marker in self.markers]

    def markers_between(self, start: int, end: int) -> list[Marker]:
        low, high = (bisect_right(self._starts, at - 1) for at in (start, end))
        return self.markers[low:high]

    def _quotes_between(self, start: int, end: int) -> list[Span]:
        """Those that open there."""
        low, high = (bisect_left(self.quotes, (at, 0)) for at in (start, end))
        return self.quotes[low:high]

    def sources(self, start: int, end: int) -> list[CitedSource]:
        cited = (each for marker in self.markers_between(start, end) for each in marker.sources)
        return list({each.url or each.label: each for each in cited}.values())

    def words(self, start: int, end: int, *, with_links: bool = True) -> str:
        """That stretch without its citation marks."""
        text, parts = self.prose.text, []
        for marker in self.markers_between(start, end):
            parts.append(text[start : marker.start])
            if marker.is_worded and with_links:
                parts.append(_REFERENCE_LINK.sub(r"\1", text[marker.start : min(marker.end, end)]))
            else:
                parts.append(_GONE)
            start = marker.end
        return _LEFT_EMPTY.sub("", one_line("".join([*parts, text[start:end]])))

    def is_credit(self, start: int, end: int) -> bool:
        """Whether it only names a source for what stands before it."""
        is_cited = bool(self.markers_between(start, end))
        is_quoting = not self._has_only_titles(start, end)
        bare = self.words(start, end, with_links=False)
        return is_cited and not is_quoting and bool(_CREDIT.fullmatch(bare))

    def statements(self, *, whole: bool = False) -> tuple[list[DraftStatement], list[str]]:
        """Its cited statements, and any quotes for which it cites nothing."""
        cited: list[DraftStatement] = []
        waiting: list[QuotedText] = []  # one citation often serves several sentences
        line, counted_to = self.prose.line, 0
        for sentence in [(0, len(self.prose.text))] if whole else self._sentences():
            for start, end in [sentence] if whole else self._clauses(*sentence):
                quotes = self._quotes_between(start, end)
                if not (sources := self.sources(start, end)):
                    waiting += [self._quote(*span, is_cited=False) for span in quotes]
                    continue
                own = [self._quote(*span, is_cited=True) for span in quotes]
                line, counted_to = line + self.prose.text.count("\n", counted_to, start), start
                text = self.words(start, end).strip(" ,;|")
                text = "" if _CREDIT.fullmatch(text) else text
                cited.append(DraftStatement(text, line, sources, waiting + own))
                if waiting and len(cited) > 1:  # they may as well go on from the last source
                    cited[-1].quotes[: len(waiting)] = [q._replace(is_firm=False) for q in waiting]
                    cited[-2].quotes += cited[-1].quotes[: len(waiting)]
                waiting = []
        if cited:
            cited[-1].quotes += waiting
        real = (q for q in waiting if q.is_firm or (not q.is_name and is_long(q.text)))
        return cited, [] if cited else [quote.text for quote in real]

    def _has_only_titles(self, start: int, end: int) -> bool:
        quotes = self._quotes_between(start, end)
        return all(self._quote(*span, is_cited=True).is_name for span in quotes)

    def _quote(self, start: int, end: int, *, is_cited: bool) -> QuotedText:
        near = self.markers_between(start - 1, start + 2)
        is_link = any(marker.is_worded and marker.end >= end - 2 for marker in near)
        before = self.prose.text[max(start - 100, 0) : start].rstrip("[")
        quote = as_quote(self.words(start + 1, end - 1), before, is_link=is_link)
        return quote if is_cited or is_announced(before) else quote._replace(is_firm=False)

    def _sentences(self) -> list[Span]:
        """None ends inside a quote or a link, and each keeps the citations after its full stop."""
        text = self.prose.outside_code
        masked = list(_ABBREVIATION.sub(lambda found: "X" * len(found[0]), text).replace("\n", " "))
        for start, end in self.quotes:
            masked[start:end] = ['"', *"X" * (end - start - 2), '"']
            masked[end - 2] = text[end - 2]
        for start, end, _, is_worded in self.markers:
            masked[start:end] = ("X" if is_worded else " ") * (end - start)
            if is_worded and text[start : start + 1].islower():
                masked[start] = "x"
            if re.match(r"\n[^a-z]", text[end : end + 2]) and not is_worded:  # a line each
                masked[start] = "。"
        shown = re.sub(r"\([\s,;]*\)", lambda found: " " * len(found[0]), "".join(masked))
        starts = [0, *(start for start, _ in sentences(shown)[1:]), len(text)]
        ends = [(a, b) for a, b in pairwise(starts) if not (a and self.is_credit(a, b))]
        return list(pairwise([*(start for start, _ in ends), len(text)]))

    def _clauses(self, start: int, end: int) -> list[Span]:
        """ "A" [1], but "B" [2] is two. Where a source leads its words, all answer together."""
        markers = self.markers_between(start, end)
        if not markers or self._quotes_between(markers[-1].end, end):
            return [(start, end)]
        cuts = [start]
        for marker, following in pairwise(markers):
            if marker.is_worded or word_count(self.words(cuts[-1], marker.start)) < SHORTEST_CLAUSE:
                break
            if word_count(self.words(marker.end, following.start)) >= SHORTEST_CLAUSE:
                cuts.append(marker.end)
        return list(pairwise([*cuts, end]))
