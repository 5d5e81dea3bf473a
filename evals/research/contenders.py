"""Each contender in a process of its own, which takes a question a line and prints its result.

Both are timed from the question to the report, with their imports done.
"""

import asyncio
import json
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

Ask = Callable[..., Awaitable[dict[str, Any]]]

_SERVE = """
import asyncio, json, sys, time
async def serve(ask):
    while line := await asyncio.to_thread(sys.stdin.readline):
        began, cpu = time.monotonic(), time.process_time()
        result = await ask(**json.loads(line))
        result |= {"seconds": time.monotonic() - began, "CPU": time.process_time() - cpu}
        print("\\nRESULT", json.dumps(result), flush=True)
"""
_OURS = """
import numpy, openai, researchpack, researchpack.pack
async def main():
    async with researchpack.connect() as pack:
        async def ask(question, depth=None, **options):
            if not depth:
                return {"cited": str(await pack.search_and_read(question, **options))}
            reply = await pack.research(question, depth=depth)
            found = reply.outcome
            paragraphs = [*found.answer, *(p for part in found.sections for p in part.paragraphs)]
            prose = " ".join(statement.text for each in paragraphs for statement in each)
            cited = "\\n".join(quote.text for quote in found.quotes)
            return {"report": str(reply), "prose": prose, "cited": cited}
        await serve(ask)
asyncio.run(main())
"""
_PEER = """
import importlib.util, os, pathlib
litellm = pathlib.Path(importlib.util.find_spec("litellm").origin).parent
os.environ["TIKTOKEN_CACHE_DIR"] = str(litellm / "litellm_core_utils/tokenizers")
from gpt_researcher import GPTResearcher
async def ask(question, depth):
    mode = {"quick": "research_report", "deep": "deep"}[depth]
    researcher = GPTResearcher(question, mode, verbose=False)
    await researcher.conduct_research()
    report = await researcher.write_report()
    return {"report": report, "prose": report}
asyncio.run(serve(ask))
"""


@asynccontextmanager
async def ours(url: str, *, has_model: bool = True) -> AsyncIterator[Ask]:
    model = {"LLM_BASE_URL": f"{url}/v1", "LLM_MODEL": "mock"} if has_model else {}
    with tempfile.TemporaryDirectory() as folder:
        env = {
            "RESEARCHPACK_ENV_FILE": os.devnull,
            "DATA_DIR": folder,
            "SEARCH_CHAIN": "searxng",
            "SEARXNG_BASE_URL": url,
            "SCRAPE_CHAIN": "direct",
            "SITE_READERS": "none",
            "FETCH_ALLOW_HOSTS": "127.0.0.1",
            "EMBEDDING_MODEL": "none",
            "RERANK_MODEL": "none",
            "CALL_TIMEOUT": "300",
        }
        async with _running(sys.executable, _OURS, env | model) as ask:
            yield ask


@asynccontextmanager
async def peer(url: str, python: str) -> AsyncIterator[Ask]:
    env = {
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_API_KEY": "none",
        "RETRIEVER": "searx",
        "SEARX_URL": url,
        "ALLOW_PRIVATE_URLS": "true",
        "LANGSMITH_TRACING": "false",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "DO_NOT_TRACK": "1",
    }
    async with _running(python, _PEER, env) as ask:
        yield ask


@asynccontextmanager
async def _running(python: str, script: str, env: dict[str, str]) -> AsyncIterator[Ask]:
    """It gets none of the caller's keys or proxies."""
    env = {"PATH": os.environ["PATH"], "OMP_NUM_THREADS": "1", **env}
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        python, "-c", _SERVE + script, env=env, stdin=pipe, stdout=pipe, limit=2**26
    )

    async def ask(question: str, **options: Any) -> dict[str, Any]:
        process.stdin.write(json.dumps({"question": question, **options}).encode() + b"\n")
        async for line in process.stdout:
            if line.startswith(b"RESULT "):
                return json.loads(line.removeprefix(b"RESULT "))
        raise RuntimeError("the contender ended without a result")

    try:
        yield ask
    finally:
        process.stdin.close()
        await process.communicate()
