"""The addresses that name a paper by its DOI, its arXiv id or its PubMed id."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from researchpack.papers.types import IdKind, PaperId, doi_url

_DOI = r"(?P<id>10\.\d{4,9}/\S+?)"
_ARXIV = r"(?P<id>\d{4}\.\d{4,5}|[a-z.-]{2,20}/\d{7})(?P<version>v\d+)?"
_NCBI = r"ncbi\.nlm\.nih\.gov"
_PMID, _PMCID = r"(?P<id>\d{1,9})", r"(?P<id>PMC\d{1,9})"

# Each form, without its scheme, and whether the page there is itself the full text.
_FORMS: tuple[tuple[IdKind, str, bool], ...] = (
    ("arxiv", rf"(?:export\.)?arxiv\.org/abs/{_ARXIV}", False),
    ("arxiv", rf"(?:export\.)?arxiv\.org/(?:pdf|html)/{_ARXIV}(?:\.pdf)?", True),
    ("arxiv", rf"(?:dx\.)?doi\.org/10\.48550/arxiv\.{_ARXIV}", False),
    ("doi", rf"(?:dx\.)?doi\.org/{_DOI}", False),
    ("pmid", rf"(?:pubmed\.{_NCBI}|{_NCBI}/pubmed)/{_PMID}", False),
    ("pmid", rf"europepmc\.org/(?:article|abstract)/MED/{_PMID}", False),
    ("pmcid", rf"(?:pmc\.{_NCBI}|{_NCBI}/pmc)/articles/{_PMCID}", True),
    ("pmcid", rf"europepmc\.org/(?:articles|article/PMC)/{_PMCID}", False),
)
_BARE_FORMS = {
    rf"(?:doi:? ?)?{_DOI}": doi_url,
    r"arxiv: ?(?P<id>\S+)": "https://arxiv.org/abs/{}".format,
    rf"pmid:? ?{_PMID}": "https://pubmed.ncbi.nlm.nih.gov/{}/".format,
    rf"(?:pmcid:? ?)?{_PMCID}": "https://pmc.ncbi.nlm.nih.gov/articles/{}/".format,
}


@dataclass(frozen=True)
class PaperAddress:
    id: PaperId
    is_full_text: bool
    version: str = ""  # arXiv's, such as "v2"


def paper_address(url: str) -> PaperAddress | None:
    path = unquote(re.split("[?#]", url, maxsplit=1)[0])
    for kind, form, is_full_text in _FORMS:
        if found := re.fullmatch(rf"https?://(?:www\.)?{form}/?", path, re.IGNORECASE):
            value = found["id"].upper() if kind == "pmcid" else found["id"].lower()
            if kind == "arxiv":  # math.GT/0309136 is filed as math/0309136
                value = re.sub(r"\.[a-z-]+/", "/", value)
            version = found.groupdict().get("version") or ""
            return PaperAddress(PaperId(kind, value), is_full_text, version.lower())
    return None


def as_url(typed: str) -> str:
    """An identifier as reference lists print it becomes its URL. Anything else is unchanged."""
    name, mark, anchor = typed.strip().partition("#")
    for form, url_of in _BARE_FORMS.items():
        if found := re.fullmatch(form, name, re.IGNORECASE):
            return url_of(found["id"]) + mark + anchor
    return typed
