"""How much a page deserves to come first: its relevance, freshness, authority and content."""

import re
from datetime import UTC, datetime

from researchpack.read.types import Document
from researchpack.search.fusion import Ranked
from researchpack.text.dates import moment
from researchpack.text.urls import host_of
from researchpack.text.words import keywords

HALF_LIFE_DAYS, NEWS_HALF_LIFE_DAYS = 730, 7
UNDATED = 0.5  # reference pages often have no date, and are none the worse for it
AMPLE_CHARS = 3000

_INSTITUTION = re.compile(r"\.(gov|edu|mil|int|europa\.eu|(gov|edu|ac|gouv|go|gob)\.[a-z]{2})$")
_REFERENCE = re.compile(r"^(docs?|developers?|learn|support|help)\.|\.readthedocs\.io$")


def source_score(hit: Ranked, page: Document, match: float, question: str, *, news: bool) -> float:
    """`match` is how well its best passage fits the question, with the best of all pages as 1."""
    relevance = 0.7 * match + 0.3 * hit.score / 100
    freshness = _freshness(date_of(hit, page), NEWS_HALF_LIFE_DAYS if news else HALF_LIFE_DAYS)
    content = min(len(page.text) / AMPLE_CHARS, 1)
    return (
        0.6 * relevance
        + (0.3 if news else 0.15) * freshness
        + 0.15 * _authority(hit.url, question)
        + 0.1 * content
    )


def date_of(hit: Ranked, page: Document) -> str | None:
    return page.published or hit.date


def _freshness(worded: str | None, half_life: float) -> float:
    now = datetime.now(UTC)
    published = moment(worded, now) if worded else None
    return 0.5 ** (max((now - published).days, 0) / half_life) if published else UNDATED


def _authority(url: str, question: str) -> float:
    """By address alone: an institution, or the site of something that the question names."""
    host = host_of(url)
    is_named = not set(host.split(".")[-2:-1]).isdisjoint(keywords(question))
    if is_named or _INSTITUTION.search(host):
        return 1
    return 0.6 if _REFERENCE.search(host) else 0.3
