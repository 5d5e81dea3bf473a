"""Has the model write a section from numbered quotes, and keeps only what they bear out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from researchpack.inquiry.records import Statement, Written
from researchpack.llm import replies
from researchpack.llm.ask import Asker, Fallback, Question, fenced
from researchpack.logs.entries import Entry
from researchpack.passages.cut import sentences
from researchpack.research.schemas import array, record, text
from researchpack.text.escape import one_line
from researchpack.text.markdown import CODE, LINK, urls_in
from researchpack.text.urls import host_of
from researchpack.text.words import normalise, words
from researchpack.verify.citing import ABBREVIATION, cited_numbers, with_citations_inside
from researchpack.verify.claims import is_about, is_supported
from researchpack.verify.numbers import has_numbers_of

TOKENS_A_WORD = 2  # with room for citations, and for languages that take more than English
MOST_PARAGRAPHS, MOST_REPAIRS = 6, 8

# Code comes first, so that `rows[1]` is no citation.
_CITATION = re.compile(rf"(?:{CODE})|\s*\[\^?(?P<numbers>\d{{1,6}}(?:\s*[,;–-]\s*\d{{1,6}})*)\]")
_ENDS_ABBREVIATED = re.compile(rf"{ABBREVIATION}$")
_LAYOUT = re.compile(r"^(?:[-*•]|\d{1,2}[.)]|#{1,6})\s+|\*\*(?=\w)(?<!\w\*\*)|(?<=\S)\*\*(?!\w)")


@dataclass(frozen=True)
class Assignment:
    gap: int
    question: str
    whole_question: str
    findings: dict[int, Entry]  # by their numbers in the log, best first
    words: int
    cautions: dict[int, str]  # by finding: its date, and how far it can be trusted


class _Prose(NamedTuple):
    paragraphs: list[list[str]]
    missing: str


async def write(assignment: Assignment, asker: Asker) -> Written | Fallback:
    writer = _Drafter(assignment)
    numbers = list(assignment.findings)
    draft = await anext(asker.ask_in_parts(numbers, writer.draft))
    if isinstance(draft, Fallback):
        return draft
    checked = {each: writer.checked(each) for paragraph in draft.paragraphs for each in paragraph}
    faulty = [each for each, statement in checked.items() if not statement]
    if faulty:
        mended = await asker.ask(writer.repair(faulty[:MOST_REPAIRS]))
        for number, sentence in ({} if isinstance(mended, Fallback) else mended).items():
            checked[faulty[number - 1]] = writer.checked(sentence)
    removed = sum(not checked[each] for each in faulty)
    # Each is taken once, so that a model which repeats itself is not printed twice.
    kept = (
        tuple(filter(None, (checked.pop(each, None) for each in part))) for part in draft.paragraphs
    )
    paragraphs = tuple(filter(None, kept))
    missing = draft.missing if writer.is_safe_remark(draft.missing) else ""
    return Written(
        assignment.gap, tuple(numbers), paragraphs, len(faulty) - removed, removed, missing
    )


class _Drafter:
    """The model knows the findings by small numbers, from 1."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._shown: dict[int, int] = {}

    def draft(self, findings: Sequence[int]) -> Question[_Prose]:
        self._shown = dict(enumerate(findings, 1))
        job = self._assignment
        context = f"The whole report answers: {one_line(job.whole_question)}\n" if job.gap else ""
        prompt = (
            f"{self._quotes(list(self._shown))}\n\n{context}"
            f"Write at most {job.words} words.\nQuestion: {one_line(job.question)}"
        )
        schema = record(
            {"paragraphs": array(text(12 * job.words), MOST_PARAGRAPHS)}, missing=text(200)
        )
        return Question(
            "research/write", prompt, _draft_in, 100 + TOKENS_A_WORD * job.words, schema
        )

    def repair(self, faulty: Sequence[str]) -> Question[dict[int, str]]:
        def parse(reply: str) -> dict[int, str]:
            answer = replies.items_of(replies.find_object(reply, "sentences")["sentences"])
            if len(answer) != len(faulty):
                return {}  # which is which cannot be told
            texts = (replies.text_of(each, 2000) for each in answer)
            return {n: each for n, each in enumerate(texts, 1) if len(list(_sentences(each))) == 1}

        cited = [[n for n in _cited(each) if n in self._shown] for each in faulty]
        needed = sorted({n for each in cited for n in each} if all(cited) else self._shown)
        listed = "\n".join(f"{number}. {each}" for number, each in enumerate(faulty, 1))
        prompt = f"{self._quotes(needed)}\n\nSentences:\n{listed}"
        schema = record({"sentences": array(text(1000), len(faulty), len(faulty))})
        return Question("research/repair", prompt, parse, 100 + len(listed) // 2, schema)

    def checked(self, sentence: str) -> Statement | None:
        """None unless it cites real quotes that have its figures, quotations and addresses."""
        cited = _cited(sentence)
        if not cited or not all(number in self._shown for number in cited):
            return None
        source = "\n".join(map(self._quote, cited))
        claim = _CITATION.sub(lambda found: "" if found["numbers"] else found[0], sentence).strip()
        targets = {found["url"] for found in LINK.finditer(claim)}
        if not (
            words(claim)
            and targets <= urls_in(source)
            and is_supported(claim.replace("()`", "`"), source)  # `run()` names any `run`
            and is_about(claim, f"{source}\n{self._assignment.question}")
        ):
            return None
        return Statement(LINK.sub(r"\g<text>", claim), tuple(self._shown[n] for n in cited))

    def is_safe_remark(self, remark: str) -> bool:
        """It cites nothing, so it may have no link, and only the question's figures."""
        asked = f"{self._assignment.question} {self._assignment.whole_question}"
        is_empty = normalise(remark).strip() in ("none", "nothing", "n a")
        return not (is_empty or urls_in(remark) or "](" in remark) and has_numbers_of(remark, asked)

    def _quotes(self, numbers: Sequence[int]) -> str:
        return fenced(f"[{number}] {self._quote(number)}" for number in numbers)

    def _quote(self, number: int) -> str:
        finding = self._shown[number]
        entry = self._assignment.findings[finding]
        assert entry.quote
        source = entry.sources[0]
        place = one_line(entry.quote.place, 120)
        about = (one_line(source.title, 80), place, self._assignment.cautions.get(finding))
        return (
            f"({'; '.join(filter(None, about)) or host_of(source.url)})\n{entry.quote.in_sentence}"
        )


def _draft_in(reply: str) -> _Prose:
    """Small models may leave the JSON out, and any model may be cut off inside a paragraph."""
    answer: replies.Fields
    if "{" not in reply[:200] and _cited(reply):
        answer = {"paragraphs": reply.split("\n\n")}
    elif not (answer := replies.find_object(reply, "paragraphs")).whole:
        answer = replies.find_object(reply + '"]}', "paragraphs")
    texts = replies.texts_of(answer["paragraphs"], 20_000)[: 2 * MOST_PARAGRAPHS]
    return _Prose(
        [list(_sentences(each)) for each in texts], replies.text_of(answer.get("missing"))
    )


def _sentences(paragraph: str) -> Iterator[str]:
    """Each with its citations, also where those follow its full stop."""
    paragraph = with_citations_inside(_LAYOUT.sub("", paragraph))
    begun = ""
    for start, end in sentences(paragraph):
        begun = f"{begun} {paragraph[start:end].strip()}".strip()
        if not (_ENDS_ABBREVIATED.search(begun) or begun.count("`") % 2):
            yield begun
            begun = ""
    if begun:
        yield begun


def _cited(sentence: str) -> list[int]:
    return cited_numbers(",".join(found["numbers"] or "" for found in _CITATION.finditer(sentence)))
