"""The bound that downloads share, and refusal from the first bytes."""

import gc
import tracemalloc

import anyio
import pytest

from researchpack.flow.call import CALL, Call
from researchpack.net import memory
from researchpack.read import allowance
from researchpack.read.pool import WorkerPool
from tests.fakes import Reply
from tests.fakes.wire import never

MB = 2**20


@pytest.mark.parametrize("step", [MB, 45 * MB], ids=["unknown length", "known length"])
async def test_large_downloads_take_turns_and_all_finish(step):
    held, peak = {}, 0

    async def download(number):
        nonlocal peak
        with memory.holding_download() as claim:
            for size in range(step, 45 * MB + 1, step):
                await claim.grow_to(size)
                held[number] = size
                peak = max(peak, sum(held.values()))
                await anyio.lowlevel.checkpoint()
            del held[number]

    with anyio.fail_after(10):
        await anyio.amap(download, range(20))
    assert 45 * MB <= peak <= memory.SHARED_BYTES + 45 * MB


async def test_stalled_downloads_hold_up_only_their_own_calls_large_ones():
    heavy = Call()

    async def download(call, size, stalls=False):
        CALL.set(call)
        with memory.holding_download() as claim:
            await claim.grow_to(size)
            if stalls:
                await anyio.sleep_forever()

    with anyio.fail_after(10):
        async with anyio.create_task_group() as stalled:
            for size in [50 * MB] + [MB] * 100:
                stalled.start_soon(download, heavy, size, True)
            await anyio.wait_all_tasks_blocked()
            await download(heavy, memory.SMALL_BYTES)
            await download(Call(), 10 * MB)
            with anyio.move_on_after(0.02) as waiting:
                await download(heavy, MB)
            assert waiting.cancelled_caught
            stalled.cancel_scope.cancel()
        await download(heavy, 50 * MB)


@pytest.mark.parametrize("sized", [True, False])
@pytest.mark.parametrize(
    ("start", "reason"),
    [
        (b"\0\0\0\x20ftypisom", "video"),
        (b"\x1f\x8b", "an archive"),
        (b"PK\x03\x04", "an archive"),
        (b"\x7fELF", "binary data"),
    ],
)
async def test_what_will_be_refused_is_refused_before_its_end(web, connect, start, reason, sized):
    async def endless():
        yield start + bytes(range(32)) * (1000 if sized else 20_000)
        await never()

    headers = {"Content-Length": str(45 * MB)} if sized else {}
    url = web.site.add(lambda _: Reply(endless(), 200, headers), path="/file.zip")
    async with connect("jina", call_timeout=5) as pack:
        assert reason in str(await pack.raw_scrape_links(url))
    assert not web.jina_reader.requests


async def test_a_refusal_does_not_keep_the_download(web, connect):
    urls = [web.site.add(b"\x7fELF" + bytes(400_000)) for _ in range(20)]
    async with connect(scrape_chain="direct") as pack:
        await pack.raw_scrape_links(web.site.page())
        tracemalloc.start()
        try:
            reply = await pack.raw_scrape_links(urls)
            gc.collect()
            kept, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert reply.is_error
    assert kept < 20 * 400_000 / 2


@pytest.mark.parametrize("markup", ["<p>{}</p>", "{}"])
async def test_one_calls_long_documents_have_a_limit_together(web, connect, monkeypatch, markup):
    monkeypatch.setattr(allowance, "LONG_TEXT_CHARS", 2000)
    monkeypatch.setattr(allowance, "MAX_BATCH_CHARS", 15_000)
    body = markup.format("The cap is 40 seats. " * 500)
    urls = [web.site.add(body), web.site.add(body), web.site.page(chars=500)]
    async with connect() as pack:
        *long, short = (await pack.raw_scrape_links(urls)).readings
        [left] = [reading for reading in long if reading.error]
        assert "in another call" in str(left.error)
        assert not (short.error or (await pack.raw_scrape_links(left.url)).is_error)


async def test_workers_take_one_callers_calls_in_turn():
    pool, order = WorkerPool(size=1), []
    heavy, light = Call(), Call()

    async def work(call):
        CALL.set(call)
        await pool.run(abs, -1)
        order.append(call)

    await anyio.amap(work, [heavy] * 20 + [light])
    assert order.index(light) <= 2
