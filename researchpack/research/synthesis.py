"""The model's summary of search results and its next searches, checked against those results."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from researchpack.llm import replies, templates
from researchpack.llm.ask import Asker, Question, parts_of
from researchpack.passages.cut import sentences
from researchpack.research import schemas
from researchpack.research.hit_list import Listing, entry
from researchpack.search.fusion import Ranked
from researchpack.text.markdown import urls_in
from researchpack.text.words import fold
from researchpack.verify.citing import with_citations_inside
from researchpack.verify.claims import is_about, is_supported

MAX_GAPS, MAX_FOLLOW_UPS = 5, 8
QUERIES_SHOWN_CHARS = 1500

_CITATION = re.compile(r" ?\[\d[\d, ]{0,60}\]")
_COUNTS_RESULTS = re.compile("result|source|site|page|snippet", re.I)

_GAP_ID = schemas.number_among(range(1, MAX_GAPS + 1))
_GAP = schemas.record({"id": _GAP_ID, "text": schemas.text(160)})
_FOLLOW_UP = schemas.record({"query": schemas.text(200), "gap": _GAP_ID, "why": schemas.text(60)})
_SCHEMAS = {
    "summarise": schemas.record(
        {
            "title": schemas.text(120),
            "summary": schemas.text(1200),
            "confidence": schemas.word_among(("medium", "low")),
            "reason": schemas.text(120),
        }
    ),
    "gaps": schemas.record(
        {
            "gaps": schemas.array(_GAP, MAX_GAPS),
            "queries": schemas.array(_FOLLOW_UP, MAX_FOLLOW_UPS),
        }
    ),
}


@dataclass(frozen=True)
class FollowUp:
    query: str
    reason: str = ""
    gap: int | None = None


@dataclass
class Synthesis:
    title: str = ""
    summary: str = ""  # cites results as [rank]
    confidence: str | None = None  # medium or low: snippets never earn more
    confidence_reason: str = ""
    gaps: dict[int, str] = field(default_factory=dict)
    follow_ups: list[FollowUp] = field(default_factory=list)

    @property
    def cited(self) -> list[int]:
        return replies.integers_of(_CITATION.findall(self.summary))


class Synthesiser:
    """Fills `synthesis` from two requests that can run beside each other and the classifier's."""

    def __init__(
        self, results: Sequence[Ranked], extract: str, queries: Sequence[str], asker: Asker
    ) -> None:
        self._results, self._asker = results, asker
        self._extract, self._queries = extract, queries
        self.synthesis = Synthesis()
        self.rejected = 0

    async def summarise(self) -> None:
        await self._ask("summarise", self._take_summary)

    async def find_gaps(self) -> None:
        limit = min(QUERIES_SHOWN_CHARS, self._asker.models.input_chars // 8)
        run = replies.text_of(" ; ".join(self._queries), limit)
        await self._ask("gaps", self._take_gaps, f"Already run: {run}")

    async def _ask(self, template: str, take: Callable[[str, Listing], None], *more: str) -> None:
        """About as many of the best results as fit one prompt."""

        def about(results: Sequence[Ranked]) -> Question[None]:
            listing = Listing(results)
            text = listing.question(self._extract, *more)
            return Question(template, text, lambda r: take(r, listing), 700, _SCHEMAS[template])

        room = self._asker.models.input_chars - len(templates.load(template) + about([]).text)
        shown = parts_of(self._results, lambda result: len(entry(result)) + 1, room)[0]
        await anext(self._asker.ask_in_parts(shown, about))

    def _take_summary(self, reply: str, listing: Listing) -> None:
        answer = replies.find_object(reply, "summary")
        written = " ".join(replies.texts_of(answer["summary"], 1200)[:6])
        if not written:
            raise ValueError("the model wrote no summary")
        checked = (self._checked(statement, listing) for statement in _statements(written))
        self.synthesis.summary = " ".join(filter(None, checked))
        known = f"{listing.text_of(listing.results)}\n{self._extract}"
        title, reason = (replies.text_of(answer.get(name), 120) for name in ("title", "reason"))
        self.synthesis.title = title if is_supported(title, known) else ""
        if not self.synthesis.summary:
            return
        if confidence := replies.choice_of(answer.get("confidence"), ("high", "medium", "low")):
            self.synthesis.confidence = "low" if confidence == "low" else "medium"
            reason = _CITATION.sub("", reason)
            if _COUNTS_RESULTS.search(reason):
                known += "".join(f"\n{count}" for count in range(len(listing.results) + 1))
            if urls_in(reason) or not is_supported(reason, known):
                self.rejected, reason = self.rejected + 1, ""
            self.synthesis.confidence_reason = reason

    def _checked(self, sentence: str, listing: Listing) -> str | None:
        """The sentence with only real citations, if it has any and those results bear it out."""
        cited = replies.integers_of(_CITATION.findall(sentence))
        real = [rank for rank in cited if rank in listing.results]
        claim, source = _CITATION.sub("", sentence), listing.text_of(real)
        topic = f"{source}\n{self._extract}"
        on_topic = all(is_about(claim[start:end], topic) for start, end in sentences(claim))
        if not (real and on_topic and is_supported(claim, source)):
            self.rejected += 1
            return None
        self.rejected += len(cited) - len(real)

        def only_real(citation: re.Match[str]) -> str:
            ranks = [f"[{rank}]" for rank in replies.integers_of(citation[0]) if rank in real]
            return citation[0].partition("[")[0] + "".join(ranks) if ranks else ""

        return _CITATION.sub(only_real, sentence)

    def _take_gaps(self, reply: str, _: Listing) -> None:
        answer = replies.find_object(reply, "gaps", "queries")
        gaps: dict[int, str] = {}
        for position, item in enumerate(replies.items_of(answer.get("gaps"))[:MAX_GAPS], 1):
            gap = replies.fields_of(item)
            if text := _remark(gap.get("text", item)):
                gaps.setdefault([*replies.integers_of(gap.get("id")), position][0], text)
        tried = {fold(" ".join(query.split())) for query in self._queries}
        follow_ups = []
        for item in replies.items_of(answer.get("queries")):
            query, details = replies.query_of(item), replies.fields_of(item)
            if query and fold(query) not in tried:
                tried.add(fold(query))
                closes = (n for n in replies.integers_of(details.get("gap")) if n in gaps)
                follow_ups.append(FollowUp(query, _remark(details.get("why")), next(closes, None)))
        self.synthesis.gaps, self.synthesis.follow_ups = gaps, follow_ups[:MAX_FOLLOW_UPS]


def _statements(summary: str) -> Iterator[str]:
    """Runs of sentences, each up to the one whose citation covers them."""
    summary = with_citations_inside(summary)
    begun = 0
    for start, end in sentences(summary):
        if end == len(summary) or _CITATION.search(summary, start, end):
            yield summary[begun:end].strip()
            begun = end


def _remark(value: object) -> str:
    """Words about what is missing, which have no business citing or linking anything."""
    text = _CITATION.sub("", replies.text_of(value, 160))
    return "" if urls_in(text) else text
