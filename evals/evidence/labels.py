"""The question sets, and how much of a question's marked evidence a text holds."""

import gzip
import json
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

SHINGLE, HIT, WHOLE = 5, 0.5, 0.9


@dataclass(frozen=True)
class Question:
    question: str
    doc: str
    evidence: list[list[str]]  # one list for each labeller; none if the page has no answer


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"\]\([^()\s]*\)", " ", text).lower())


def shingles(pieces: list[str]) -> set[str]:
    """Runs of five words, within a sentence or a line."""
    units = [words(unit) for piece in pieces for unit in re.split(r"\n|(?<=[.?!])\s", piece)]
    units = [unit for unit in units if len(unit) > 2] or [words(" ".join(pieces))]
    return {
        f" {' '.join(unit[at : at + SHINGLE])} "
        for unit in units
        for at in range(max(len(unit) - SHINGLE, 0) + 1)
    }


def share(evidence: list[list[str]], text: str) -> float:
    """How much of one labeller's evidence is in the text, for the labeller with the most."""
    flat = f" {' '.join(words(text))} "
    return max((fmean(run in flat for run in shingles(each)) for each in evidence), default=0)


def load(path: Path) -> tuple[dict[str, str], list[Question]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    docs = {row["doc"]: row["text"] for row in rows if "text" in row}
    return docs, [Question(**row) for row in rows if "question" in row]
