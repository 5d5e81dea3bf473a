"""What speaks for a sentence as the answer to a question. Each signal is a number a sentence."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import Passage
from researchpack.passages.meaning import (
    Floats,
    Groups,
    dot,
    known_words,
    lengths,
    to_unit,
    word_vectors,
)
from researchpack.passages.sentences import Sentence
from researchpack.text.words import FILLER, keywords, normalise, words

MOST_KEYWORDS = 32
RELATED = 0.25  # the cosine from which a word begins to count as another
SUBJECT = 0.35  # the weight of a word that is in the page's title
ALIKE = 0.6  # and from which it counts as the same

_FIGURE = re.compile(r"\d(?<![A-Za-z\d]\d)")
_NAME = re.compile(r" [A-Z](?<=[a-z,] .)")
_ASKS_FOR_FIGURE = re.compile(
    r"(?i)\bhow (many|much|long|large|big|often|old|wide|far|fast)\b|^when\b|\b(what (year|date)"
    r"|size|number of|maximum|minimum|largest|percent(age)?|amount|ratio|price|cost|total)\b"
)
_ASKS_FOR_NAME = re.compile(r"(?i)(who|where|which)\b")
_YEAR_IN_WORD = re.compile(r"(?i)\b([a-z]{1,3})((?:19|20)\d\d)\b")  # FY2018


class Reach(NamedTuple):
    """From 0 to 1: how much of the question is touched on anywhere."""

    of_all_pages: float = 1
    of_one_page: float = 1


@dataclass(frozen=True)
class Signals:
    by_name: dict[str, Floats]
    title: Floats  # the share of the question's words that its page's title has
    english: float  # from 0 to 1: how far the word vectors apply to this question and these pages
    coverage: Floats  # from 0 to 1: how much of the question the sentence's passage touches on
    reach: Reach
    shares_a_word: Floats  # above 0 if its passage does


class _Vectors(NamedTuple):
    words: Floats
    rows: Floats
    passages: Floats


class Features:
    """All that can be worked out before the question is known."""

    def __init__(
        self, passages: Sequence[Passage], sentences: Sequence[Sentence], titles: Sequence[str]
    ) -> None:
        self.owner = np.array([sentence.passage for sentence in sentences])
        self.source = np.array([sentence.source for sentence in sentences])
        self._titles = [set(words(title)) for title in titles]
        parts: list[list[int]] = [[] for _ in passages]
        for at, sentence in enumerate(sentences):
            parts[sentence.passage].append(at)
        texts = [normalise(sentence.text) for sentence in sentences]
        heads = [_heading(p, sentences[own[0]]) for p, own in zip(passages, parts, strict=True)]
        distinct = {head: at for at, head in enumerate(dict.fromkeys(heads))}
        self._head_of = np.array([distinct[head] for head in heads])
        # Sentences and headings are rows of one array, and a passage is a group of those rows.
        self._count = len(texts)
        texts += map(normalise, distinct)
        for own, head in zip(parts, heads, strict=True):
            own.append(self._count + distinct[head])
        self._parts = Groups(parts)
        joined = [" ".join(texts[at] for at in own) for own in parts]
        self._by_passage = WordRanker(joined, normalised=True)
        self._by_sentence = WordRanker(texts[: self._count], normalised=True)
        self._by_heading = WordRanker(texts[self._count :], normalised=True)

        self._ids: dict[str, int] = defaultdict(count().__next__)
        self._words = Groups([list(map(self._ids.__getitem__, text.split())) for text in texts])
        self._sizes = self._parts.reduce(np.add, self._words.sizes.astype(np.float32))
        numbers = self._tally(str.isdigit)[: self._count]
        self.is_figures = numbers > np.maximum(0.25 * self._words.sizes[: self._count], 2)
        # Nine in ten words of an English page are in the table, and half of a German one's.
        known, lettered = self._tally(known_words().__contains__), self._tally(str.isalpha)
        self._english = _ramp(float(known.sum() / (lettered.sum() + 1e-6)), 0.65, 0.8)
        self._nearness = _nearness(passages)
        self._priors = _priors(passages, sentences)
        self.cost = np.log(np.array([len(s.text) + 40 for s in sentences], np.float32))
        self._opening = np.exp(-np.array([sentence.start for sentence in sentences]) / 6000)

    def signals(self, question: str) -> Signals:
        question = _YEAR_IN_WORD.sub(r"\g<0> \2", question)
        asked, owner = keywords(question)[:MOST_KEYWORDS], self.owner
        # All of a page is about its title, so the question's other words must tell where to look.
        subject = set.intersection(*self._titles).intersection(asked)
        subject = subject if len(subject) < len(asked) else set()
        rest = " ".join(word for word in asked if word not in subject)

        def by_words(ranker: WordRanker) -> Floats:
            scores = np.array(ranker.scores(question), np.float32)
            if subject:
                scores += (1 - SUBJECT) * (np.array(ranker.scores(rest), np.float32) - scores)
            return scores

        own, around, above = map(by_words, (self._by_sentence, self._by_passage, self._by_heading))
        pairs = np.minimum(self._pairs(question, subject), 4)
        shares = [len(title.intersection(asked)) / len(asked) for title in self._titles]
        title = np.array(shares, np.float32).take(self.source)
        found = {
            "words": _standard(own),
            "passage words": _standard(around)[owner],
            "nearby words": self._nearby(_standard(around))[owner],
            "heading words": _standard(above[self._head_of])[owner],
            "pairs": pairs,
            "several pairs": pairs**2,
            "opening": 3 * self._opening * title,
            "figure asked for": self._priors["figure"] * bool(_ASKS_FOR_FIGURE.search(question)),
            "name asked for": self._priors["names"] * bool(_ASKS_FOR_NAME.match(question)),
            **self._priors,
        }
        known = np.mean([word in known_words() or word in self._ids for word in words(question)])
        english = _ramp(float(known), 0.45, 0.75) * self._english
        coverage, reach = np.zeros_like(title), Reach()
        if english:
            by_meaning, coverage, reach = self._by_meaning(question, asked, subject)
            found |= by_meaning
        return Signals(found, title, english, coverage, reach, around[owner])

    @cached_property
    def _vectors(self) -> _Vectors:
        of_words = word_vectors(list(self._ids))
        rows = self._words.sums(of_words)
        passages = self._parts.sums(rows)
        return _Vectors(to_unit(of_words), to_unit(rows), to_unit(passages))

    def _by_meaning(
        self, question: str, asked: list[str], subject: set[str]
    ) -> tuple[dict[str, Floats], Floats, Reach]:
        """The signals that need word vectors, the coverage and the reach."""
        vectors = word_vectors(asked)
        telling = np.maximum(lengths(vectors), 1e-6)  # a word with no vector tells as much as any
        telling = np.where(telling > 1e-6, telling, telling.max()) / telling.max()
        likeness = list(map(self._likeness, asked, to_unit(vectors)))
        nearest = np.array([self._words.reduce(np.maximum, each) for each in likeness])
        in_passage = np.array([self._parts.reduce(np.maximum, each) for each in nearest])
        emphasis = np.array([SUBJECT if word in subject else 1 for word in asked], np.float32)
        weights = emphasis * telling * np.minimum(self._rarity((in_passage > ALIKE).sum(axis=1)), 3)
        weights /= weights.sum()
        gist = to_unit(dot(vectors.T, weights))
        whole = to_unit(word_vectors(words(question)[: 4 * MOST_KEYWORDS]).sum(axis=0))

        count, owner, head = self._count, self.owner, self._head_of[self.owner]
        cosine = dot(self._vectors.rows, gist)
        own, around = _standard(cosine[:count]), _standard(dot(self._vectors.passages, gist))
        by_word = list(map(self._related, likeness, emphasis * telling**0.5))
        related = _standard(np.sum(by_word, axis=0))
        is_flat = len(cosine) - count < 4
        found = {
            "meaning": own,
            "next meaning": np.append(own[1:], 0),
            "nearby meaning": self._nearby(around)[owner],
            "whole meaning": _standard(dot(self._vectors.passages, whole))[owner],
            "heading meaning": 4 * cosine[count:][head],
            "nearest words": _standard(dot(nearest[:, :count].T, weights)),
            "heading's nearest words": 4 * dot(nearest[:, count:].T ** 2, weights)[head],
            "related words": related[owner],
            "nearby related words": self._nearby(related)[owner],
            # Headings would tell where a subject ends. Without them, its neighbours must.
            "unsectioned": self._nearby(self._nearby(around + related))[owner] * is_flat,
            "like the best": self._like_best((related + around)[owner] + own / 2),
        }
        shares = telling / telling.sum()
        firsts = owner[np.flatnonzero(np.diff(self.source, prepend=-1))]
        on_page = np.maximum.reduceat(in_passage, firsts, axis=1)
        reach = Reach(float(on_page.max(axis=1) @ shares), float((shares @ on_page).max()))
        return found, dot(in_passage.T, shares)[owner], reach

    def share_found(self, question: str) -> float:
        asked = keywords(question)[:MOST_KEYWORDS]
        return sum(any(self._by_passage.scores(word)) for word in asked) / len(asked)

    def _likeness(self, word: str, vector: Floats) -> Floats:
        """How like the word each of the page's is. A number is like nothing but itself."""
        likeness = np.maximum(dot(self._vectors.words, vector), 0) * (not word.isdigit())
        if word in self._ids:
            likeness[self._ids[word]] = 1
        return likeness

    def _related(self, likeness: Floats, weight: float) -> Floats:
        """BM25 for one word, in which a related word counts in part."""
        share: Floats = np.maximum((likeness - RELATED) / (1 - RELATED), 0, dtype=np.float32)
        share **= 1.5
        counts = self._parts.reduce(np.add, self._words.reduce(np.add, share))
        damping = 0.6 * (0.4 + 0.6 * self._sizes / (self._sizes.mean() + 1e-6))
        saturated = counts / (counts + damping)
        score: Floats = weight * saturated * self._rarity(saturated.sum())
        return score

    def _rarity(self, having: Floats) -> Floats:
        rarity = np.log(1 + (len(self._sizes) - having + 0.5) / (having + 0.5))
        return np.asarray(rarity, np.float32)

    def _pairs(self, question: str, subject: set[str]) -> Floats:
        """Two of the question's words side by side, in the sentence or its heading."""
        pairs = np.zeros(self._count, np.float32)
        for pair in dict.fromkeys(pairwise(words(question)[: 2 * MOST_KEYWORDS])):
            if FILLER.isdisjoint(pair) and not subject.issuperset(pair):
                forms = [[self._ids.get(form, -1) for form in _forms(word)] for word in pair]
                has = self._words.having_in_a_row(*forms)
                rarity = self._rarity(self._parts.reduce(np.maximum, has).sum()) / 4
                in_heading = has[self._count :][self._head_of[self.owner]]
                pairs += rarity * np.maximum(has[: self._count], in_heading)
        return pairs

    def _like_best(self, first_guess: Floats) -> Floats:
        """The best sentences tell in which words the page speaks of the subject."""
        rows = self._vectors.rows[: self._count]
        best = rows[np.argsort(-first_guess)[:5]].mean(axis=0)
        return _standard(dot(rows, best - rows.mean(axis=0)))

    def _nearby(self, values: Floats) -> Floats:
        """The mean over a passage and those around it, the nearer counting for more."""
        total, weight = values.copy(), np.ones_like(values)
        for step, near in enumerate(self._nearness, 1):
            total[step:] += near * values[:-step]
            total[:-step] += near * values[step:]
            weight[step:] += near
            weight[:-step] += near
        return total / weight

    def _tally(self, counts: Callable[[str], bool]) -> Floats:
        """How many such words each row has."""
        return self._words.reduce(np.add, np.array(list(map(counts, self._ids)), np.float32))


