"""OpenAlex: the widest index, with open copies and retractions."""

from collections.abc import Sequence
from urllib.parse import quote

import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy, Rate
from researchpack.papers.names import Name
from researchpack.papers.terms import search_terms
from researchpack.papers.types import (
    POOL,
    Paper,
    PaperId,
    PaperKind,
    PaperQuery,
    doi_url,
    find_arxiv_id,
    plain,
    says_retracted,
    stated_doi,
)
from researchpack.provider import Json, Provider, given, reveal, stated_wait

from .addresses import address

MOST_AUTHORS = 100  # where its lists stop
PAUSE = 60  # seconds, when it does not say for how long keyless search is paused

_FIELDS = (
    "id,ids,doi,title,type,publication_year,publication_date,authorships,biblio,primary_location,"
    "best_oa_location,locations,open_access,cited_by_count,is_retracted,abstract_inverted_index"
)
_KINDS: dict[str, PaperKind] = {"book": "book", "book-chapter": "chapter", "preprint": "preprint"}
_VENUE_KINDS: dict[str, PaperKind] = {"conference": "conference", "repository": "other"}


class OpenAlex(Provider):
    paper_abilities = frozenset({"years", "pdf_only", "sort"})
    id_kinds = frozenset({"doi", "pmid"})
    ids_at_once = 1  # a single record costs nothing from the day's budget, and a list does

    def policy(self, role: str) -> Policy:
        return Policy(20, concurrency=10, rate=Rate(10, 1))

    async def search_papers(self, query: PaperQuery) -> tuple[Paper, ...]:
        first, last = query.years.first, query.years.last
        filters = (
            first and f"from_publication_date:{first}-01-01",
            last and f"to_publication_date:{last}-12-31",
            query.pdf_only and "is_oa:true",
        )
        params = {
            "search": search_terms(query.text),
            "filter": ",".join(str(each) for each in filters if each),
            "sort": query.newest_first and "publication_date:desc",
            "per_page": POOL,
            "select": _FIELDS,
            "api_key": reveal(self.settings.openalex_api_key),
        }
        url = address(self.settings.openalex_base_url, "/works")
        response = await self.request("GET", url, params=given(params))
        return tuple(map(_paper, response.json()["results"]))

    async def find_papers(self, ids: Sequence[PaperId]) -> tuple[Paper, ...]:
        [(kind, value)] = ids
        url = address(self.settings.openalex_base_url, f"/works/{kind}:{_in_path(value)}")
        params = {"select": _FIELDS, "api_key": reveal(self.settings.openalex_api_key)}
        response = await self.context.send("GET", url, params=given(params))
        if response.status_code == 404:
            return ()
        if error := self.error(response):
            raise error
        return (_paper(response.json()),)

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if response.is_success:
            return None
        status, wait, said = response.status_code, stated_wait(response), response.text.lower()
        keyless = not self.settings.openalex_api_key
        if status == 429 and "budget" in said:
            remedy = "; OPENALEX_API_KEY raises it" if keyless else ""
            return errors.OutOfCredit(f"today's budget is spent{remedy}", retry_after=wait)
        if keyless and (status in (401, 403) or "anonymous" in said):
            paused = "it is refusing searches without a key; set OPENALEX_API_KEY, which is free"
            return errors.Throttled(paused, retry_after=wait or PAUSE)
        if keyless and status == 429:
            return errors.Throttled("rate limited; OPENALEX_API_KEY raises it", retry_after=wait)
        return super().error(response)


def _in_path(id: str) -> str:
    """A DOI keeps its first slash. Any other could climb out of the path, as in `/../`."""
    return quote(id, safe="").replace("%2F", "/", int(not id.endswith("/..")))


def _paper(work: Json) -> Paper:
    doi, title = stated_doi(work.get("doi")), plain(work.get("title"))
    primary, biblio = work.get("primary_location") or {}, work.get("biblio") or {}
    venue = primary.get("source") or {}
    places = [work.get("best_oa_location") or {}, primary, *(work.get("locations") or ())]
    people = work.get("authorships") or ()
    names = (plain((person.get("author") or {}).get("display_name")) for person in people)
    kind = _KINDS.get(work.get("type", "")) or _VENUE_KINDS.get(venue.get("type", ""))
    arxiv_id = find_arxiv_id(doi, *(place.get("landing_page_url") for place in places))
    if kind == "other" and arxiv_id:  # other repositories, such as PubMed, hold published papers
        kind = "preprint"
    pages = dict.fromkeys(plain(biblio.get(end)) for end in ("first_page", "last_page"))
    open_url = (work.get("open_access") or {}).get("oa_url") or ""
    return Paper(
        title,
        doi_url(doi) if doi else primary.get("landing_page_url") or work["id"],
        kind or ("article" if venue else "other"),
        authors=tuple(Name.parse(name) for name in names if name),
        more_authors=len(people) == MOST_AUTHORS,
        year=work.get("publication_year"),
        date=plain(work.get("publication_date")),
        venue=plain(venue.get("display_name")),
        volume=plain(biblio.get("volume")),
        issue=plain(biblio.get("issue")),
        pages="-".join(filter(None, pages)),
        doi=doi,
        arxiv_id=arxiv_id,
        pmid=plain((work.get("ids") or {}).get("pmid")).rstrip("/").rpartition("/")[2],
        abstract=_abstract(work.get("abstract_inverted_index") or {}),
        pdf_url=_open_pdf(places, open_url),
        open_url=open_url,
        cited_by=work.get("cited_by_count"),
        retracted=says_retracted(title) or bool(work.get("is_retracted")),
    )


def _abstract(positions: dict[str, list[int]]) -> str:
    placed = sorted((at, word) for word, places in positions.items() for at in places)
    return plain(" ".join(word for _, word in placed))


def _open_pdf(places: list[Json], open_copy: str) -> str:
    """The open copy may be a web page."""
    pdfs = (
        place["pdf_url"] for place in places if place.get("pdf_url") and place.get("is_oa", True)
    )
    return next(pdfs, open_copy if "pdf" in open_copy.lower() else "")
