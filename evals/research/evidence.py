"""For how many parts of a question is the labelled evidence shown, and for how many is it cited?

Shown: it reaches our model, gpt-researcher's writer, or the reply of a call with no model.
Cited: the mock model picks it out of that. DATA is the folder of question sets.
"""

import argparse
import asyncio
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import cycle, islice, product
from pathlib import Path
from statistics import fmean
from typing import Any

from evals.evidence.labels import HIT, share
from researchpack.passages.cut import cut_passages
from tests.fakes import research_answers

from . import contenders, model
from .questions import Joined, build
from .stage import Stage

Options = Callable[[Joined], dict[str, Any]]


def named(parts: list[str], text: str) -> list[str]:
    """With the name of "that service", if the text tells it."""
    team = re.search(r"the \w+ team", parts[0])
    told = team and re.search(rf"{team[0]} is ([\w ]+)\.", text)
    return [part.replace("that service", told[1]) for part in parts] if told else parts


def peer_model(question: Joined) -> Callable[[str], str]:
    """It plans as ours does: by the question's parts, naming a service once it has read of it."""
    parts = list(question.parts)

    def topics(prompt: str, count: int) -> list[str]:
        parts[:] = named(parts, prompt)
        return list(islice(cycle(parts), count))

    return model.for_peer(topics, topics)


def chosen_from(text: str, question: Joined) -> str:
    """What the mock would cite of a text, by the rule with which it points for us."""
    passages = {passage.number: passage.text for passage in cut_passages(text)}
    parts = named(question.parts, text)
    return "\n".join(passages[n] for part in parts for n in model.best(part, passages))


async def score(
    name: str, stage: Stage, ask: contenders.Ask, questions: list[Joined], options: Options
) -> None:
    hits, tokens = defaultdict[tuple[str, bool], list[bool]](list), []
    is_peer, ours = (
        name.startswith("gpt"),
        model.for_us(research_answers.plan, research_answers.review),
    )
    for question in questions:
        stage.reset(peer_model(question) if is_peer else ours)
        result = await ask(**{"question": question.text, **options(question)})
        shown = stage.prompts[-1] if is_peer else "\n".join(stage.prompts) or result["cited"]
        is_our_report = stage.prompts and not is_peer
        cited = result["cited"] if is_our_report else chosen_from(shown, question)
        for kind, text in {"shown": shown, "cited": cited}.items():
            hits[kind, question.is_chained] += [share(e, text) >= HIT for e in question.evidence]
        tokens.append(stage.counts["tokens in"])
    columns = (hits[key] for key in product(("shown", "cited"), (False, True)))
    found = " | ".join(f"{sum(each)} of {len(each)}" for each in columns)
    print(f"| {name} | {found} | {fmean(tokens):,.0f} |", flush=True)


async def main(data: Path, peer: str | None, every: int, only: str) -> None:
    pages, questions = build(data)
    stage, questions = Stage(pages, is_timed=False), questions[::every]
    print(f"{len(questions)} questions, {len(pages)} pages\n")
    print("| | Shown: plain | chained | Cited: plain | chained | Tokens in |\n" + "|---" * 6 + "|")
    async with stage.serving():
        ours, alone = contenders.ours, lambda url: contenders.ours(url, has_model=False)
        rows: list[tuple[str, Any, Options]] = [
            ("search-and-read", ours, lambda _: {}),
            (
                "search-and-read, given each part as a query",
                ours,
                lambda q: {"question": " | ".join(q.parts), "keywords": q.parts},
            ),
            ("research, no LLM", alone, lambda _: {"depth": "quick"}),
            ("research, quick", ours, lambda _: {"depth": "quick"}),
            ("research, deep", ours, lambda _: {"depth": "deep"}),
        ]
        for depth in ("quick", "deep") if peer else ():
            start = lambda url: contenders.peer(url, peer)  # noqa: E731
            rows.append((f"gpt-researcher, {depth}", start, lambda _, d=depth: {"depth": d}))
        for name, contender, options in rows:
            if re.search(only, name):
                async with contender(stage.url) as ask:
                    await score(name, stage, ask, questions, options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--every", type=int, default=1, help="Take every nth question.")
    parser.add_argument("--only", default="", help="A pattern for the rows to run.")
    asyncio.run(main(**vars(parser.parse_args())))
