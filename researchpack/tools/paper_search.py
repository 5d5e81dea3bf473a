import re
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from researchpack.flow.call import Call
from researchpack.flow.errors import ProviderError
from researchpack.papers.bibtex import bibtex
from researchpack.papers.citations import apa, mla
from researchpack.papers.terms import split_exclusions
from researchpack.papers.types import PaperQuery
from researchpack.render.papers import PapersReply
from researchpack.render.reply import Report
from researchpack.text.dates import Years
from researchpack.tools.base import Fetching
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import AsList, Bare, Offset, Text, choice
from researchpack.tools.searching import YearRange

SourceName = Annotated[
    Literal["crossref", "arxiv", "europepmc", "openalex", "serper"],
    choice(europe_pmc="europepmc", pubmed="europepmc", scholar="serper", google_scholar="serper"),
]

STYLES = {"apa": apa, "mla": mla, "bibtex": bibtex}


def _apart(names: object) -> object:
    return re.findall(r"[^,;\s][^,;]*", names) if isinstance(names, str) else names


@dataclass(frozen=True)
class PaperSearch(Fetching[PapersReply]):
    """Find scholarly papers across sources, merged, with abstracts, PDF links, retraction flags
    and citations. Read a paper by its DOI with raw-scrape-links."""

    name = "paper-search"
    title = "Paper Search"

    query: Text
    _: KW_ONLY
    years: Annotated[YearRange, Field(description="2020, 2018-2022 or 2020-.")] = None
    sources: Annotated[list[SourceName] | None, BeforeValidator(_apart), Bare, AsList] = None
    pdf_only: bool = False
    sort: Annotated[Literal["relevance", "date"] | None, choice(newest="date")] = None
    cite: Annotated[Literal["apa", "mla", "bibtex"] | None, choice()] = None
    count: Annotated[int, Field(ge=1, le=50)] = 10
    offset: Offset = 0

    async def run(self, engine: Engine, call: Call) -> PapersReply:
        text, unwanted = split_exclusions(self.query)
        query = PaperQuery(text, Years.parse(self.years), self.pdf_only, self.sort == "date")
        found, answers = await engine.papers.search(query, self.sources or (), unwanted)
        papers, notes = found[self.offset : self.offset + self.count], []
        if unwanted:
            notes.append(f"Left out here, by title and abstract: {', '.join(unwanted)}.")
        if self.cite:
            try:
                papers = await engine.papers.with_publishers_records(papers)
            except ProviderError as error:
                notes.append(f"Citations could not be checked with Crossref ({error}).")
        return PapersReply(
            report=Report.of(call),
            papers=papers,
            total=len(found),
            answers=answers,
            offset=self.offset,
            style=self.cite,
            citations=list(map(STYLES[self.cite], papers)) if self.cite else [],
            notes=tuple(notes),
        )
