"""Add a sentence's signals up to a score, and decide which sentences match at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import lt

import numpy as np

from researchpack.passages.cut import Passage
from researchpack.passages.exact_terms import comparable, literal_terms
from researchpack.passages.meaning import Floats
from researchpack.passages.refining import Refiner
from researchpack.passages.sentences import Sentence
from researchpack.passages.signals import Features, Reach, Signals
from researchpack.passages.statements import Statements
from researchpack.text.markdown import LINK, without_links

# A score is the log of the odds that a sentence is evidence. `evals.evidence.fit` gives these.
WEIGHTS = {
    "words": 0.18,
    "passage words": 0.01,
    "nearby words": 0.03,
    "heading words": 0.11,
    "meaning": 0.09,
    "next meaning": 0.15,
    "nearby meaning": 0.25,
    "whole meaning": 0.13,
    "unsectioned": 0.31,
    "name asked for": 0.4,
    "heading meaning": 0.29,
    "nearest words": 0.16,
    "heading's nearest words": 0.19,
    "related words": 0.13,
    "nearby related words": 0.22,
    "figure asked for": 0.69,
    "opening": 0.65,
    "length": 0.5,
    "first": 0.16,
    "code": -0.26,
    "figure": 0.33,
    "names": 0.23,
    "pairs": 0.17,
    "several pairs": 0.11,
    "like the best": 0.07,
}
# Where the word vectors do not apply. Chosen on XQuAD; the weights below, by judgement.
WORD_WEIGHTS = {"words": 0.15, "passage words": 0.35, "nearby words": 1.0, "heading words": 0.1}
STRICT_TERM, OTHER_TERM = 6.0, 1.0  # for holding a literal term that few sentences have
TITLE = 1.5  # for being on a page whose title has all of the question's words
POINTER = -2.0  # for a sentence that only leads elsewhere
TABLE_SHARE = 0.5  # of the way to the best row

MARGIN = 6.0  # a sentence that scores this far below the best is padding
RUNNERS_UP = 80
# A brief reply has no runners-up, except near ones on the one page that was asked about.
LEAD_ON_ONE_PAGE, FEWEST_CONTENDERS = 7.0, 5
# Shares of the question that a passage touches on.
LEAST_COVERAGE, WEAK_COVERAGE = 0.3, 0.57
LEAST_REACH = Reach(0.87, 0.75)  # of long pages that are on its subject
WEAK_SHARE_OF_WORDS = 0.34  # that occur anywhere, where the word vectors do not apply

_POINTING_SECTION = re.compile(
    r"(?i)[\d. ]*(see also|references|external links|further reading|bibliography"
    r"|(table of )?contents|related (articles|pages|posts|topics|links))\W*"
)
_NO_LETTERS = re.compile(r"[\W\d_]+")
_POINTING_LINE = re.compile(r"(?i)\W*(see also|main articles?|further information|read more)\b")


@dataclass(frozen=True)
class Scores:
    sentences: list[int]  # the positions of those that match, best first
    contenders: list[int]  # those of them that are not clearly worse than the best
    passages: list[int]  # that match, best first
    closeness: list[float]  # of every passage
    is_weak: bool
    is_beyond: bool = False  # much of the question is in no passage, even in other words


class Scorer:
    def __init__(
        self,
        passages: Sequence[Passage],
        sentences: Sequence[Sentence],
        titles: Sequence[str],
        refiner: Refiner | None,
    ) -> None:
        self._passages, self._sentences, self._refiner = passages, sentences, refiner
        self.features = Features(passages, sentences, titles)
        self._statements = Statements(passages, sentences)
        headings = set(map(_letters, {title for p in passages for title in p.headings}))
        self._points = np.array(
            [_only_points(s, passages[s.passage]) or _lists(headings, s) for s in sentences]
        )

    def score(self, question: str, priors: Sequence[float] | None = None) -> Scores:
        signals = self.features.signals(question)
        english, exact = signals.english, self._exact(question, signals.english)
        odds = english * _total(signals, WEIGHTS) + (1 - english) * _total(signals, WORD_WEIGHTS)
        odds += TITLE * signals.title
        if priors:
            odds += np.array(priors, np.float32).take(self.features.owner)
        odds = self._with_figures(odds) + exact + POINTER * self._points
        lifted = self._statements.lifted(question, odds)
        is_lifted = lifted > odds
        coverage = np.where(is_lifted, 1, signals.coverage * (english > 0.5))
        odds[:] = lifted
        matches = (signals.shares_a_word > 0) | (coverage >= LEAST_COVERAGE) | (exact > 0)
        if self._refiner:
            added = self._refined(self._refiner, question, odds, english > 0.5)
            odds += added
            matches |= (added > 0) & (english <= 0.5)  # another language shares no word
        if not matches.any():
            return Scores([], [], [], [0.0] * len(self._passages), is_weak=True)
        # Room is paid for by the character. Only the fitted weights favour length to match.
        worth = odds - english * self.features.cost
        by_passage = self._by_passage(np.where(matches, odds, -np.inf))
        floor = worth[matches].max() - MARGIN
        if exact.max() < STRICT_TERM / 2:  # nothing is certain, so the runners-up stay
            floor = min(floor, np.sort(worth[matches])[-RUNNERS_UP:][0])
        shown = matches & (worth >= floor)
        if (shown & ~self._points).any():
            shown &= ~self._points | (worth == worth[shown].max()) | (exact >= STRICT_TERM / 2)
        ranking = _best_first(worth, shown)
        # Only the fitted weights give odds to go by, and a table is of use only as a whole.
        is_table = (self.features.is_figures | is_lifted)[ranking[:FEWEST_CONTENDERS]].any()
        contenders = ranking if english <= 0.5 or is_table else self._contenders(ranking, worth)
        is_short = any(map(lt, signals.reach, LEAST_REACH))
        return Scores(
            self._with_sequels(ranking),
            self._with_sequels(contenders),
            _best_first(by_passage, np.isfinite(by_passage)),
            np.exp((by_passage - by_passage.max()) / MARGIN).tolist(),
            is_weak=bool(coverage.max() < WEAK_COVERAGE)
            if english > 0.5
            else self.features.share_found(question) < WEAK_SHARE_OF_WORDS,
            is_beyond=english > 0.5 and is_short and not is_lifted.any(),
        )

    def _contenders(self, ranking: list[int], worth: Floats) -> list[int]:
        floor = worth[ranking[0]] - (MARGIN if self.features.source.any() else LEAD_ON_ONE_PAGE)
        return ranking[: max(int((worth[ranking] >= floor).sum()), FEWEST_CONTENDERS)]

    def _with_figures(self, odds: Floats) -> Floats:
        """Rows of figures have few words, and are read together, so the best speaks for them."""
        is_figures = self.features.is_figures
        edges = np.flatnonzero(np.diff(is_figures, prepend=False, append=False))
        for start, end in edges.reshape(-1, 2).tolist():
            odds[start:end] += TABLE_SHARE * (odds[start:end].max() - odds[start:end])
        return odds

    def _with_sequels(self, ranking: list[int]) -> list[int]:
        """A colon brings what it announces, and a bare term its definition."""
        sentences, longer = self._sentences, []
        for at in ranking:
            text, after = sentences[at].text, sentences[at + 1 : at + 2]
            if after and after[0].leads and after[0].leads[0] == text:
                longer += [at + 1, at]
            else:
                longer += [at, at + 1] if text.endswith(":") and not sentences[at].closes else [at]
        return list(dict.fromkeys(longer))

    def _exact(self, question: str, english: float) -> Floats:
        bonus, owner = np.zeros(len(self._sentences), np.float32), self.features.owner
        for term in literal_terms(question):
            search = term.pattern().search
            holds = np.array([search(text) is not None for text in self._comparable])
            rarity = 1 - np.log(max(holds.sum(), 1)) / np.log(len(holds) + 1)
            beside = np.isin(owner, owner[holds])
            weight = STRICT_TERM if term.is_strict else OTHER_TERM
            weight *= english if term.kind == "name" else 1  # other languages inflect names
            bonus += weight * rarity**2 * (holds / 2 + beside / 2)
        return bonus

    @cached_property
    def _comparable(self) -> list[str]:
        return [comparable("\n".join([s.place, *s.leads, s.text])) for s in self._sentences]

    def _refined(self, refiner: Refiner, question: str, odds: Floats, english: bool) -> Floats:
        order = np.argsort(-self._by_passage(odds), kind="stable")
        texts = (without_links(self._passages[at].in_context) for at in order)
        adjustments = refiner.adjustments(question, texts, english=english)
        added = np.zeros(len(order), np.float32)
        added[order[: len(adjustments)]] = adjustments
        return added.take(self.features.owner)

    def _by_passage(self, odds: Floats) -> Floats:
        best = np.full(len(self._passages), -np.inf, np.float32)
        np.maximum.at(best, self.features.owner, odds)
        return best


def _total(signals: Signals, weights: dict[str, float]) -> Floats:
    terms = [weights[name] * signal for name, signal in signals.by_name.items() if name in weights]
    total: Floats = np.sum(terms, axis=0, dtype=np.float32)
    return total


def _best_first(scores: Floats, wanted: "np.typing.NDArray[np.bool_]") -> list[int]:
    order = np.argsort(-scores, kind="stable")
    return [int(at) for at in order[wanted[order]]]


def _letters(line: str) -> str:
    return _NO_LETTERS.sub("", line)


def _lists(headings: set[str], sentence: Sentence) -> bool:
    """A table of contents that has no heading or links of its own."""
    if not headings or "\n" not in sentence.text:
        return False
    lines = list(filter(None, map(_letters, sentence.text.split("\n"))))
    return len(lines) > 1 and 2 * sum(line in headings for line in lines) >= max(len(lines), 4)


def _only_points(sentence: Sentence, passage: Passage) -> bool:
    """A "See also" line, an entry among references or contents, or a menu of links."""
    if passage.headings and _POINTING_SECTION.fullmatch(passage.headings[-1]):
        return True
    if _POINTING_LINE.match(sentence.text) or sentence.text.count(". . . . .") > 1:
        return True
    source = passage.text[sentence.start - passage.start : sentence.end - passage.start]
    if passage.kind != "text" or "](" not in source:
        return False
    return sum(map(str.isalnum, LINK.sub("", source))) < len(sentence.text) / 10
