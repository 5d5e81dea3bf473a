"""Where conversions run, and that a failing parser costs one document only."""

import os
import signal
import subprocess
import sys
import time
import tracemalloc

import anyio
import pytest

from researchpack.flow.errors import Final, Rejected
from researchpack.read import convert as convert_module
from researchpack.read.convert import convert
from researchpack.read.documents import needs_isolation
from researchpack.read.pool import WorkerPool
from researchpack.read.types import Document, Fetched
from tests.read.documents.pdfs import make_pdf, text_page

URL = "https://example.com/x"


@pytest.fixture
def started(monkeypatch):
    """The worker processes that the test has started."""
    processes = []
    open_process = anyio.open_process

    async def record(*args, **kwargs):
        processes.append(await open_process(*args, **kwargs))
        return processes[-1]

    monkeypatch.setattr(anyio, "open_process", record)
    return processes


def all_ended(processes):
    return bool(processes) and all(process.returncode is not None for process in processes)


async def test_the_readers_metadata_carries_over():
    fetched = Fetched(URL, "Text", title="T", author="A", published="2024", notes=("2 unread",))
    assert await convert(fetched) == Document("Text", "markdown", "T", "A", "2024", ("2 unread",))


async def test_an_ordinary_page_starts_no_process(started):
    document = await convert(Fetched(URL, b"<p>The cap is 40 seats.</p>", "text/html"))
    assert document.text == "The cap is 40 seats."
    assert not started


@pytest.mark.parametrize(
    "body",
    ["<div>" * 30_000, "<p>" + "<B id=1>" * 100, "a" * 4_000_000],
    ids=["deep", "unclosed", "huge"],
)
def test_pages_that_could_stall_a_thread_are_isolated(body):
    assert needs_isolation(body)
    assert needs_isolation(body.encode())


async def test_a_batch_shares_workers_and_leaves_none(started):
    async def read(number):
        return await convert(Fetched(URL, make_pdf([text_page(f"Paper {number}")])))

    documents = await anyio.amap(read, range(12))
    assert [d.text for d in documents] == [f"[page 1]\n\nPaper {n}" for n in range(12)]
    assert len(started) <= 4
    assert all_ended(started)


async def test_an_unreadable_error_body_leaves_the_status_to_speak():
    assert await convert(Fetched(URL, b"\x89PNG", "image/png", status=403)) == Document("")


async def test_download_limit(monkeypatch):
    monkeypatch.setattr(convert_module, "MAX_DOWNLOAD_BYTES", 2**20)
    with pytest.raises(Final, match="limit of 1 MB"):
        await convert(Fetched(URL, b"a" * (2**20 + 1)))


async def test_a_large_body_reaches_its_worker_without_a_copy():
    body = bytes(20 * 2**20)
    tracemalloc.start()
    try:
        assert await WorkerPool().run(len, body) == len(body)
        assert tracemalloc.get_traced_memory()[1] < len(body) / 2
    finally:
        tracemalloc.stop()


async def test_a_crash_costs_only_its_own_call(started):
    pool = WorkerPool(size=1)

    async def crash():
        with pytest.raises(Rejected, match="crashed"):
            await pool.run(signal.raise_signal, signal.SIGSEGV)

    _, after = await anyio.gather(crash(), pool.run(abs, -3))
    assert after == 3
    assert all_ended(started)


async def test_a_worker_that_cannot_start_leaves_the_document_to_another_reader(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    with pytest.raises(Rejected, match="could not be started"):
        await WorkerPool().run(abs, -3)


async def test_a_hang_is_killed_at_the_time_limit(started):
    with pytest.raises(Rejected, match=r"limit of 0\.1 s"):
        await WorkerPool(timeout=0.1).run(time.sleep, 60)
    assert all_ended(started)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_memory_limit():
    with pytest.raises(Rejected, match="limit of 2048 MB"):
        await WorkerPool().run(bytes, 3 * 2**30)


async def test_cancellation_kills_the_worker_and_drops_the_queue(started):
    pool = WorkerPool(size=1)
    async with anyio.create_task_group() as calls:
        calls.start_soon(pool.run, time.sleep, 60)
        calls.start_soon(pool.run, time.sleep, 60)
        while not started:
            await anyio.sleep(0.01)
        calls.cancel_scope.cancel()
    assert len(started) == 1
    assert all_ended(started)


async def test_what_a_parser_prints_goes_to_stderr(capfd):
    assert await WorkerPool().run(os.system, "echo noise") == 0
    assert capfd.readouterr() == ("", "noise\n")


def test_an_unguarded_script_runs_once_and_prints_only_its_own_output(tmp_path):
    (tmp_path / "pypdfium2.py").write_text("raise SystemExit('imported from the working folder')")
    script = tmp_path / "scripts" / "read.py"
    script.parent.mkdir()
    script.write_text(
        "import asyncio, sys\n"
        "from researchpack.read.convert import Fetched, Final, convert\n"
        "print('start', {'pypdfium2', 'anydoc', 'selectolax'} & set(sys.modules))\n"
        "try: asyncio.run(convert(Fetched('https://example.com', b'%PDF-1.7 cut')))\n"
        "except Final as error: print(error)\n"
    )
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("start set()\nthe PDF is damaged or incomplete\n", "")
