"""Items in and out of the index's tables. Each function runs inside its caller's transaction."""

import json
import time
from collections.abc import Iterable
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from sqlite3 import Connection

from researchpack.github.terms import mentions
from researchpack.github.types import Indexed, Issue, Item, Type
from researchpack.index.file import Index
from researchpack.index.store import add_passages
from researchpack.passages.models import LocalModels

FORMAT = 1  # in the file's name: raise it when the tables or the terms change


def open_index(folder: Path, models: LocalModels) -> Index:
    schema = (files(__package__) / "schema.sql").read_text("utf-8")
    return Index(folder / f"index-v{FORMAT}.db", schema, "items", models)


def repos(db: Connection) -> list[Indexed]:
    rows = db.execute("SELECT name, private, checked, problem FROM repos ORDER BY name")
    return [
        Indexed(name, bool(private), checked and max(time.time() - checked, 0), problem)
        for name, private, checked, problem in rows
    ]


def gaps(db: Connection, repo: str, kind: Type | None) -> list[str]:
    """What a repository's index is known to lack, of one type or of any."""
    query = "SELECT value FROM marks WHERE repo = ? AND name GLOB ? AND value != 'null'"
    return [json.loads(gap) for (gap,) in db.execute(query, (repo, f"gap {kind or '*'} *"))]


def store(db: Connection, items: Iterable[Item]) -> list[Item]:
    """Add or replace items, and return those that were new or different."""
    return [item for item in items if _store(db, item)]


def load(db: Connection, item_id: int) -> Item:
    fields, text, created, updated = db.execute(
        "SELECT fields, text, created, updated FROM contents JOIN items ON id = item WHERE id = ?",
        (item_id,),
    ).fetchone()
    values = json.loads(fields) | {"text": text, "created": created, "updated": updated}
    if issue := values["issue"]:
        lists = {name: tuple(issue[name]) for name in ("labels", "assignees")}
        values["issue"] = Issue(**issue | lists)
    return Item(**values)


def head_of(db: Connection, topic: str) -> Item | None:
    """What stands for a topic, less its text: an issue and not its comments, a commit's message."""
    is_reply = "type IN ('issue_comment', 'pr_review', 'pr_review_comment')"
    query = f"SELECT id FROM items WHERE topic = ? AND NOT {is_reply} ORDER BY id LIMIT 1"
    row = db.execute(query, (topic,)).fetchone()
    return replace(load(db, row[0]), text="") if row else None


def _store(db: Connection, item: Item) -> bool:
    now = time.time()
    item = replace(item, title=_storable(item.title), text=_storable(item.text))
    query = "SELECT id FROM items WHERE repo = ? AND type = ? AND name = ?"
    (item_id,) = db.execute(query, (item.repo, item.type, item.name)).fetchone() or (0,)
    old = load(db, item_id) if item_id else None
    if old and (old.title, old.text, old.topic) == (item.title, item.text, item.topic):
        db.execute(  # its passages and their vectors still hold
            "UPDATE items SET created = ?, updated = ?, stored = ? WHERE id = ?",
            (item.created, item.updated, now, item_id),
        )
    else:
        db.execute("DELETE FROM items WHERE id = ?", (item_id,))
        row = (item.repo, item.type, item.name, item.topic, item.created, item.updated, item.noise)
        insert = "INSERT INTO items VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
        item_id = db.execute(insert, (*row, now)).lastrowid or 0
        if not item.noise:
            _index_text(db, item_id, item)
    if item != old:
        _describe(db, item_id, item)
    return item != old


def _storable(text: str) -> str:
    """JSON can carry half of an emoji, which SQLite refuses."""
    return text.encode(errors="replace").decode()


def _index_text(db: Connection, item_id: int, item: Item) -> None:
    title = item.title
    if item.issue or (item.type == "diff" and not item.path):
        title += f" {item.name} {item.name[:7]}"  # people also search by number and by hash
    add_passages(db, item_id, title, item.text)
    db.executemany("INSERT INTO mentions VALUES (?, ?)", ((item_id, t) for t in mentions(item)))


def _describe(db: Connection, item_id: int, item: Item) -> None:
    fields = json.dumps(replace(item, text=""), default=vars)
    db.execute("INSERT OR REPLACE INTO contents VALUES (?, ?, ?)", (item_id, fields, item.text))
    if issue := item.issue:
        facts = [("state", issue.state), ("milestone", issue.milestone)]
        facts += [("labels", label) for label in issue.labels]
        facts += [("assignee", login) for login in issue.assignees]
        db.execute("DELETE FROM facts WHERE item = ?", (item_id,))
        db.executemany(
            "INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)",
            ((item_id, name, value.casefold(), item.topic) for name, value in facts if value),
        )
