"""The optional models. A search uses those that are on disk, and never waits for a download."""

import threading
from importlib.util import find_spec
from typing import TYPE_CHECKING

from researchpack.passages.refining import MOST_RANKINGS, Refiner
from researchpack.settings import Settings

if TYPE_CHECKING:
    from researchpack.passages.embeddings import CrossEncoder, Embedder

_EXTRA = ("huggingface_hub", "onnxruntime", "threadpoolctl", "tokenizers")


class LocalModels:
    def __init__(self, settings: Settings, threads: int = 0) -> None:
        self.settings = settings
        self.threads = threads
        self._embedder: Embedder | None = None
        self._reranker: CrossEncoder | None = None
        self._loading = threading.Lock()

    def download(self) -> list[str]:
        """Fetch the models that are not on disk, and say which could not be had."""
        problems = []
        for name in filter(_wanted, (self.settings.embedding_model, self.settings.rerank_model)):
            from researchpack.passages.embeddings import ModelError, locate

            try:
                try:
                    locate(name)  # a newer revision would not match the stored vectors
                except ModelError:
                    locate(name, download=True)
            except ModelError as error:
                problems.append(str(error))
        return problems

    def embedder(self, notes: list[str]) -> "Embedder | None":
        """A model that is wanted but unusable adds its reason to `notes`."""
        if not self._embedder and _wanted(name := self.settings.embedding_model):
            from researchpack.passages.embeddings import Embedder, ModelError

            try:
                with self._loading:
                    self._embedder = self._embedder or Embedder(name, self.threads)
            except ModelError as error:
                notes.append(f"No search by meaning: {error}.")
        return self._embedder

    def reranker(self, notes: list[str]) -> "CrossEncoder | None":
        if not self._reranker and _wanted(name := self.settings.rerank_model):
            from researchpack.passages.embeddings import CrossEncoder, ModelError

            try:
                with self._loading:
                    self._reranker = self._reranker or CrossEncoder(name, self.threads)
            except ModelError as error:
                notes.append(f"Not reranked: {error}.")
        return self._reranker

    def refiner(self, rankings: int) -> Refiner | None:
        """For a call that ranks so many pages times facets, unless that would take too long."""
        return Refiner(self) if rankings <= MOST_RANKINGS else None


def has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def _wanted(name: str) -> bool:
    return name.lower() != "none" and has_extra()
