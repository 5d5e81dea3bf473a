"""For how many parts of a question does the labelled evidence get cited?

Our quotes are scored. gpt-researcher prints none, so it is credited with all that its writer was
shown, which is the most that it could cite. DATA is the folder of question sets.
"""

import argparse
import asyncio
import re
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean
from typing import Any

from evals.evidence.labels import HIT, share
from tests.fakes import research_answers

from . import contenders, model
from .questions import Joined, build
from .stage import Stage

Options = Callable[[Joined], dict[str, Any]]


def peer_model(question: Joined) -> Callable[[str], str]:
    """It plans as ours does: by the question's parts, naming a service once it has read of it."""
    parts = list(question.parts)

    def topics(prompt: str, count: int) -> list[str]:
        team = re.search(r"the \w+ team", parts[0])
        if team and (told := re.search(rf"{team[0]} is ([\w ]+)\.", prompt)):
            parts[1] = parts[1].replace("that service", told[1])
        return list(islice(cycle(parts), count))

    return model.for_peer(topics, topics)


async def score(
    name: str, stage: Stage, ask: contenders.Ask, questions: list[Joined], options: Options
) -> None:
    hits, tokens, sizes = {False: [], True: []}, [], []
    ours = model.for_us(research_answers.plan, research_answers.review)
    for question in questions:
        stage.reset(peer_model(question) if name.startswith("gpt") else ours)
        result = await ask(**{"question": question.text, **options(question)})
        cited = result["cited"] if "cited" in result else stage.prompts[-1]
        hits[question.is_chained] += [share(each, cited) >= HIT for each in question.evidence]
        tokens.append(stage.counts["tokens in"])
        sizes.append(len(cited))
    found = " | ".join(f"{sum(each)} of {len(each)}" for each in hits.values())
    print(f"| {name} | {found} | {fmean(sizes):,.0f} | {fmean(tokens):,.0f} |", flush=True)


async def main(data: Path, peer: str | None, every: int, only: str) -> None:
    pages, questions = build(data)
    stage, questions = Stage(pages, is_timed=False), questions[::every]
    print(f"{len(questions)} questions, {len(pages)} pages\n")
    print("| | Plain parts | Chained parts | Characters scored | Tokens in |\n" + "|---" * 5 + "|")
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
