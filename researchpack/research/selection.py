"""Orders the pages that were read, and their passages, and drops passages that repeat others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from researchpack.passages.cut import Passage, cut_passages, sentences
from researchpack.passages.rank import Closest, Ranker, Refiner, facets
from researchpack.read.types import Page, Reading
from researchpack.research.source_score import date_of, source_score
from researchpack.search.fusion import Ranked
from researchpack.text.markdown import without_targets
from researchpack.text.size import weigh
from researchpack.text.words import fold, keywords

WORTH_A_TURN = 0.5  # of the best match: a page that reaches it is heard before any is heard twice
SHORTEST_DUPLICATE = 80  # characters; "Price: $10" on two pages may be about two things
LONG_PAGES = 10_000  # characters in all; shorter ones may well answer in few of the words asked
STEM = 3  # letters, at least, that a word's other forms are taken to share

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
    matched: bool  # False if no passage comes near the question, and the openings stand in
    closest: Closest  # the excerpts' sentences, whose `source` is the number of a `Cited`
    also_in: dict[int, list[int]]  # as in the excerpts, by a sentence's `passage`
    unmentioned: list[str]  # the question's words that no page has, in any form
    lacks_subject: bool  # the pages are long, yet lack a name or much else of every facet

    @property
    def is_off_topic(self) -> bool:
        """Whether the search seems to have found the wrong pages, for every facet."""
        return not self.matched or self.closest.is_weak or self.lacks_subject


def select(
    read: Sequence[tuple[Ranked, Reading]],
    question: str,
    *,
    news: bool,
    refiner: Refiner | None = None,
    in_turns: bool = True,
    brief: bool = False,
) -> Selection:
    """With `in_turns`, each page that matches well is heard before any is heard twice.

    With `brief`, the sentences end where the rest are clearly worse.
    """
    pages = [(hit, reading, reading.page) for hit, reading in read if reading.page]
    by_page = [cut_passages(page.document.text) for _, _, page in pages]
    owners = [owner for owner, passages in enumerate(by_page) for _ in passages]
    # One ranker for all pages, so that their scores can be compared.
    ranker = Ranker(*by_page, refiner=refiner)
    matches = [0.0] * len(pages)
    for facet in facets(question):
        for owner, score in zip(owners, ranker.scores(facet), strict=True):
            matches[owner] = max(matches[owner], score)

    def merit(owner: int) -> float:
        hit, _, page = pages[owner]
        return source_score(hit, page.document, matches[owner], question, news=news)

    order = sorted(range(len(pages)), key=merit, reverse=True)
    numbers = {owner: number for number, owner in enumerate(order, 1)}
    closest = ranker.closest(question, brief=brief)
    if closest.sentences:
        best = {sentence.source: sentence for sentence in reversed(closest.sentences)}
        turns = [best[owner] for owner in order if owner in best and matches[owner] >= WORTH_A_TURN]
        first = closest.sentences[: len(facets(question)) - 1]
        sentences = list(dict.fromkeys([*first, *(turns if in_turns else ()), *closest.sentences]))
    else:
        sentences = sorted(ranker.sentences, key=lambda s: (s.number, numbers[s.source]))
    candidates = {
        at: Excerpt(numbers[owners[at]], ranker.passages[at])
        for at in dict.fromkeys(sentence.passage for sentence in sentences)
    }
    kept = _distinct(candidates)
    shown = [replace(s, source=numbers[s.source]) for s in sentences if s.passage in kept]
    unmentioned = _unmentioned(question, [page for _, _, page in pages])
    names = {term.casefold() for term in closest.absent}.intersection(unmentioned)
    is_long = sum(len(passage.text) for passage in ranker.passages) > LONG_PAGES
    lacking = (ranker.is_beyond(f) or not names.isdisjoint(keywords(f)) for f in facets(question))
    return Selection(
        [_cited(numbers[owner], *pages[owner]) for owner in order],
        list(kept.values()),
        duplicates=len(candidates) - len(kept),
        matched=bool(closest.sentences),
        closest=replace(closest, sentences=shown),
        also_in={at: excerpt.also_in for at, excerpt in kept.items() if excerpt.also_in},
        unmentioned=unmentioned,
        lacks_subject=is_long and all(lacking),
    )


def _unmentioned(question: str, pages: Sequence[Page]) -> list[str]:
    """Pages on doses and on toddlers rank well for "ibuprofen dose for toddlers" without it."""
    absent = [word for word in keywords(question) if word.isascii() and word.isalpha()]
    for page in pages:
        text = fold(f"{page.url} {page.document.title} {page.document.text}") if absent else ""
        absent = [word for word in absent if word[: max(STEM, len(word) - 3)] not in text]
    return absent


def _distinct(candidates: dict[int, Excerpt]) -> dict[int, Excerpt]:
    """A passage goes only if all its sentences were said before: one changed figure is news."""
    kept: dict[int, Excerpt] = {}
    said_by: dict[str, Excerpt] = {}
    for at, excerpt in candidates.items():
        text = excerpt.passage.text
        said = [_LAYOUT.sub("", fold(without_targets(text[a:b]))) for a, b in sentences(text)]
        if weigh(text) < SHORTEST_DUPLICATE or not all(each in said_by for each in said):
            kept[at] = excerpt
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