def _heading(passage: Passage, first: Sentence) -> str:
    return " ".join([*passage.headings[-2:], passage.author or "", *first.leads])


def _nearness(passages: Sequence[Passage]) -> list[Floats]:
    """For steps of 1 to 3 along the list: how near two passages are, or 0 if on different pages."""
    numbers = np.array([passage.number for passage in passages])
    return [
        (numbers[step:] - numbers[:-step] == step) * np.float32(np.exp(-step)) for step in (1, 2, 3)
    ]


def _priors(passages: Sequence[Passage], sentences: Sequence[Sentence]) -> dict[str, Floats]:
    """Whatever is asked, some sentences are likelier than others to state a fact."""
    priors = {
        "length": [math.log(len(s.text) + 20) - 5 for s in sentences],
        "first": [True, *(a.passage != b.passage for a, b in pairwise(sentences))],
        "code": [passages[s.passage].kind == "code" for s in sentences],
        "figure": [_FIGURE.search(s.text) is not None for s in sentences],
        "names": [min(len(_NAME.findall(s.text)), 4) / 4 for s in sentences],
    }
    return {name: np.array(values, np.float32) for name, values in priors.items()}


def _forms(word: str) -> tuple[str, str]:
    return word, word[:-1] if word.endswith("s") else f"{word}s"


def _standard(values: Floats) -> Floats:
    standard: Floats = (values - values.mean()) / (values.std() + 1e-6)
    return standard


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)
