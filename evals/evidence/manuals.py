"""Questions in everyday words, each on a known page of a manual.

    python -m evals.evidence.manuals [QUESTIONS.json]

A question is [the page, the question, a pattern that the answer matches]. The pages are Debian's
documentation on loopback (docs/benchmarks.md). The questions in manuals.json and
manuals_held_out.json are model-written, and only the first are in the fit.
"""

import asyncio
import json
import re
import sys
from pathlib import Path

import researchpack

OWN = Path(__file__).with_name("manuals.json")


def load(path: Path) -> list[tuple[str, str, str]]:
    rows = json.loads(path.read_text("utf-8"))
    return [(f"http://127.0.77.{page}", question, answer) for page, question, answer in rows]


def answers(pattern: str, text: str) -> bool:
    return re.search(pattern, " ".join(text.split())) is not None


async def page_texts(urls: set[str]) -> dict[str, str]:
    async with researchpack.connect() as pack:
        replies = [await pack.raw_scrape_links([url]) for url in urls]
    return {r.url: r.page.document.text for reply in replies for r in reply.readings if r.page}


async def main(questions: list[tuple[str, str, str]]) -> None:
    hits = {"smart": 0, "focus2000": 0, "focus4000": 0}
    async with researchpack.connect() as pack:
        for url, question, pattern in questions:
            replies = (
                await pack.smart_scrape_links([url], extract=question),
                await pack.raw_scrape_links([url], focus=question, max_chars=2000),
                await pack.raw_scrape_links([url], focus=question, max_chars=4000),
            )
            for name, reply in zip(hits, replies, strict=True):
                hits[name] += answers(pattern, str(reply))
    print(*(f"{name}={count}/{len(questions)}" for name, count in hits.items()))


if __name__ == "__main__":
    asyncio.run(main(load(Path(sys.argv[1]) if sys.argv[1:] else OWN)))
