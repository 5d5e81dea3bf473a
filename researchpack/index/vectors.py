"""Passages ranked by meaning. Needs the embeddings extra."""

from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from researchpack.index.store import PASSAGE_BITS, load_passage
from researchpack.index.types import Scope
from researchpack.passages.embeddings import Embedder, Floats

LEAST_COSINE = 0.2  # below this a passage is unrelated, and "nothing found" is the true answer
BLOCK = 1024  # vectors scored at a time: their floats then stay in the CPU's cache

# Passage ids only grow and are embedded in order, so the last vector marks what is left.
_UNEMBEDDED = """
    FROM passages WHERE rowid > coalesce(
        (SELECT passage FROM vectors WHERE model = ? ORDER BY passage DESC LIMIT 1), 0
    )
"""


def quantise(vector: Floats) -> bytes:
    """A byte a dimension: a quarter of the memory, for the same direction to within a degree."""
    return bytes(np.round(vector * (127 / np.abs(vector).max())).astype(np.int8))


class Vectors:
    """One model's vectors, held in memory and topped up from the index before each search."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._passages = np.empty(0, np.int64)
        self._lengths = np.empty(0, np.float32)
        self._blocks: list[NDArray[np.int8]] = []

    def missing(self, db: Connection, at_most: int = -1) -> int:
        query = f"SELECT count(*) FROM (SELECT 1 {_UNEMBEDDED} LIMIT ?)"
        return int(db.execute(query, (self.embedder.name, at_most)).fetchone()[0])

    def embed_more(self, db: Connection, limit: int) -> int:
        """Returns how many passages were embedded. The write lock is taken only at the end."""
        model, rows = self.embedder.name, []
        db.execute("BEGIN")
        ids = db.execute(f"SELECT rowid {_UNEMBEDDED} ORDER BY rowid LIMIT ?", (model, limit))
        passages = {passage: load_passage(db, passage) for (passage,) in ids}
        db.commit()
        for passage, (title, text) in passages.items():
            vector = self.embedder.embed(f"{title}\n{text}")
            rows.append((passage, model, quantise(vector)))
        db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
        return len(rows)

    def by_meaning(self, db: Connection, query: str, scope: Scope, limit: int) -> list[int]:
        self.top_up(db)
        (allowed,) = db.execute(
            f"SELECT group_concat(id) FROM {scope.table} WHERE {scope.where}", scope.values
        ).fetchone()
        if not (allowed and self._blocks):
            return []
        wanted = self.embedder.embed(query)
        products = [block.astype(np.float32) @ wanted for block in self._blocks]
        cosines = np.concatenate(products) / self._lengths
        # This also drops the vectors of documents that were edited or deleted since they were read.
        in_scope = np.isin(
            self._passages >> PASSAGE_BITS, np.fromstring(allowed, np.int64, sep=",")
        )
        (near,) = np.nonzero(in_scope & (cosines >= LEAST_COSINE))
        best: list[int] = self._passages[near[np.argsort(-cosines[near])[:limit]]].tolist()
        return best

    def top_up(self, db: Connection) -> None:
        cursor = db.execute(
            "SELECT passage, vector FROM vectors WHERE passage > ? AND model = ? ORDER BY passage",
            (int(self._passages.max(initial=0)), self.embedder.name),
        )
        passages, lengths = [self._passages], [self._lengths]
        while rows := cursor.fetchmany(BLOCK):
            ids, vectors = zip(*rows, strict=True)
            block = np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1)
            self._blocks.append(block)
            passages.append(np.array(ids))
            lengths.append(np.linalg.norm(block.astype(np.float32), axis=1))
        self._passages, self._lengths = np.concatenate(passages), np.concatenate(lengths)
