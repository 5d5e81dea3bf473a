"""What paper and patent sources are asked, and what they answer."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, runtime_checkable
from urllib.parse import quote, unquote, urlsplit

from researchpack.papers.names import Name
from researchpack.read.types import Fetched
from researchpack.text.dates import ANY_YEAR, Years
from researchpack.text.escape import one_line

POOL = 40  # papers asked of each source: the same for every offset, so that ranks hold

PaperKind = Literal["article", "conference", "chapter", "book", "preprint", "other"]
IdKind = Literal["doi", "arxiv", "pmid", "pmcid"]

_DOI = re.compile(r"\b10\.\d{4,9}/\S+")
_ARXIV = re.compile(
    r"(?:arxiv\.org/(?:abs|pdf|html)/|arxiv[.:])(\d{4}\.\d{4,5}|[a-z.-]{2,20}/\d{7})", re.IGNORECASE
)
_NUMBER = re.compile(r"/patent/([A-Z]{2}[A-Z0-9]+)", re.IGNORECASE)
_RETRACTED = re.compile(r"\[?(retracted( article| chapter)?|withdrawn) ?[:\]]", re.IGNORECASE)
_LABEL = re.compile(r"<(?:jats:title|h\d)>([^<>]*?)[.:]?</(?:jats:title|h\d)>")
_BREAK = re.compile(r"</?(?:jats:)?(?:p|sec|br|li|list-item) ?/?>")
_TAG = re.compile(r"""</?(?:\w+:\w[\w-]*|[a-z]+)(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*+\s*/?>""")


@dataclass(frozen=True)
class PaperQuery:
    text: str
    years: Years = ANY_YEAR
    pdf_only: bool = False
    newest_first: bool = False


@dataclass(frozen=True)
class Paper:
    """Text is plain and on one line. What a source does not state is left empty."""

    title: str
    url: str
    kind: PaperKind = "other"
    authors: tuple[Name, ...] = ()
    more_authors: bool = False  # the source cut the list short
    editors: tuple[Name, ...] = ()
    year: int | None = None
    date: str = ""  # ISO, as exact as it is known
    venue: str = ""  # the journal, proceedings, book or preprint server
    volume: str = ""
    issue: str = ""
    pages: str = ""
    article_number: str = ""
    publisher: str = ""
    doi: str = ""
    arxiv_id: str = ""
    pmid: str = ""
    pmcid: str = ""
    abstract: str = ""
    pdf_url: str = ""
    open_url: str = ""  # an open copy, which may be a web page
    in_archive: bool = False  # its source, a `PaperArchive`, has the full text
    cited_by: int | None = None
    retracted: bool = False
    sources: tuple[str, ...] = ()  # this and the rest are set by the engine
    key: str = ""  # for BibTeX


@runtime_checkable
class PaperSource(Protocol):
    paper_abilities: frozenset[str]  # which of "years", "pdf_only" and "sort" it applies itself

    async def search_papers(self, query: PaperQuery) -> tuple[Paper, ...]:
        """Its best `POOL` papers or fewer, in order."""


class PaperId(NamedTuple):
    kind: IdKind
    value: str

    def names(self, paper: Paper) -> bool:
        ids = {"doi": paper.doi, "arxiv": paper.arxiv_id, "pmid": paper.pmid, "pmcid": paper.pmcid}
        return ids[self.kind].lower() == self.value.lower()


@runtime_checkable
class PaperCatalogue(Protocol):
    id_kinds: frozenset[str]
    ids_at_once: int

    async def find_papers(self, ids: Sequence[PaperId]) -> tuple[Paper, ...]:
        """Those that it knows, in any order."""


@runtime_checkable
class PaperArchive(Protocol):
    async def full_text(self, pmcid: str) -> Fetched: ...


class DoiRegistry(Protocol):
    async def look_up(self, dois: Sequence[str]) -> tuple[Paper, ...]: ...


@dataclass(frozen=True)
class Patent:
    number: str
    title: str
    url: str
    snippet: str = ""
    assignee: str = ""
    inventor: str = ""  # the first one
    priority_date: str = ""
    filing_date: str = ""
    publication_date: str = ""
    grant_date: str = ""
    pdf_url: str = ""


class PatentSource(Protocol):
    async def search_patents(self, text: str, page: int) -> tuple[Patent, ...]: ...


def number_in(url: str) -> str:
    found = _NUMBER.match(urlsplit(url).path)
    return found[1].upper() if found else ""


def plain(markup: object) -> str:
    """A field without the JATS or HTML tags that publishers leave in it. `p < 0.05` stays."""
    text = html.unescape(str(markup or ""))
    text = _LABEL.sub(lambda m: " " if m[1].lower() in ("abstract", "") else f" {m[1]}: ", text)
    return one_line(html.unescape(_TAG.sub("", _BREAK.sub(" ", text))))


def find_doi(text: str | None) -> str:
    found = _DOI.search(unquote(text or ""))
    return found[0].lower() if found else ""


def stated_doi(field: str | None) -> str:
    """From a field that holds nothing else, bare or as a URL, and so needs no recognising."""
    _, start, rest = (field or "").strip().lower().partition("10.")
    return start + rest


def find_arxiv_id(*texts: str | None) -> str:
    """Without its version, from a URL or from arXiv's own DOI."""
    found = _ARXIV.search(" ".join(filter(None, texts)))
    return found[1] if found else ""


def doi_url(doi: str) -> str:
    return f"https://doi.org/{quote(doi, safe='/():;')}"


def says_retracted(title: str) -> bool:
    return _RETRACTED.match(title) is not None
