"""The part of the index that a request may see: its repositories, narrowed by its filters."""

import json
from collections.abc import Sequence
from difflib import get_close_matches
from sqlite3 import Connection

from researchpack.github.types import GithubFilters, Mistake
from researchpack.index.types import Scope


class RepoScope(Scope):
    def __init__(self, repos: Sequence[str], filters: GithubFilters) -> None:
        self._repos = repos
        self._facts = filters.named
        # The plus signs keep SQLite from starting at an index that selects nearly every row.
        conditions = [f"+repo IN ({', '.join('?' * len(repos))})", "NOT noise"]
        values = list(repos)
        for condition, value in (
            ("type = ?", filters.type),
            ("updated >= ?", filters.since),
            ("updated < ?", filters.until),
        ):
            if value:
                conditions.append(condition)
                values.append(value)
        for name, value in self._facts:
            conditions.append("+topic IN (SELECT topic FROM facts WHERE name = ? AND value = ?)")
            values += [name, value.casefold()]
        if filters.state:  # too many topics have it to list them first
            conditions.append(
                "EXISTS (SELECT 1 FROM facts WHERE name = 'state' AND value = ? "
                "AND topic = items.topic)"
            )
            values.append(filters.state)
        self.is_filtered = len(values) > len(repos)
        super().__init__("items", " AND ".join(conditions), values, is_narrow=bool(self._facts))

    def is_everything(self, db: Connection) -> bool:
        (repos,) = db.execute("SELECT count(*) FROM repos").fetchone()
        return not self.is_filtered and repos == len(self._repos)

    def mistakes(self, db: Connection) -> tuple[Mistake, ...]:
        """Filter values that no issue has at all, which is not the same as finding nothing."""
        query = """
            SELECT value FROM facts JOIN items ON id = item
            WHERE facts.name = ? AND +repo IN (SELECT value FROM json_each(?))
            GROUP BY value ORDER BY count(*) DESC
        """
        found = []
        for name, value in self._facts:
            known = [row[0] for row in db.execute(query, (name, json.dumps(self._repos)))]
            found.append(mistake(name, value, known))
        return tuple(filter(None, found))


def mistake(name: str, value: str, known: Sequence[str]) -> Mistake | None:
    folded = [choice.casefold() for choice in known]
    if value.casefold() in folded:
        return None
    return Mistake(name, value, tuple(get_close_matches(value.casefold(), folded) or folded[:8]))
