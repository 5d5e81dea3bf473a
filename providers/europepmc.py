"""Europe PMC: PubMed, and the life sciences' preprints."""

from collections.abc import Sequence
from typing import Any

from researchpack.flow import errors
from researchpack.flow.limits import Policy, Rate
from researchpack.papers.names import Name
from researchpack.papers.terms import search_terms
from researchpack.papers.types import (
    POOL,
    Paper,
    PaperId,
    PaperQuery,
    doi_url,
    plain,
    says_retracted,
    stated_doi,
)
from researchpack.provider import Json, Provider
from researchpack.read.types import Fetched
from researchpack.text.dates import year_of
from researchpack.text.escape import one_line

from .addresses import address, root

_ID_QUERIES = {"doi": 'DOI:"{}"', "pmid": "(EXT_ID:{} AND SRC:MED)", "pmcid": "PMCID:{}"}


class EuropePmc(Provider):
    is_open = True
    paper_abilities = frozenset({"years", "pdf_only", "sort"})
    id_kinds = frozenset(_ID_QUERIES)
    ids_at_once = 10

    def policy(self, role: str) -> Policy:
        return Policy(20, concurrency=10, rate=Rate(10, 1))

    async def search_papers(self, query: PaperQuery) -> tuple[Paper, ...]:
        search = search_terms(query.text)
        if query.years:
            first, last = query.years.closed
            search += f" AND FIRST_PDATE:[{first}-01-01 TO {last}-12-31]"
        if query.pdf_only:
            search += " AND HAS_PDF:y"
        params: Json = {"query": search}
        if query.newest_first:
            params["sort"] = "P_PDATE_D desc"
        return await self._search(params)

    async def find_papers(self, ids: Sequence[PaperId]) -> tuple[Paper, ...]:
        escaped = ((kind, value.replace("\\", "\\\\").replace('"', '\\"')) for kind, value in ids)
        terms = (_ID_QUERIES[kind].format(value) for kind, value in escaped)
        return await self._search({"query": " OR ".join(terms)})

    async def full_text(self, pmcid: str) -> Fetched:
        """As JATS. Only papers with an open licence are served."""
        response = await self.request("GET", self._address(f"/{pmcid}/fullTextXML"))
        if b"<body" not in response.content:
            raise errors.Empty("it has no full text")
        page = f"https://europepmc.org/articles/{pmcid}"
        return Fetched(page, response.content, "application/jats+xml")

    def _address(self, path: str) -> str:
        return address(root(self.settings.europepmc_base_url, "/europepmc/webservices/rest"), path)

    async def _search(self, params: Json) -> tuple[Paper, ...]:
        params |= {"format": "json", "resultType": "core", "pageSize": POOL}
        reply = (await self.request("GET", self._address("/search"), params=params)).json()
        if "errCode" in reply:  # with HTTP 200
            raise errors.Rejected(one_line(reply.get("errMsg") or "refused", 160))
        return tuple(map(_paper, reply["resultList"]["result"] if reply.get("hitCount", 1) else ()))


def _paper(work: Json) -> Paper:
    doi, title = stated_doi(work.get("doi")), plain(work.get("title")).removesuffix(".")
    issue = work.get("journalInfo") or {}
    journal = plain((issue.get("journal") or {}).get("title"))
    server = plain((work.get("bookOrReportDetails") or {}).get("publisher"))
    authors = map(_name, _listed(work, "authorList", "author"))
    free_pdfs = (
        copy["url"]
        for copy in _listed(work, "fullTextUrlList", "fullTextUrl")
        if copy.get("documentStyle") == "pdf" and copy.get("availabilityCode") != "S"
    )
    types = [kind.lower() for kind in _listed(work, "pubTypeList", "pubType")]
    year, date = year_of(work.get("pubYear")), plain(work.get("firstPublicationDate"))
    return Paper(
        title,
        doi_url(doi) if doi else f"https://europepmc.org/article/{work['source']}/{work['id']}",
        "preprint" if work.get("source") == "PPR" else "article" if journal else "other",
        authors=tuple(name for name in authors if name.family),
        year=year,
        date=date if year_of(date) == year else "",  # it may have been online the year before
        venue=journal or server,
        volume=plain(issue.get("volume")),
        issue=plain(issue.get("issue")),
        pages=plain(work.get("pageInfo")),
        doi=doi,
        pmid=plain(work.get("pmid")),
        pmcid=plain(work.get("pmcid")),
        in_archive=bool(work.get("pmcid")) and work.get("isOpenAccess") == "Y",
        abstract=plain(work.get("abstractText")),
        pdf_url=next(free_pdfs, ""),
        cited_by=work.get("citedByCount"),
        retracted=says_retracted(title) or "retracted publication" in types,
    )


def _name(author: Json) -> Name:
    if family := author.get("lastName"):
        return Name.of(family, author.get("firstName") or author.get("initials") or "")
    return Name(plain(author.get("collectiveName") or author.get("fullName")))


def _listed(work: Json, wrapper: str, name: str) -> list[Any]:
    return (work.get(wrapper) or {}).get(name) or []
