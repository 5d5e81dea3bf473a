from dataclasses import KW_ONLY, dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from researchpack.flow.call import Call
from researchpack.flow.errors import NotFound, ProviderError
from researchpack.inquiry.limits import Depth
from researchpack.inquiry.outcome import outcome_of
from researchpack.inquiry.records import Options, state_of
from researchpack.inquiry.state import Journal, Standing
from researchpack.library.collections import collection_name
from researchpack.logs.book import log_name, name_for
from researchpack.logs.entries import Entry, now
from researchpack.logs.types import Address
from researchpack.render.reply import Report
from researchpack.render.research import ResearchReply
from researchpack.store.types import StoreError
from researchpack.text.escape import one_line
from researchpack.text.words import words
from researchpack.tools.base import InvalidInput, Tool
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import Term, Words, choice, readable_by
from researchpack.tools.searching import Language, Region, Site, TimeRange, typed_filters

UNNAMED_DAYS = 30  # for which a log is kept that the caller did not ask for by name
LEAST_TOKENS = 5000
REPLY_SECONDS = 0.3  # of the call's time, kept to put the reply together
FILTERS = ("source", "time_range", "site", "language", "region")


@dataclass(frozen=True)
class Research(Tool[ResearchReply]):
    """Research a question of several parts: plans, searches, reads, follows up, and writes a
    report whose every sentence cites a checked quote. With no LLM it gives the quotes. If it is
    still at work or was interrupted, call again with its `log`."""

    name = "research"
    title = "Research"
    read_only = False

    question: Annotated[Words, Field(description="Not needed to continue a log.")] = ""
    _: KW_ONLY
    depth: Annotated[Depth | None, choice(), Field(description="Default: quick.")] = None
    max_tokens: Annotated[int, Field(ge=0, description="Limit on LLM tokens, in all.")] = 0
    log: Annotated[Term, readable_by(log_name), Field(description="To keep or continue.")] = None
    collection: Annotated[
        Term, readable_by(collection_name), Field(description="Search this, not the web.")
    ] = None
    source: Annotated[Literal["web", "news"] | None, choice()] = None
    time_range: TimeRange = None
    site: Site = None
    language: Language = None
    region: Region = None

    def __post_init__(self) -> None:
        if not (words(self.question) or self.log):
            raise ValueError("give a question, or the log to continue")
        if 0 < self.max_tokens < LEAST_TOKENS:
            raise ValueError(f"max_tokens: a report needs at least {LEAST_TOKENS:,}")
        if self.collection and (given := [name for name in self._filters if name != "source"]):
            raise ValueError(f"{given[0]} is for searching the web, not a collection")

    @property
    def _filters(self) -> dict[str, str]:
        return {name: value for name in FILTERS if (value := getattr(self, name))}

    async def run(self, engine: Engine, call: Call) -> ResearchReply:
        address = Address(call.caller.id, log_name(self.log or name_for(self.question)))
        await self._begin(engine, address)
        work, how_far = partial(_work, engine, address), partial(_how_far, engine, address)
        until = call.deadline - REPLY_SECONDS
        name = f"research:{address.name}"
        is_over = await engine.long_work.attend(name, work, until, how_far)
        standing = Standing(await engine.logs.open(address))
        ended = standing.ended if is_over else None  # an earlier outage is being tried again
        outage = ended.outage if ended else ""
        return ResearchReply(
            report=Report.of(call),
            log=address.name,
            status="working" if not ended else "interrupted" if outage else "finished",
            outcome=outcome_of(standing),
            outage=outage,
        )

    async def _begin(self, engine: Engine, address: Address) -> None:
        """Puts the question and the options in the log, where the work finds them."""
        log = await engine.logs.open(address)
        start = Entry("start", self.question.lstrip("\ufeff"))
        if not (self.question or log.question):
            raise NotFound(f'there is no research in a log named "{address.name}": give a question')
        if self.question and log.question and words(log.masked(start).text) != words(log.question):
            raise InvalidInput(
                f'log: "{log.name}" is already about "{log.question[:200]}". '
                "Leave the question out to continue it, or choose another name"
            )
        standing = Standing(log)
        old = standing.options
        options = Options(
            self.depth or old.depth,
            self.max_tokens or old.max_tokens,
            collection_name(self.collection) if self.collection else old.collection,
            old.filters | self._filters,
        )
        if self.collection:
            await engine.library.scope(address.owner, options.collection)  # raises if it is none
        if not log.question:
            expires = None if self.log else now() + timedelta(UNNAMED_DAYS)
            await engine.logs.add(log, replace(start, expires=expires))
        if options != old or not standing.is_begun:
            text = f"Began {options.depth} research."
            await engine.logs.add(log, Entry("step", text, state=state_of(options, None)))


async def _work(engine: Engine, address: Address) -> None:
    from researchpack.inquiry.loop import Loop  # here, to keep start-up short
    from researchpack.inquiry.sources import CollectionFinder, Finder, WebFinder

    journal = Journal(engine.logs, await engine.logs.open(address))
    options = journal.standing.options
    finder: Finder = CollectionFinder(engine.library, address.owner, options.collection)
    if not options.collection:
        filters = typed_filters(**options.filters)  # type: ignore[arg-type]
        finder = WebFinder(engine.searchers, engine.readers, filters, engine.has_free_reader)
    engine.prepare_ranking(1)
    refiner = partial(engine.local_models.refiner, 1)
    try:
        await Loop(journal, finder, engine.models, refiner).run()
    except* (ProviderError, StoreError) as failures:  # side by side, tasks fail alike
        raise failures.exceptions[0] from None


async def _how_far(engine: Engine, address: Address) -> tuple[float, str]:
    """The message's first line says what is going on, and the others are the plan."""
    standing = Standing(await engine.logs.open(address))
    doing = f"pass {standing.passes}" if standing.passes else "planning"
    steps = len(standing.log.entries)
    status = f"{'writing' if standing.stopped else doing}, {len(standing.log.read)} pages read"
    plan = [f"- {one_line(part.question)}" for part in standing.parts.values()]
    percent = 99 * steps / (steps + 4 * standing.limits.planned)
    return percent, "\n".join([status, f"Log: {address.name}", *plan])
