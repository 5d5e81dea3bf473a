"""One search of an index: by keywords and by meaning, fused, then reranked."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from sqlite3 import Connection
from typing import TYPE_CHECKING, TypeVar

from anyio.to_thread import run_sync

from researchpack.index.file import Index
from researchpack.index.keywords import by_keywords
from researchpack.index.types import Fusion, Scope
from researchpack.passages.rank_fusion import reciprocal_rank_fusion

if TYPE_CHECKING:
    from researchpack.index.vectors import Vectors
    from researchpack.passages.embeddings import CrossEncoder

POOL = 50  # passages from each ranking, unless they fold into too few hits
RERANKED = 20  # hits; each costs the cross-encoder tens of milliseconds

H = TypeVar("H")
Fold = Callable[[Connection, list[int]], list[list[int]]]


@dataclass
class IndexSearch:
    """`fold` groups ranked passages into hits. `run` fills in `method` and `notes`."""

    index: Index
    query: str
    scope: Scope
    fusion: Fusion | None = None  # None: the best that is installed
    rerank: bool = True
    fold: Fold = lambda _, passages: [[passage] for passage in passages]
    method: str = "keywords"
    notes: list[str] = field(default_factory=list)

    async def run(
        self, wanted: int, load: Callable[[Connection, list[int]], H], text_of: Callable[[H], str]
    ) -> list[H]:
        """The best hits, made by `load` from their passages, and one more if there is one."""
        vectors, reranker = await run_sync(self._models, abandon_on_cancel=True)
        considered = max(wanted + 1, RERANKED if reranker else 0)

        def read(db: Connection) -> list[H]:
            db.execute("BEGIN")  # one view of the index, whatever an update does meanwhile
            return [load(db, group) for group in self._rank(db, vectors, wanted)[:considered]]

        hits = await self.index.reader.run(read)
        if reranker:  # this is slow, so it leaves the connection to other searches
            scoring = partial(reranker.scores, self.query, list(map(text_of, hits[:RERANKED])))
            scores = await run_sync(scoring, limiter=self.index.reranking, abandon_on_cancel=True)
            order = sorted(range(len(scores)), key=lambda at: -scores[at])
            hits[:RERANKED] = [hits[at] for at in order]
            self.method += ", reranked"
        return hits[: wanted + 1]

    def _rank(self, db: Connection, vectors: "Vectors | None", wanted: int) -> list[list[int]]:
        use_keywords = self.fusion != "dense_only" or not vectors
        if vectors:
            self.method = "keywords + meaning" if use_keywords else "meaning"
            if vectors.missing(db, at_most=1):
                self.notes.append("Some passages are not embedded yet, so only keywords find them.")
        limit = max(POOL, 2 * wanted)
        while True:
            sparse = by_keywords(db, self.query, self.scope, limit) if use_keywords else []
            dense = vectors.by_meaning(db, self.query, self.scope, limit) if vectors else []
            groups = self.fold(db, reciprocal_rank_fusion([sparse, dense]))
            if len(groups) > wanted or max(len(sparse), len(dense)) < limit:
                break
            limit *= 8  # one long thread filled the pool
        if use_keywords and dense and not sparse:
            self.notes.append("Nothing holds the query's words; these are nearest in meaning.")
        return groups

    def _models(self) -> "tuple[Vectors | None, CrossEncoder | None]":
        """A model that was not asked for is used only on a language that it knows."""
        asked_for = self.fusion in ("rrf", "dense_only")
        vectors = None if self.fusion == "sparse_only" else self.index.vectors(self.notes)
        if asked_for and not vectors and not self.notes:
            self.notes.append("Search by meaning needs the embeddings extra and EMBEDDING_MODEL.")
        reranker = self.index.models.reranker(self.notes) if self.rerank else None
        return (
            vectors if vectors and (asked_for or vectors.embedder.knows(self.query)) else None,
            reranker if reranker and (asked_for or reranker.knows(self.query)) else None,
        )
