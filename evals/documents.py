"""How conversion grows with a document's size, and how long the event loop waits meanwhile.

Run on Linux as `python -m evals.documents`.
"""

import re
import time
from collections.abc import Callable
from pathlib import Path

import anyio

from researchpack.read.convert import convert, warm_up
from researchpack.read.documents import parse
from researchpack.read.pool import WorkerPool
from researchpack.read.types import Fetched
from tests.read.documents.pdfs import make_pdf, text_page

URL = "https://example.com/document"
SENTENCE = "Vessels that stay for more than {} nights pay the weekly rate, which covers water."
TICK = 0.001
RUNS = 3


def pdf(pages: int) -> Fetched:
    contents = [text_page(*(SENTENCE.format(page + n) for n in range(50))) for page in range(pages)]
    return Fetched(URL, make_pdf(contents), "application/pdf")


def html(kilobytes: int) -> Fetched:
    def section(number: int) -> str:
        paragraph = f"<p>{SENTENCE.format(number) * 3} <a href='/{number}'>Tariff</a></p>"
        return f"<section><h2>Part {number}</h2>{paragraph * 4}</section>"

    sections = "".join(map(section, range(kilobytes * 1000 // len(section(1000)))))
    return Fetched(URL, f"<html><body><main>{sections}</main></body></html>".encode(), "text/html")


def csv(kilobytes: int) -> Fetched:
    rows = (f"{number:07},Oslo,2024-03-05,481.2\n" for number in range(kilobytes * 1000 // 30))
    return Fetched(URL, "".join(rows).encode(), "text/csv")


CASES: list[tuple[str, Callable[[int], Fetched], int, int]] = [
    ("PDF, 50 pages", pdf, 50, 1),
    ("PDF, 500 pages", pdf, 500, 1),
    ("PDF, 2,000 pages", pdf, 2_000, 1),
    ("HTML, 1 MB", html, 1_000, 1),
    ("HTML, 10 MB", html, 10_000, 1),
    ("CSV, 1 MB", csv, 1_000, 1),
    ("CSV, 10 MB", csv, 10_000, 1),
    ("50 PDFs of 20 pages at once", pdf, 20, 50),
    ("200 HTML pages of 50 kB at once", html, 50, 200),
]


def parser_cost(samples: tuple[Fetched, Fetched]) -> tuple[float, float]:
    """CPU seconds and growth of peak memory in MB, in a fresh worker with its parser loaded."""
    smallest, fetched = samples
    parse(smallest)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    cpu, memory = time.process_time(), peak_megabytes()
    parse(fetched)
    return time.process_time() - cpu, peak_megabytes() - memory


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


async def wait_and_stall(batch: list[Fetched]) -> tuple[float, float]:
    """Seconds until the whole batch is converted, and the longest that another task was late."""
    stall = 0.0

    async def tick() -> None:
        nonlocal stall
        while True:
            due = time.perf_counter() + TICK
            await anyio.sleep(TICK)
            stall = max(stall, time.perf_counter() - due)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(tick)
        start = time.perf_counter()
        await anyio.amap(convert, batch)
        wait = time.perf_counter() - start
        await anyio.sleep(2 * TICK)  # lets a stall at the very end be counted
        tasks.cancel_scope.cancel()
    return wait, stall


async def main() -> None:
    warm_up()
    print("| Input | CPU each, ms | Memory each, MB | Wait for all, ms | Longest stall, ms |")
    print("|---|--:|--:|--:|--:|")
    for name, make, size, copies in CASES:
        fetched = make(size)
        costs = [await WorkerPool().run(parser_cost, (make(2), fetched)) for _ in range(RUNS)]
        waits = [await wait_and_stall([fetched] * copies) for _ in range(RUNS)]
        (cpu, memory), (wait, stall) = sorted(costs)[RUNS // 2], sorted(waits)[RUNS // 2]
        cells = (f"{figure:,.0f}" for figure in (cpu * 1000, memory, wait * 1000, stall * 1000))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    from evals import documents  # a worker finds `parser_cost` by its module's real name

    anyio.run(documents.main)
