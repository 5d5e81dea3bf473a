"""Passage recall and ranking speed on question sets in SQuAD's JSON layout, such as XQuAD.

    python -m evals.passages FOLDER_OR_FILE...

A file's paragraphs are joined into one page. A question counts if the passages chosen for it,
2% of the page at most, hold its answer at the labelled place.
"""

import argparse
import gzip
import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from researchpack.passages.cut import Passage, cut_passages
from researchpack.passages.rank import Ranker

SHARE_OF_PAGE = 0.02
TIMED_CHARS, TIMED_QUESTIONS = 100_000, 50


@dataclass(frozen=True)
class Question:
    text: str
    answer: range  # its place in the page


def fitting(passages: Iterable[Passage], max_chars: int) -> list[Passage]:
    """Each passage in turn that still has room in `max_chars`."""
    chosen = []
    for passage in passages:
        if len(passage.text) <= max_chars:
            chosen.append(passage)
            max_chars -= len(passage.text)
    return chosen


def load(path: Path) -> tuple[str, list[Question]]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    page, questions = "", []
    for article in json.loads(content)["data"]:
        for paragraph in article["paragraphs"]:
            for item in paragraph["qas"]:
                answer = item["answers"][0]
                start = len(page) + answer["answer_start"]
                questions.append(
                    Question(item["question"], range(start, start + len(answer["text"])))
                )
            page += paragraph["context"] + "\n\n"
    return page, questions


def holds_answer(page: str, chosen: list[Passage], question: Question) -> bool:
    return all(
        page[at].isspace() or any(p.start <= at < p.end for p in chosen) for at in question.answer
    )


def recall(page: str, questions: list[Question]) -> float:
    passages = cut_passages(page)
    ranker = Ranker(passages)
    budget = int(len(page) * SHARE_OF_PAGE)
    found = sum(
        holds_answer(page, fitting((passages[i] for i in ranker.ranked(q.text)), budget), q)
        for q in questions
    )
    return found / len(questions)


def cpu_ms_a_page(page: str, questions: list[Question]) -> float:
    """Cutting and ranking from cold, scaled to a page of 100,000 characters."""
    page, timed = page[:TIMED_CHARS], questions[:TIMED_QUESTIONS]
    started = time.process_time()
    for question in timed:
        fitting(Ranker(cut_passages(page)).best_passages(question.text), 2000)
    return (time.process_time() - started) * 1000 / len(timed) * TIMED_CHARS / len(page)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure passage recall and ranking speed.")
    parser.add_argument("paths", nargs="+", type=Path, help="SQuAD-style files, or their folder")
    for path in parser.parse_args().paths:
        for file in sorted(path.glob("*.json*")) if path.is_dir() else [path]:
            page, questions = load(file)
            print(
                f"{file.name}: recall {recall(page, questions):.3f} on {len(questions)} questions, "
                f"{cpu_ms_a_page(page, questions):.1f} ms of CPU per 100,000 characters"
            )


if __name__ == "__main__":
    main()
