"""A second opinion on a ranking, from the models of the embeddings extra that are on disk."""

from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import fmean, pstdev
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from researchpack.passages.embeddings import Floats
    from researchpack.passages.models import LocalModels

MOST_RANKINGS = 5  # in one call; each takes a model about a second
RERANKED, EMBEDDED = 16, 250  # passages
RERANKER_WEIGHT, EMBEDDER_WEIGHT = 0.6, 1.5  # of a standard deviation in the model's scores


class Refiner:
    """Lives for one call."""

    def __init__(self, models: "LocalModels") -> None:
        self._models = models
        self._vectors: dict[str, Floats] = {}

    def adjustments(self, question: str, texts: Iterable[str], *, english: bool) -> list[float]:
        """What to add to the scores of the first of the texts, which come best first."""
        # Where the built-in vectors do not apply, the best text may be anywhere on the page.
        if not english and (embedder := self._models.embedder([])) and embedder.is_multilingual:
            texts = list(islice(texts, EMBEDDED))
            for text in {question, *texts}.difference(self._vectors):
                self._vectors[text] = embedder.embed(text)
            cosines = [float(self._vectors[text] @ self._vectors[question]) for text in texts]
            return _standard(cosines, EMBEDDER_WEIGHT)
        if (reranker := self._models.reranker([])) and (english or reranker.is_multilingual):
            scores = reranker.scores(question, list(islice(texts, RERANKED)))
            return _standard(scores, RERANKER_WEIGHT)
        return []


def _standard(scores: Sequence[float], weight: float) -> list[float]:
    mean, spread = fmean(scores), pstdev(scores) or 1
    return [weight * (score - mean) / spread for score in scores]
