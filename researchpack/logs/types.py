"""What research logs need from a store."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol


class Address(NamedTuple):
    owner: str
    name: str


class LogStore(Protocol):
    """Each method is atomic, also between processes, and raises `StoreError` if it fails."""

    async def append(self, log: Address, record: str, pages: Mapping[str, str]) -> int:
        """Durably add a record and its pages, by digest. Returns its position, from 1."""

    async def records(self, log: Address) -> list[str]: ...

    async def page(self, log: Address, digest: str) -> str | None: ...

    async def names(self, owner: str) -> list[str]:
        """The log that was written last comes first."""

    async def delete(self, log: Address, first_record: str) -> None:
        """Unless it starts otherwise, and so is a new log that has taken the name meanwhile."""
