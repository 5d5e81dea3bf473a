"""Find a page's evidence on each facet. The model points at passages, and the code quotes them.

The model first sees the passages that rank best locally, which settles most facets for a small
part of the page's tokens. An answer may share no word with its question, so any facet still open
sends it through the rest, in parallel parts.
"""

import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import anyio

from researchpack.flow.offload import in_time
from researchpack.llm import templates
from researchpack.llm.ask import NO_MODEL, Asker, Fallback, Question, parts_of
from researchpack.llm.models import Models
from researchpack.passages.bm25 import WordRanker, facets, key_sentence
from researchpack.passages.cut import Passage, cut_passages
from researchpack.passages.links import link_to
from researchpack.read.types import Document, Page
from researchpack.research.evidence import Evidence, Match
from researchpack.research.pointers import MATCHES_ASKED_FOR, Exchange, Findings
from researchpack.text.escape import one_line
from researchpack.text.markdown import without_targets
from researchpack.text.words import keywords
from researchpack.verify.claims import occurs

FIRST_LOOK_CHARS, CHARS_PER_FACET = 4000, 1500
SHORT_PAGE_CHARS = 12_000  # read whole: a second request would cost more than it could save
PART_CHARS, PARTS_AT_ONCE = 24_000, 6
PAGE_ALLOWANCE, CALL_ALLOWANCE = 500_000, 2_500_000  # characters, after the first looks
LOCAL_MATCHES_PER_FACET = 3
LOCAL_SHARE_OF_BEST = 0.5  # of the best score; weaker passages are noise beside it
MAX_SIGNALS, MAX_FACET_WORDS = 5, 12


