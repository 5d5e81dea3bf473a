import math

import anyio
import pytest

from researchpack.flow.call import current_call
from researchpack.flow.errors import Final

pytestmark = pytest.mark.anyio


@pytest.fixture(params=["sqlite", "redis"])
async def replicas(request, connect):
    store = {"store_url": request.getfixturevalue("redis_url")} if request.param == "redis" else {}
    async with connect(**store) as one, connect(**store) as two:
        yield one.engine.long_work, two.engine.long_work


async def test_work_outlasts_its_call_and_one_replica_runs_it_at_a_time(replicas):
    started, release, events = anyio.Event(), anyio.Event(), []

    async def work():
        events.append(("start", current_call().deadline))
        started.set()
        await release.wait()
        events.append("end")

    assert not await replicas[0].attend("job", work, anyio.current_time())
    await started.wait()
    for replica in replicas:
        assert not await replica.attend("job", work, anyio.current_time() + 0.1)
    assert events == [("start", math.inf)]

    release.set()
    assert await replicas[1].attend("job", work, math.inf)
    assert events == [("start", math.inf), "end"] * 2


async def test_stopped_work_frees_its_name_and_an_error_reaches_the_call(replicas):
    async def fail():
        raise Final("no")

    await replicas[0].attend("job", anyio.sleep_forever, anyio.current_time() + 0.1)
    await replicas[0].stop("job")

    with pytest.raises(Final):
        await replicas[1].attend("job", fail, anyio.current_time() + 4)
