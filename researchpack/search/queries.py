"""Scoping a query to Reddit, and rewriting one that found nothing or was refused."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from researchpack.flow.errors import Rejected
from researchpack.search.filters import UNFILTERED, Filters, parse_site
from researchpack.search.types import Hit
from researchpack.text.urls import on_site

Scope = Literal["web", "reddit", "both"]

SHORT_CHARS, SHORT_WORDS = 360, 45  # within every provider's limit, with room for a site filter

_OPERATORS = ("OR", "AND", "|")
_REDDIT_SITE = re.compile(r"(?<![\w-])site:(https?://)?([\w-]+\.)*reddit\.com(?![\w.-])", re.I)
_SITE = r"site:[^\s()]+"
_SITES = rf"{_SITE}(?: (?:OR|AND|\|) {_SITE})*"
_QUOTED = r'["“”][^"“”]*["“”]'
# A phrase is matched first, so that what stands inside it is left alone.
_SITE_FILTER = re.compile(
    rf"(?P<phrase>{_QUOTED})|(?<!\S)(?-i:(?:OR|AND|\|) )?(?:\( ?{_SITES} ?\)|{_SITES})(?!\S)", re.I
)
_NOT_SITE = re.compile(rf"(?P<phrase>{_QUOTED})|(?<!\S)-{_SITE}(?!\S)", re.IGNORECASE)
_PHRASE = re.compile(rf"(?P<operator>(?<![^\s(])(?:-|-?\w+:))?(?P<phrase>{_QUOTED})")


@dataclass(frozen=True)
class ScopedQuery:
    text: str
    keeps: Literal["all", "threads", "no-reddit-listings"] = "all"
    filters: Filters = UNFILTERED

    def wants(self, hit: Hit) -> bool:
        if not on_site(hit.url, "reddit.com"):
            return self.keeps != "threads"
        return self.keeps == "all" or re.search(r"/comments/\w+", hit.url) is not None

    def relaxed(self) -> str | None:
        """Without quotes and `site:` terms, if that leaves a different query. Exclusions stay."""
        if self.filters.page > 1:  # an empty page is the end of the results
            return None
        text = self.text if self.keeps == "threads" else _remove(_SITE_FILTER, self.text)[0]
        text = " ".join(_PHRASE.sub(_unquote, text).split())
        if text == self.text:
            return None
        words = _without_loose_operators(text.split())
        terms = [word for word in words if word not in _OPERATORS and not _is_filter(word)]
        return " ".join(words) if terms else None

    def shortened(self) -> str | None:
        """Its filters and as many of its first words as any provider takes, if it is longer."""
        words = self.text.split()
        if len(self.text) <= SHORT_CHARS and len(words) <= SHORT_WORDS:
            return None
        filters = [word for word in words if "site:" in word.lower()][:3]
        room = max(SHORT_CHARS - sum(len(word) + 1 for word in filters), 0)
        start = " ".join([word for word in words if word not in filters][: SHORT_WORDS - 3])
        if len(start) > room:
            start = start[:room].rpartition(" ")[0] or start[:room]
        if start.count('"') % 2:
            start = "".join(start.rsplit('"', 1))
        return " ".join([*_without_loose_operators(start.split()), *filters])


def scoped(
    keywords: Iterable[str], scope: Scope = "web", filters: Filters = UNFILTERED
) -> list[ScopedQuery]:
    """Each distinct query once, since a repeated one would manufacture consensus."""
    texts = [" ".join(keyword.split()) for keyword in keywords]
    queries = []
    if scope != "reddit":
        queries += [
            ScopedQuery(t, "all" if scope == "web" else "no-reddit-listings", filters)
            for t in texts
        ]
    if scope != "web":
        on_reddit = (t if _REDDIT_SITE.search(t) else f"{t} site:reddit.com" for t in texts)
        queries += [ScopedQuery(t, "threads", _for_reddit(filters, scope)) for t in on_reddit]
    distinct: dict[tuple[str, ...], ScopedQuery] = {}
    for query in queries:
        words = (word if word in _OPERATORS else word.casefold() for word in query.text.split())
        distinct.setdefault(tuple(words), query)
    return list(distinct.values())


def split_sites(text: str) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """The text without its `site:` terms, the sites that they ask for, and those they exclude."""
    text, unwanted = _remove(_NOT_SITE, text)
    text, wanted = _remove(_SITE_FILTER, text)
    words = _without_loose_operators(text.split()) if wanted or unwanted else text.split()
    return " ".join(words), wanted, unwanted


def binding_sites(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The sites to which a query confines all its results, and those that it excludes."""
    _, wanted, unwanted = split_sites(text)
    unquoted = re.sub(_QUOTED, "phrase", _remove(_NOT_SITE, text)[0])
    grouped = re.sub(rf"(?i)\( ?{_SITES} ?\)|{_SITES}", "site:", unquoted)
    is_optional = re.search(r"(OR|\|) site:|site: (OR|\|)", grouped)  # as in `site:a OR inurl:b`
    all_understood = len(wanted) == len(re.findall(_SITE, unquoted, re.IGNORECASE))
    return wanted if all_understood and not is_optional else (), unwanted


def _for_reddit(filters: Filters, scope: Scope) -> Filters:
    sites = tuple(site for site in filters.sites if on_site(f"//{site}", "reddit.com"))
    if scope == "reddit" and (sites != filters.sites or filters.source == "google-docs"):
        raise Rejected("scope=reddit leaves nothing for that site or source; use scope=both")
    if filters.source == "google-docs":
        filters = replace(filters, source="web", engines=())
    return replace(filters, sites=sites)


def _remove(pattern: re.Pattern[str], text: str) -> tuple[str, tuple[str, ...]]:
    terms = " ".join(found[0] for found in pattern.finditer(text) if not found["phrase"])
    sites = map(parse_site, re.findall(_SITE, terms, re.IGNORECASE))
    return pattern.sub(lambda found: found["phrase"] or " ", text), tuple(filter(None, sites))


def _unquote(found: re.Match[str]) -> str:
    """`"rm -rf"` must not come to exclude rf, nor `"to OR from"` to offer a choice."""
    if found["operator"]:
        return found[0]
    words = (word.lstrip("-") for word in found["phrase"][1:-1].split())
    return " ".join(word.lower() if word in _OPERATORS else word for word in words)


def _is_filter(word: str) -> bool:
    return word.lower().startswith(("-", "site:"))


def _without_loose_operators(words: list[str]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if word not in _OPERATORS or (kept and kept[-1] not in _OPERATORS):
            kept.append(word)
    return kept[:-1] if kept and kept[-1] in _OPERATORS else kept
