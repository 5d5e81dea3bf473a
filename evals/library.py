"""Does library-search find the answer on a whole site, and how quickly?

    python -m evals.library answers aws.jsonl.gz
    python -m evals.library sites SITES.json QUESTIONS.json...
    python -m evals.library speed aws.jsonl.gz [PAGES]

SITES.json maps each site's address to its folder. QUESTIONS.json lists [site, question, pattern]:
the site is part of a folder's name or the end of an address, and a reply that matches the pattern
has the answer. docs/benchmarks.md has the method and the figures.
"""

import json
import re
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median, quantiles

import anyio

import researchpack
from researchpack.library.folder import update_folder
from researchpack.library.types import KeptPage

from .evidence.labels import HIT, load, share

BUDGETS = (2000, 4000)
OWNER = "local"

Asked = tuple[str, str, Callable[[str], bool]]  # collection, question, whether a reply answers it


@asynccontextmanager
async def base_install() -> AsyncIterator[researchpack.Pack]:
    with tempfile.TemporaryDirectory() as data:
        async with researchpack.connect(
            data_dir=data, embedding_model="none", rerank_model="none"
        ) as pack:
            yield pack


async def fill(pack: researchpack.Pack, docs: dict[str, str]) -> None:
    collection = await pack.engine.collections.create(OWNER, "aws", "crawl", "")
    pages = [
        KeptPage(f"https://docs.aws.amazon.com/{name}.html", None, text, time.time())
        for name, text in docs.items()
    ]
    await pack.engine.collections.write(collection, pages)
    started = time.process_time()
    await pack.engine.library.refresh(OWNER, "aws")
    megabytes, seconds = sum(map(len, docs.values())) / 1e6, time.process_time() - started
    print(f"indexed {len(docs):,} pages, {megabytes:.0f} MB, in {seconds:.1f} s of CPU")


async def score(pack: researchpack.Pack, name: str, questions: list[Asked]) -> None:
    for budget in BUDGETS:
        hits = []
        for collection, question, answers in questions:
            reply = str(
                await pack.library_search(question, collection=collection, max_chars=budget)
            )
            hits.append(len(reply) <= budget and answers(reply))
        print(f"{name} at {budget:,}: {fmean(hits):.2f} ({sum(hits)} of {len(hits)})", flush=True)


async def answers(path: str) -> None:
    def holding(evidence: list[list[str]]) -> Callable[[str], bool]:
        return lambda reply: share(evidence, reply) >= HIT

    docs, questions = load(Path(path))
    async with base_install() as pack:
        await fill(pack, docs)
        await score(pack, "aws", [("aws", q.question, holding(q.evidence)) for q in questions])


async def sites(listed: str, *files: str) -> None:
    def matching(pattern: str) -> Callable[[str], bool]:
        def matches(reply: str) -> bool:
            plain = " ".join(re.sub(r"^## \S+", "", reply, flags=re.M).split())
            return any(re.search(pattern, t, re.I) for t in (plain, re.sub("[`*]", "", plain)))

        return matches

    folders = json.loads(await anyio.Path(listed).read_text())
    async with base_install() as pack:
        for file in files:
            questions = []
            for place, question, pattern in json.loads(await anyio.Path(file).read_text()):
                named = place.partition(":")[0]
                site, folder = next(
                    (key, folder)
                    for key, folder in folders.items()
                    if key.endswith(named) or (not named.isdigit() and named in folder)
                )
                collection = await pack.engine.collections.create(OWNER, site, "folder", folder)
                if not collection.pages:
                    await update_folder(pack.engine.collections, collection)
                    await pack.engine.library.refresh(OWNER, site)
                questions.append((site, question, matching(pattern)))
            await score(pack, Path(file).name, questions)


async def speed(path: str, pages: str = "10000") -> None:
    """The site is repeated, with a word added to every line so that no copy counts as a repeat."""
    docs, questions = load(Path(path))
    copies = {}
    for number, (name, text) in enumerate(islice(cycle(docs.items()), int(pages))):
        version = f"v{number // len(docs)}"
        copies[f"{version}/{name}"] = re.sub(r"(?m)(?<=[\w.|:)])(?= *$)", f" {version}", text)
    async with base_install() as pack:
        await fill(pack, copies)
        await pack.library_search("warm up")
        times = []
        for asked in questions * 3:
            started = time.process_time()
            str(await pack.library_search(asked.question))
            times.append(1000 * (time.process_time() - started))
    print(f"search: median {median(times):.0f} ms of CPU, p95 {quantiles(times, n=20)[-1]:.0f} ms")


if __name__ == "__main__":
    commands = {"answers": answers, "sites": sites, "speed": speed}
    if len(sys.argv) < 3 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    anyio.run(commands[sys.argv[1]], *sys.argv[2:])
