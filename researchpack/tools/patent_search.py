import re
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from researchpack.flow.call import Call
from researchpack.papers.patents import PatentQuery
from researchpack.render.patents import PatentsReply
from researchpack.render.reply import Report
from researchpack.text.dates import Years
from researchpack.tools.base import Fetching
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import Offset, Term, Words
from researchpack.tools.searching import YearRange

_OFFICES = {"USPTO": "US", "USA": "US", "EPO": "EP", "WIPO": "WO", "PCT": "WO", "UK": "GB"}


def _office(typed: str | None) -> str | None:
    if not typed:
        return None
    code = typed.upper().replace(".", "")
    if not re.fullmatch("[A-Z]{2}", code := _OFFICES.get(code, code)):
        raise ValueError("give a two-letter code, such as US, EP or WO")
    return code


def _cpc(typed: str | None) -> str | None:
    if not typed:
        return None
    code = "".join(typed.upper().split())
    if not re.fullmatch(r"[A-HY][0-9]{2}([A-Z]([0-9]{1,4}(/[0-9]{2,6})?)?)?", code):
        raise ValueError("give a CPC code, such as G06N or G06N3/08")
    return code


@dataclass(frozen=True)
class PatentSearch(Fetching[PatentsReply]):
    """Find patents by topic, assignee, inventor or CPC code: number, dates and PDF link."""

    name = "patent-search"
    title = "Patent Search"

    query: Words = ""
    _: KW_ONLY
    office: Annotated[Term, AfterValidator(_office), Field(description="US, EP, WO, ...")] = None
    assignee: Term = None
    inventor: Term = None
    cpc: Annotated[Term, AfterValidator(_cpc), Field(description="Class, as G06N3/08.")] = None
    years: Annotated[YearRange, Field(description="Published: 2020, 2018-2022 or 2020-.")] = None
    page: Annotated[int, Field(ge=1, le=30, description="Further results.")] = 1
    offset: Offset = 0

    def __post_init__(self) -> None:
        if not (self.query or self.assignee or self.inventor or self.cpc):
            raise ValueError("give a query, an assignee, an inventor or a cpc code")

    async def run(self, engine: Engine, call: Call) -> PatentsReply:
        query = PatentQuery(
            " ".join(self.query.split()),
            self.office or "",
            self.assignee or "",
            self.inventor or "",
            self.cpc or "",
            Years.parse(self.years),
            self.page,
        )
        results = await engine.patents.search(query)
        return PatentsReply(
            report=Report.of(call), results=results, page=self.page, offset=self.offset
        )
