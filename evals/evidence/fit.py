"""Fit the weights in researchpack/passages/scoring.py, and print them.

    python -m evals.evidence.fit DATA_FOLDER

The model is a softmax over a page's sentences, which should put its mass on the marked evidence.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from researchpack.passages.cut import cut_passages
from researchpack.passages.meaning import Floats
from researchpack.passages.sentences import cut_sentences, without_title
from researchpack.passages.signals import Features

from .labels import Question, load, shingles, words

# How much each set counts, whatever its size. The papers that are scored are not among them.
SETS = {"train/qasper": 1.0, "privacy": 0.9, "nq": 0.5, "aws": 0.4, "xquad-en": 0.2}
SHRINKAGE, STEPS = 0.02, 12


def examples(path: Path) -> Iterator[tuple[dict[str, Floats], Floats]]:
    """For each question, its page's signals, and each sentence's share of the evidence."""
    docs, questions = load(path)
    for doc in dict.fromkeys(asked.doc for asked in questions):
        title, passages = without_title(cut_passages(docs[doc]))
        sentences = cut_sentences(passages)
        features = Features(passages, sentences, [title])
        texts = [f" {' '.join(words(sentence.text))} " for sentence in sentences]
        for asked in (each for each in questions if each.doc == doc):
            if (held := evidence_held(asked, texts)).any():
                yield features.signals(asked.question).by_name, held / held.sum()


def evidence_held(asked: Question, texts: list[str]) -> Floats:
    held = np.zeros(len(texts), np.float32)
    for runs in map(shingles, asked.evidence):
        counts = np.array([sum(run in text for run in runs) for text in texts])
        held += counts * (counts >= min(3, len(runs))) / max(len(runs), counts.sum())
    return held


def fit(folder: Path) -> dict[str, float]:
    cases = []
    for name, share in SETS.items():
        found = list(examples(folder / f"{name}.jsonl.gz"))
        names = list(found[0][0])
        share /= len(found) * sum(SETS.values())
        cases += [(np.array(list(each.values())).T, held, share) for each, held in found]
    weights = np.zeros(len(names))
    for _ in range(STEPS):  # of Newton's method, damped
        slope, curve = 2 * SHRINKAGE * weights, 2 * SHRINKAGE * np.eye(len(names))
        for signals, held, share in cases:
            odds = np.exp(signals @ weights)
            chances = odds / odds.sum()
            centred = signals - chances @ signals
            slope -= share * held @ centred
            curve += share * (centred.T * chances) @ centred
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1, 2 * float(np.linalg.norm(step)))
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(fit(Path(sys.argv[1])))
