"""The tables of one collection's index. Each function runs inside its caller's transaction.

A passage that repeats, such as a footer, has a row in `places` for every page, but only the first
of those is in the full-text index.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import attrgetter
from sqlite3 import Connection
from typing import NamedTuple

from researchpack.index.store import PASSAGE_BITS, SCHEMA, add_passage
from researchpack.library.types import Stamp
from researchpack.passages.cut import Passage, cut_passages
from researchpack.passages.literal import letters
from researchpack.text.escape import one_line
from researchpack.text.markdown import without_targets

FORMAT = 1  # part of a file's name. Raise it when passages, terms or these tables change
LONGEST_TITLE = 200

SETUP = """
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS state (one INTEGER PRIMARY KEY, id TEXT, revision INTEGER);
    CREATE TABLE IF NOT EXISTS pages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE, digest TEXT NOT NULL,
        fetched REAL NOT NULL, title TEXT NOT NULL, passages INTEGER NOT NULL
    );
    CREATE TABLE IF NOT EXISTS places (
        id INTEGER PRIMARY KEY, key INTEGER NOT NULL, start INTEGER NOT NULL, text TEXT NOT NULL,
        place TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS places_by_key ON places (key);
    CREATE TABLE IF NOT EXISTS letters (page INTEGER PRIMARY KEY, letters BLOB NOT NULL);
""" + SCHEMA.format(table="pages")

_PLACE = ("page", "page_unit", "author", "timestamp", "kind", "table_header", "headings")
_place_of, _as_json = attrgetter(*_PLACE), lru_cache(8)(json.dumps)
_PAGER_LINK = re.compile(r"\[(?:Prev|Previous|Next|Up|Home)\]\(")
_ON_PAGE = f"id >= :page << {PASSAGE_BITS} AND id < (:page + 1) << {PASSAGE_BITS}"


class IndexedPage(NamedTuple):
    url: str
    title: str
    fetched: float


def state(db: Connection) -> tuple[str, int]:
    """The collection's id and revision, when the index last had all of it."""
    return db.execute("SELECT id, revision FROM state").fetchone() or ("", 0)


def set_state(db: Connection, collection_id: str, revision: int) -> None:
    db.execute("REPLACE INTO state VALUES (1, ?, ?)", (collection_id, revision))


def outdated(db: Connection, stamps: Iterable[Stamp]) -> list[Stamp]:
    """Those whose page is new, changed or removed."""
    query = "SELECT coalesce((SELECT digest FROM pages WHERE url = ?), '')"
    return [each for each in stamps if db.execute(query, (each.url,)).fetchone()[0] != each.digest]


def renew(db: Connection, stamps: Iterable[Stamp]) -> None:
    """Pages that were fetched again, and had not changed."""
    rows = [(each.fetched, each.url, each.digest) for each in stamps]
    db.executemany("UPDATE pages SET fetched = ? WHERE url = ? AND digest = ?", rows)


def urls(db: Connection) -> set[str]:
    return {url for (url,) in db.execute("SELECT url FROM pages")}


def add_page(db: Connection, stamp: Stamp, text: str) -> None:
    remove_page(db, stamp.url)
    passages = cut_passages(text)
    title = stamp.title or next((h for passage in passages[:3] for h in passage.headings), "")
    title = one_line(title, LONGEST_TITLE)
    page = (stamp.url, stamp.digest, stamp.fetched, title, len(passages))
    number = db.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)", page).lastrowid or 0
    db.execute("INSERT INTO letters VALUES (?, ?)", (number, letters(text)))
    keys = list(_keys(passages))
    query = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM places WHERE key = value)"
    indexed = {key for (key,) in db.execute(query, (json.dumps(keys),))}
    rows = []
    for at, (passage, key) in enumerate(zip(passages, keys, strict=True), number << PASSAGE_BITS):
        if key not in indexed:
            indexed.add(key)
            _index(db, at, title, passage)
        rows.append((at, key, passage.start, passage.text, _as_json(_place_of(passage))))
    db.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?)", rows)


def remove_page(db: Connection, url: str) -> None:
    """Where it held the indexed copy of a passage, the next copy takes over."""
    # Asked first, since even a DELETE that finds nothing makes FTS5 write out what it has gathered.
    if not (gone := db.execute("SELECT id FROM pages WHERE url = ?", (url,)).fetchone()):
        return
    page = {"page": gone[0]}
    db.execute("DELETE FROM pages WHERE id = :page", page)
    db.execute("DELETE FROM letters WHERE page = :page", page)
    keys = db.execute(f"DELETE FROM places WHERE {_ON_PAGE} RETURNING key", page).fetchall()
    for key in set(keys):
        (first,) = db.execute("SELECT min(id) FROM places WHERE key = ?", key).fetchone()
        if first and first >> PASSAGE_BITS > gone[0]:
            title = load_page(db, first >> PASSAGE_BITS).title
            _index(db, first, title, next(load_passages(db, [first]))[1])


def load_page(db: Connection, page: int) -> IndexedPage:
    query = "SELECT url, title, fetched FROM pages WHERE id = ?"
    return IndexedPage(*db.execute(query, (page,)).fetchone())


def load_passages(db: Connection, ids: Iterable[int]) -> Iterator[tuple[int, Passage]]:
    """Those that exist, in page order."""
    query = "SELECT id, start, text, place FROM places "
    query += "WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    for at, start, text, place in db.execute(query, (json.dumps(list(ids)),)):
        number = at % (1 << PASSAGE_BITS) + 1
        fields = dict(zip(_PLACE, json.loads(place), strict=True))
        fields["headings"] = tuple(fields["headings"])
        yield at, Passage(number, start, start + len(text), text, **fields)


def pages_holding(db: Connection, literal: str) -> list[tuple[int, IndexedPage]]:
    """Every page that may hold the text, with how often it has the text's letters in a row."""
    wanted = letters(literal)
    rows = db.execute("SELECT page, letters FROM letters WHERE instr(letters, ?)", (wanted,))
    return [(held.count(wanted), load_page(db, page)) for page, held in rows]


def is_pager(passage: Passage) -> bool:
    """A manual's "Prev | Up | Next" bar: boilerplate, though its titles differ on every page."""
    text = passage.text
    return passage.kind == "table" and text.count("\n") < 5 and len(_PAGER_LINK.findall(text)) > 1


def _keys(passages: list[Passage]) -> Iterator[int]:
    """The same words just beneath another heading say something else, as "Deprecated." does."""
    has_title = len({passage.headings[0] for passage in passages if passage.headings}) == 1
    above: tuple[str, ...] = ()
    for passage in passages:
        heading = passage.headings[has_title:][-1:] if passage.headings != above else ()
        said = "\n".join([*heading, without_targets(passage.text)]).encode(errors="replace")
        yield int.from_bytes(hashlib.blake2b(said, digest_size=8).digest(), signed=True)
        above = passage.headings


def _index(db: Connection, at: int, title: str, passage: Passage) -> None:
    if is_pager(passage):
        return
    heading = "\n".join(dict.fromkeys([title, *passage.headings]))
    add_passage(db, at, heading, without_targets(passage.text), (passage.start, passage.end))
