"""The services that tools work with. `runtime` builds and closes them."""

from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

from anyio.abc import TaskGroup

from researchpack.flow.offload import preload
from researchpack.library.collections import Collections
from researchpack.llm.models import Models
from researchpack.logs.book import Logbook
from researchpack.papers.patents import PatentSources
from researchpack.papers.service import PaperSources
from researchpack.provider import Context
from researchpack.read.service import Readers
from researchpack.registry import Registry
from researchpack.search.service import Searchers
from researchpack.settings import Settings
from researchpack.store.cache import Cache
from researchpack.store.long_work import LongWork

if TYPE_CHECKING:
    from researchpack.crawl.service import Crawls
    from researchpack.github.index import GithubIndex
    from researchpack.library.search import Library
    from researchpack.passages.models import LocalModels
    from researchpack.passages.refining import Refiner


@dataclass(frozen=True)
class Engine:
    """The large services that few tools need are imported and built on first use."""

    context: Context
    resources: AsyncExitStack
    registry: Registry
    cache: Cache
    searchers: Searchers
    readers: Readers
    papers: PaperSources
    patents: PatentSources
    models: Models
    logs: Logbook
    collections: Collections
    long_work: LongWork

    @property
    def settings(self) -> Settings:
        return self.context.settings

    @property
    def background(self) -> TaskGroup:
        return self.context.background

    @property
    def has_free_reader(self) -> bool:
        return not {"direct", "browser"}.isdisjoint(self.registry.scrape_chain)

    def prepare_ranking(self, rankings: int) -> "Refiner | None":
        """A refiner for so many rankings. The ranker loads while the call waits for its pages."""
        refiner = self.local_models.refiner(rankings)
        if rankings:
            preload(self.background, _load_ranker)
        if rankings and refiner:
            preload(self.background, lambda: self.local_models.reranker([]))
        return refiner

    @cached_property
    def local_models(self) -> "LocalModels":
        from researchpack.passages.models import LocalModels

        return LocalModels(self.settings)

    @cached_property
    def github(self) -> "GithubIndex":
        from researchpack.github.index import GithubIndex

        index = GithubIndex(self.context, self.registry, self.local_models)
        self.resources.push_async_callback(index.aclose)
        return index

    @cached_property
    def library(self) -> "Library":
        from researchpack.library.search import Library

        folder = self.settings.data_folder / "library"
        return Library(self.collections, self.logs, folder, self.local_models, self.background)

    @cached_property
    def crawls(self) -> "Crawls":
        from researchpack.crawl.service import Crawls

        kept = self.collections, self.library, self.long_work
        return Crawls(self.context, self.registry, self.readers, *kept)


@cache
def _load_ranker() -> None:
    from researchpack.passages.cut import cut_passages
    from researchpack.passages.rank import Ranker

    Ranker(cut_passages("This loads NumPy and the word vectors.")).closest("words")
