"""arXiv's preprints."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy, Rate
from researchpack.papers.names import Name
from researchpack.papers.terms import search_terms
from researchpack.papers.types import POOL, Paper, PaperId, PaperQuery, find_arxiv_id, stated_doi
from researchpack.provider import Json, Provider, stated_wait
from researchpack.text.dates import year_of
from researchpack.text.escape import one_line

from .addresses import address

PAUSE, REST = 3, 120  # seconds to wait after one refusal, and after several

_NAMESPACES = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}
_WITHDRAWN = re.compile(r"(has been|is) withdrawn\b|^withdrawn\b", re.IGNORECASE)


class Arxiv(Provider):
    is_open = True
    paper_abilities = frozenset({"years", "pdf_only", "sort"})
    id_kinds = frozenset({"arxiv"})
    ids_at_once = 50
    _refusals = 0  # in a row

    def policy(self, role: str) -> Policy:
        return Policy(20, concurrency=1, rate=Rate(1, 3))

    async def search_papers(self, query: PaperQuery) -> tuple[Paper, ...]:
        search = search_terms(query.text, prefix="all:", joint=" AND ")
        if query.years:
            first, last = query.years.closed
            search += f" AND submittedDate:[{first}01010000 TO {last}12312359]"
        params = {
            "search_query": search,
            "max_results": POOL,
            "sortBy": "submittedDate" if query.newest_first else "relevance",
            "sortOrder": "descending",
        }
        return await self._query(params)

    async def find_papers(self, ids: Sequence[PaperId]) -> tuple[Paper, ...]:
        id_list = ",".join(id.value for id in ids)
        return await self._query({"id_list": id_list, "max_results": len(ids)})

    async def _query(self, params: Json) -> tuple[Paper, ...]:
        url = address(self.settings.arxiv_base_url, "/api/query")
        response = await self.request("GET", url, params=params)
        try:
            feed = ElementTree.fromstring(response.content)
        except ElementTree.ParseError:
            raise errors.Malformed("unexpected reply") from None
        if not feed.tag.endswith("}feed"):
            raise errors.Malformed("unexpected reply")
        return tuple(map(_paper, feed.findall("entry", _NAMESPACES)))

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        status = response.status_code
        self._refusals = self._refusals + 1 if status in (403, 406, 429) else 0
        if self._refusals:  # 406 is how it throttles, at times for days
            wait = stated_wait(response)
            if wait is None:
                wait = PAUSE if self._refusals == 1 else REST
            return errors.Throttled(f"rate limited (HTTP {status})", retry_after=wait)
        if status == 400 and "/api/errors" in response.text:
            return None  # the feed's one entry gives the reason
        return super().error(response)


def _paper(entry: ElementTree.Element) -> Paper:
    def text(path: str) -> str:
        return one_line(entry.findtext(path, "", _NAMESPACES))

    if "/api/errors" in text("id"):  # an error comes as an entry
        raise errors.Rejected(one_line(text("summary"), 160))
    id, date = find_arxiv_id(text("id")), text("published")[:10]
    names = (name.text or "" for name in entry.findall("author/name", _NAMESPACES))
    return Paper(
        text("title"),
        f"https://arxiv.org/abs/{id}",
        "preprint",
        authors=tuple(Name.parse(name) for name in names if re.search(r"\w", name)),
        year=year_of(date),
        date=date,
        venue="arXiv",
        doi=stated_doi(text("arxiv:doi").partition(" ")[0]),
        arxiv_id=id,
        abstract=text("summary"),
        pdf_url=f"https://arxiv.org/pdf/{id}",
        retracted=_WITHDRAWN.search(text("arxiv:comment")) is not None,
    )
