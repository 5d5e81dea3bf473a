"""What a result's address shows: an advert, or one form of a paper."""

import re
from functools import cache

from researchpack.text.urls import url_key

# These match a URL's key, which has no scheme or `www.`.
_ADVERT = re.compile(
    r"([\w-]+\.)*(duckduckgo\.com/y\.js|bing\.com/acli?c?k|(google(\.[a-z]{2,3})+|doubleclick\.net"
    r"|googleadservices\.com|syndicatedsearch\.goog)(/pagead)?/aclk|startpage\.com/av/"
    r"|yabs\.yandex\.\w+/|r\.search\.yahoo\.com/cbclk)"
)
_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(?:v\d+)?"
_DOI = r"(10\.\d{4,9}/[^?]+?)"
# For each publisher, the addresses of a paper's abstract, PDF and versions, and what they share.
_PAPERS = {
    "arxiv": (
        rf"(?:[\w-]+\.)*arxiv\.org/(?:abs|pdf|html)/{_ARXIV_ID}(?:\.pdf)?",
        rf"(?:dx\.)?doi\.org/10\.48550/arxiv\.{_ARXIV_ID}",
    ),
    "doi": (
        r"(?:bio|med)rxiv\.org/content/(10\.\d+/[\d.]*\d)(?:v\d+)?(?:\.[\w.+-]+)?",
        rf"(?:dx\.)?doi\.org/{_DOI}",
        rf"[^/]+/doi/(?:(?:abs|full|fullhtml|e?pdf|pdfdirect|epub)/)?{_DOI}",
        rf"[^/]+/(?:articles?|chapter|content/pdf)/{_DOI}(?:\.pdf|/full|/pdf)?",
    ),
    "acl": (r"aclanthology\.org/([\w.-]*?\d)(?:v\d+)?(?:\.pdf)?",),
    "cvf": (r"openaccess\.thecvf\.com/.+/(?:html|papers)/([^/?]+_paper)\.(?:html|pdf)",),
    "elsevier": (r"sciencedirect\.com/science/article/(?:abs/|am/)?pii/(\w+)(?:/pdf(?:ft)?)?",),
    "iacr": (r"eprint\.iacr\.org/(\d+/\d+)(?:\.pdf)?",),
    "nature": (r"nature\.com/articles/([\w-]+)(?:\.pdf)?",),
    "neurips": (r"\w+\.n(?:eur)?ips\.cc/.+/([0-9a-f]{32})-(?:abstract|paper)[\w-]*\.(?:html|pdf)",),
    "openreview": (r"openreview\.net/(?:forum|pdf)\?id=([\w-]+)(?:&.*)?",),
    "pmc": (r"(?:pmc\.)?ncbi\.nlm\.nih\.gov(?:/pmc)?/articles/(pmc\d+)(?:/pdf(?:/[^/]+)?)?",),
    "pmlr": (r"proceedings\.mlr\.press/(v\d+/[\w-]+)(?:/[\w-]*[a-z](?<!-supp))?\.(?:html|pdf)",),
}


def is_advert(url: str) -> bool:
    """Engines send a click on an advert through an address of their own, to count it."""
    return _ADVERT.match(url_key(url)) is not None


def result_key(url: str) -> str:
    """Equal for results that share a rank. Their texts may differ, so quotes go by `url_key`."""
    key = url_key(url)
    for publisher, pattern in _patterns():
        if found := pattern.fullmatch(key.replace("%2F", "/")):
            return f"{publisher} {found[1].lower()}"
    return key


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [
        (publisher, re.compile(rf"{form}(?:\?.*)?", re.IGNORECASE))
        for publisher, forms in _PAPERS.items()
        for form in forms
    ]
