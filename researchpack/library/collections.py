"""The collections in the store, whichever store that is.

In format 1 a header is a JSON object. By URL, a stamp is a JSON array and a text is UTF-8 packed
by zlib. A removed page keeps its stamp, so that an index learns of the removal.
"""

import hashlib
import json
import secrets
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import anyio

from researchpack.flow.errors import Final, NotFound, TooLarge
from researchpack.library.types import Collection, CollectionStore, KeptPage, Part, Stamp
from researchpack.logs.book import log_name

FORMAT = 1
MOST_COLLECTIONS = 500  # of one caller


class LibraryFull(TooLarge):
    pass


class CollectionGone(NotFound):
    pass


def collection_name(typed: str) -> str:
    """Spelt as a log's name is, since a log is a collection too."""
    try:
        return log_name(typed)
    except ValueError as error:
        raise ValueError(str(error).replace("log", "collection")) from None


def digest_of(title: str | None, text: str) -> str:
    return hashlib.sha256(f"{title or ''}\n{text}".encode(errors="replace")).hexdigest()[:32]


class Collections:
    """Methods raise `StoreError`. A caller keeps at most `max_mb` of text."""

    def __init__(self, store: CollectionStore, max_mb: int, redact: Callable[[str], str]) -> None:
        self._store = store
        self._max_mb = max_mb
        self._redact = redact

    async def all(self, owner: str) -> list[Collection]:
        """The one that was written last comes first."""
        headers = await self._store.headers(owner)
        found = [_decode(owner, name, header) for name, header in headers.items()]
        return sorted(found, key=lambda collection: -collection.updated)

    async def get(self, owner: str, name: str) -> Collection | None:
        header = (await self._store.headers(owner)).get(name)
        return _decode(owner, name, header) if header else None

    async def create(self, owner: str, name: str, kind: str, source: str) -> Collection:
        """Or give the collection that already has the name, whatever its kind and source."""
        while name not in (headers := await self._store.headers(owner)):
            if len(headers) >= MOST_COLLECTIONS:
                raise LibraryFull(f"the library is full at {MOST_COLLECTIONS} collections")
            new = Collection(owner, name, secrets.token_hex(12), kind, source, updated=time.time())
            await self._store.commit(new, "", self._encode(new), {})
        return _decode(owner, name, headers[name])

    async def delete(self, owner: str, name: str) -> Collection | None:
        while header := (await self._store.headers(owner)).get(name):
            collection = _decode(owner, name, header)
            if await self._store.commit(collection, header, "", {}):
                return collection
        return None

    async def write(
        self,
        collection: Collection,
        pages: Sequence[KeptPage] = (),
        *,
        removed: Iterable[str] = (),
        unchanged: Iterable[str] = (),
        state: Mapping[str, Any] | None = None,
        about: Mapping[str, Any] | None = None,
    ) -> Collection:
        """All of it, or nothing if it raises, as with `LibraryFull` or `CollectionGone`.

        `unchanged` pages count as fetched now. `state` holds JSON values by key, where None removes
        the key. `about` updates the collection's.
        """
        removed, unchanged = list(removed), list(unchanged)
        stamps, texts = await anyio.to_thread.run_sync(self._pack, pages)
        states = await anyio.to_thread.run_sync(self._pack_state, state or {})
        while True:
            headers = await self._store.headers(collection.owner)
            header = headers.get(collection.name, "")
            old = _decode(collection.owner, collection.name, header) if header else None
            if not old or old.id != collection.id:
                raise CollectionGone("the collection has been deleted")
            before = await self._stamps_of(old, [*stamps, *removed, *unchanged])
            now = time.time()
            after = {url: before[url]._replace(fetched=now) for url in unchanged if url in before}
            after |= {url: Stamp(url, None, "", now, 0, 0) for url in removed if url in before}
            after |= stamps
            new = replace(
                old,
                revision=old.revision + bool(after),
                pages=old.pages + sum(bool(each.digest) for each in after.values()) - len(before),
                size=old.size + _size(after) - _size(before),
                updated=now,
                about={**old.about, **(about or {})},
            )
            self._check_room(headers, new.size - old.size)
            values: dict[Part, Mapping[str, bytes]] = {
                "stamps": {u: _json([*s[1:-1], new.revision]).encode() for u, s in after.items()},
                "texts": dict.fromkeys(removed, b"") | texts,
                "state": states,
            }
            if await self._store.commit(new, header, self._encode(new), values):
                return new

    async def stamps(self, collection: Collection, since: int = 0) -> list[Stamp]:
        """Every page or, since a revision, those that were written or removed after it."""
        found = await self._store.scan(collection.id, "stamps", since)
        stamps = await anyio.to_thread.run_sync(list, _stamps(found))
        return [stamp for stamp in stamps if since or stamp.digest]

    async def pages(self, collection: Collection, urls: Sequence[str]) -> list[KeptPage]:
        """Those of the URLs that it holds, in order."""
        stamps = await self._stamps_of(collection, urls)
        texts = await self._store.get(collection.id, "texts", urls)
        pages = (
            KeptPage(url, stamps[url].title, zlib.decompress(text).decode(), stamps[url].fetched)
            for url in urls
            if url in stamps and (text := texts.get(url))
        )
        return await anyio.to_thread.run_sync(list, pages)

    async def state(self, collection: Collection) -> dict[str, Any]:
        found = await self._store.scan(collection.id, "state", -1)
        return await anyio.to_thread.run_sync(lambda: {k: json.loads(v) for k, v in found.items()})

    async def _stamps_of(self, collection: Collection, urls: Sequence[str]) -> dict[str, Stamp]:
        found = await self._store.get(collection.id, "stamps", urls)
        return {stamp.url: stamp for stamp in _stamps(found) if stamp.digest}

    def _pack(self, pages: Sequence[KeptPage]) -> tuple[dict[str, Stamp], dict[str, bytes]]:
        stamps, texts = {}, {}
        for page in pages:
            title, text = page.title and self._redact(page.title), self._redact(page.text)
            body = text.encode(errors="replace")
            digest = digest_of(title, text)
            stamps[page.url] = Stamp(page.url, title, digest, page.fetched, len(body), 0)
            texts[page.url] = zlib.compress(body, 1)
        return stamps, texts

    def _pack_state(self, state: Mapping[str, Any]) -> dict[str, bytes]:
        return {
            key: b"" if value is None else self._redact(_json(value)).encode()
            for key, value in state.items()
        }

    def _check_room(self, headers: Mapping[str, str], growth: int) -> None:
        used = sum(json.loads(header)["size"] for header in headers.values())
        if growth > 0 and used + growth > self._max_mb * 2**20:
            raise LibraryFull(
                f"the library is full at {self._max_mb:,} MB of text: "
                "delete a collection, or raise LIBRARY_MAX_MB"
            )

    def _encode(self, collection: Collection) -> str:
        fields = {k: v for k, v in vars(collection).items() if k not in ("owner", "name")}
        return self._redact(_json({"format": FORMAT, **fields}))


def _decode(owner: str, name: str, header: str) -> Collection:
    fields = json.loads(header)
    if fields.pop("format") != FORMAT:
        raise Final("a collection was written by a newer researchpack: upgrade to open it")
    return Collection(owner, name, **fields)


def _stamps(found: Mapping[str, bytes]) -> Iterable[Stamp]:
    return (Stamp(url, *json.loads(value)) for url, value in found.items())


def _size(stamps: Mapping[str, Stamp]) -> int:
    return sum(stamp.size for stamp in stamps.values())


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
