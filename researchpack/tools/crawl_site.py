from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from researchpack.crawl.service import name_for
from researchpack.flow.call import Call
from researchpack.flow.errors import Refused
from researchpack.library.collections import collection_name
from researchpack.render.crawl import PASSAGES_CHARS, CrawlReply
from researchpack.render.reply import Report
from researchpack.text.urls import clean_url, page_name, without_password
from researchpack.tools.base import InvalidInput, Tool
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import (
    MOST_ITEMS,
    AsFacets,
    AsList,
    Bare,
    Offset,
    Term,
    Text,
    choice,
    readable_by,
)

MOST_PAGES = 50_000
CRAWL_SHARE = 0.9  # of the call's time; the rest is for the reply
REPLY_SECONDS = 1.0  # that it gets at least, unless that is over a third of the call

Pattern = Annotated[str, StringConstraints(min_length=1, max_length=500), Bare]
Patterns = Annotated[list[Pattern] | None, Field(max_length=MOST_ITEMS), AsList]


@dataclass(frozen=True)
class CrawlSite(Tool[CrawlReply]):
    """Read the pages under a URL's folder into a collection for library-search. With query, it
    reads the likeliest pages first and returns the best passages; otherwise a table of contents.
    A long crawl goes on in the background. Call again to wait for it or, later, to update it."""

    name = "crawl-site"
    title = "Crawl a Site"
    read_only = False

    url: Text | None = None
    _: KW_ONLY
    query: Annotated[Text | None, AsFacets] = None
    mode: Annotated[
        Literal["read", "map", "delete"] | None,
        Field(description="map lists URLs only; delete removes the collection."),
        choice(crawl="read", list="map", remove="delete"),
    ] = None
    max_pages: Annotated[int | None, Field(ge=1, le=MOST_PAGES, description="Default 100.")] = None
    include: Annotated[
        Patterns, Field(description="Paths to crawl instead of the folder, as /blog/ or *api*.")
    ] = None
    exclude: Annotated[Patterns, Field(description="Paths to leave out.")] = None
    collection: Annotated[
        Term, readable_by(collection_name), Field(description="Its name; default from url.")
    ] = None
    offset: Offset = 0

    @property
    def collection_name(self) -> str:
        if not (self.collection or self.url):
            raise InvalidInput("url: required, unless collection names an earlier crawl")
        return collection_name(self.collection or name_for(self._start() or ""))

    async def run(self, engine: Engine, call: Call) -> CrawlReply:
        name = self.collection_name
        if self.mode == "delete":
            deleted = await engine.crawls.delete(name)
            return CrawlReply(report=Report.of(call), deleted=deleted)
        if self.offset:
            crawl = await engine.crawls.summary(name)
            return CrawlReply(report=Report.of(call), crawl=crawl, offset=self.offset)
        reply_share = min(REPLY_SECONDS / call.timeout, 1 / 3)
        until = call.started + min(CRAWL_SHARE, 1 - reply_share) * call.timeout
        crawl = await engine.crawls.crawl(name, self._asked(), until)
        query, results = crawl.plan.query, None
        if query and crawl.pages_read and not crawl.plan.is_map:
            results = await engine.library.search(call.caller.id, name, query, call.deadline)
        return CrawlReply(
            report=Report.of(call),
            crawl=crawl,
            results=results,
            hits=results.ranking.hits if results else [],
            passages_chars=PASSAGES_CHARS if self.max_chars is None else Report.of(call).budget,
        )

    def _asked(self) -> dict[str, object]:
        given = {
            "url": self._start(),
            "query": self.query,
            # A map is asked for each time, unless the call only names a crawl to wait for.
            "is_map": self.mode == "map" if self.mode or self.url else None,
            "max_pages": self.max_pages,
            "include": self.include,
            "exclude": self.exclude,
        }
        return {name: value for name, value in given.items() if value is not None}

    def _start(self) -> str | None:
        url = self.url and page_name(clean_url(self.url))
        if url and url != without_password(url):
            raise Refused("a crawl stores its URLs, so it takes none with a password")
        return url
