"""Every tool through every interface, on small and large inputs.

    python -m evals.wide [--pages FOLDER]     FOLDER holds saved pages, as *.html.gz

The fakes answer at once, from another process, so the times are researchpack's own. Every call
bypasses the cache, or has a collection or a question of its own. A figure is the median of three
calls, after one that loads what the tool needs; the CLI's includes starting Python each time.
"""

import argparse
import gzip
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

import researchpack
from evals.race.contenders import OURS, running
from evals.soak.world import add_manual
from researchpack.cli.tools import VARIANTS
from researchpack.inquiry.limits import LIMITS, Depth
from researchpack.tools import tool_named
from researchpack.tools.base import Fetching
from tests.fakes import FakeWeb, FakeWebProcess
from tests.fakes.prose import NOUNS

COMMAND = [sys.executable, "-m", "researchpack"]
COMMANDS = {tool: command for command, tools in VARIANTS.items() for tool in tools}
FACT, NEED = "The Team tier allows 47 seats per workspace.", "seats per workspace"

REPEATS = 3
CALLS = 5 * (1 + REPEATS)  # for one row: four interfaces, and the CPU time


@dataclass
class Work:
    tool: str
    size: str
    arguments: dict[str, Any]
    items: int = 1
    calls: int = 0

    def anew(self) -> dict[str, Any]:
        """The arguments of a call that no earlier one has done the work for."""
        number, self.calls = str(self.calls), self.calls + 1
        arguments = {
            name: value.replace("{n}", number) if isinstance(value, str) else value
            for name, value in self.arguments.items()
        }
        return arguments | ({"fresh": True} if issubclass(tool_named(self.tool), Fetching) else {})


def set_up(web: FakeWeb, saved: list[Path]) -> list[Work]:
    web.serper.per_second = None
    repo = web.github.repo("acme/widgets")
    for number in range(200):
        repo.issue(f"Cache fault {number}", f"The replica drops entry {number} after a failover.")
    queries = [f"cache replica {number}" for number in range(50)]
    pages = {
        "1 page": web.site.pages(1, fact=FACT),
        "50 pages": web.site.pages(50, fact=FACT),
        "1 page, 10x": web.site.pages(1, fact=FACT, chars=100_000),
        "50 pages, 10x": web.site.pages(50, fact=FACT, chars=100_000),
    }
    if saved:
        html = {"Content-Type": "text/html"}
        bodies = (gzip.decompress(path.read_bytes()) for path in saved)
        pages["50 saved pages"] = [web.site.add(body, headers=html) for body in bodies]
    work = [Work("start-research", "a goal", {"goal": "Compare cache replicas"})]
    for tool, extra in (("raw-web-search", {}), ("smart-web-search", {"extract": NEED})):
        work += [
            Work(tool, "1 query", {"keywords": queries[:1], **extra}),
            Work(tool, "50 queries", {"keywords": queries, **extra}, 50),
        ]
    for tool, extra in (("raw-scrape-links", {}), ("smart-scrape-links", {"extract": NEED})):
        work += [Work(tool, size, {"urls": u, **extra}, len(u)) for size, u in pages.items()]
    for size in (10, 100):
        manual, name = add_manual(web, size, FACT), f"manual-{size}"
        crawl = {"url": manual, "max_pages": size}
        draft = _draft(f"{manual}{n}" for n in range(1, size))
        work += [
            Work("crawl-site", f"{size} pages", {**crawl, "collection": name + "-{n}"}, size),
            Work("crawl-site", f"{size} pages, again", {**crawl, "collection": name}, size),
            Work("library-search", f"{size} pages", {"query": NEED, "collection": name}),
            Work("check-citations", f"{size - 1} sources", {"draft": draft}, size - 1),
        ]
    short, long = pages["50 pages"], pages["50 pages, 10x"]
    return [
        *work,
        Work("check-citations", "9 sources, 10x", {"draft": _draft(long[:9])}, 9),
        _research(web, "12 pages", "quick", short, parts=3),
        _research(web, "12 pages, 10x", "quick", long, parts=3),
        _research(web, "deep, 40 pages", "deep", short, parts=8),
        Work("search-and-read", "5 pages", {"question": "cache replica"}, 5),
        Work("paper-search", "1 query", {"query": "cache", "count": 50}),
        Work("patent-search", "1 query", {"query": "cache"}),
        Work("image-search", "1 query", {"query": "cache", "count": 50}),
        Work("github-search", "50 hits", {"query": "replica failover", "top_k": 50}),
        Work("research-log", "a step", {"action": "step", "log": "wide", "text": "Read on."}),
    ]


def _draft(urls: Iterable[str]) -> str:
    return " ".join(f'It says "{FACT}" ([docs]({url})).' for url in urls)


