"""Learn which words, in class names and in text, go with content."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from evals.extraction.examples import Example
from researchpack.read.html.features import Lexicon, page_words
from researchpack.read.html.layout import HEADINGS
from researchpack.read.html.model import PageKind
from researchpack.read.html.outline import label_words, leading_words

MIN_SITES = 5  # a word used by fewer says more about a site than about pages

Row = tuple[Mapping[str, float], float, float]  # words, label, weight


def _path_rows(example: Example) -> Iterator[Row]:
    outline = example.outline
    paths: dict[int, Counter[str]] = {0: Counter()}
    for index, label in list(outline.labels.items())[1:]:
        paths[index] = paths[outline.elements[index].parent].copy()
        paths[index].update(label_words(label))
    for block, weight in example.sample.items():
        yield paths[outline.blocks[block].owner], example.labels[block], weight


def _label_rows(example: Example) -> Iterator[Row]:
    outline = example.outline
    for index, label in list(outline.labels.items())[1:]:
        element = around = outline.elements[index]
        while around.end - around.start <= element.end - element.start and around.parent:
            around = outline.elements[around.parent]
        weight = math.sqrt(example.known_share(element.start, element.end))
        if weight and example.content_share(around.start, around.end) > 0.1:
            share = example.content_share(element.start, element.end)
            yield dict.fromkeys(label_words(label), 1.0), share, weight


def _text_rows(example: Example) -> Iterator[Row]:
    for block, weight in example.sample.items():
        words = leading_words(example.outline.blocks[block].text)
        counts = {word: n / math.sqrt(len(words)) for word, n in Counter(words).items()}
        yield counts, example.labels[block], weight


def _heading_rows(example: Example) -> Iterator[Row]:
    outline = example.outline
    for start, end in outline.sections:
        if outline.tags[start] in HEADINGS:
            weight = math.sqrt(example.known_share(start, end))
            yield Counter(outline.heading_words[start]), example.content_share(start, end), weight


def _kind_rows(kind: PageKind, example: Example) -> Iterator[Row]:
    # A page has hundreds of words, so each is scaled down to keep the steps of its weight fine.
    yield dict.fromkeys(page_words(example.outline), 1 / 16), example.kind is kind, 1.0


class _Regression:
    """One of the lexicon's tables, as rows that can be fitted without any one fold."""

    def __init__(self, rows: Iterable[tuple[Example, Row]], looseness: float) -> None:
        examples, parts = zip(*rows, strict=True)
        words, labels, weights = zip(*parts, strict=True)
        sites = defaultdict(set)
        for example, row in zip(examples, words, strict=True):
            for word in row:
                sites[word].add(example.site)
        self.vectorizer = DictVectorizer().fit(
            [{w: 1 for w in sites if len(sites[w]) >= MIN_SITES}]
        )
        self.matrix = self.vectorizer.transform(words)
        self.labels, self.weights = np.array(labels) > 0.5, np.array(weights)
        self.weights *= len({example.site for example in examples}) / self.weights.sum()
        self.folds = np.array([example.fold for example in examples])
        self.looseness = looseness

    def fit(self, without: int | None) -> dict[str, int]:
        rows = self.folds != without
        model = LogisticRegression(C=self.looseness, max_iter=300, tol=1e-3)
        model.fit(self.matrix[rows], self.labels[rows], self.weights[rows])
        pairs = zip(self.vectorizer.feature_names_, model.coef_[0], strict=True)
        return {word: step for word, weight in pairs if (step := round(16 * weight))}


def fit_lexicons(examples: list[Example], folds: Iterable[int | None]) -> dict[int | None, Lexicon]:
    """For each fold, a lexicon that has not seen it."""
    tables = [
        _Regression(((example, row) for example in examples for row in rows(example)), looseness)
        for rows, looseness in (
            (_path_rows, 0.12),
            (_label_rows, 1.5),
            (_text_rows, 6.0),
            (_heading_rows, 2.0),
            (partial(_kind_rows, PageKind.STORY), 25.0),
            (partial(_kind_rows, PageKind.THREAD), 60.0),
        )
    ]
    return {fold: Lexicon(*(table.fit(fold) for table in tables)) for fold in folds}
