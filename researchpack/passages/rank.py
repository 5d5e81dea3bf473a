"""Rank a page's sentences and passages against a question, by words and meaning together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TYPE_CHECKING

from researchpack.passages.bm25 import facets
from researchpack.passages.cut import Passage
from researchpack.passages.exact_terms import Term, comparable, is_only, literal_terms
from researchpack.passages.refining import Refiner
from researchpack.passages.sentences import Sentence, cut_sentences, without_title
from researchpack.text.markdown import without_links
from researchpack.text.words import words

if TYPE_CHECKING:
    from researchpack.passages.scoring import Scores

__all__ = ["Closest", "Ranker", "Refiner", "facets"]


@dataclass(frozen=True)
class Closest:
    """What comes closest to a query. That is no claim that it answers it."""

    sentences: list[Sentence] = field(default_factory=list)  # best first; facets take turns
    absent: list[str] = field(default_factory=list)  # literal terms that occur nowhere in the text
    missing: list[str] = field(default_factory=list)  # facets that ask for nothing but those
    weak: list[str] = field(default_factory=list)  # other facets, which nothing comes close to
    is_weak: bool = False  # every facet is missing or weak


class Ranker:
    """Ranks the passages of one page, or of several together, against any number of queries.

    A page may be given in part, such as the passages that an index found, in the page's order.
    `priors` then holds, by facet, what the index adds to each passage's score.
    """

    def __init__(
        self,
        *pages: Sequence[Passage],
        refiner: Refiner | None = None,
        priors: Mapping[str, Sequence[float]] | None = None,
    ) -> None:
        from researchpack.passages.scoring import Scorer  # NumPy is slow to import

        self.passages = [passage for page in pages for passage in page]
        self.sentences: list[Sentence] = []
        titles, untitled = [], list[Passage]()
        for source, page in enumerate(pages):
            title, passages = without_title(page)
            self.sentences += cut_sentences(passages, source, len(untitled))
            titles.append(title)
            untitled += passages
        self._scorer = Scorer(untitled, self.sentences, titles, refiner) if untitled else None
        self._scores: dict[str, Scores] = {}
        self._priors = priors or {}
        self._whole_text: str | None = None

    def closest(self, query: str, *, brief: bool = False) -> Closest:
        """With `brief`, each facet's sentences end where the rest are clearly worse."""
        absent, missing, weak, rankings = [], [], [], []
        for facet in facets(query):
            terms = [term for term in literal_terms(facet) if not self._occurs(term)]
            absent += [term.text for term in terms]
            if terms and is_only(terms, facet):
                missing.append(facet)
            elif scores := self._score(facet):
                rankings.append(scores.contenders if brief else scores.sentences)
                if scores.is_weak:
                    weak.append(facet)
            else:
                weak.append(facet)
        sentences = _repeats_last(self.sentences[at] for at in _in_turns(rankings))
        is_weak = len(missing) + len(weak) == len(facets(query))
        return Closest(sentences, list(dict.fromkeys(absent)), missing, weak, is_weak)

    def is_beyond(self, facet: str) -> bool:
        """Whether much of it is nowhere in the pages, even in other words."""
        scores = self._score(facet)
        return not scores or scores.is_beyond

    def ranked(self, query: str) -> list[int]:
        """The positions in `passages` of those that match, best first. Facets take turns."""
        return _in_turns(scores.passages for scores in map(self._score, facets(query)) if scores)

    def best_passages(self, query: str) -> list[Passage]:
        return [self.passages[at] for at in self.ranked(query)]

    def scores(self, facet: str) -> list[float]:
        """For each passage, from 1 for the best down to 0 for one that does not match."""
        scores = self._score(facet)
        return scores.closeness if scores else [0.0] * len(self.passages)

    def _score(self, facet: str) -> "Scores | None":
        if facet not in self._scores and self._scorer and words(facet):
            self._scores[facet] = self._scorer.score(facet, self._priors.get(facet))
        return self._scores.get(facet)

    def _occurs(self, term: Term) -> bool:
        if self._whole_text is None:
            headings = dict.fromkeys(h for passage in self.passages for h in passage.headings)
            texts = [*headings, *(passage.text for passage in self.passages)]
            # Also as it is shown: a link's target may stand in the middle of a phrase.
            texts += [without_links(text) for text in texts if "](" in text]
            self._whole_text = comparable("\n".join(texts))
        return term.pattern().search(self._whole_text) is not None


def _repeats_last(sentences: Iterable[Sentence]) -> list[Sentence]:
    """A manual says the same of several functions. Once will do while room is short."""
    firsts: dict[tuple[int, str], Sentence] = {}
    new, repeats = list[Sentence](), list[Sentence]()
    for each in sentences:
        is_first = firsts.setdefault((each.source, each.text), each) is each
        (new if is_first or not each.text.endswith(".") else repeats).append(each)
    return new + repeats


def _in_turns(rankings: Iterable[list[int]]) -> list[int]:
    turns = zip_longest(*rankings)
    return list(dict.fromkeys(at for turn in turns for at in turn if at is not None))
