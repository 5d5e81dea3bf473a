"""Rank what the indexes found, sentence by sentence, as a single page's passages are ranked."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from researchpack.library.index import IndexedPage
from researchpack.passages.cut import Passage, cut_passages
from researchpack.passages.rank import Closest, Ranker, Refiner


class Candidate(NamedTuple):
    page: IndexedPage
    passage: Passage
    key: int  # the same for every copy of the passage
    other_pages: int  # that have it too
    score: float


@dataclass(frozen=True)
class LibraryPage:
    collection: str
    url: str
    title: str
    fetched: float  # seconds since the epoch


@dataclass(frozen=True)
class LibraryHit:
    page: LibraryPage
    passage: Passage  # its `start` and `end` are places in the stored copy
    other_pages: int = 0  # of the collection, that have the same passage


@dataclass(frozen=True)
class Ranking:
    hits: list[LibraryHit] = field(default_factory=list)  # best first; facets take turns
    closest: Closest = field(default_factory=Closest)
    considered: list[LibraryHit] = field(default_factory=list)  # by a sentence's `passage`


def rank(
    found: Mapping[str, list[tuple[str, Candidate]]], wanted: int, refiner: Refiner | None
) -> Ranking:
    """`found` has each facet's candidates, each with the name of its collection."""
    chosen: dict[int, LibraryHit] = {}  # by key, so that a passage that repeats is shown once
    scores: dict[str, dict[int, float]] = {}
    for facet, candidates in found.items():
        own = scores[facet] = {}
        for name, each in sorted(candidates, key=lambda pair: -pair[1].score):
            if len(own) < wanted:
                own.setdefault(each.key, each.score)
                page = LibraryPage(name, *each.page)
                chosen.setdefault(each.key, LibraryHit(page, each.passage, each.other_pages))
    pages: dict[LibraryPage, list[int]] = defaultdict(list)
    for key in sorted(chosen, key=lambda key: chosen[key].passage.number):
        pages[chosen[key].page].append(key)
    keys = [key for on_page in pages.values() for key in on_page]
    ranker = Ranker(
        *([chosen[key].passage for key in on_page] for on_page in pages.values()),
        refiner=refiner,
        priors={facet: _priors(own, keys) for facet, own in scores.items() if own},
    )
    return _ranking(ranker, " | ".join(found), [chosen[key] for key in keys])


def rank_page(
    page: LibraryPage, text: str, query: str, offset: int, refiner: Refiner | None
) -> Ranking:
    passages = [passage for passage in cut_passages(text) if passage.end > offset]
    considered = [LibraryHit(page, passage) for passage in passages]
    return _ranking(Ranker(passages, refiner=refiner), query, considered)


def _ranking(ranker: Ranker, query: str, considered: list[LibraryHit]) -> Ranking:
    hits = [considered[at] for at in ranker.ranked(query)]
    return Ranking(hits, ranker.closest(query), considered)


def _priors(scores: dict[int, float], keys: list[int]) -> list[float]:
    """The ranker sees only the candidates, so it cannot tell which words are rare on the site."""
    least = min(scores.values())
    return [scores.get(key, least) for key in keys]