def _research(web: FakeWeb, size: str, depth: Depth, pages: list[str], parts: int) -> Work:
    """Each call has queries of its own, and finds pages that are not in the cache."""
    log, each = re.sub(r"\W+", "-", size) + "-{n}", LIMITS[depth].pages_at_once
    nouns = random.Random(size).sample(NOUNS, parts)
    queries = [f"Does the {noun} wait for up to {{n}} seconds" for noun in nouns]
    for number, (part, query) in product(range(CALLS), enumerate(queries)):
        hits = [f"{url}?log={log}" for url in pages[part * each : (part + 1) * each]]
        web.index.set(query.format(n=number), [hit.format(n=number) for hit in hits])
    arguments = {"question": "? ".join(queries) + "?", "depth": depth, "log": log}
    return Work("research", size, arguments, parts * each)


def command_line(tool: str, arguments: dict[str, Any]) -> list[str]:
    words = [COMMANDS.get(tool, tool)]
    if draft := arguments.pop("draft", None):  # the command takes a file
        Path("draft.md").write_text(draft)
        words.append("draft.md")
    for name, value in arguments.items():
        if not tool_named(tool).__dataclass_fields__[name].kw_only and name != "extract":
            words += value if isinstance(value, list) else [value]
        else:
            words.append(f"--{name.replace('_', '-')}" + f"={value}" * (value is not True))
    return [*COMMAND, *words]


def cpu_seconds() -> float:
    """With the workers that have ended, as a crawl's have by its reply."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


async def milliseconds(call: Callable[[], Awaitable[object]], clock=time.perf_counter) -> float:
    await call()
    times = []
    for _ in range(REPEATS):
        started = clock()
        await call()
        times.append(clock() - started)
    return 1000 * median(times)


async def measure(work: list[Work], env: dict[str, str], url: str) -> None:
    async with AsyncExitStack() as stack:
        pack = await stack.enter_async_context(researchpack.connect())
        stdio = StdioServerParameters(
            command=sys.executable, args=[*COMMAND[1:], "serve", "--stdio"], env=env
        )
        clients = [await stack.enter_async_context(Client(target)) for target in (url, stdio)]
        await pack.research_log("start", "wide", "How long does it take?")

        async def row(work: Work) -> str:
            tool, size, items = work.tool, work.size, work.items

            async def python() -> None:
                reply = await pack.reply(tool_named(tool), work.anew())
                assert reply.markdown() and not reply.is_error, reply

            async def mcp(client: Client) -> None:
                assert not (await client.call_tool(tool, work.anew())).is_error

            times = [
                await milliseconds(python),
                *[await milliseconds(lambda client=client: mcp(client)) for client in clients],
                await milliseconds(lambda: anyio.run_process(command_line(tool, work.anew()))),
            ]
            cpu = await milliseconds(python, cpu_seconds) / items
            return f"| {tool} | {size} | {' | '.join(f'{t:,.0f}' for t in times)} | {cpu:.1f} |"

        print(
            "| Tool | Input | Python | HTTP | stdio | CLI | CPU an item |\n|---|---|" + "--:|" * 5
        )
        for each in work:
            print(await row(each), flush=True)
    for words in (["--help"], ["search", "--help"]):
        took = await milliseconds(lambda words=words: anyio.run_process([*COMMAND, *words]))
        print(f"\nresearchpack {' '.join(words)}: {took:.0f} ms", end="")
    print(f"\nAll in milliseconds. Load average {os.getloadavg()[0]:.1f}.")


def main() -> None:
    parser = argparse.ArgumentParser("python -m evals.wide", description=__doc__)
    parser.add_argument("--pages", type=Path, metavar="FOLDER")
    parser.add_argument("--tools", nargs="+", metavar="NAME", help="library-search reads crawls")
    options = parser.parse_args()
    saved = sorted(options.pages.resolve().glob("*.html.gz")) if options.pages else []
    with FakeWebProcess() as web, TemporaryDirectory() as home:
        work = web.run(set_up, saved and random.Random(1).sample(saved, 50))
        env = web.env("serper", "jina", "llm") | {
            "DATA_DIR": home,
            "STORE_URL": f"sqlite:///{home}/store.db",
            "SCRAPE_CHAIN": "direct",
            "SERPER_RATE": "1000",
            # The others allow one request a second or fewer, which is all that would be measured.
            "PAPER_SOURCES": "europepmc,openalex",
            "EMBEDDING_MODEL": "none",
            "RERANK_MODEL": "none",
            "LOG_LEVEL": "warning",
            "RESEARCHPACK_ENV_FILE": os.devnull,
        }
        os.environ.update(env)
        os.chdir(home)  # away from any .env
        subprocess.run([*COMMAND, "index", "acme/widgets"], check=True, capture_output=True)
        with running(OURS, env, Path(home, "server.log")) as server:
            chosen = [each for each in work if not options.tools or each.tool in options.tools]
            anyio.run(measure, chosen, env, server.url)


if __name__ == "__main__":
    main()
