"""Do the checks reject good answers?

    python -m evals.evidence.replay DATA_FOLDER

`answers.jsonl` holds model-written answers to the extractor's first prompt, at a prompt size of
6,000 characters, on a random sample of each set. They were written without sight of the labels. A
line names its set and its question's position there. A match names its passages by their spans in
the document, so that it replays under any ranker. Every rejection is counted as a false one.
"""

import argparse
import json
import re
from collections import Counter
from functools import cache
from pathlib import Path

from researchpack.passages.cut import Passage, cut_passages
from researchpack.research.pointers import Exchange

from .labels import HIT, load, share

ANSWERS = Path(__file__).with_name("answers.jsonl")
MOST_REJECTED = 0.02

_NUMBER = re.compile(r"\d+(?=\D*$)")


def cited(passages: list[Passage], spans: list[list[int]]) -> list[Passage]:
    return [p for p in passages if any(p.start < end and start < p.end for start, end in spans)]


def passes(label: str, question: str, passages: list[Passage]) -> bool:
    reply = {"matches": [{"q": 1, "p": [p.number for p in passages], "label": label}]}
    found = Exchange([question], passages, "https://example.org/").parse(json.dumps(reply))
    return all(match.confirmed for match in found.matches)


def main(folder: Path) -> None:
    sets = cache(lambda name: load(folder / f"{name}.jsonl.gz"))
    counts: Counter[str] = Counter()
    for answer in map(json.loads, ANSWERS.read_text("utf-8").splitlines()):
        docs, questions = sets(answer["set"])
        asked = questions[answer["question"]]
        page, quoted = cut_passages(docs[asked.doc]), ""
        for match in answer["matches"]:
            label, passages = match["label"], cited(page, match["spans"])
            quoted += "".join(f"{passage.text}\n" for passage in passages)
            counts["labels"] += 1
            if not passes(label, asked.question, passages):
                counts["labels rejected"] += 1
                print(f"Rejected, in {answer['set']} {answer['question']}: {label}")
            # A check that passed everything would reject nothing good either.
            if (wrong := _NUMBER.sub(lambda n: str(int(n[0]) + 1), label)) != label:
                counts["labels with a number changed"] += 1
                counts["of those, rejected"] += not passes(wrong, asked.question, passages)
        counts["answers"] += 1
        counts["answers with a match"] += bool(quoted)
        counts["answers that quote the labelled evidence"] += share(asked.evidence, quoted) >= HIT
    for what, count in counts.items():
        print(f"{what}: {count}")
    rate = counts["labels rejected"] / counts["labels"]
    print(f"False rejections: {rate:.1%}")
    raise SystemExit(rate >= MOST_REJECTED)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
