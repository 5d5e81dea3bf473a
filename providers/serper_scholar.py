"""Serper's Google Scholar and Google Patents."""

import re
from typing import Any
from urllib.parse import urlsplit

from researchpack.flow import errors
from researchpack.papers.names import Name
from researchpack.papers.types import (
    Paper,
    PaperQuery,
    Patent,
    find_arxiv_id,
    find_doi,
    number_in,
    plain,
    says_retracted,
)
from researchpack.provider import Provider
from researchpack.text.dates import year_of

Json = dict[str, Any]

_LABELS = re.compile(r"^(\[(PDF|HTML|BOOK|B|CITATION|C)\] ?)+")
_PAGE_SUFFIX = re.compile(r"(\.pdf|/(full|abstract|pdf|html|meta))$")


class ScholarAndPatents(Provider):
    """The base of `Serper`, which does the posting."""

    paper_abilities = frozenset[str]()

    async def post(self, path: str, body: object) -> Any:
        raise NotImplementedError

    async def search_papers(self, query: PaperQuery) -> tuple[Paper, ...]:
        return tuple(map(_paper, await self._items("/scholar", {"q": query.text})))

    async def search_patents(self, text: str, page: int) -> tuple[Patent, ...]:
        return tuple(map(_patent, await self._items("/patents", {"q": text, "page": page})))

    async def _items(self, path: str, body: Json) -> list[Json]:
        answer = await self.post(path, body)
        if not answer.keys() & {"searchParameters", "organic"}:
            raise errors.Malformed("unexpected reply")
        return [item for item in answer.get("organic") or () if item.get("link")]


def _paper(item: Json) -> Paper:
    """Its byline reads "A Author, B Writer… - Journal, 2020 - publisher.com"."""
    people, *rest = plain(item.get("publicationInfo")).split(" - ")
    venue = re.sub(r"(^|, )\d{4}$", "", rest[0]) if rest else ""
    title, path = _LABELS.sub("", plain(item.get("title"))), urlsplit(item["link"]).path
    names = (name.strip(" …") for name in people.split(","))
    arxiv_id = find_arxiv_id(item["link"])
    return Paper(
        title,
        item["link"],
        "preprint" if arxiv_id else "article",
        authors=tuple(Name.parse(name) for name in names if name),
        more_authors="…" in people,
        year=year_of(item.get("year")),
        venue="" if re.fullmatch(r"\S+\.[a-z]+", venue) else venue,  # a host is no venue
        doi=find_doi(_PAGE_SUFFIX.sub("", path)),
        arxiv_id=arxiv_id,
        abstract=plain(item.get("snippet")),
        pdf_url=item.get("pdfUrl") or "",
        cited_by=item.get("citedBy"),
        retracted=says_retracted(title),
    )


def _patent(item: Json) -> Patent:
    return Patent(
        plain(item.get("publicationNumber")) or number_in(item["link"]),
        plain(item.get("title")),
        item["link"],
        plain(item.get("snippet")),
        assignee=plain(item.get("assignee")),
        inventor=plain(item.get("inventor")),
        priority_date=plain(item.get("priorityDate")),
        filing_date=plain(item.get("filingDate")),
        publication_date=plain(item.get("publicationDate")),
        grant_date=plain(item.get("grantDate")),
        pdf_url=item.get("pdfUrl") or "",
    )
