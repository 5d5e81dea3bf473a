"""The pages that a research log has saved, as a collection."""

from collections.abc import Sequence

from researchpack.library.types import Collection, KeptPage, Stamp
from researchpack.logs.book import Logbook
from researchpack.logs.entries import Mention
from researchpack.logs.log import Log
from researchpack.logs.types import Address
from researchpack.text.urls import page_name, url_key

KIND = "log"


class LogPages:
    def __init__(self, logbook: Logbook) -> None:
        self._logbook = logbook

    async def get(self, owner: str, name: str) -> Collection | None:
        log = await self._logbook.open(Address(owner, name))
        if not log.entries:
            return None
        stamps = [stamp for stamp, _ in _saved(log).values()]
        return Collection(
            owner,
            name,
            id=log.entries[1].at.isoformat(),
            kind=KIND,
            source=log.question,
            revision=len(log.entries),
            pages=len(stamps),
            size=sum(stamp.size for stamp in stamps),
            updated=log.entries[len(log.entries)].at.timestamp(),
        )

    async def stamps(self, collection: Collection, since: int = 0) -> list[Stamp]:
        saved = _saved(await self._open(collection))
        return [stamp for stamp, _ in saved.values() if stamp.revision > since]

    async def pages(self, collection: Collection, urls: Sequence[str]) -> list[KeptPage]:
        log = await self._open(collection)
        saved = _saved(log)
        return [
            KeptPage(stamp.url, stamp.title, await self._logbook.text_of(log, copy), stamp.fetched)
            for stamp, copy in (saved[url] for url in urls if url in saved)
        ]

    async def _open(self, collection: Collection) -> Log:
        return await self._logbook.open(Address(collection.owner, collection.name))


def _saved(log: Log) -> dict[str, tuple[Stamp, Mention]]:
    """Each page's latest copy, by its first URL. A part that was read alone stands as URL#part."""
    saved, urls, digests = {}, dict[tuple[str, str], str](), set()
    for number, entry in log.entries.items():
        for copy in entry.sources:
            if not copy.page or (entry.kind == "finding" and copy.page in digests):
                continue  # a finding that quotes a saved copy has fetched nothing
            digests.add(copy.page)
            part = copy.section.removeprefix("#") or copy.key[:8]  # masked URLs may look alike
            url = page_name(copy.url) + (part and f"#{part}")
            url = urls.setdefault((copy.key or url_key(copy.url), part), url)
            stamp = Stamp(url, copy.title, copy.page, entry.at.timestamp(), copy.size, number)
            saved[url] = stamp, copy
    return saved
