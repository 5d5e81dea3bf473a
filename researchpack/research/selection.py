"""Orders the pages that were read, and their passages, and drops passages that repeat others."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from researchpack.passages.bm25 import WordRanker, facets
from researchpack.passages.cut import Passage, cut_passages, sentences
from researchpack.read.types import Page, Reading
from researchpack.research.source_score import date_of, source_score
from researchpack.search.fusion import Ranked
from researchpack.text.markdown import without_targets
from researchpack.text.size import weigh
from researchpack.text.words import fold

WORTH_A_TURN = 0.4  # of the best match: a page that reaches it is heard before any is heard twice
SHORTEST_DUPLICATE = 80  # characters; "Price: $10" on two pages may be about two things

_LAYOUT = re.compile(r"[\s*_`\[\]\"'“”‘’]+")


@dataclass(frozen=True)
class Cited:
    number: int
    url: str
    title: str
    date: str | None
    page: Page
    age: float | None  # seconds in the cache


@dataclass(frozen=True)
class Excerpt:
    source: int  # the number of a `Cited`
    passage: Passage
    also_in: list[int] = field(default_factory=list)  # other sources that say the same, verbatim


@dataclass(frozen=True)
class Selection:
    sources: list[Cited]  # best first
    excerpts: list[Excerpt]  # best first
    duplicates: int
    matched: bool  # False if no passage shares a word with the question, and the openings stand in


def select(read: Sequence[tuple[Ranked, Reading]], question: str, *, news: bool) -> Selection:
    pages = [(hit, reading, reading.page) for hit, reading in read if reading.page]
    by_page = [cut_passages(page.document.text) for _, _, page in pages]
    owners = [owner for owner, passages in enumerate(by_page) for _ in passages]
    passages = [passage for passages in by_page for passage in passages]
    # One ranker for all pages, so that their scores can be compared.
    ranker = WordRanker.of_passages(passages)
    matches = [0.0] * len(pages)
    for owner, closeness in zip(owners, ranker.closeness(question), strict=True):
        matches[owner] = max(matches[owner], closeness)

    def merit(owner: int) -> float:
        hit, _, page = pages[owner]
        return source_score(hit, page.document, matches[owner], question, news=news)

    order = sorted(range(len(pages)), key=merit, reverse=True)
    numbers = {owner: number for number, owner in enumerate(order, 1)}
    ranked = ranker.ranked(question)
    best = {owners[index]: index for index in reversed(ranked)}
    first_turns = [best[owner] for owner in order if matches[owner] >= WORTH_A_TURN]
    indexes = dict.fromkeys([*ranked[: len(facets(question)) - 1], *first_turns, *ranked])
    candidates = [Excerpt(numbers[owners[index]], passages[index]) for index in indexes]
    if not ranked:
        turns = zip_longest(*([Excerpt(numbers[o], p) for p in by_page[o]] for o in order))
        candidates = [excerpt for turn in turns for excerpt in turn if excerpt]
    excerpts = _distinct(candidates)
    sources = [_cited(numbers[owner], *pages[owner]) for owner in order]
    return Selection(sources, excerpts, len(candidates) - len(excerpts), matched=bool(ranked))


def _distinct(candidates: Iterable[Excerpt]) -> list[Excerpt]:
    """A passage goes only if all its sentences were said before: one changed figure is news."""
    kept: list[Excerpt] = []
    said_by: dict[str, Excerpt] = {}
    for excerpt in candidates:
        text = excerpt.passage.text
        said = [_LAYOUT.sub("", fold(without_targets(text[a:b]))) for a, b in sentences(text)]
        if weigh(text) < SHORTEST_DUPLICATE or not all(each in said_by for each in said):
            kept.append(excerpt)
            for each in said:
                said_by.setdefault(each, excerpt)
            continue
        original = said_by[max(said, key=len)]
        if excerpt.source not in (original.source, *original.also_in):
            original.also_in.append(excerpt.source)
    return kept


def _cited(number: int, hit: Ranked, reading: Reading, page: Page) -> Cited:
    title = page.document.title or hit.title
    return Cited(number, reading.url, title, date_of(hit, page.document), page, reading.age)
