"""One repository's part of the index, as an update sees it inside one transaction."""

import json
import time
from collections.abc import Collection, Iterable, Sequence
from sqlite3 import Connection
from typing import Any

from researchpack.github import rows
from researchpack.github.types import Item, Repository, Type, topic_of

UNFINISHED = "it is still running, or was interrupted"


class RepoStore:
    def __init__(self, db: Connection, repo: str) -> None:
        self._db = db
        self._repo = repo
        db.execute("BEGIN IMMEDIATE")

    def register(self, repository: Repository) -> None:
        self._db.execute(
            "DELETE FROM repos WHERE name = ? AND id != ?", (self._repo, repository.id)
        )
        self._db.execute(
            "INSERT INTO repos VALUES (?, ?, ?, NULL, ?) "
            "ON CONFLICT (name) DO UPDATE "
            "SET private = excluded.private, problem = excluded.problem",
            (self._repo, repository.id, repository.private, UNFINISHED),
        )

    def unregister(self) -> bool:
        return bool(self._db.execute("DELETE FROM repos WHERE name = ?", (self._repo,)).rowcount)

    def hide(self) -> None:
        self._db.execute("UPDATE repos SET private = 1 WHERE name = ?", (self._repo,))

    def note_checked(self) -> None:
        self._db.execute("UPDATE repos SET checked = ? WHERE name = ?", (time.time(), self._repo))

    def note_problem(self, problem: str | None) -> None:
        self._db.execute("UPDATE repos SET problem = ? WHERE name = ?", (problem, self._repo))

    def mark(self, name: str) -> Any:
        query = "SELECT value FROM marks WHERE repo = ? AND name = ?"
        row = self._db.execute(query, (self._repo, name)).fetchone()
        return row and json.loads(row[0])

    def set_mark(self, name: str, value: object) -> None:
        row = (self._repo, name, json.dumps(value, default=vars))
        self._db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", row)

    def backlog(self, chore: str) -> list[tuple[str, Any]]:
        """Last in, first out, which puts recent work first."""
        query = "SELECT name, detail FROM backlog WHERE repo = ? AND chore = ? ORDER BY rowid DESC"
        entries = self._db.execute(query, (self._repo, chore))
        return [(name, json.loads(detail)) for name, detail in entries]

    def postpone(self, chore: str, name: str, detail: object = None) -> None:
        row = (self._repo, chore, name, json.dumps(detail, default=vars))
        self._db.execute("INSERT OR REPLACE INTO backlog VALUES (?, ?, ?, ?)", row)

    def strike(self, chore: str, name: str | None = None) -> None:
        """Take one entry off a backlog, or all of them."""
        query = "DELETE FROM backlog WHERE repo = ? AND chore = ? AND name = coalesce(?, name)"
        self._db.execute(query, (self._repo, chore, name))

    def put_last(self, chore: str, name: str) -> None:
        self._db.execute(
            "UPDATE backlog SET rowid = (SELECT min(rowid) - 1 FROM backlog) "
            "WHERE repo = ? AND chore = ? AND name = ?",
            (self._repo, chore, name),
        )

    def times(self, kind: Type) -> list[str]:
        """When each item of a type was last updated, oldest first."""
        query = "SELECT coalesce(updated, '') FROM items WHERE repo = ? AND type = ? ORDER BY 1"
        return [updated for (updated,) in self._db.execute(query, (self._repo, kind))]

    def counts(self) -> dict[Type, int]:
        query = "SELECT type, count(*) FROM items WHERE repo = ? GROUP BY type"
        return dict(self._db.execute(query, (self._repo,)))

    def ids(self, kind: Type, topic: str | None = None) -> dict[str, int]:
        """By name: of one type's items in the repository, or in one topic."""
        query = f"SELECT name, id FROM items WHERE {'topic' if topic else 'repo'} = ? AND type = ?"
        return dict(self._db.execute(query, (topic or self._repo, kind)))

    def items(self, kind: Type) -> dict[str, Item]:
        return {name: rows.load(self._db, item_id) for name, item_id in self.ids(kind).items()}

    def store(self, items: Iterable[Item]) -> list[Item]:
        return rows.store(self._db, items)

    def replace(self, kind: Type, items: Sequence[Item], topic: str | None = None) -> None:
        self.store(items)
        self.keep(kind, {item.name for item in items}, topic)

    def keep(self, kind: Type, names: Collection[str], topic: str | None = None) -> None:
        gone = [(item_id,) for name, item_id in self.ids(kind, topic).items() if name not in names]
        self._db.executemany("DELETE FROM items WHERE id = ?", gone)

    def keep_commits(self, hashes: Collection[str]) -> list[str]:
        """Drop all other commits, and return those of these that are not stored."""
        stored = self.ids("diff")
        self.keep("diff", {name for name in stored if name.partition(" ")[0] in hashes})
        return [sha for sha in hashes if sha not in stored]

    def drop_unseen(
        self, kinds: Sequence[Type], began: float, start: str | None = None, end: str | None = None
    ) -> None:
        """Delete what a listing from `start` to `end` did not hold. An issue takes its comments."""
        column = "topic" if "issue" in kinds else "id"
        query = f"""
            DELETE FROM items WHERE {column} IN (
                SELECT {column} FROM items WHERE repo = ? AND type = ? AND stored < ?
                AND coalesce(updated >= ?, TRUE) AND coalesce(updated < ?, TRUE)
            )
        """
        self._db.executemany(query, ((self._repo, kind, began, start, end) for kind in kinds))

    def date_documents(self, diffs: Iterable[Item]) -> None:
        """A file has no date of its own, so a doc takes that of the last commit to touch it."""
        query = "UPDATE items SET updated = max(coalesce(updated, ''), ?) WHERE topic = ?"
        dated = (diff for diff in diffs if diff.path and diff.updated)
        self._db.executemany(query, ((d.updated, topic_of(d.repo, "doc", d.path)) for d in dated))
