"""python -m evals.crawl race|memory|steering

Run the race in a network namespace that has only loopback, as the peers may call home.
"""

import argparse
import sys
from pathlib import Path

from evals.crawl import peers
from evals.crawl.measure import measure
from evals.crawl.site import CONNECTIONS, from_folder, generated, serve

DELAY = 0.1  # seconds a request


def ours(start: str, pages: int) -> list[str]:
    return [sys.executable, "-m", "researchpack", "crawl", start, f"--max-pages={pages}"]


def race(folders: list[Path], python: str | None, pages: int, rounds: int) -> None:
    print(f"The network's floor is {pages * DELAY / CONNECTIONS:.2f} s.")
    for folder in folders:
        with serve(from_folder(folder), DELAY) as (origin, _):
            start = f"{origin}/index.html"
            commands = {"researchpack": ours(start, pages)}
            for name in peers.PEERS if python else ():
                commands[name] = [str(python), "-P", peers.__file__, name, start, str(pages)]
            print(folder)
            for name, command in commands.items():
                costs = sorted((measure(command) for _ in range(rounds)), key=lambda c: c.wall)
                print(f"  {name}: {costs[len(costs) // 2]}", flush=True)


def memory(sizes: list[int]) -> None:
    for pages in sizes:
        with serve(generated(pages), 0) as (origin, _):
            print(measure(ours(f"{origin}/index.html", pages)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m evals.crawl", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    racing = commands.add_parser("race", help="crawl folders of HTML, and print the median round")
    racing.add_argument("folders", nargs="+", type=Path)
    racing.add_argument(
        "--peers", metavar="PYTHON", help="one with aiohttp, crawlberg and crawl4ai"
    )
    racing.add_argument("--pages", type=int, default=500)
    racing.add_argument("--rounds", type=int, default=3)
    sizing = commands.add_parser("memory", help="crawl generated sites of these many pages")
    sizing.add_argument("sizes", nargs="*", type=int, default=[500, 10_000])
    steering = commands.add_parser("steering", help="compare best first with breadth first")
    steering.add_argument("sites", type=Path)
    steering.add_argument("questions", type=Path)
    steering.add_argument("--pages", type=int, default=100)
    options = parser.parse_args()
    if options.command == "race":
        race(options.folders, options.peers, options.pages, options.rounds)
    elif options.command == "memory":
        memory(options.sizes)
    else:
        from evals.crawl.steering import compare

        compare(options.sites, options.questions, options.pages)


if __name__ == "__main__":
    main()
