"""Documents' passages. Each function runs inside its caller's transaction.

The index's user owns the documents' table, keyed as it likes, such as by collection and name. Its
`id` is an AUTOINCREMENT key: changed text is a new row, and a deleted row takes its passages along.
`documents`, which is that table or a view of it, has `id`, `title` and `text`.
"""

from functools import lru_cache
from sqlite3 import Connection

from researchpack.index.terms import index_terms
from researchpack.passages.cut import cut_passages

PASSAGE_BITS = 20  # a passage's id is its document's, shifted left by this, plus its place there

SCHEMA = """
    CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5 (
        heading, terms, start UNINDEXED, stop UNINDEXED,
        tokenize = "porter unicode61 remove_diacritics 0 categories 'L* N* M* Co'"
    );
    CREATE TABLE IF NOT EXISTS vectors (
        passage INTEGER NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL,
        PRIMARY KEY (passage, model)
    ) WITHOUT ROWID;
    CREATE TRIGGER IF NOT EXISTS forget_passages AFTER DELETE ON {table} BEGIN
        DELETE FROM passages WHERE rowid >= old.id << 20 AND rowid < (old.id + 1) << 20;
        DELETE FROM vectors WHERE passage >= old.id << 20 AND passage < (old.id + 1) << 20;
    END;
"""
_heading_terms = lru_cache(1)(index_terms)  # passages in a row share theirs


def add_passages(db: Connection, document: int, title: str, text: str) -> None:
    places = [(" ".join(p.headings), p.start, p.end) for p in cut_passages(text)]
    for number, (headings, start, stop) in enumerate(places or [("", 0, 0)]):
        passage = (document << PASSAGE_BITS) + number
        add_passage(db, passage, f"{title}\n{headings}", text[start:stop], (start, stop))


def add_passage(
    db: Connection, passage: int, heading: str, text: str, span: tuple[int, int]
) -> None:
    insert = "INSERT INTO passages (rowid, heading, terms, start, stop) VALUES (?, ?, ?, ?, ?)"
    db.execute(insert, (passage, _heading_terms(heading), index_terms(text), *span))


def load_passage(db: Connection, passage: int) -> tuple[str, str]:
    """Its document's title, and its own text."""
    query = "SELECT title, text, start, stop FROM documents, passages "
    query += "WHERE id = ? AND passages.rowid = ?"
    title, text, start, stop = db.execute(query, (passage >> PASSAGE_BITS, passage)).fetchone()
    return title, text[start:stop]
