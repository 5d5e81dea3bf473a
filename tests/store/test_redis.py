"""Two replicas' limits on one real Redis."""

from contextlib import asynccontextmanager, suppress

import anyio
import pytest

import researchpack
from researchpack.flow.errors import Throttled
from researchpack.flow.limits import Policy, Rate
from researchpack.settings import SettingsError
from researchpack.store.redis import connection, gate
from researchpack.store.redis.connection import Connection
from researchpack.store.redis.replicas import RedisReplicas


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(gate, "POLL", 0.005)
    monkeypatch.setattr(connection, "PROBE_INTERVAL", 0.01)


@pytest.fixture
def two_stores(redis_url):
    @asynccontextmanager
    async def two_stores():
        async with anyio.create_task_group() as background:
            stores = [Connection(redis_url, background) for _ in range(2)]
            yield stores
            background.cancel_scope.cancel()
        for store in stores:
            await store.aclose()

    return two_stores


def gates(stores, **policy):
    return [RedisReplicas(store).gate("provider", Policy(**policy)) for store in stores]


async def load(gates, each, key="", takes=0.02):
    """The most requests at once, and the times at which they started."""
    running, peak, starts = 0, 0, []

    async def request(gate):
        nonlocal running, peak
        async with gate.slot(key):
            starts.append(anyio.current_time())
            running += 1
            peak = max(peak, running)
            await anyio.sleep(takes)
            running -= 1

    await anyio.amap(request, gates * each)
    return peak, starts


async def until(condition):
    with anyio.fail_after(5):
        while not condition():
            await anyio.sleep(0.005)


async def test_concurrency_is_shared(two_stores):
    async with two_stores() as stores:
        assert (await load(gates(stores, concurrency=3), 5))[0] <= 3
        assert (await load(gates(stores, per_key=1), 3, "host"))[0] == 1


async def test_a_rate_is_shared_and_a_long_wait_refused(two_stores):
    async with two_stores() as stores:
        first, second = gates(stores, rate=Rate(3, 60))
        await load([first, second, first], 1, takes=0)
        with pytest.raises(Throttled, match="rate limit reached for 6"):
            async with second.slot():
                pass


async def test_a_shared_rate_opens_again(two_stores):
    async with two_stores() as stores:
        began = anyio.current_time()
        _, starts = await load(gates(stores, rate=Rate(2, 0.05)), 3, takes=0)
    assert starts[-1] >= began + 0.1  # three windows; each replica alone would need two


async def test_retry_after_holds_every_replica(two_stores):
    async with two_stores() as stores:
        first, second = gates(stores)
        first.hold(60)
        first.hold(1)
        with pytest.raises(Throttled), anyio.fail_after(5):
            while True:
                async with second.slot():
                    pass
        assert second.delay() > 50


async def test_a_longer_retry_after_prolongs_the_shared_hold(two_stores):
    async with two_stores() as stores:
        held = 0
        for seconds in (60, 600):
            gates(stores)[0].hold(seconds)
            with anyio.fail_after(5):
                while held < seconds - 10:
                    newcomer = gates(stores)[1]  # knows only what the store says
                    with suppress(Throttled):
                        async with newcomer.slot():
                            pass
                    held = newcomer.delay()
            assert held == pytest.approx(seconds, abs=10)


async def test_a_place_outlasts_its_lease_only_while_its_replica_lives(two_stores, monkeypatch):
    monkeypatch.setattr(gate, "LEASE", 0.15)
    monkeypatch.setattr(connection, "LEASE", 0.03)  # renewed often
    async with two_stores() as stores:
        first, second = gates(stores, concurrency=1)
        async with first.slot():
            with anyio.move_on_after(0.25) as waiting:
                await load([second], 1)
            assert waiting.cancelled_caught
            stores[0].up = False  # as good as dead: it renews and releases nothing
            with anyio.fail_after(5):
                await load([second], 1)


async def test_cancelled_requests_leave_no_place_taken(two_stores, redis_server):
    async with two_stores() as stores:
        shared = gates(stores, concurrency=4, per_key=2)
        for moment in range(8):
            with anyio.move_on_after(moment / 1000):
                await load(shared, 4, takes=1)
        assert redis_server.client().keys() == []


async def test_a_callers_rate_is_shared(two_stores):
    async with two_stores() as stores:
        first, second = map(RedisReplicas, stores)
        waits = [await replica.count_call("heavy", 2) for replica in (first, second, first)]
        assert waits[:2] == [None, None] and 0 < waits[2] <= 60
        assert await second.count_call("light", 2) is None


async def test_limits_are_local_while_the_store_is_down(two_stores, redis_server):
    async with two_stores() as stores:
        shared, replica = gates(stores, concurrency=2), RedisReplicas(stores[0])
        await replica.count_call("heavy", 9)
        redis_server.stop()
        assert (await load(shared, 4, takes=0.05))[0] == 4
        assert [bool(await replica.count_call("heavy", 1)) for _ in range(2)] == [False, True]

        redis_server.start()
        await until(lambda: all(store.up for store in stores))
        assert (await load(shared, 3))[0] <= 2
        assert await replica.count_call("light", 1) is None
        assert await RedisReplicas(stores[1]).count_call("light", 1)


async def test_a_replica_that_lost_its_subscription_knows_of_the_gap(two_stores, redis_server):
    gaps, heard = [], []
    async with two_stores() as stores:
        speaker, listener = map(RedisReplicas, stores)
        speaker.handlers["forget"] = listener.handlers["forget"] = heard.append
        stores[1].background.start_soon(listener.listen, lambda: gaps.append(True))
        await until(lambda: gaps)
        redis_server.restart()
        await until(lambda: len(gaps) == 2)
        await speaker.tell("forget", "")
        await until(lambda: heard == ["", ""])


async def test_a_malformed_url_is_named_without_its_password():
    with pytest.raises(SettingsError, match=r"^STORE_URL: not a Redis URL") as refusal:
        async with researchpack.connect(store_url="REDIS://:pass/word@127.0.0.1"):
            pass
    assert "pass/word" not in str(refusal.value)
