"""Passages ranked by FTS5's BM25."""

from itertools import accumulate
from sqlite3 import Connection

from researchpack.index.store import PASSAGE_BITS
from researchpack.index.terms import phrase, query_terms
from researchpack.index.types import Scope

HEADING_WEIGHT = 2
SCORED = 5000  # about how many passages are scored, if the query's rarer terms fill the list


def by_keywords(db: Connection, query: str, scope: Scope, limit: int) -> list[int]:
    return list(keyword_scores(db, term_counts(db, query), scope, limit))


def term_counts(db: Connection, query: str) -> dict[str, int]:
    """How many passages have each of the query's terms."""
    count = "SELECT count(*) FROM passages WHERE passages MATCH ?"
    return {term: db.execute(count, (term,)).fetchone()[0] for term in query_terms(query)}


def keyword_scores(
    db: Connection, counts: dict[str, int], scope: Scope | None, limit: int
) -> dict[int, float]:
    """The best passages in order, with lower scores better. `counts` has each term's passages.

    Scoring costs by the passage, so common terms add to a score but bring in no passages.
    """
    terms = sorted((term for term in counts if counts[term]), key=counts.__getitem__)
    if not terms:
        return {}
    most = SCORED * (3 if scope and scope.is_narrow else 1)  # few then get as far as scoring
    cut = max(1, sum(total <= most for total in accumulate(counts[term] for term in terms)))
    rare, common = " OR ".join(terms[:cut]), " OR ".join(terms[cut:])
    if not common:
        return _scores(db, rare, scope, limit)
    # FTS5 has no optional terms, so those with a common term and those without are asked apart.
    scores = _scores(db, f"({rare}) AND ({common})", scope, limit)
    scores |= _scores(db, f"({rare}) NOT ({common})", scope, limit)
    if len(scores) < limit:
        scores = _scores(db, f"{rare} OR {common}", scope, limit)
    return dict(sorted(scores.items(), key=lambda scored: scored[1])[:limit])


def absent_from(db: Connection, texts: list[str]) -> list[str]:
    """Those whose words no passage has in a row, even as the start of longer ones."""

    def matches(expression: str) -> bool:
        query = "SELECT 1 FROM passages WHERE passages MATCH ? LIMIT 1"
        return db.execute(query, (expression,)).fetchone() is not None

    # A number has too many spellings to tell. A prefix is slow to look up, so it is tried last.
    worded = [text for text in texts if any(map(str.isalpha, text))]
    return [text for text in worded if not (matches(phrase(text)) or matches(f"{phrase(text)}*"))]


def _scores(db: Connection, expression: str, scope: Scope | None, limit: int) -> dict[int, float]:
    join, where, values = "", "TRUE", []
    if scope and not scope.is_everything(db):
        join = f"CROSS JOIN {scope.table} ON id = passages.rowid >> {PASSAGE_BITS}"
        where, values = scope.where, scope.values
    query = f"""
        SELECT passages.rowid, bm25(passages, {HEADING_WEIGHT}) AS score FROM passages {join}
        WHERE passages MATCH ? AND {where} ORDER BY score LIMIT ?
    """
    return dict(db.execute(query, (expression, *values, limit)))
