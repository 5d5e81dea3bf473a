"""When the last items of a batch are waited for past the usual grace."""

import anyio

from researchpack.flow.errors import Blocked
from researchpack.flow.gather import gather


async def nap(seconds):
    await anyio.sleep(seconds)
    if not seconds:
        raise Blocked("wall")
    return seconds


async def last_result(naps):
    async with anyio.create_task_group() as background:
        return (await gather(background, naps, nap, label="naps"))[-1]


async def test_failures_alone_do_not_hurry_the_reply(new_call):
    new_call(timeout=50, grace=5)
    assert await last_result([0, 0, 0, 30]) == 30


async def test_a_batch_that_was_slow_gives_its_last_item_longer(new_call):
    new_call(timeout=50, grace=5)
    assert await last_result([10, 10, 10, 20]) == 20
