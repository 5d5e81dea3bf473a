"""The loop. Each step is in the log before the next starts, so any process can go on from there."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest

import anyio

from researchpack.inquiry import following, planning
from researchpack.inquiry.limits import SETBACKS, reason_of
from researchpack.inquiry.planning import SearchLead
from researchpack.inquiry.records import Ended, Pass, Planned, Stopped, Task, Written
from researchpack.inquiry.sources import Finder
from researchpack.inquiry.state import Journal, Standing, SubQuestion
from researchpack.inquiry.tasks import TaskRunner
from researchpack.inquiry.warming import warm_up
from researchpack.inquiry.writing import TOKENS_A_WORD, Assignment, write
from researchpack.llm.ask import NO_MODEL, Asker, Fallback
from researchpack.llm.budget import FEWEST_CHARS, OVER_BUDGET
from researchpack.llm.models import Models
from researchpack.logs.entries import Entry
from researchpack.passages.rank import Refiner
from researchpack.text.escape import link
from researchpack.text.size import weigh

LOOK_CHARS, LEAST_LOOK_CHARS = 9000, 1500  # of passages, in one prompt
PROMPT_TOKENS = 1200  # that a request holds for its instructions and its answer
ANSWER_WORDS, SECTION_WORDS, LEAST_WORDS = 100, 350, 40
WRITING_CHARS = 8000  # of quotes, in one prompt


class Loop:
    def __init__(
        self,
        journal: Journal,
        finder: Finder,
        models: Models,
        refiner: Callable[[], Refiner | None],
    ) -> None:
        self._journal, self._standing, self._models = journal, journal.standing, models
        self._tokens = journal.meter.tokens
        self._planner = Asker(models, "planner", math.inf, self._tokens)
        extractor = Asker(models, "extractor", math.inf, self._tokens)
        self._runner = TaskRunner(journal, finder, extractor, refiner)
        self._outage = self._unwritten = ""

    async def run(self) -> None:
        standing = self._standing
        if is_done(standing, self._models):
            return
        self._models.warm_up()
        if not standing.passes:
            await self._plan()
        await self._work()
        while not (standing.stopped or self._outage):
            if reason := await self._next_pass():
                await self._journal.add(Entry("step", f"Stopped: {reason}."), Stopped(reason))
            else:
                await self._work()
        if self._models.available and not self._outage:
            await self._write()
        text = f"Interrupted: {self._outage}." if self._outage else "The report is ready."
        await self._journal.add(Entry("step", text), Ended(self._outage, self._unwritten))

    async def _plan(self) -> None:
        """It joins the agent's own gaps, and replaces a plan that was cut short while stored."""
        standing = self._standing
        async with anyio.create_task_group() as meanwhile:
            meanwhile.start_soon(warm_up)
            leads = await self._planner.ask(planning.plan(standing))
            meanwhile.cancel_scope.cancel()
        if isinstance(leads, Fallback):
            leads = following.first_leads(standing.log.question, standing.limits.planned)
        old, gaps = [gap for gap in standing.parts if standing.log.entries[gap].state], [0]
        for lead in leads:
            entry = Entry("gap", lead.question, revises=old.pop() if old else 0)
            gaps.append(await self._journal.add(entry, Planned(lead.queries, gaps[lead.after])))
        parts = standing.parts.values()
        await self._begin([_first_lead(part) for part in parts if not part.plan.after])

    async def _next_pass(self) -> str:
        """Begins one, or says why not."""
        standing = self._standing
        parts = standing.parts.values()
        # What the agent has added is searched for, however many passes there have been.
        added = [_first_lead(part) for part in parts if not (part.efforts or part.plan.after)]
        if reason := self._journal.meter.exhausted or ("" if added else self._why_stop()):
            return reason
        leads = added or await self._leads()
        return "" if await self._begin(leads) or self._outage else "nothing was left to look for"

    def _why_stop(self) -> str:
        standing = self._standing
        parts = standing.parts.values()
        if standing.options.depth == "quick" and all(part.confirmed for part in parts):
            return "every sub-question had evidence"
        if standing.passes >= standing.limits.passes:
            return f"the limit of {standing.limits.passes} passes was reached"
        is_fruitful = any(n > standing.pass_began for part in parts for n in part.evidence)
        if standing.passes > 1 and not is_fruitful and all(part.efforts for part in parts):
            return "the last pass added nothing"
        if self._models.available and self._tokens.left < 2 * PROMPT_TOKENS:
            return OVER_BUDGET
        return ""

    async def _leads(self) -> list[SearchLead]:
        leads = await self._planner.ask(planning.review(self._standing))
        if isinstance(leads, Fallback):
            return [] if self._note(reason_of(leads)) else following.next_leads(self._standing)
        parts, led = self._standing.parts.values(), {lead.gap for lead in leads}
        return leads + [_first_lead(p) for p in parts if not p.efforts and p.gap not in led]

    async def _begin(self, leads: Sequence[SearchLead]) -> bool:
        standing, tasks = self._standing, dict[int, Task]()
        for lead in leads:
            worded = {part.question.casefold(): gap for gap, part in standing.parts.items()}
            gap = lead.gap or worded.get(lead.question.casefold())
            if not gap and len(standing.parts) < standing.limits.parts:
                gap = await self._journal.add(Entry("gap", lead.question), Planned(lead.queries))
            if part := standing.parts.get(gap or 0):
                queries = tuple(query for query in lead.queries if query not in part.queries)
                if (links := following.unread_links(part)) or queries:
                    tasks.setdefault(part.gap, Task(part.gap, lead.question, queries, links))
        if tasks:
            listed = "".join(f"\n- #{gap}: {task.question}" for gap, task in tasks.items())
            entry = Entry("step", f"Pass {standing.passes + 1}:{listed}")
            await self._journal.add(entry, Pass(tuple(tasks.values())))
        return bool(tasks)

    async def _work(self) -> None:
        """Each unfinished task runs its own pipeline."""
        parts = [part for part in self._standing.parts.values() if _is_due(part, self._models)]
        share = self._tokens.left // max(len(parts), 1) - PROMPT_TOKENS
        most = min(LOOK_CHARS, self._models.input_chars - 2500)
        look_chars = max(min(most, share * FEWEST_CHARS), LEAST_LOOK_CHARS)
        async with anyio.create_task_group() as tasks:
            for part in parts:
                tasks.start_soon(self._runner.run, part, look_chars)
        self._note(self._runner.outage)
        for verdict in (part.verdicts[-1] for part in parts if part.verdicts):
            self._note(verdict.unjudged)

    def _note(self, reason: str) -> bool:
        """Whether it is an outage, after which the work waits to be called again."""
        if is_outage := reason not in ("", NO_MODEL, *SETBACKS):
            self._outage = self._outage or reason
        return is_outage

    async def _write(self) -> None:
        standing = self._standing
        self._tokens.kept_back = 0
        parts = [part for part in standing.parts.values() if part.confirmed]
        turns = zip_longest(standing.loose, *(part.confirmed for part in parts))
        everything = [number for turn in turns for number in turn if number]
        if not everything:
            return
        words = min(SECTION_WORDS, (standing.limits.words - ANSWER_WORDS) // max(len(parts), 1))
        jobs = [(0, standing.log.question, everything, ANSWER_WORDS if len(parts) > 1 else words)]
        if len(parts) > 1:
            jobs += [(part.gap, part.question, part.confirmed, words) for part in parts]
        jobs = [job for job in jobs if not _is_written(standing.written.get(job[0]), job[2])]
        share = self._tokens.left // max(len(jobs), 1)
        async with anyio.create_task_group() as tasks:
            for job in jobs:
                tasks.start_soon(self._write_section, *job, share)

    async def _write_section(
        self, gap: int, question: str, evidence: list[int], words: int, tokens: int
    ) -> None:
        standing = self._standing
        words = max(min(words, tokens // (4 * TOKENS_A_WORD)), LEAST_WORDS)
        affordable = (tokens - TOKENS_A_WORD * words - PROMPT_TOKENS // 2) * FEWEST_CHARS
        room = min(WRITING_CHARS, self._models.input_chars - 2500, affordable)
        findings, cautions = dict[int, Entry](), {}
        for number in evidence:
            entry = standing.log.entries[number]
            size = weigh(entry.quote.in_sentence if entry.quote else "") + 150
            if size <= room or not findings:
                findings[number], room = entry, room - size
            if pointed := standing.pointed.get(number):
                cautions[number] = ", ".join(filter(None, (pointed.date, pointed.tag)))
        assignment = Assignment(gap, question, standing.log.question, findings, words, cautions)
        section = await write(assignment, self._planner)
        if isinstance(section, Fallback):
            self._unwritten = reason_of(section)
            self._note(self._unwritten)
            return
        marks = {n: link(f"#{n}", entry.sources[0].url) for n, entry in findings.items()}
        text = "\n\n".join(
            " ".join(f"{s.text} ({', '.join(marks[n] for n in s.quotes)})" for s in paragraph)
            for paragraph in section.paragraphs
        )
        entry = Entry("step", f"Section on #{gap}: {text or 'nothing passed the checks.'}")
        if text and not gap:
            older = [n for n, each in standing.log.current("conclusion").items() if each.state]
            entry = Entry("conclusion", text, revises=max(older, default=0))
        await self._journal.add(entry, replace(section, evidence=tuple(evidence)))


def is_done(standing: Standing, models: Models) -> bool:
    """A dossier is not, once there is a model to judge its pages and write."""
    is_due = any(_is_due(part, models) for part in standing.parts.values())
    return bool(standing.ended and not standing.ended.outage and not is_due)


def _is_due(part: SubQuestion, models: Models) -> bool:
    if not part.efforts:
        return False
    verdict = part.efforts[-1].judged
    return not verdict or (models.available and verdict.unjudged not in ("", *SETBACKS))


def _is_written(section: Written | None, evidence: list[int]) -> bool:
    return section is not None and section.evidence == tuple(evidence)


def _first_lead(part: SubQuestion) -> SearchLead:
    return SearchLead(part.question, part.plan.queries, gap=part.gap)
