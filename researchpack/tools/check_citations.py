from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from anyio.to_thread import run_sync
from pydantic import Field, StringConstraints

from researchpack.drafts.types import DraftStatement, ParsedDraft
from researchpack.flow.call import Call
from researchpack.llm.ask import Asker
from researchpack.read.types import Page
from researchpack.render.citations import CitationsReply
from researchpack.render.reply import Report
from researchpack.text.urls import page_name
from researchpack.tools.base import Fetching, InvalidInput
from researchpack.tools.engine import Engine
from researchpack.tools.examining import read_and_examine

LONGEST_DRAFT = 500_000
MOST_SOURCES, MOST_CITATIONS = 300, 2000
PATIENCE = 10.0  # seconds for the last sources, since one that is not waited for is not checked


@dataclass(frozen=True)
class CheckCitations(Fetching[CitationsReply]):
    """Check a draft before you hand it on. Reads every cited source and reports changed quotes,
    figures that the source lacks, dead links and retractions, with the page's own sentence."""

    name = "check-citations"
    title = "Check Citations"

    draft: Annotated[
        str,
        StringConstraints(min_length=1, max_length=LONGEST_DRAFT),
        Field(description="The text, with its links, footnotes or reference list."),
    ]

    @property
    def urls(self) -> list[str]:
        """What a research log notes as the request."""
        return self._parsed.urls

    @cached_property
    def _parsed(self) -> ParsedDraft:
        from researchpack.drafts.parse import parse_draft  # here, to keep start-up short

        return parse_draft(self.draft)

    async def run(self, engine: Engine, call: Call) -> CitationsReply:
        from researchpack.drafts.check import examine_source
        from researchpack.drafts.examine import Examined, is_bare
        from researchpack.drafts.verdicts import verdicts

        draft = await run_sync(lambda: self._parsed, abandon_on_cancel=True)
        citing: dict[str, list[tuple[DraftStatement, str]]] = defaultdict(list)  # by page
        for statement in draft.statements:
            for source in statement.sources:
                citing[page_name(source.url)].append((statement, source.url))
        if len(citing) > MOST_SOURCES or sum(map(len, citing.values())) > MOST_CITATIONS:
            raise InvalidInput(
                f"draft: it has over {MOST_SOURCES} sources or {MOST_CITATIONS:,} citations; "
                "check it in parts"
            )
        if not all(map(is_bare, draft.statements)):
            engine.models.warm_up()  # bare quotes are mostly settled without it
        asker = Asker(engine.models, "extractor", call.deadline)
        examinations: dict[tuple[DraftStatement, str], Examined] = {}

        async def examine(page: Page, name: str) -> None:
            cases = await examine_source(
                page, [each for each, _ in citing[name]], asker, call.deadline
            )
            examinations.update(zip(citing[name], cases, strict=False))

        call.grace = max(call.grace, PATIENCE)
        readings, _ = await read_and_examine(engine, draft.urls, page_name, examine)
        by_url = dict(zip(draft.urls, readings, strict=True))
        return CitationsReply(
            report=Report.of(call),
            citations=list(verdicts(draft, by_url, examinations)),
            uncited_quotes=draft.uncited_quotes,
            unchecked_code=draft.code_lines,
            unjudged=asker.reason,
            readings=readings,
        )
