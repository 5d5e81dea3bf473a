"""Asks the model for a plan, and after each pass for what to look for next."""

import re
from dataclasses import dataclass, replace
from datetime import date

from researchpack.inquiry.state import Standing, SubQuestion
from researchpack.llm import replies
from researchpack.llm.ask import Question, fenced
from researchpack.research.schemas import array, number_among, record, text
from researchpack.text.escape import one_line
from researchpack.text.size import head
from researchpack.verify.numbers import has_numbers_of

LONGEST_QUESTION, LONGEST_QUERY = 200, 150
NOTES_CHARS = 7000  # of what has been found, in a review's prompt
NOTES_A_PART = 3

_FIGURE = re.compile(r"(?<![\w/.-])[$€£]?\d(?:[\d.,]*\d)?%?(?![\w.-]?\w)")


@dataclass(frozen=True)
class SearchLead:
    """Something to look for."""

    question: str
    queries: tuple[str, ...] = ()
    gap: int = 0  # the sub-question that it goes on with; 0 for a new one
    after: int = 0  # in a plan, the place of the lead whose answer it needs, from 1


def plan(standing: Standing) -> Question[list[SearchLead]]:
    question, limits = standing.log.question, standing.limits
    searches = limits.searches // 2  # the rest are kept for later passes

    def parse(reply: str) -> list[SearchLead]:
        leads: list[SearchLead] = []
        for item in replies.items_of(replies.find_object(reply, "parts")["parts"]):
            fields = replies.fields_of(item) or {"question": item}
            if asked := _question_in(fields, question):
                after = [n for n in replies.integers_of(fields.get("after")) if 0 < n <= len(leads)]
                queries = _queries_in(fields, limits.queries) or (asked,)
                leads.append(SearchLead(asked, queries, after=max(after, default=0)))
        if not leads:
            raise ValueError("the plan is empty")
        del leads[limits.planned :]
        each = searches // len(leads)
        return [replace(lead, queries=lead.queries[:each]) for lead in leads]

    part = record(
        {"question": text(LONGEST_QUESTION), "queries": array(text(LONGEST_QUERY), limits.queries)},
        after=number_among(range(limits.planned)),
    )
    schema = record({"parts": array(part, limits.planned, 1)})
    bounds = f"{_bounds(standing, limits.planned)} Give no more than {searches} queries in all."
    prompt = f"{bounds}\nQuestion: {one_line(question)}"
    return Question("research/plan", prompt, parse, 100 + 100 * limits.planned, schema)


def review(standing: Standing) -> Question[list[SearchLead]]:
    parts = dict(enumerate(standing.parts.values(), 1))
    room = NOTES_CHARS // len(parts)
    notes = fenced(_notes(number, part, standing, room) for number, part in parts.items())
    known = f"{standing.log.question}\n{notes}"
    most = standing.limits.planned

    def parse(reply: str) -> list[SearchLead]:
        leads = []
        for item in replies.items_of(replies.find_object(reply, "next")["next"]):
            fields = replies.fields_of(item)
            named = [parts[n] for n in replies.integers_of(fields.get("part")) if n in parts]
            asked = _question_in(fields, known)
            queries = _queries_in(fields, standing.limits.queries)
            if named and queries:
                # A sub-question that has evidence keeps its wording, which heads that evidence.
                wording = named[0].question if named[0].confirmed else asked or named[0].question
                leads.append(SearchLead(wording, queries, gap=named[0].gap))
            elif asked:
                leads.append(SearchLead(asked, queries or (asked,)))
        return leads[:most]

    lead = record(
        {
            "part": number_among([0, *parts]),
            "question": text(LONGEST_QUESTION),
            "queries": array(text(LONGEST_QUERY), standing.limits.queries, 1),
        }
    )
    prompt = f"{notes}\n\n{_bounds(standing, most)}\nQuestion: {one_line(standing.log.question)}"
    schema = record({"next": array(lead, most)})
    return Question("research/review", prompt, parse, 100 + 80 * most, schema)


def _bounds(standing: Standing, parts: int) -> str:
    return (
        f"Today is {date.today()}. "
        f"Give at most {parts} sub-questions, with at most {standing.limits.queries} queries each."
    )


def _notes(number: int, part: SubQuestion, standing: Standing, room: int) -> str:
    lines = [f"[{number}] {part.question}"]
    if not part.efforts:
        return f"{lines[0]}\nNot searched yet."
    lines.append(f"Searched: {'; '.join(part.queries)}")
    findings = [standing.log.entries[n] for n in part.evidence[:NOTES_A_PART]]
    for entry in findings:
        quoted = one_line(entry.quote.text if entry.quote else "")
        label = f"{entry.text}: " if entry.closes else ""
        lines.append(f"Found: {label}{head(quoted, min(room // len(findings), 1000))}")
    if not findings:
        lines.append("Nothing found.")
    if terms := dict.fromkeys(term for verdict in part.verdicts for term in verdict.terms):
        lines.append(f"Terms met: {'; '.join(terms)}")
    return "\n".join(lines)


def _question_in(fields: replies.Fields, known: str) -> str:
    """It becomes a heading, so it holds no link, and no figure that the model made up."""
    asked = replies.query_of(fields.get("question"))
    return _FIGURE.sub(lambda found: found[0] if has_numbers_of(found[0], known) else "…", asked)


def _queries_in(fields: replies.Fields, most: int) -> tuple[str, ...]:
    queries = map(replies.query_of, replies.items_of(fields.get("queries")))
    return tuple(dict.fromkeys(filter(None, queries)))[:most]
