"""Crossref, arXiv, Europe PMC and OpenAlex. Each answers any query with its `works`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

from .service import Service
from .wire import Call, Reply

if TYPE_CHECKING:
    from .web import FakeWeb

Json = dict[str, Any]


@dataclass
class Work:
    title: str = "Deep learning"
    doi: str | None = "10.1038/nature14539"
    authors: Sequence[tuple[str, str] | str] = (("Yann", "LeCun"),)  # a string is an organisation
    date: str = "2015-05-27"
    abstract: str = "Models learn representations of data."
    arxiv: str = "1505.00001"  # used by arXiv alone
    pmid: str = "26017442"
    pmcid: str | None = None
    jats: str | None = None  # the full text that Europe PMC holds
    pdf: str | None = None
    retracted: bool = False
    wire: Json = field(default_factory=dict)  # fields of the service's own, over the usual ones

    @property
    def year(self) -> int:
        return int(self.date[:4])

    @property
    def names(self) -> list[str]:
        return [name if isinstance(name, str) else " ".join(name) for name in self.authors]


class Scholarly(Service):
    median, sigma = 0.9, 0.4

    def __init__(self, web: "FakeWeb") -> None:
        super().__init__(web)
        self.works = [Work()]

    async def handle(self, call: Call) -> Reply:
        await self.pause(str(call.query))
        return self.answer(call)

    def answer(self, call: Call) -> Reply:
        raise NotImplementedError

    def select(
        self, text: str, first: str, last: str, size: str | int, *, newest: bool = False
    ) -> list[Work]:
        """`first` and `last` are patterns that find a filter's years in `text`."""
        low, high = re.search(first, text), re.search(last, text)
        years = range(int(low[1]) if low else 0, int(high[1]) + 1 if high else 9999)
        works = [work for work in self.works if work.year in years]
        if newest:
            works.sort(key=lambda work: work.date, reverse=True)
        return works[: int(size)]


class Crossref(Scholarly):
    name = "crossref"
    registered: Sequence[Work] = ()  # found by DOI, though not by a search

    def answer(self, call: Call) -> Reply:
        filters = call.query.get("filter", "")
        if dois := re.findall("doi:([^,]+)", filters):
            works = [work for work in [*self.works, *self.registered] if work.doi in dois]
        else:
            patterns = r"from-pub-date:(\d{4})", r"until-pub-date:(\d{4})"
            works = self.select(filters, *patterns, call.query.get("rows", 20))
        items = [_chosen(self._item(work), call) for work in works]
        return Reply({"status": "ok", "message": {"total-results": len(items), "items": items}})

    def _item(self, work: Work) -> Json:
        pdfs = [{"URL": work.pdf, "content-type": "application/pdf"}] if work.pdf else []
        return {
            "DOI": work.doi,
            "type": "journal-article",
            "title": [work.title],
            "author": [
                {"name": a} if isinstance(a, str) else {"given": a[0], "family": a[1]}
                for a in work.authors
            ],
            "container-title": ["Nature"],
            "volume": "521",
            "issue": "7553",
            "page": "436-444",
            "publisher": "Springer",
            "issued": {"date-parts": [[int(part) for part in work.date.split("-")]]},
            "abstract": work.abstract
            and f"<jats:title>Abstract</jats:title><jats:p>{escape(work.abstract)}</jats:p>",
            "link": pdfs,
            "license": [{"URL": "https://creativecommons.org/licenses/by/4.0/"}],
            "updated-by": [{"type": "retraction"}] * work.retracted,
        } | work.wire


class Arxiv(Scholarly):
    name = "arxiv"
    errors: ClassVar = {"not_acceptable": (406, "")}  # how it throttles

    def error(self, status: int, message: str) -> Reply:
        return Reply("Rate exceeded." if status == 429 else message, status)

    def answer(self, call: Call) -> Reply:
        if "id_list" in call.query:
            ids = call.query["id_list"].split(",")
            return self._feed("".join(self._entry(w) for w in self.works if w.arxiv in ids))
        query, newest = call.query["search_query"], call.query.get("sortBy") == "submittedDate"
        if query.count("(") != query.count(")") or query.count('"') % 2:
            return self.complaint("malformed query")
        size = call.query.get("max_results", 10)
        works = self.select(query, r"Date:\[(\d{4})", r" TO (\d{4})", size, newest=newest)
        return self._feed("".join(map(self._entry, works)))

    def complaint(self, message: str) -> Reply:
        reply = self._feed(
            "<entry><id>https://arxiv.org/api/errors#query</id><title>Error</title>"
            f"<summary>{message}</summary></entry>"
        )
        return replace(reply, status=400)

    def _feed(self, entries: str) -> Reply:
        spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
        return Reply(
            f"<feed {spaces}>{entries}</feed>", 200, {"Content-Type": "application/atom+xml"}
        )

    def _entry(self, work: Work) -> str:
        title = escape(work.title).replace(" ", "\n  ", 1)
        authors = "".join(f"<author><name>{escape(name)}</name></author>" for name in work.names)
        return (
            f"<entry><id>http://arxiv.org/abs/{work.arxiv}v2</id><title>{title}</title>"
            f"<summary>{escape(work.abstract)}</summary><published>{work.date}T10:00:00Z"
            f"</published>{authors}"
            + (f"<arxiv:doi>{escape(work.doi)}</arxiv:doi>" if work.doi else "")
            + "<arxiv:comment>This paper has been withdrawn</arxiv:comment>" * work.retracted
            + "</entry>"
        )


