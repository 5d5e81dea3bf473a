"""One index's passages that are worth ranking for a facet: found by words, sifted by meaning."""

import json
import math
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from researchpack.index.keywords import keyword_scores, term_counts
from researchpack.index.store import PASSAGE_BITS
from researchpack.library import index, wording
from researchpack.library.ranking import Candidate
from researchpack.text.markdown import LINK

POOL = 300  # passages by BM25, which alone favours short ones that repeat one of the words
COMMON = 15_000  # passages
EVERYWHERE = 0.25  # of all passages; a common term that is in more tells too little to look up
SIFTED = 4  # passages that are compared by meaning, for each that is wanted
BM25, OWN_TERMS, PAGE_TERMS = 2.5, 6.0, 3.0  # weights, each of a share from 0 to 1
OPENING = 1.0  # for a page's first passage, which mostly sums it up
WITH_NEIGHBOURS = 10  # of the best, since an answer often follows the passage that names it
LINK_LIST = 1.5  # taken from the score of a passage that is mostly links, as in a site's index
MOST_COPIES = 500  # of a repeated passage, among which the one to cite is chosen

_PAGE_SIZES = "SELECT group_concat(id), group_concat(passages) FROM pages"
_HAVING = "SELECT group_concat(rowid) FROM passages WHERE passages MATCH ?"
_TERMS = "SELECT heading, terms FROM passages WHERE rowid = ?"

Ids = NDArray[np.int64]
Shares = NDArray[np.float64]


class _Coverage(NamedTuple):
    """A row for each term, worth more if it is rare. A column adds up to at most 1."""

    of_passages: Shares
    of_pages: Shares  # by id
    rarities: dict[str, float]  # by term


def candidates(db: Connection, facet: str, wanted: int) -> list[Candidate]:
    """Scores are logs of odds, as the ranker's are, and can be compared between indexes."""
    counts = term_counts(db, facet)
    # BM25 walks every passage of every term. The commonest are left to `_coverage`.
    rarer = {term: count for term, count in counts.items() if count < COMMON}
    by_bm25 = keyword_scores(db, rarer if sum(rarer.values()) >= POOL else counts, None, POOL)
    if not by_bm25:
        return []
    ids, bm25 = np.array(list(by_bm25)), np.array(list(by_bm25.values()))
    of_passages, of_pages, rarities = _coverage(db, counts, ids)
    own, around = of_passages.sum(axis=0), of_pages[:, ids >> PASSAGE_BITS].sum(axis=0)
    totals = BM25 * bm25 / bm25[0] * own.max() + OWN_TERMS * own + PAGE_TERMS * around
    totals += OPENING * (ids % (1 << PASSAGE_BITS) == 0)
    order = np.argsort(-totals, kind="stable")[: SIFTED * wanted]
    if wording.is_english(facet):
        texts = [db.execute(_TERMS, (at,)).fetchone() for at in ids[order].tolist()]
        totals[order] += wording.fitness(texts, rarities, totals[order])
        order = order[np.argsort(-totals[order], kind="stable")]
    scores = {
        _copy_to_cite(db, int(ids[at]), of_pages, of_passages[:, at] == 0): float(totals[at])
        for at in order[:wanted]
    }
    least = min(scores.values())
    for passage in list(scores)[:WITH_NEIGHBOURS]:
        scores.setdefault(passage - 1, least)
        scores.setdefault(passage + 1, least)
    repeats = _repeats(db, list(scores))
    return [
        Candidate(
            index.load_page(db, at >> PASSAGE_BITS),
            passage,
            *repeats[at],
            score=scores[at] - LINK_LIST * _is_link_list(passage.text),
        )
        for at, passage in index.load_passages(db, scores)
        if not index.is_pager(passage)
    ]


def _coverage(db: Connection, counts: dict[str, int], ids: Ids) -> _Coverage:
    pages, passages = map(_numbers, db.execute(_PAGE_SIZES).fetchone())
    sizes, total = np.bincount(pages, passages), passages.sum()
    damping = 0.6 + 0.9 * sizes / passages.mean()  # as in BM25, a long page needs more mentions
    rarities = {term: math.log(1 + (total - n + 0.5) / (n + 0.5)) for term, n in counts.items()}
    of_passages, of_pages = [], []
    for term, rarity in rarities.items():
        is_telling = counts[term] < max(COMMON, EVERYWHERE * total)
        having = _numbers(db.execute(_HAVING, (term,)).fetchone()[0] if is_telling else None)
        mentions = np.bincount(having >> PASSAGE_BITS, minlength=len(sizes))
        of_passages.append(rarity * (having.searchsorted(ids, "right") - having.searchsorted(ids)))
        of_pages.append(rarity * mentions / (mentions + damping))
    whole = sum(rarities.values())
    return _Coverage(np.array(of_passages) / whole, np.array(of_pages) / whole, rarities)


def _numbers(listed: str | None) -> Ids:
    """One string is many times faster to fetch than a row for each number."""
    return np.fromstring(listed or "", np.int64, sep=",")


def _copy_to_cite(db: Connection, passage: int, of_pages: Shares, lacks: NDArray[np.bool_]) -> int:
    """Of a passage that repeats, the copy on the page that has most of the terms that it lacks."""
    query = "SELECT id FROM places WHERE key = (SELECT key FROM places WHERE id = ?) LIMIT ?"
    copies: list[int] = [copy for (copy,) in db.execute(query, (passage, MOST_COPIES))]
    return max(copies, key=lambda copy: of_pages[lacks, copy >> PASSAGE_BITS].sum())


def _repeats(db: Connection, ids: list[int]) -> dict[int, tuple[int, int]]:
    """Each passage's key, and how many other pages have it."""
    query = f"""
        SELECT id, key, (
            SELECT count(DISTINCT id >> {PASSAGE_BITS}) - 1 FROM places WHERE key = own.key
        ) FROM places AS own WHERE id IN (SELECT value FROM json_each(?))
    """
    return {at: (key, others) for at, key, others in db.execute(query, (json.dumps(ids),))}


def _is_link_list(text: str) -> bool:
    linked = sum(len(link["text"]) for link in LINK.finditer(text))
    return linked > sum(map(str.isalnum, LINK.sub("", text))) if linked else False
