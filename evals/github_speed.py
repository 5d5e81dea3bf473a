"""Query time and server memory with a large index, through a real MCP server on stdio.

The rows are made of a corpus's sentences, so words are as unevenly common as in real text. They are
not embedded one by one: each gets its source paragraph's real vector, plus noise.
"""

import os
import random
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import anyio
import numpy as np
from fastmcp import Client
from fastmcp.client.transports import StdioTransport

from evals.github import REPO, Paragraph, new_index
from researchpack.github import rows
from researchpack.github.scope import RepoScope
from researchpack.github.types import GithubFilters, Issue, Item, topic_of
from researchpack.index import keywords
from researchpack.index.search import POOL
from researchpack.index.store import PASSAGE_BITS
from researchpack.index.vectors import quantise
from researchpack.passages.cut import sentences
from researchpack.passages.embeddings import Embedder
from researchpack.passages.models import LocalModels
from researchpack.settings import Settings

THREAD = 5  # rows: an issue and its comments
QUERIES = 200
KEYWORDS = {"fusion": "sparse_only", "rerank": False}
CASES = {
    "keywords": (KEYWORDS, QUERIES),
    "keywords, filtered": (KEYWORDS | {"state": "open", "labels": ["area-3"]}, QUERIES),
    "activity": ({"query": ""}, 20),
    "fused": ({"fusion": "rrf", "rerank": False}, QUERIES),
    "fused, reranked": ({"fusion": "rrf"}, 10),
}


def build(folder: Path, paragraphs: list[Paragraph], count: int) -> None:
    dice, noise = random.Random(0), np.random.default_rng(0)
    embedder = Embedder(Settings.load().embedding_model, threads=1)
    vectors = [embedder.embed(paragraph.text) for paragraph in paragraphs]
    said = [[p.text[start:end] for start, end in sentences(p.text)] for p in paragraphs]
    sources = [dice.randrange(len(paragraphs)) for _ in range(count)]

    def item(row: int) -> Item:
        number = row // THREAD
        text = " ".join(dice.choice(said[s]) for s in (sources[row], *dice.sample(sources, 2)))
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1.6e9 + 600 * row))
        common = {"text": text, "created": when, "updated": when}
        topic, url = topic_of(REPO, "issue", number), f"https://github.com/{REPO}/issues/{number}"
        if row % THREAD:
            return Item(REPO, "issue_comment", str(row), topic, url, **common)
        issue = Issue(number, dice.choice(["open", "closed"]), labels=(f"area-{number % 20}",))
        return Item(REPO, "issue", str(number), topic, url, text[:60], issue=issue, **common)

    started = time.process_time()
    index = anyio.run(new_index, folder, LocalModels(Settings.load()))
    index.writer.close()
    with sqlite3.connect(index.path) as db:
        rows.store(db, map(item, range(count)))
        print(f"stored {count:,} rows in {time.process_time() - started:.0f} s of CPU")
        for (passage,) in db.execute("SELECT rowid FROM passages").fetchall():
            vector = vectors[sources[(passage >> PASSAGE_BITS) - 1]]
            blurred = quantise(vector + noise.normal(0, 0.03, len(vector)))
            db.execute("INSERT INTO vectors VALUES (?, ?, ?)", (passage, embedder.name, blurred))
    db.close()


class Server:
    """This process's child, as Linux reports it."""

    def __init__(self) -> None:
        tasks = Path("/proc/self/task").iterdir()
        (pid,) = (pid for task in tasks for pid in (task / "children").read_text().split())
        self._folder = Path("/proc", pid)

    def cpu_seconds(self) -> float:
        threads = (self._folder / "task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9

    def peak_mb(self) -> int:
        return int((self._folder / "status").read_text().split("VmHWM:")[1].split()[0]) // 1024


async def measure(data: Path, questions: list[str]) -> None:
    env = os.environ | {"DATA_DIR": str(data), "GITHUB_REFRESH_MINUTES": "0", "LOG_LEVEL": "error"}
    command = ["-m", "researchpack", "serve", "--stdio"]
    async with Client(StdioTransport(sys.executable, command, env, keep_alive=False)) as client:
        server = Server()
        for name, (options, count) in CASES.items():
            times = []
            for question in questions[: count + 1]:
                wall, cpu = time.perf_counter(), server.cpu_seconds()
                await client.call_tool("github-search", {"query": question, "repo": REPO} | options)
                times.append((time.perf_counter() - wall, server.cpu_seconds() - cpu))
            (wall_50, cpu_50), (wall_95, cpu_95) = np.percentile(times[1:], [50, 95], axis=0) * 1000
            print(
                f"{name}: p50/p95 {cpu_50:.0f}/{cpu_95:.0f} ms of the server's CPU, "
                f"{wall_50:.0f}/{wall_95:.0f} ms at the client; first call {times[0][0]:.1f} s; "
                f"peak {server.peak_mb()} MB"
            )


def agreement(path: Path, questions: list[str]) -> float:
    """How much of exact BM25's best ten is kept when common terms bring in no passages."""

    def best_tens() -> set[tuple[str, int]]:
        scope = RepoScope([REPO], GithubFilters())
        return {(q, p) for q in questions for p in keywords.by_keywords(db, q, scope, POOL)[:10]}

    with closing(sqlite3.connect(path)) as db:
        quick = best_tens()
        with patch.object(keywords, "SCORED", sys.maxsize):
            exact = best_tens()
    return len(quick & exact) / len(exact)


def speed(paragraphs: list[Paragraph], count: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        data = keep or Path(scratch)
        folder = data / "github" / "api.github.com"
        path = rows.open_index(folder, LocalModels(Settings.load())).path
        if not path.exists():
            build(folder, paragraphs, count)
        print(f"index: {path.stat().st_size // 2**20} MB")
        questions = [question for paragraph in paragraphs for question in paragraph.questions]
        asked = random.Random(0).sample(questions, QUERIES + 1)
        anyio.run(measure, data, asked)
        print(f"agreement with exact BM25: {agreement(path, asked):.3f}")
