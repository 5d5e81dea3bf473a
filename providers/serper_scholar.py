"""Serper's results from Google Scholar and Google Patents."""

import re
from urllib.parse import urlsplit

from researchpack.papers.names import Name
from researchpack.papers.types import (
    Paper,
    Patent,
    find_arxiv_id,
    find_doi,
    number_in,
    plain,
    says_retracted,
)
from researchpack.provider import Json
from researchpack.text.dates import year_of

_LABELS = re.compile(r"^(\[(PDF|HTML|BOOK|B|CITATION|C)\] ?)+")
_PAGE_SUFFIX = re.compile(r"(\.pdf|/(full|abstract|pdf|html|meta))$")


def paper(item: Json) -> Paper:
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


def patent(item: Json) -> Patent:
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
