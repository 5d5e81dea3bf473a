import asyncio

import anyio
import pytest

from researchpack.flow.timeout import with_overtime


async def test_overtime_ends_work_that_ignores_its_deadline():
    async with anyio.create_task_group() as background:
        with with_overtime(background, deadline=10, seconds=1):
            await anyio.sleep(60)
    assert anyio.current_time() == pytest.approx(11)


async def test_a_lagging_loop_leaves_work_its_turns_to_wind_up():
    turns = 0
    async with anyio.create_task_group() as background:
        with with_overtime(background, deadline=10, seconds=1):
            await anyio.sleep(10)
            while turns < 10:
                asyncio.get_running_loop().now += 0.5  # as if other calls took this long
                await anyio.lowlevel.checkpoint()
                turns += 1
    assert turns == 10
