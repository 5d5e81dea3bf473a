"""Measure the server's peak memory while one call reads fifty 45 MB files. Linux only."""

import argparse
import os
import random
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import anyio
from fastmcp import Client
from fastmcp.client.transports import StdioTransport

from tests.fakes import Call, FakeWeb, Reply, prose
from tests.read.documents.pdfs import make_pdf, text_page

FILES = 50
SIZE = 45 * 10**6
CHUNK = 2**18


def _noise() -> bytes:
    return random.Random(0).randbytes(SIZE)


def _text() -> bytes:
    dice = random.Random(0)
    part = "\n\n".join(prose.paragraph(dice) for _ in range(100)).encode()
    return (part * (SIZE // len(part) + 1))[:SIZE]


def _pdf() -> bytes:
    """One page of text, and bulk that stands in for its pictures."""
    before, mark, after = make_pdf([text_page("The cap is 40 seats.")]).rpartition(b"startxref")
    return before + (b"%" + b"0" * 98 + b"\n") * (SIZE // 100) + mark + after


BODIES: dict[str, Callable[[], bytes]] = {
    "video": lambda: b"\0\0\0\x20ftypisom" + _noise(),
    "binary": _noise,
    "zip": lambda: b"PK\x03\x04" + _noise(),
    "pdf": _pdf,
    "text": _text,
}


async def measure(web: FakeWeb, kind: str, *, with_length: bool) -> str:
    body, sent = BODIES[kind](), 0

    async def chunks() -> AsyncIterator[bytes]:
        nonlocal sent
        for start in range(0, len(body), CHUNK):
            sent += CHUNK
            yield body[start : start + CHUNK]

    def serve(_: Call) -> Reply:
        headers = {"Content-Type": "application/octet-stream"}
        return Reply(
            chunks(), 200, headers | ({"Content-Length": str(len(body))} if with_length else {})
        )

    urls = [web.site.add(serve, path=f"/{number}.{kind}") for number in range(FILES)]
    with tempfile.TemporaryDirectory() as folder:
        env = web.env() | {"SCRAPE_CHAIN": "direct", "DATA_DIR": folder, "LOG_LEVEL": "error"}
        server = StdioTransport(
            sys.executable, ["-m", "researchpack", "serve", "--stdio"], env, keep_alive=False
        )
        async with Client(server) as client:
            began = time.monotonic()
            result = await client.call_tool(
                "raw-scrape-links", {"urls": urls}, raise_on_error=False
            )
            seconds, peak = time.monotonic() - began, _peak_of_child()
    failures = Counter(re.findall(r"(?m)^[❌⏳] (?!Scrap)(.{,40})", result.content[0].text))
    return f"{kind}: {peak} MB at peak, {sent // 10**6} MB sent, {seconds:.1f} s; {dict(failures)}"


def _peak_of_child() -> int:
    [pid] = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 // 10**6


async def main() -> None:
    parser = argparse.ArgumentParser("python -m evals.downloads", description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=BODIES, default=list(BODIES))
    parser.add_argument("--chunked", action="store_true", help="send no Content-Length")
    options = parser.parse_args()
    for kind in options.kinds:
        with FakeWeb() as web:
            print(await measure(web, kind, with_length=not options.chunked), flush=True)


if __name__ == "__main__":
    anyio.run(main)
