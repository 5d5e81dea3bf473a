"""How many pages a crawl reads before the one that answers a question."""

import json
import tempfile
from pathlib import Path
from statistics import median

import anyio

import researchpack
from evals.crawl.site import from_folder, serve

DELAY = 0.02  # seconds a request


async def pages_to_reach(
    folder: Path, targets: list[str], query: str | None, limit: int
) -> list[int | None]:
    with (
        serve(from_folder(folder), DELAY) as (origin, served),
        tempfile.TemporaryDirectory() as data,
    ):
        settings = {"fetch_allow_hosts": "127.0.0.1", "scrape_chain": "direct", "data_dir": data}
        async with (
            researchpack.connect(call_timeout=3600, **settings) as pack,
            anyio.create_task_group() as tasks,
        ):

            async def crawl() -> None:
                await pack.crawl_site(f"{origin}/index.html", query=query, max_pages=limit)
                tasks.cancel_scope.cancel()

            tasks.start_soon(crawl)
            while not set(served).issuperset(targets):  # noqa: ASYNC110 (the server has threads)
                await anyio.sleep(DELAY)
            tasks.cancel_scope.cancel()
    return [served.index(target) + 1 if target in served else None for target in targets]


def compare(sites: Path, questions: Path, limit: int) -> None:
    """`sites` maps addresses to folders. A question is ["LAST_BYTE:PORT/PATH", text, ...]."""
    folders = {k.rpartition(".")[2]: Path(v) for k, v in json.loads(sites.read_text()).items()}
    by_site: dict[Path, list[tuple[str, str]]] = {}
    for address, question, *_ in json.loads(questions.read_text()):
        site, _, path = address.partition("/")
        by_site.setdefault(folders[site.partition(":")[0]], []).append((f"/{path}", question))
    rows = []
    for folder, asked in by_site.items():
        if not (folder / "index.html").exists():
            continue
        broad = anyio.run(pages_to_reach, folder, [path for path, _ in asked], None, limit)
        for (path, question), breadth in zip(asked, broad, strict=True):
            (best,) = anyio.run(pages_to_reach, folder, [path], question, limit)
            print(f"{best or '-':>4} {breadth or '-':>4}  {path}  {question}", flush=True)
            rows.append((best or limit + 1, breadth or limit + 1))
    for name, counts in zip(("best first", "breadth first"), zip(*rows, strict=True), strict=True):
        within = ", ".join(f"{sum(c <= n for c in counts)} within {n}" for n in (20, limit))
        middle = median(counts) if median(counts) <= limit else "past the limit"
        print(f"{name}: median {middle}; of {len(rows)}, {within}")
