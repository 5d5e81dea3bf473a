"""Find a page's evidence on each facet. The model points at passages, and the code quotes them.

The model first sees the passages that rank best, which settles most facets for a small part of
the page's tokens. It then looks beside each match and, while a facet is open, reads on in order
of rank, twice as much each time.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import anyio

from researchpack.flow.offload import in_time
from researchpack.llm import templates
from researchpack.llm.ask import NO_MODEL, Asker, Fallback, Question, parts_of
from researchpack.llm.models import Models
from researchpack.passages.cut import Passage, cut_passages
from researchpack.passages.links import link_to
from researchpack.passages.rank import Ranker, Refiner
from researchpack.read.types import Document, Page
from researchpack.research.evidence import Evidence, Match, key_sentence
from researchpack.research.nearest import closest_lines, section_named
from researchpack.research.pointers import MATCHES_ASKED_FOR, Exchange, Findings
from researchpack.research.reading_order import PART_CHARS, ReadingOrder, prompt_size
from researchpack.text.escape import one_line
from researchpack.text.size import UNLIMITED
from researchpack.text.words import keywords
from researchpack.verify.claims import occurs

LONGEST_PART = 24_000  # characters; models overlook more in a longer prompt
WIDEST_WAVE = 16 * PART_CHARS
LOCAL_MATCHES_PER_FACET, MAX_SIGNALS = 3, 5
FEW_PASSAGES = 10  # on a shorter page, the opening is as likely an answer as any


async def extract(
    page: Page,
    facets: Sequence[str],
    asker: Asker,
    *,
    allowance: int,
    deadline: float,
    refiner: Refiner | None = None,
) -> Evidence | None:
    """The page's evidence, or None if there was no time even to rank its passages.

    `allowance` is from `reading_order.allowance`; with no limit, every passage is read for every
    facet. It never fails for the model's sake: a facet that no model judged gets closest passages.
    """
    extraction = await in_time(
        lambda _: _Extraction(page, list(facets), asker.models, allowance, refiner),
        page.document.text,
        deadline,
    )
    if extraction and asker.models.available and extraction.passages:
        await extraction.read(asker)
    return extraction.evidence() if extraction else None


class _Extraction:
    """The page is cut and ranked on creation, which happens in a thread."""

    def __init__(
        self,
        page: Page,
        facets: list[str],
        models: Models,
        allowance: int,
        refiner: Refiner | None,
    ) -> None:
        self.page, self.facets, self.is_thorough = page, facets, allowance == UNLIMITED
        self.passages = cut_passages(page.document.text)
        self.passages += _byline(page.document, len(self.passages) + 1)
        self.ranker = Ranker(self.passages, refiner=refiner)
        self.closest = self.ranker.closest("|".join(facets), brief=True)
        self.lines = {facet: closest_lines(self.ranker, facet) for facet in facets}
        self.sections = {facet: section_named(self.passages, facet) for facet in facets}
        best_first = [self.passages[at] for at in self.ranker.ranked("|".join(facets))]
        self.order = ReadingOrder(self.passages, best_first, allowance)
        overhead = len(templates.load("extract")) + sum(map(len, facets)) + 300
        self.part_chars = min(LONGEST_PART, models.input_chars - overhead)
        self.findings: list[Findings] = []
        self.exchanges: list[Exchange] = []
        self.reason = None if models.available else NO_MODEL  # why the model did not finish

    @property
    def open(self) -> list[str]:
        """The facets with no answer, or with one that the model says goes on elsewhere."""
        partly = {facet for found in self.findings for facet in found.partly}
        settled = {match.facet for match in _confirmed(self.findings)} - partly
        return [facet for facet in self.facets if facet not in settled]

    async def read(self, asker: Asker) -> None:
        passages, facets = self.order.first_look(len(self.facets), self.part_chars), self.facets
        wave = WIDEST_WAVE if self.is_thorough else PART_CHARS
        while passages and not self.reason:
            known = len(self.findings)
            async with anyio.create_task_group() as group:
                for part in parts_of(passages, prompt_size, self.part_chars):
                    group.start_soon(self._ask, asker, part, facets)
            new = _confirmed(self.findings[known:])
            wanted = set(self.facets if self.is_thorough else self.open)
            passages = self.order.beside(match.passage for match in new)
            followed = {match.facet for match in new} if passages else set()
            if any(exchange.rejected for exchange in self.exchanges):
                wave = WIDEST_WAVE  # a model that errs is unlikely to settle it in the next part
            if wanted:
                passages += self.order.next_best(wave)
                wave = min(2 * wave, WIDEST_WAVE)
            facets = [facet for facet in self.facets if facet in wanted | followed]

    async def _ask(self, asker: Asker, part: list[Passage], facets: list[str]) -> None:
        def about(passages: Sequence[Passage]) -> Question[Findings]:
            self.exchanges.append(exchange := Exchange(facets, passages, self.page.url))
            return exchange.question(self.page.document.title)

        async for found in asker.ask_in_parts(part, about):
            if isinstance(found, Fallback):
                self.reason = self.reason or found.reason
                return
            self.findings.append(found)

    def evidence(self) -> Evidence:
        found = self.findings
        seen = {number for findings in found for number in findings.read}
        read = sum(len(passage.text) for passage in self.passages if passage.number in seen)
        unclear = any(findings.unclear for findings in found)
        answered = {match.facet for match in _confirmed(found)}
        doubted = [facet for facet in self.facets if facet in answered and self._doubts(facet)]
        unjudged = [
            f for f in self.facets if f in doubted or (f not in answered and (unclear or not seen))
        ]
        is_unfinished = bool(self.open) or self.is_thorough
        types = Counter(findings.page_type for findings in found if findings.page_type)
        if unjudged != self.facets:
            self.closest = self.ranker.closest("|".join(unjudged), brief=True)
        return Evidence(
            self.facets,
            matches=[
                self._placed(match)
                for facet in self.facets
                for match in self._matches(facet, is_judged=facet not in unjudged)
            ],
            contradictions=[c for f in found for c in f.contradictions][:MAX_SIGNALS],
            terms=list(dict.fromkeys(term for f in found for term in f.terms))[:MAX_SIGNALS],
            links=list(dict.fromkeys(link for f in found for link in f.links))[:MAX_SIGNALS],
            page_type=max(types, key=types.__getitem__, default=None),
            share_read=read / max(sum(len(passage.text) for passage in self.passages), 1),
            rejected=sum(exchange.rejected for exchange in self.exchanges),
            local_reason=self.reason if is_unfinished else None,
            unclear=unclear,
            over_allowance=is_unfinished and not (self.order.is_done or self.reason),
            crowded=[facet for facet in self.facets if self._is_crowded(facet)],
            unjudged=unjudged,
            doubted=doubted,
            closest=self.closest,
            lines={facet: self.lines[facet] for facet in unjudged},
            sections=list(dict.fromkeys(filter(None, map(self.sections.get, unjudged)))),
        )

    def _doubts(self, facet: str) -> bool:
        """Whether the model's answer looks like a guess, which must not hide the closest passages.

        A weak model repeats itself, or takes the first passage that it sees.
        """
        if any(f.stutters and facet in (m.facet for m in f.matches) for f in self.findings):
            return True
        if facet in self.closest.weak or facet in self.closest.missing:
            return False
        pointed = {m.passage.number - 1 for m in _confirmed(self.findings) if m.facet == facet}
        ranked = self.ranker.ranked(facet)
        if len(self.passages) < FEW_PASSAGES or not ranked:
            return False
        return 0 in pointed and pointed.isdisjoint(ranked[:LOCAL_MATCHES_PER_FACET])

    def _placed(self, match: Match) -> Match:
        link = link_to(match.passage, self.page.url, self.page.document.format)
        key = key_sentence(match.passage, f"{match.facet} {match.label or ''}")
        return replace(match, link=link, key_sentence=key)

    def _matches(self, facet: str, *, is_judged: bool) -> list[Match]:
        pointed = [match for f in self.findings for match in f.matches if match.facet == facet]
        matches = [match for match in pointed if match.confirmed]
        if not matches:
            matches = [*pointed[:LOCAL_MATCHES_PER_FACET], *self._stand_ins(facet, is_judged)]
        distinct: dict[str, Match] = {}
        for match in matches:
            distinct.setdefault(match.passage.text, match)
        return list(distinct.values())

    def _stand_ins(self, facet: str, is_judged: bool) -> list[Match]:
        """Against a model's clear "no", only a passage with all of the facet's words."""
        ranked = dict.fromkeys(each.passage for each in self.ranker.closest(facet).sentences)
        matches = [
            Match(facet, p, confirmed=False, faint=facet in self.closest.weak, by_model=False)
            for p in (self.passages[at] for at in list(ranked)[:LOCAL_MATCHES_PER_FACET])
            if not is_judged or all(occurs(word, p.text) for word in keywords(facet))
        ]
        return matches[:1] if is_judged else matches

    def _is_crowded(self, facet: str) -> bool:
        """Whether one answer had as many matches as the prompt allows."""
        counts = (
            len({m.passage for m in _confirmed([found]) if m.facet == facet and m.part == 1})
            for found in self.findings
        )
        return max(counts, default=0) >= MATCHES_ASKED_FOR


def _confirmed(findings: Sequence[Findings]) -> list[Match]:
    return [match for found in findings for match in found.matches if match.confirmed]


def _byline(document: Document, number: int) -> list[Passage]:
    """The author and date are often only in the page's markup, and must be citable too."""
    facts = {"Author": document.author, "Publication date": document.published}
    text = "\n".join(f"{name}: {one_line(fact, 200)}" for name, fact in facts.items() if fact)
    return [Passage(number, 0, 0, text, ("Page metadata",), kind="byline")] if text else []
