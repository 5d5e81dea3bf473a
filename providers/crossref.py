"""Crossref: publishers' own records, and so the best ones to cite."""

from collections.abc import Sequence

from researchpack.flow.limits import Policy, Rate
from researchpack.papers.names import Name
from researchpack.papers.types import (
    POOL,
    Paper,
    PaperId,
    PaperKind,
    PaperQuery,
    doi_url,
    plain,
    says_retracted,
    stated_doi,
)
from researchpack.provider import Json, Provider, given

from .addresses import address

# Whole records hold their lists of references, which are most of their size.
_FIELDS = (
    "DOI,type,title,subtitle,author,editor,container-title,volume,issue,page,article-number,"
    "publisher,issued,abstract,link,license,is-referenced-by-count,updated-by"
)
_KINDS: dict[str, PaperKind] = {
    "journal-article": "article",
    "proceedings-article": "conference",
    "book-chapter": "chapter",
    "reference-entry": "chapter",
    "book": "book",
    "monograph": "book",
    "edited-book": "book",
    "posted-content": "preprint",
}
_NOT_PAPERS = ("component", "peer-review", "grant", "journal-issue", "journal")
_RETRACTIONS = ("retraction", "withdrawal", "removal")


class Crossref(Provider):
    is_open = True
    # It matches any one word of a query, so its newest matches are about anything.
    paper_abilities = frozenset({"years"})
    id_kinds = frozenset({"doi"})
    ids_at_once = 25

    def policy(self, role: str) -> Policy:
        allowed = 3 if self.settings.crossref_mailto else 1
        return Policy(20, concurrency=allowed, rate=Rate(allowed, 1))

    async def search_papers(self, query: PaperQuery) -> tuple[Paper, ...]:
        ends = {"from-pub-date": query.years.first, "until-pub-date": query.years.last}
        filters = [f"{name}:{year}" for name, year in ends.items() if year]
        return await self._works({"query.bibliographic": query.text, "rows": POOL}, filters)

    async def find_papers(self, ids: Sequence[PaperId]) -> tuple[Paper, ...]:
        dois = [id.value for id in ids if "," not in id.value]  # a comma would end the filter
        return await self.look_up(dois) if dois else ()

    async def look_up(self, dois: Sequence[str]) -> tuple[Paper, ...]:
        return await self._works({"rows": len(dois)}, [f"doi:{doi}" for doi in dois])

    async def _works(self, params: Json, filters: list[str]) -> tuple[Paper, ...]:
        params |= {"select": _FIELDS, "filter": ",".join(filters)}
        params["mailto"] = self.settings.crossref_mailto
        url = address(self.settings.crossref_base_url, "/works")
        response = await self.request("GET", url, params=given(params))
        works = response.json()["message"]["items"]
        return tuple(_paper(work) for work in works if work.get("type") not in _NOT_PAPERS)


def _paper(work: Json) -> Paper:
    title, subtitle = (plain(next(iter(work.get(k) or ()), "")) for k in ("title", "subtitle"))
    if title and subtitle.lower() not in title.lower():
        title += f" {subtitle}" if title.endswith(tuple(":?!")) else f": {subtitle}"
    issued = (work.get("issued") or {}).get("date-parts") or [[]]
    date = [int(part) for part in issued[0] or () if part]
    doi = stated_doi(work["DOI"])
    updates = (update.get("type") for update in work.get("updated-by") or ())
    return Paper(
        title,
        doi_url(doi),
        _KINDS.get(work.get("type", ""), "other"),
        authors=_names(work.get("author")),
        editors=_names(work.get("editor")) if work.get("type") != "journal-article" else (),
        year=date[0] if date else None,
        date="-".join(f"{part:02}" for part in date),
        venue=plain((work.get("container-title") or [""])[-1]),  # a book follows its series
        volume=plain(work.get("volume")),
        issue=plain(work.get("issue")),
        pages=plain(work.get("page")),
        article_number=plain(work.get("article-number")),
        publisher=plain(work.get("publisher")),
        doi=doi,
        abstract=plain(work.get("abstract")),
        pdf_url=_open_pdf(work),
        cited_by=work.get("is-referenced-by-count"),
        retracted=says_retracted(title) or any(update in _RETRACTIONS for update in updates),
    )


def _names(people: list[Json] | None) -> tuple[Name, ...]:
    names = (
        Name.of(plain(p.get("family")), plain(p.get("given")), plain(p.get("suffix")))
        if p.get("family")
        else Name(plain(p.get("name") or p.get("given")))
        for p in people or ()
    )
    return tuple(name for name in names if name.family)


def _open_pdf(work: Json) -> str:
    """Without an open licence, its links lead to a paywall."""
    if not any("creativecommons" in str(terms.get("URL")) for terms in work.get("license") or ()):
        return ""
    links = work.get("link") or ()
    return next((x["URL"] for x in links if x.get("content-type") == "application/pdf"), "")