class EuropePmc(Scholarly):
    name = "europepmc"

    def answer(self, call: Call) -> Reply:
        if call.path.endswith("/fullTextXML"):
            texts = [w.jats for w in self.works if w.jats and w.pmcid == call.path.split("/")[-2]]
            xml = {"Content-Type": "application/xml"}
            return Reply(texts[0], headers=xml) if texts else Reply("", 404)
        if (call.query.get("format"), call.query.get("resultType")) != ("json", "core"):
            return Reply("<responseWrapper/>", headers={"Content-Type": "application/xml"})
        query, size = call.query["query"], call.query.get("pageSize", 25)
        newest = call.query.get("sort") == "P_PDATE_D desc"
        works = self.select(query, r"PDATE:\[(\d{4})", r" TO (\d{4})", size, newest=newest)
        if ids := re.findall(r'(?:DOI:"|EXT_ID:|PMCID:)([^"\s]+)', query):
            works = [work for work in works if {work.doi, work.pmid, work.pmcid} & set(ids)]
        results = [self._item(work) for work in works if work.pdf or "HAS_PDF:y" not in query]
        return Reply({"hitCount": len(results), "resultList": {"result": results}})

    def _item(self, work: Work) -> Json:
        authors = [
            {"collectiveName": a} if isinstance(a, str) else {"firstName": a[0], "lastName": a[1]}
            for a in work.authors
        ]
        copy = {"availabilityCode": "OA", "documentStyle": "pdf", "url": work.pdf}
        return {
            "id": work.pmid,
            "pmid": work.pmid,
            **({"pmcid": work.pmcid} if work.pmcid else {}),
            "isOpenAccess": "Y" if work.jats else "N",
            "source": "MED",
            "doi": work.doi,
            "title": f"{work.title}.",
            "abstractText": escape(work.abstract),
            "pubYear": str(work.year),
            "firstPublicationDate": work.date,
            "pageInfo": "436-44",
            "authorList": {"author": authors},
            "journalInfo": {"volume": "521", "issue": "7553", "journal": {"title": "Nature"}},
            "fullTextUrlList": {"fullTextUrl": [copy] if work.pdf else []},
            "pubTypeList": {"pubType": ["Retracted Publication" if work.retracted else "Review"]},
        } | work.wire


class OpenAlex(Scholarly):
    name = "openalex"
    key_setting = "OPENALEX_API_KEY"
    errors: ClassVar = {
        "no_credit": (429, "Insufficient budget. It resets at midnight UTC."),
        "paused": (503, "Anonymous search is paused. Please use a free API key."),
    }

    def authorized(self, call: Call) -> bool:
        return call.query.get("api_key", self.key) == self.key

    def error(self, status: int, message: str) -> Reply:
        wait = {"retryAfter": 5297} if "budget" in message else {}
        error = "Rate limit exceeded" if status == 429 else "Error"
        return Reply({"error": error, "message": message, **wait}, status)

    def answer(self, call: Call) -> Reply:
        if id := call.path.partition("/works/")[2]:
            works = [work for work in self.works if id in (f"doi:{work.doi}", f"pmid:{work.pmid}")]
            return Reply(_chosen(self._item(works[0]), call)) if works else Reply("Not Found", 404)
        filters, size = call.query.get("filter", ""), call.query.get("per_page", 25)
        patterns = r"from_publication_date:(\d{4})", r"to_publication_date:(\d{4})"
        works = self.select(filters, *patterns, size, newest="sort" in call.query)
        results = [_chosen(self._item(w), call) for w in works if w.pdf or "is_oa" not in filters]
        return Reply({"meta": {"count": len(results)}, "results": results})

    def _item(self, work: Work) -> Json:
        positions: dict[str, list[int]] = {}
        for at, word in enumerate(work.abstract.split()):
            positions.setdefault(word, []).append(at)
        return {
            "id": "https://openalex.org/W1",
            "ids": {"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{work.pmid}"},
            "doi": work.doi and f"https://doi.org/{work.doi}",
            "title": work.title,
            "type": "article",
            "publication_year": work.year,
            "publication_date": work.date,
            "authorships": [{"author": {"display_name": name}} for name in work.names[:100]],
            "biblio": {"volume": "521", "issue": "7553", "first_page": "436", "last_page": "444"},
            "primary_location": {"source": {"display_name": "Nature", "type": "journal"}},
            "open_access": {"oa_url": work.pdf},
            "cited_by_count": 1200,
            "is_retracted": work.retracted,
            "abstract_inverted_index": positions or None,
        } | work.wire


def _chosen(item: Json, call: Call) -> Json:
    names = call.query["select"].split(",") if "select" in call.query else item
    return {name: value for name, value in item.items() if name in names}
