"""What research logs need from a store."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol


class Address(NamedTuple):
    owner: str
    name: str


class Row(NamedTuple):
    cursor: int  # where the store finds it at once; it grows along a log, from 0 or more
    record: str


class LogStore(Protocol):
    """Each method is atomic, also between processes, and raises `StoreError` if it fails."""

    async def append(
        self, log: Address, record: str, pages: Mapping[str, str], cursor: int
    ) -> list[Row]:
        """Durably add a record and its pages, by digest. Returns the rows from `cursor` to it."""

    async def rows(self, log: Address, cursor: int = 0) -> list[Row]:
        """From the cursor on, in order."""

    async def page(self, log: Address, digest: str) -> str | None: ...

    async def names(self, owner: str) -> list[str]:
        """The log that was written last comes first."""

    async def delete(self, log: Address, first_record: str) -> None:
        """Unless it starts otherwise, and so is a new log that has taken the name meanwhile."""
