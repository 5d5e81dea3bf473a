"""Looks one paper up in every source that knows its kind of identifier."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import anyio
from anyio.abc import TaskGroup

from researchpack.flow.batcher import Batcher
from researchpack.flow.call import current_call
from researchpack.flow.errors import ProviderError
from researchpack.flow.link import Link
from researchpack.papers.types import Paper, PaperCatalogue, PaperId
from researchpack.registry import Registry

LONGEST_WAIT = 6.0  # seconds; arXiv's pace alone may take half of it


@dataclass
class PaperRecords:
    papers: list[Paper] = field(default_factory=list)
    silent: set[str] = field(default_factory=set)  # the sources that failed or were late


class Catalogues:
    def __init__(self, registry: Registry, background: TaskGroup) -> None:
        self._registry = registry
        self._background = background
        self._batchers: dict[str, Batcher[PaperCatalogue, PaperId, Paper | None]] = {}

    @property
    def links(self) -> list[Link[PaperCatalogue]]:
        registry = self._registry
        names = (
            n for n in registry.paper_sources if isinstance(registry.provider(n), PaperCatalogue)
        )
        return [registry.link(name, "papers", PaperCatalogue) for name in names]

    async def look_up(self, id: PaperId) -> PaperRecords:
        records, links = PaperRecords(), self.links
        others = [link for link in links if id.kind not in link.provider.id_kinds]
        with anyio.move_on_after(min(LONGEST_WAIT, time_left() / 4)):
            await anyio.amap(partial(self._ask, id, records), links)
            # Retractions are filed under the DOI, which another source may just have told us.
            if doi := next((paper.doi for paper in records.papers if paper.doi), ""):
                await anyio.amap(partial(self._ask, PaperId("doi", doi), records), others)
        records.papers.sort(key=lambda paper: paper.sources)  # whichever answered first
        return records

    async def _ask(self, id: PaperId, records: PaperRecords, link: Link[PaperCatalogue]) -> None:
        if id.kind not in link.provider.id_kinds:
            return
        records.silent.add(link.name)
        try:
            paper = await self._batcher(link).submit(id, lambda: None)
        except ProviderError:
            return
        records.silent.remove(link.name)
        if paper:
            records.papers.append(replace(paper, sources=(link.name,)))

    def _batcher(
        self, link: Link[PaperCatalogue]
    ) -> Batcher[PaperCatalogue, PaperId, Paper | None]:
        """At one request in a second or three, a list of references must go in one."""

        async def send(ids: Sequence[PaperId]) -> list[Paper | None]:
            papers = await link.provider.find_papers(ids)
            return [next((paper for paper in papers if id.names(paper)), None) for id in ids]

        if link.name not in self._batchers:
            most = link.provider.ids_at_once
            self._batchers[link.name] = Batcher(link, send, self._background, usual=most, most=most)
        return self._batchers[link.name]


def time_left() -> float:
    return current_call().deadline - anyio.current_time()
