"""The services that tools work with. `runtime` builds and closes them."""

from dataclasses import dataclass

from anyio.abc import TaskGroup

from researchpack.crawl.service import Crawls
from researchpack.github.index import GithubIndex
from researchpack.library.collections import Collections
from researchpack.library.search import Library
from researchpack.llm.models import Models
from researchpack.logs.book import Logbook
from researchpack.papers.patents import PatentSources
from researchpack.papers.service import PaperSources
from researchpack.passages.models import LocalModels
from researchpack.read.service import Readers
from researchpack.registry import Registry
from researchpack.search.service import Searchers
from researchpack.settings import Settings
from researchpack.store.cache import Cache
from researchpack.store.long_work import LongWork


@dataclass(frozen=True)
class Engine:
    settings: Settings
    background: TaskGroup
    registry: Registry
    cache: Cache
    searchers: Searchers
    readers: Readers
    papers: PaperSources
    patents: PatentSources
    models: Models
    logs: Logbook
    github: GithubIndex
    collections: Collections
    library: Library
    long_work: LongWork
    crawls: Crawls

    @property
    def has_free_reader(self) -> bool:
        return not {"direct", "browser"}.isdisjoint(self.registry.scrape_chain)

    @property
    def local_models(self) -> LocalModels:
        """The index's own, so that a process loads each model once."""
        return self.github.models
