"""Collections, and what they need from a store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

Part = Literal["stamps", "texts", "state"]


@dataclass(frozen=True)
class Collection:
    """A collection as it stood when it was read."""

    owner: str
    name: str
    id: str  # another one, if the name is deleted and used again
    kind: str  # crawl or folder
    source: str  # the start URL, or the folder
    revision: int = 0  # grows with each write that touches a page
    pages: int = 0
    size: int = 0  # bytes of text
    updated: float = 0  # seconds since the epoch, as are all times here
    about: Mapping[str, Any] = field(default_factory=dict)  # JSON of whatever fills it


@dataclass(frozen=True)
class KeptPage:
    url: str
    title: str | None
    text: str
    fetched: float


class Stamp(NamedTuple):
    """What is known of a page without reading its text."""

    url: str
    title: str | None
    digest: str  # of its title and text; "" once the page has been removed
    fetched: float
    size: int
    revision: int


class CollectionStore(Protocol):
    """A collection is a header, and values by key in each of its parts.

    Each method is atomic, also between processes, and raises `StoreError` if it fails.
    """

    async def headers(self, owner: str) -> dict[str, str]:
        """By name."""

    async def commit(
        self,
        collection: Collection,
        old_header: str,
        new_header: str,
        values: Mapping[Part, Mapping[str, bytes]],
    ) -> bool:
        """Write at the collection's revision, unless its header is no longer `old_header`.

        An empty value removes its key, and an empty header stands for no collection.
        """

    async def get(self, collection_id: str, part: Part, keys: Sequence[str]) -> dict[str, bytes]:
        """Of those keys that have a value."""

    async def scan(self, collection_id: str, part: Part, since: int) -> dict[str, bytes]:
        """What was written at later revisions than `since`."""
