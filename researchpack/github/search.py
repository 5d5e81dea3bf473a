"""Answers a request from the index: by relevance or by time, one hit for each topic."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from sqlite3 import Connection
from typing import TYPE_CHECKING

from researchpack.github import rows
from researchpack.github.scope import Scope
from researchpack.github.types import Hit, Item, Related, Request, Results
from researchpack.index.keywords import by_keywords
from researchpack.passages.models import Models
from researchpack.passages.rank_fusion import reciprocal_rank_fusion

if TYPE_CHECKING:
    from researchpack.index.vectors import Vectors
    from researchpack.passages.embeddings import CrossEncoder, Embedder

POOL = 50  # passages from each ranking, unless they are about too few topics
RERANKED = 20  # topics; each costs the cross-encoder tens of milliseconds
MOST_FOLDED = 50
MOST_RELATED = 20
MOST_GAPS = 5

Topics = dict[str, list[int]]  # the first passage of each matching item, best first


@dataclass
class Search:
    db: Connection
    request: Request
    repos: Sequence[str]
    models: Models
    notes: list[str] = field(default_factory=list)

    def run(self, visible: Sequence[str]) -> Results:
        """Mentions may lead out of the searched repositories, into any that is `visible`."""
        self.db.execute("BEGIN")  # one view of the index, whatever an update does meanwhile
        scope = Scope(self.repos, self.request.filters)
        results = self._find(scope) if self.request.query else self._list(scope)
        kind = self.request.filters.type
        if kind or not results.hits:
            gaps = [f"{r}: {gap}." for r in self.repos for gap in rows.gaps(self.db, r, kind)]
            self.notes += gaps[:MOST_GAPS]
        return replace(
            results,
            related=self._related(results.hits, visible),
            mistakes=() if results.hits else scope.mistakes(self.db),
            notes=tuple(self.notes),
        )

    def _find(self, scope: Scope) -> Results:
        request = self.request
        vectors = self._vectors()
        use_keywords = request.fusion != "dense_only" or not vectors
        by_time = request.sort != "relevance"
        wanted = request.top_k * (5 if by_time else 1)
        limit = max(POOL, 2 * wanted)
        while True:
            sparse = by_keywords(self.db, request.query, scope, limit) if use_keywords else []
            dense = vectors.by_meaning(self.db, request.query, scope, limit) if vectors else []
            topics = self._fold(reciprocal_rank_fusion([sparse, dense]))
            if len(topics) > wanted or max(len(sparse), len(dense)) < limit:
                break
            limit *= 8  # one long thread filled the pool
        if use_keywords and dense and not sparse:
            self.notes.append("Nothing holds the query's words; these are nearest in meaning.")

        method = " + ".join(["keywords"] * use_keywords + ["meaning"] * bool(vectors))
        reranker = self._reranker() if request.rerank and not by_time else None
        considered = max(wanted, RERANKED if reranker else 0)
        hits = [self._hit(passages) for passages in list(topics.values())[:considered]]
        if by_time:
            hits.sort(key=self._time_of, reverse=True)
            method += ", newest first"
        elif reranker:
            texts = [f"{hit.title}\n{hit.excerpt}" for hit in hits[:RERANKED]]
            scores = reranker.scores(request.query, texts)
            hits[:RERANKED] = [hits[i] for i in sorted(range(len(texts)), key=lambda i: -scores[i])]
            method += ", reranked"
        return Results(tuple(hits[: request.top_k]), method, more=len(topics) > request.top_k)

    def _vectors(self) -> "Vectors | None":
        if self.request.fusion == "sparse_only":
            return None
        vectors = self.models.vectors(self.notes)
        if not vectors and self.request.fusion and not self.notes:
            self.notes.append("Search by meaning needs the embeddings extra and EMBEDDING_MODEL.")
        if not (vectors and self._suits(vectors.embedder)):
            return None
        if vectors.missing(self.db, at_most=1):
            self.notes.append("Some passages are not embedded yet, so only keywords find them.")
        return vectors

    def _reranker(self) -> "CrossEncoder | None":
        reranker = self.models.reranker(self.notes)
        return reranker if reranker and self._suits(reranker) else None

    def _suits(self, model: "Embedder | CrossEncoder") -> bool:
        chosen = self.request.fusion in ("rrf", "dense_only")
        return chosen or model.knows(self.request.query)

    def _list(self, scope: Scope) -> Results:
        time = "created" if self.request.sort == "created_desc" else "updated"
        newest = self.db.execute(
            f"SELECT topic, count(*) OVER () FROM items WHERE {scope.where} "
            f"GROUP BY +topic ORDER BY max({time}) DESC, topic LIMIT ?",
            (*scope.values, self.request.top_k),
        ).fetchall()
        query = f"""
            SELECT id << {rows.PASSAGE_BITS} FROM items WHERE topic = ? AND {scope.where}
            ORDER BY {time} DESC, id LIMIT {MOST_FOLDED}
        """
        hits = tuple(
            self._hit([row[0] for row in self.db.execute(query, (topic, *scope.values))])
            for topic, _ in newest
        )
        return Results(hits, f"newest {time} first", total=newest[0][1] if newest else 0)

    def _time_of(self, hit: Hit) -> str:
        return (hit.item.created if self.request.sort == "created_desc" else hit.item.updated) or ""

    def _fold(self, passages: list[int]) -> Topics:
        best: dict[int, int] = {}
        for passage in passages:
            best.setdefault(passage >> rows.PASSAGE_BITS, passage)
        query = "SELECT id, topic FROM items WHERE id IN (SELECT value FROM json_each(?))"
        topic_by_item = dict(self.db.execute(query, (json.dumps(list(best)),)))
        topics: Topics = {}
        for item, passage in best.items():
            topics.setdefault(topic_by_item[item], []).append(passage)
        return topics

    def _hit(self, passages: list[int]) -> Hit:
        item, excerpt = rows.load_passage(self.db, passages[0])
        head = self._head(item.topic) or item
        folded = (self._brief(passage >> rows.PASSAGE_BITS) for passage in passages[1:MOST_FOLDED])
        item, *others = (replace(each, url=each.url or head.url) for each in (item, *folded))
        return Hit(item, excerpt, head.title, head.issue, tuple(others))

    def _head(self, topic: str) -> Item | None:
        head = rows.head_of(self.db, topic)
        return self._brief(head) if head else None

    def _brief(self, item_id: int) -> Item:
        return replace(rows.load(self.db, item_id), text="")

    def _related(self, hits: Sequence[Hit], visible: Sequence[str]) -> tuple[Related, ...]:
        """Topics that the hits mention or are mentioned by, nearest first."""
        query = """
            SELECT mentions.topic FROM items JOIN mentions ON item = id WHERE items.topic = :topic
            UNION
            SELECT items.topic FROM items JOIN mentions ON item = id WHERE mentions.topic = :topic
        """
        frontier = {hit.item.topic: hit.title for hit in hits}
        seen = set(frontier)
        related: list[Related] = []
        for hops in range(1, self.request.hops + 1):
            sources, frontier = frontier, {}
            for source, title in sources.items():
                for (topic,) in self.db.execute(query, {"topic": source}).fetchall():
                    if topic in seen or not (item := self._head(topic)) or item.repo not in visible:
                        continue
                    if len(related) == MOST_RELATED:
                        self.notes.append(f"Only the nearest {MOST_RELATED} mentions are listed.")
                        return tuple(related)
                    seen.add(topic)
                    frontier[topic] = item.title
                    related.append(Related(item, title, hops))
        return tuple(related)
