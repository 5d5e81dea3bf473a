"""What one report costs. SITE is the folder of PostgreSQL's manual, as HTML."""

import argparse
import asyncio
import itertools
import re
from pathlib import Path

from researchpack.inquiry.limits import LIMITS

from . import contenders, model
from .stage import Stage

QUESTION = "How should PostgreSQL be configured for durability and high availability?"
TOPICS = """write-ahead log checkpoint tuning, streaming replication standby, synchronous commit,
continuous archiving recovery, logical replication conflicts, hot standby query conflicts,
replication slots, base backup, failover promote, data checksums, autovacuum wraparound, fsync disk
cache, monitoring replication lag, rewind timeline, connection limits, upgrade cluster, tablespace
storage, dump restore, serializable isolation, lock deadlock, background writer, recovery target,
ssl certificates, kernel shared memory, table partitioning, publication subscription, two-phase
transactions, server logging, parallel query, index reindex, statistics collector, shutdown modes,
archive modules, disk full, logical decoding, password authentication, planner cost, template
databases, unlogged tables"""
PEER_WORDS = 1200  # in either mode
LEFT_OUT = ("release", "bookindex")
ANGLES = ("settings", "documentation", "problems")
COLUMNS = ("LLM calls", "tokens in", "tokens out", "searches", "pages")


def models(depth: str) -> dict:
    """Each plans as much as its prompt allows, and always has two things to follow up."""
    topics = itertools.cycle(" ".join(TOPICS.split()).split(", "))

    def parts(prompt: str, count: int | None = None) -> list[dict]:
        most, queries = map(int, re.findall(r"at most (\d+) sub-q.*at most (\d+)", prompt)[-1])
        return [
            {
                "question": f"{topic}?",
                "queries": [f"PostgreSQL {topic} {a}" for a in ANGLES[:queries]],
            }
            for topic in itertools.islice(topics, count or most)
        ]

    return {
        "researchpack": model.for_us(
            lambda p: {"parts": parts(p)},
            lambda p: {"next": parts(p, 2)},
            PEER_WORDS / LIMITS[depth].words,
        ),
        "gpt-researcher": model.for_peer(
            lambda _, count: [f"PostgreSQL {next(topics)} settings" for _ in range(count)],
            lambda _, count: [QUESTION] * count,
        ),
    }


def pages_in(site: Path) -> dict[str, str]:
    paths = (p for p in sorted(site.glob("*.html")) if not p.name.startswith(LEFT_OUT))
    return {path.name: path.read_text("utf-8") for path in paths}


async def main(site: Path, peer: str | None, runs: int) -> None:
    stage = Stage(pages_in(site), is_timed=True)
    print(f"| | | seconds | CPU | {' | '.join(COLUMNS)} | words | planted |\n{'|---' * 11}|")
    async with stage.serving():
        for depth, name in itertools.product(LIMITS, ("researchpack", "gpt-researcher")):
            if name != "researchpack" and not peer:
                continue
            results = []
            for _ in range(runs):  # each in a new process, with nothing cached
                stage.reset(models(depth)[name])
                is_ours = name == "researchpack"
                contender = (
                    contenders.ours(stage.url) if is_ours else contenders.peer(stage.url, peer)
                )
                async with contender as ask:
                    results.append(await ask(QUESTION, depth=depth) | stage.counts)
            median = sorted(results, key=lambda result: result["seconds"])[runs // 2]
            is_kept = any(mark in r["report"] for mark in model.PLANTED_MARKS for r in results)
            cells = [
                *(depth, name, f"{median['seconds']:.1f}", f"{median['CPU']:.1f}"),
                *(f"{median.get(column, 0):,}" for column in COLUMNS),
                *(f"{len(median['prose'].split()):,}", "kept" if is_kept else "removed"),
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--runs", type=int, default=3, help="The median one is shown.")
    asyncio.run(main(**vars(parser.parse_args())))
