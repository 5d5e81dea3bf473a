"""Does a JSON schema make a small model's answers usable?

    python -m evals.evidence.small_model DATA_FOLDER http://127.0.0.1:8080/v1

The endpoint gets the extractor's first prompt on twenty questions, with and without the schema.
"""

import argparse
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import httpx2

from researchpack.llm import templates
from researchpack.research.pointers import Exchange

from .labels import HIT, Question, load, share
from .prompts import first_look

SETS = {"qasper": 8, "privacy": 4, "nq": 4, "aws": 4}  # questions, evenly spaced
MAX_INPUT_CHARS, MAX_TOKENS = 4000, 100  # small, for one CPU core
AT_ONCE = 5


def ask(endpoint: str, prompt: str, response_format: dict[str, Any]) -> str:
    messages = [
        {"role": "system", "content": templates.load("extract")},
        {"role": "user", "content": prompt},
    ]
    request = {"messages": messages, "response_format": response_format}
    options = {"temperature": 0, "max_tokens": MAX_TOKENS}
    reply = httpx2.post(f"{endpoint}/chat/completions", json=request | options, timeout=None)
    return str(reply.raise_for_status().json()["choices"][0]["message"]["content"])


def judge(exchange: Exchange, reply: str, evidence: list[list[str]]) -> dict[str, bool]:
    try:
        matches = exchange.parse(reply).matches
    except ValueError:
        return {"usable": False}
    quoted = "\n".join(match.passage.text for match in matches)
    return {
        "usable": True,
        "with a match": bool(matches),
        "with a checked label": any(match.label for match in matches),
        "quoting the evidence": share(evidence, quoted) >= HIT,
    }


def compare(endpoint: str, text: str, asked: Question) -> Counter[str]:
    passages = first_look(text, asked.question, MAX_INPUT_CHARS)
    exchange = Exchange([asked.question], passages, "https://example.org/")
    question = exchange.question(None)
    counts = Counter({"evidence in the prompt": int(share(asked.evidence, question.text) >= HIT)})
    schema = {"json_schema": {"name": "answer", "schema": question.schema}}
    for form, more in (("json_object", {}), ("json_schema", schema)):
        reply = ask(endpoint, question.text, {"type": form, **more})
        verdict = judge(exchange, reply, asked.evidence)
        counts.update(f"{form}: {what}" for what, holds in verdict.items() if holds)
        print(form, verdict, " ".join(reply.split())[:200], flush=True)
    return counts


def main(folder: Path, endpoint: str) -> None:
    texts, chosen = [], []
    for name, count in SETS.items():
        docs, questions = load(folder / f"{name}.jsonl.gz")
        answerable = [asked for asked in questions if asked.evidence]
        for asked in answerable[:: len(answerable) // count][:count]:
            texts.append(docs[asked.doc])
            chosen.append(asked)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        counts = sum(pool.map(partial(compare, endpoint), texts, chosen), Counter[str]())
    for what, count in sorted(counts.items()):
        print(f"{what}: {count} of {len(chosen)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("endpoint")
    main(**vars(parser.parse_args()))
