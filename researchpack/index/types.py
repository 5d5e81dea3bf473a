"""What a search of an index is asked."""

from dataclasses import dataclass
from sqlite3 import Connection
from typing import Literal

Fusion = Literal["rrf", "dense_only", "sparse_only"]


@dataclass
class Scope:
    """The documents that a search may see: the rows of their table that meet a condition."""

    table: str
    where: str
    values: list[str]
    is_narrow: bool = False

    def is_everything(self, db: Connection) -> bool:
        """If so, keyword search need not look into the table."""
        return False