@dataclass
class _Allowance:
    """Bounds the price of a call's unanswered facets. What one page leaves goes to the others."""

    pages: int  # not yet done
    chars: int

    @property
    def share(self) -> int:
        return min(self.chars // max(self.pages, 1), PAGE_ALLOWANCE)

    def settle(self, spent: int) -> None:
        self.pages -= 1
        self.chars -= spent


class Extractor:
    """Examines the pages of one call, which share its time and tokens."""

    def __init__(self, extract: str, pages: int, models: Models, deadline: float) -> None:
        self._facets, self._models, self._deadline = facets(extract), models, deadline
        self._allowance = _Allowance(pages, CALL_ALLOWANCE)
        self._asker = Asker(models, "extractor", deadline)

    async def examine(self, page: Page) -> Evidence | None:
        """Never fails for the model's sake: what it leaves open is matched locally, and marked so.

        None if there was no time even to rank the page's passages.
        """
        models, deadline = self._models, self._deadline
        extraction = await in_time(
            lambda _: _Extraction(page, self._facets, models), page.document.text, deadline
        )
        if extraction is None:
            return None
        if models.available and extraction.passages:
            await extraction.read(self._asker, self._allowance)
        self._allowance.settle(extraction.spent)
        return extraction.evidence()


class _Extraction:
    """All work that grows with the page is done on creation, which happens in a thread."""

    def __init__(self, page: Page, facets: list[str], models: Models) -> None:
        self.page, self.facets = page, facets
        self.passages = cut_passages(page.document.text)
        byline = _byline(page.document, len(self.passages) + 1)
        self.passages += byline
        ranker = WordRanker.of_passages(self.passages)
        self.best_first = [self.passages[i] for i in ranker.ranked("|".join(facets))]
        self.local = {facet: self._local_matches(facet, ranker) for facet in facets}
        overhead = len(templates.load("extract")) + sum(map(len, facets)) + 300
        self.part_chars = min(PART_CHARS, models.input_chars - overhead)
        self.first_look = self._first_look(byline)
        self.rest = self._rest(self.first_look) if models.available else deque()
        self.open = list(facets)
        self.unfinished: set[str] = set()  # facets that are answered in part
        self.findings: list[Findings] = []
        self.seen: set[int] = set()
        self.exchanges: list[Exchange] = []
        self.spent = 0
        self.reason = None if models.available else NO_MODEL  # why the model did not finish

    async def read(self, asker: Asker, allowance: _Allowance) -> None:
        await self._ask(asker, self.first_look)

        async def work() -> None:
            while self.rest and self.open and not self.reason:
                size = sum(map(_size, self.rest[0]))
                if self.spent + size > allowance.share:
                    return
                self.spent += size
                await self._ask(asker, self.rest.popleft())
                if not self.open:
                    workers.cancel_scope.cancel()

        async with anyio.create_task_group() as workers:
            for _ in range(min(PARTS_AT_ONCE, len(self.rest))):
                workers.start_soon(work)

    def _first_look(self, byline: list[Passage]) -> list[Passage]:
        if sum(map(_size, self.passages)) <= min(SHORT_PAGE_CHARS, self.part_chars):
            return self.passages
        limit = min(FIRST_LOOK_CHARS + CHARS_PER_FACET * len(self.facets), self.part_chars)
        # The opening tells what kind of page this is.
        order = [*self.best_first[:1], self.passages[0], *byline, *self.best_first, *self.passages]
        return parts_of({p.number: p for p in order}.values(), _size, limit)[0]

    def _rest(self, shown: list[Passage]) -> deque[list[Passage]]:
        """Runs of neighbours, which explain each other; the most promising runs come first."""
        numbers = {passage.number for passage in shown}
        rest = (passage for passage in self.passages if passage.number not in numbers)
        rank = {passage.number: rank for rank, passage in enumerate(self.best_first)}
        parts = parts_of(rest, _size, self.part_chars)
        parts.sort(key=lambda part: min(rank.get(p.number, math.inf) for p in part))
        return deque(parts)

    async def _ask(self, asker: Asker, part: list[Passage]) -> None:
        async for found in asker.ask_in_parts(part, self._question):
            if isinstance(found, Fallback):
                self.reason = self.reason or found.reason
                return
            self.findings.append(found)
            self.seen |= found.read
            self.unfinished.update(found.partly)
            settled = {match.facet for match in found.matches if match.confirmed} - self.unfinished
            self.open = [facet for facet in self.open if facet not in settled]
            if not self.open:
                return

    def _question(self, part: Sequence[Passage]) -> Question[Findings]:
        self.exchanges.append(exchange := Exchange(self.open, part, self.page.url))
        return exchange.question(self.page.document.title)

    def evidence(self) -> Evidence:
        read = sum(len(p.text) for p in self.passages if p.number in self.seen)
        found = self.findings
        types = Counter(findings.page_type for findings in found if findings.page_type)
        return Evidence(
            self.facets,
            matches=[self._placed(m) for facet in self.facets for m in self._matches(facet)],
            contradictions=[c for f in found for c in f.contradictions][:MAX_SIGNALS],
            terms=list(dict.fromkeys(term for f in found for term in f.terms))[:MAX_SIGNALS],
            links=list(dict.fromkeys(link for f in found for link in f.links))[:MAX_SIGNALS],
            page_type=max(types, key=types.__getitem__, default=None),
            share_read=read / max(sum(len(passage.text) for passage in self.passages), 1),
            rejected=sum(exchange.rejected for exchange in self.exchanges),
            local_reason=self.reason if self.open else None,
            unclear=any(findings.unclear for findings in found),
            over_allowance=bool(self.open and self.rest and not self.reason),
            crowded=[facet for facet in self.facets if self._is_crowded(facet)],
        )

    def _placed(self, match: Match) -> Match:
        link = link_to(match.passage, self.page.url, self.page.document.format)
        key = key_sentence(match.passage, f"{match.facet} {match.label or ''}")
        return replace(match, link=link, key_sentence=key)

    def _matches(self, facet: str) -> list[Match]:
        pointed = [match for f in self.findings for match in f.matches if match.facet == facet]
        matches = [match for match in pointed if match.confirmed]
        if not matches:
            matches = [*self._stand_ins(facet), *pointed[:LOCAL_MATCHES_PER_FACET]]
        distinct: dict[str, Match] = {}
        for match in matches:
            distinct.setdefault(match.passage.text, match)
        return list(distinct.values())

    def _stand_ins(self, facet: str) -> list[Match]:
        """Against a clear "no" on the whole page, only a passage with all of the facet's words."""
        if len(self.seen) < len(self.passages) or any(f.unclear for f in self.findings):
            return self.local[facet]
        return [
            match
            for match in self.local[facet][:1]
            if all(occurs(word, match.passage.text) for word in keywords(facet))
        ]

    def _is_crowded(self, facet: str) -> bool:
        counts = (sum(m.facet == facet and m.confirmed for m in f.matches) for f in self.findings)
        return max(counts, default=0) >= MATCHES_ASKED_FOR

    def _local_matches(self, facet: str, ranker: WordRanker) -> list[Match]:
        scores = ranker.scores(facet)
        best = ranker.ranked(facet)[:LOCAL_MATCHES_PER_FACET]
        by_word = [ranker.scores(word) for word in keywords(facet)[:MAX_FACET_WORDS]]

        def is_faint(index: int) -> bool:
            return 2 * sum(bool(scores[index]) for scores in by_word) <= len(by_word)

        return [
            Match(facet, self.passages[index], confirmed=False, faint=is_faint(index))
            for index in best
            if scores[index] >= LOCAL_SHARE_OF_BEST * scores[best[0]]
        ]


def _byline(document: Document, number: int) -> list[Passage]:
    """The author and date are often only in the page's markup, and must be citable too."""
    facts = {"Author": document.author, "Publication date": document.published}
    text = "\n".join(f"{name}: {one_line(fact, 200)}" for name, fact in facts.items() if fact)
    return [Passage(number, 0, 0, text, ("Page metadata",), kind="byline")] if text else []


def _size(passage: Passage) -> int:
    """What the passage adds to a prompt at most."""
    return len(without_targets(passage.in_context)) + 2 * passage.text.count("\n") + 30
