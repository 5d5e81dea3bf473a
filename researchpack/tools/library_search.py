from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated

from anyio.to_thread import run_sync
from pydantic import AfterValidator, Field

from researchpack.flow.call import Call
from researchpack.library.collections import collection_name
from researchpack.library.ranking import rank_page
from researchpack.library.search import LibraryResults
from researchpack.passages.literal import find_literal
from researchpack.passages.rank import facets
from researchpack.render.library import (
    LibraryCopy,
    LibraryLines,
    LibraryList,
    LibraryPassages,
    LibraryReply,
)
from researchpack.render.reply import Report
from researchpack.tools.base import Tool
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import AsFacets, Offset, Term, Text

BASE_CHARS, FACET_CHARS = 3000, 3000
FIND_CHARS = 10_000


@dataclass(frozen=True)
class LibrarySearch(Tool[LibraryReply]):
    """Search stored pages offline, for cited passages: your crawls, research logs and folders.
    Ask in their own terms. With no arguments, lists them."""

    name = "library-search"
    title = "Library Search"
    open_world = False

    query: Annotated[Text, AsFacets] | None = None
    _: KW_ONLY
    collection: Annotated[
        Annotated[Text, AfterValidator(collection_name)] | None, Field(description="Default: all.")
    ] = None
    find: Annotated[Text | None, Field(description="Exact text, instead of a query.")] = None
    url: Annotated[Term, Field(description="Read this stored page, or search only it.")] = None
    offset: Offset = 0

    def __post_init__(self) -> None:
        if self.query and self.find:
            raise ValueError("give query or find, not both")
        if self.query and not facets(self.query):
            raise ValueError("query: it has no words")
        if self.query and self.offset and not self.url:
            raise ValueError("offset needs the url of a page; for more passages, raise max_chars")

    async def run(self, engine: Engine, call: Call) -> LibraryReply:
        library, owner = engine.library, call.caller.id
        if self.url:
            return await self._on_page(self.url, engine, call)
        if self.query:
            results = await library.search(owner, self.collection, self.query, call.deadline)
            return self._passages(results, call)
        if self.find:
            room = self._report(call).budget
            lines = await library.find(
                owner, self.collection, self.find, self.offset, room, call.deadline
            )
            return LibraryLines(
                report=self._report(call),
                collections=lines.searched.collections,
                found=[(page, found) for _, page, found in lines.found],
                results=lines,
                start=self.offset,
            )
        scope = await library.scope(owner, self.collection)
        return LibraryList(
            report=Report.of(call),
            collections=scope.collections,
            offset=self.offset,
            older_logs=scope.older_logs,
        )

    async def _on_page(self, url: str, engine: Engine, call: Call) -> LibraryReply:
        searched, page, text = await engine.library.page(call.caller.id, self.collection, url)
        if self.query:
            refiner = engine.local_models.refiner(len(facets(self.query)))
            ranking = await run_sync(
                rank_page, page, text, self.query, self.offset, refiner, abandon_on_cancel=True
            )
            return self._passages(LibraryResults(searched, ranking), call)
        found = []
        if self.find:
            lines = await run_sync(
                find_literal, text, self.find, self.offset, abandon_on_cancel=True
            )
            found.append((page, lines))
        return LibraryCopy(
            report=Report.of(call), page=page, text=text, found=found, offset=self.offset
        )

    def _passages(self, results: LibraryResults, call: Call) -> LibraryReply:
        return LibraryPassages(
            report=self._report(call),
            collections=results.searched.collections,
            hits=results.ranking.hits,
            results=results,
        )

    def _report(self, call: Call) -> Report:
        """Unless more is asked for, a search does not fill the budget with ever poorer hits."""
        report = Report.of(call)
        enough = BASE_CHARS + FACET_CHARS * len(facets(self.query)) if self.query else FIND_CHARS
        if self.max_chars is None:
            return replace(report, max_chars=min(report.budget, enough))
        return report
