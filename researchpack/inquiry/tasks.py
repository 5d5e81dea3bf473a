"""One task's pipeline: search, read, look through the pages, and record each step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from researchpack.inquiry import dossier, following
from researchpack.inquiry.records import Disagreement, Judged, PagesRead, Pointed, Task
from researchpack.inquiry.sifting import Pick, Shortlist, Sifted, shortlist, sift
from researchpack.inquiry.sources import Finder, SourcePage
from researchpack.inquiry.state import Effort, Journal, SubQuestion
from researchpack.llm.ask import NO_MODEL, Asker
from researchpack.logs.entries import Entry, Mention
from researchpack.logs.findings import mention
from researchpack.passages.rank import Refiner
from researchpack.search.links import result_key
from researchpack.text.escape import one_line
from researchpack.text.secrets import has_secret, mask_urls
from researchpack.text.words import words
from researchpack.verify.quotes import Quote

MOST_LINKS, LONGEST_LINK = 10, 1000


@dataclass
class TaskRunner:
    journal: Journal
    finder: Finder
    asker: Asker
    refiner: Callable[[], Refiner | None]  # a new one for each task
    outage: str = ""  # why a task could not even search

    async def run(self, part: SubQuestion, look_chars: int) -> None:
        """Does what is left of its latest task."""
        effort = part.efforts[-1]
        if not effort.visited:
            await self._visit(part, effort)
        if effort.visited:
            await self._judge(part, effort, look_chars)

    async def _visit(self, part: SubQuestion, effort: Effort) -> None:
        task, meter, standing = effort.task, self.journal.meter, self.journal.standing
        queries = [query for query in task.queries if meter.may_search()]
        known = {result_key(page.url) for page in part.pages}

        def admits(url: str) -> bool:
            is_new = result_key(url) not in known
            known.add(result_key(url))
            return is_new and meter.may_read(url)

        haul = await self.finder.find(queries, task.links, self._pages_wanted(), admits)
        if haul.outage:
            self.outage = haul.outage
            meter.refund(len(queries))
            return
        sources = tuple(map(_mention, haul.pages))
        new = sum(not standing.log.copies(page.url) for page in sources)
        asked = "; ".join([*queries, *task.links])
        entry = Entry("call", asked, tool=self.finder.tool, results=len(sources), new=new)
        dates = tuple(one_line(page.date, 40) for page in haul.pages)
        problems = tuple(one_line(problem, 400) for problem in haul.problems)
        texts = {source.page: page.text for source, page in zip(sources, haul.pages, strict=True)}
        visited = PagesRead(part.gap, dates, problems)
        await self.journal.add(replace(entry, sources=sources), visited, texts)

    def _pages_wanted(self) -> int:
        """With no model to word the queries, the right page is often further down the results."""
        standing = self.journal.standing
        usual = standing.limits.pages_at_once
        if self.asker.models.available:
            return usual
        share = standing.limits.pages // (2 * len(standing.parts))  # half are for later passes
        return max(usual, min(2 * usual, share))

    async def _judge(self, part: SubQuestion, effort: Effort, look_chars: int) -> None:
        pages = await self._pages(part)
        # A model is shown independent sources. With none to choose, only the ranking counts.
        wordings, has_model = self._wordings(part, effort.task), self.asker.models.available
        listed = await shortlist(pages, wordings, self.refiner(), in_turns=has_model)
        sifted = Sifted(unjudged=NO_MODEL)
        if has_model:
            sifted = await sift(listed.picks, part.question, self.asker, look_chars)
        if sifted.unjudged:
            best = self._closest(part, listed)
            sifted.terms = following.terms_in(best, self.journal.standing.log.question)
            sifted.links = following.links_in(best, part.question)
            closest = await self._record(part, best, is_confirmed=False)
            verdict = Judged(part.gap, sifted.unjudged, closest, listed.is_weak)
            text = f"#{part.gap}: passages ranked but not judged, as {sifted.unjudged}."
        else:
            found = await self._record(part, sifted.picks)
            disagreements = [
                Disagreement(label, await self._record(part, picks))
                for label, picks in sifted.disagreements
            ]
            verdict = Judged(part.gap, disagreements=tuple(disagreements))
            text = f"#{part.gap}: passages that answer it: {len(found)}. Pages: {len(pages)}."
        links = [url for url in sifted.links if len(url) <= LONGEST_LINK and not has_secret(url)]
        verdict = replace(verdict, terms=tuple(sifted.terms), links=tuple(links[:MOST_LINKS]))
        await self.journal.add(Entry("step", text), verdict)

    def _closest(self, part: SubQuestion, listed: Shortlist) -> list[Pick]:
        standing = self.journal.standing
        teller = standing.parts.get(part.plan.after)
        told = (standing.log.entries[n].quote for n in (teller.evidence if teller else ()))
        asked, subjects = part.question, following.subjects_in(part.question)
        if teller and following.has_own_subject(asked):
            asked = " ".join([asked, *part.plan.queries])  # they add the topic that "it" stands for
        elif teller:
            subjects = following.subjects_in(teller.question)
        return dossier.closest(
            listed.picks,
            asked,
            subjects=subjects,
            search_ranks={page.url: rank for rank, page in enumerate(part.pages)},
            told={quote.text for quote in told if quote},
            is_weak=listed.is_weak,
        )

    def _wordings(self, part: SubQuestion, task: Task) -> Sequence[str]:
        """A model can choose among the best for each. Alone, the ranking must not drift."""
        if self.asker.models.available:
            return (task.question, *task.queries)
        return part.queries if part.plan.after else (following.without_subjects(task.question),)

    async def _pages(self, part: SubQuestion) -> list[SourcePage]:
        """The latest task's, those that rank best so far, and those that told what it needed.

        They come from the log, so that a resumed run sees what the first one did.
        """
        standing, effort = self.journal.standing, part.efforts[-1]
        dates = dict(zip(effort.pages, effort.visited.dates if effort.visited else (), strict=True))
        teller = standing.parts.get(part.plan.after)
        is_new = len(part.efforts) == 1
        if not self.asker.models.available and following.has_own_subject(part.question):
            teller = None  # its pages are about another subject, which no ranking would notice
        for number in [*part.closest, *(teller.evidence[:2] if teller and is_new else ())]:
            page = standing.log.entries[number].sources[0]
            if all(page.url != each.url for each in dates):
                dates[page] = standing.pointed.get(number, Pointed(0)).date
        return [
            SourcePage(page.url, page.title, await self.journal.text_of(page), date)
            for page, date in dates.items()
        ]

    async def _record(
        self, part: SubQuestion, picks: Sequence[Pick], *, is_confirmed: bool = True
    ) -> tuple[int, ...]:
        """The findings' numbers. A text that the sub-question already has is not added again."""
        standing, numbers = self.journal.standing, []
        closes = part.gap if is_confirmed else 0
        for pick in picks:
            passage, text = pick.passage, pick.text
            same = (
                number
                for number, entry in standing.log.current("finding").items()
                if number in standing.pointed
                and (standing.pointed[number].gap, entry.closes) == (part.gap, closes)
                and entry.quote
                and (words(entry.quote.text) == words(text) or f"\n\n{text}" in entry.quote.text)
            )
            if not (number := next(same, 0)):
                label = pick.label or f"{'Bears on' if closes else 'Close to'}: {part.question}"
                entry = Entry(
                    "finding",
                    label,
                    closes=closes,
                    sources=tuple(_mention(page) for page in (pick.page, *pick.copies)),
                    quote=Quote(text, passage.place, passage.kind == "code"),
                )
                pointed = Pointed(
                    part.gap, pick.anchor, pick.page.date, pick.tag, mask_urls(pick.focus)
                )
                number = await self.journal.add(entry, pointed)
            numbers.append(number)
        return tuple(dict.fromkeys(numbers))


def _mention(page: SourcePage) -> Mention:
    return mention(page.url, page.title, page.text)
