"""Fit the weights in researchpack/passages/scoring.py, and print them.

    python -m evals.evidence.fit DATA_FOLDER

The model is a softmax over a page's sentences, which should put its mass on the marked evidence.
It also reads the pages of manuals.json, so the settings must allow their addresses.
"""

import asyncio
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from researchpack.passages.cut import cut_passages
from researchpack.passages.meaning import Floats
from researchpack.passages.sentences import cut_sentences, without_title
from researchpack.passages.signals import Features

from . import manuals
from .labels import Question, load, shingles, words

# How much each set counts, whatever its size. The papers that are scored are not among them.
SETS = {"train/qasper": 1.0, "privacy": 0.9, "nq": 0.5, "manuals": 0.6, "aws": 0.2, "xquad-en": 0.2}
SHRINKAGE, STEPS = 0.02, 12


Example = tuple[dict[str, Floats], Floats]  # the signals, and each sentence's share of the evidence


def prepare(page: str) -> tuple[list[str], Features]:
    title, passages = without_title(cut_passages(page))
    sentences = cut_sentences(passages)
    return [sentence.text for sentence in sentences], Features(passages, sentences, [title])


def labelled(path: Path) -> Iterator[Example]:
    docs, questions = load(path)
    for doc in dict.fromkeys(asked.doc for asked in questions):
        texts, features = prepare(docs[doc])
        texts = [f" {' '.join(words(text))} " for text in texts]
        for asked in (each for each in questions if each.doc == doc):
            yield features.signals(asked.question).by_name, evidence_held(asked, texts)


def from_manuals() -> Iterator[Example]:
    questions = manuals.load(manuals.OWN)
    pages = asyncio.run(manuals.page_texts({url for url, _, _ in questions}))
    for url, question, pattern in questions:
        texts, features = prepare(pages[url])
        held = np.array([manuals.answers(pattern, text) for text in texts], np.float32)
        yield features.signals(question).by_name, held


def evidence_held(asked: Question, texts: list[str]) -> Floats:
    held = np.zeros(len(texts), np.float32)
    for runs in map(shingles, asked.evidence):
        counts = np.array([sum(run in text for run in runs) for text in texts])
        held += counts * (counts >= min(3, len(runs))) / max(len(runs), counts.sum())
    return held


def fit(folder: Path) -> dict[str, float]:
    cases = []
    for name, share in SETS.items():
        examples = from_manuals() if name == "manuals" else labelled(folder / f"{name}.jsonl.gz")
        found = [(signals, held / held.sum()) for signals, held in examples if held.any()]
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
