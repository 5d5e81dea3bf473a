"""Has a model say whether a source supports a statement, by pointing at a passage."""

from collections.abc import Sequence
from functools import partial

import anyio

from researchpack.drafts.examine import Examined, is_bare
from researchpack.drafts.types import DraftStatement
from researchpack.llm.ask import Asker, Fallback, Question, fenced, parts_of
from researchpack.llm.replies import choice_of, fields_of, find_object, integers_of, items_of
from researchpack.passages.cut import Passage
from researchpack.research import schemas
from researchpack.text.escape import one_line
from researchpack.text.markdown import without_links

JUDGEMENTS = ("supports", "contradicts", "neither")
CLAIMS_AT_ONCE = 6
LONGEST_CLAIM = 1500

Case = tuple[DraftStatement, Examined]
Ruling = tuple[Examined, str, list[Passage]]


async def judge(cases: Sequence[Case], asker: Asker) -> None:
    """Notes each judgement in its `Examined`. The asker knows why any is missing."""

    async def ask(part: list[Case]) -> None:
        async for answer in asker.ask_in_parts(part, _question):
            if isinstance(answer, Fallback):
                continue
            for examined, judgement, passages in answer:
                examined.judgement, examined.pointed_at = judgement, passages

    await anyio.amap(ask, parts_of(filter(_is_open, cases), lambda _: 1, CLAIMS_AT_ONCE))


def _is_open(case: Case) -> bool:
    statement, examined = case
    is_settled = examined.copied or (examined.is_whole and is_bare(statement))
    return bool(examined.passages) and not is_settled


def _question(cases: Sequence[Case]) -> Question[list[Ruling]]:
    passages = {p.number: p for _, examined in cases for p in examined.passages}
    listed = (f"[{n}] {without_links(passages[n].in_context)}" for n in sorted(passages))
    claims = (f"{n}. {one_line(s.text, LONGEST_CLAIM)}" for n, (s, _) in enumerate(cases, 1))
    ruling = {
        "c": schemas.number_among(range(1, len(cases) + 1)),
        "p": schemas.array(schemas.number_among(passages), 3),
        "verdict": schemas.word_among(JUDGEMENTS),
    }
    return Question(
        "citations",
        "\n".join([fenced(listed), "Claims:", *claims]),
        partial(_rulings, cases, passages),
        max_tokens=100 + 50 * len(cases),
        schema=schemas.record({"claims": schemas.array(schemas.record(ruling), len(cases), 1)}),
    )


def _rulings(cases: Sequence[Case], passages: dict[int, Passage], reply: str) -> list[Ruling]:
    """A verdict counts only with a passage that the model was shown."""
    rulings = []
    for fields in map(fields_of, items_of(find_object(reply, "claims")["claims"])):
        judgement = choice_of(fields.get("verdict"), JUDGEMENTS)
        pointed = [passages[n] for n in integers_of(fields.get("p")) if n in passages][:3]
        for number in integers_of(fields.get("c")):
            if judgement and 1 <= number <= len(cases) and (pointed or judgement == "neither"):
                rulings.append((cases[number - 1][1], judgement, pointed))
    return rulings
