"""Sort search results into tiers: by the model in parallel parts, and locally for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import anyio

from researchpack.llm import replies, templates
from researchpack.llm.ask import NO_MODEL, Asker, Fallback, Question, parts_of
from researchpack.llm.models import Models
from researchpack.llm.types import Schema
from researchpack.passages.bm25 import WordRanker
from researchpack.research.hit_list import Listing, entry
from researchpack.research.schemas import array, number_among, record, text
from researchpack.research.synthesis import Synthesis, Synthesiser
from researchpack.search.fusion import Ranked
from researchpack.verify.claims import is_supported

Tier = Literal["high", "maybe", "other"]
TIERS: tuple[Tier, ...] = ("high", "maybe", "other")

JUDGED_BY_RANK = 100
JUDGED_BY_WORDS = 50  # of those ranked lower, the closest to what is wanted
RESULTS_A_PART = 10  # a model's time goes into writing, so many short answers beat a long one
SUMMARISED = 30
LOCAL_HIGH, LOCAL_MAYBE = 10, 25  # results in each tier at most
LOCAL_HIGH_SHARE, LOCAL_MAYBE_SHARE = 0.6, 0.25  # of the best score


@dataclass(frozen=True)
class Judgement:
    tier: Tier
    reason: str = ""
    by_model: bool = False


@dataclass
class Classification:
    judgements: dict[int, Judgement]  # by rank, for every result
    synthesis: Synthesis = field(default_factory=Synthesis)
    rejected: int = 0  # claims of the model that the results do not bear out
    local_reason: str | None = None  # why the model did less than it was asked

    @property
    def judged_by_model(self) -> int:
        return sum(judgement.by_model for judgement in self.judgements.values())


async def classify(
    results: Sequence[Ranked],
    extract: str,
    queries: Sequence[str],
    models: Models,
    deadline: float,
) -> Classification:
    """Never fails for the model's sake: each result that it leaves unjudged keeps a local tier."""
    ranker = WordRanker([" ".join((r.title, *r.snippets, r.url)) for r in results])
    closeness = dict(zip((r.rank for r in results), ranker.closeness(extract), strict=True))
    # Fusion's rank says what engines trust; closeness says what fits the need. Both count.
    promising = sorted(results, key=lambda r: -closeness[r.rank] - 5 / (r.rank + 10))
    outcome = Classification(_local_tiers(promising, closeness))
    if not (results and models.available):
        outcome.local_reason = NO_MODEL if results else None
        return outcome
    asker = Asker(models, "classifier", deadline)

    def about(part: Sequence[Ranked]) -> Question[tuple[dict[int, Judgement], int]]:
        listing = Listing(part)
        parse = partial(_parse_tiers, listing=listing)
        tokens = 200 + 30 * len(part)
        return Question("classify", listing.question(extract), parse, tokens, _schema(listing))

    async def judge(part: Sequence[Ranked]) -> None:
        async for answer in asker.ask_in_parts(part, about):
            if not isinstance(answer, Fallback):
                judgements, rejected = answer
                outcome.judgements.update(judgements)
                outcome.rejected += rejected

    top = {result.rank for result in results[:JUDGED_BY_RANK]}
    lower = [result for result in promising if result.rank not in top][:JUDGED_BY_WORDS]
    room = models.input_chars - len(templates.load("classify")) - len(extract) - 100
    parts = parts_of(
        [*results[:JUDGED_BY_RANK], *lower],
        lambda result: max(len(entry(result)) + 1, room // RESULTS_A_PART),
        room,
    )
    synthesiser = Synthesiser(promising[:SUMMARISED], extract, queries, asker)
    async with anyio.create_task_group() as group:
        # In order of worth, for a server that takes one request at a time.
        group.start_soon(judge, parts[0])
        group.start_soon(synthesiser.summarise)
        group.start_soon(synthesiser.find_gaps)
        for part in parts[1:]:
            group.start_soon(judge, part)
    outcome.synthesis = synthesiser.synthesis
    outcome.rejected += synthesiser.rejected
    outcome.local_reason = asker.reason
    return outcome


def _local_tiers(promising: Sequence[Ranked], closeness: dict[int, float]) -> dict[int, Judgement]:
    judgements = {}
    for place, result in enumerate(promising):
        tier: Tier = "other"
        if place < LOCAL_HIGH and closeness[result.rank] >= LOCAL_HIGH_SHARE:
            tier = "high"
        elif place < LOCAL_HIGH + LOCAL_MAYBE and closeness[result.rank] >= LOCAL_MAYBE_SHARE:
            tier = "maybe"
        elif min(place + 1, result.rank) <= LOCAL_HIGH:
            tier = "maybe"  # it may say the same in other words
        judgements[result.rank] = Judgement(tier)
    return judgements


def _schema(listing: Listing) -> Schema:
    reasons = record({}, **{str(rank): text(80) for rank in listing.results})
    others = array(number_among(listing.results), len(listing.results))
    return record({"high": reasons, "maybe": reasons, "other": others})


def _parse_tiers(reply: str, listing: Listing) -> tuple[dict[int, Judgement], int]:
    """The judgements of listed results, and a count of the claims that had to go."""
    answer = replies.find_object(reply, *TIERS)
    judgements: dict[int, Judgement] = {}
    rejected = 0
    for tier in TIERS:
        for rank, reason in _ranks_and_reasons(answer.get(tier)):
            if rank not in listing.results:
                rejected += 1
                continue
            if not is_supported(reason, listing.text_of([rank])):
                rejected, reason = rejected + 1, ""
            judgements.setdefault(rank, Judgement(tier, reason, by_model=True))
    if not judgements:
        raise ValueError("the model judged none of the results")
    return judgements, rejected


def _ranks_and_reasons(tier: object) -> list[tuple[int, str]]:
    """From `{"3": "why"}` as asked, or the `[3]` or `[{"3": "why"}]` that models also send."""
    pairs: list[tuple[object, object]] = []
    for item in replies.items_of(tier):
        fields = replies.fields_of(item)
        if number := fields.get("number", fields.get("rank")):
            pairs.append((number, fields.get("why", fields.get("reason"))))
        else:
            pairs += fields.items() or [(item, None)]
    return [
        (rank, replies.text_of(reason, 80))
        for number, reason in pairs
        for rank in replies.integers_of(number)
    ]
