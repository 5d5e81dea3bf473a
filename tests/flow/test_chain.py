from dataclasses import replace

import anyio
import pytest

from researchpack.flow import errors
from researchpack.flow.chain import ROUNDS, ChainFailed, run_chain
from researchpack.flow.limits import Rate

DOWN = errors.Unavailable("down")


async def ask(*providers):
    return await run_chain([provider.step for provider in providers])


async def ask_many(count, *providers):
    return await anyio.amap(lambda _: ask(*providers), range(count))


async def test_a_good_first_link_is_the_only_one_asked(scripted):
    first, second = scripted("a"), scripted("b")
    assert await ask(first, second) == "a"
    assert not second.starts


async def test_a_healthy_next_link_is_preferred_to_a_retry(scripted, new_call):
    call = new_call()
    first, second = scripted("a", DOWN, "a"), scripted("b")
    assert await ask(first, second) == "b"
    assert len(first.starts) == 1
    assert list(call.troubles) == ["a"]


async def test_retries_are_bounded_and_name_every_link(scripted):
    first, second = scripted("a", DOWN), scripted("b", errors.Blocked("wall"))
    with pytest.raises(ChainFailed, match="a: down; b: wall"):
        await ask(first, second)
    assert (len(first.starts), len(second.starts)) == (ROUNDS, 1)


async def test_a_retry_waits_as_long_as_it_is_asked_to(scripted):
    only = scripted("a", errors.Unavailable("busy", retry_after=7), "a")
    assert await ask(only) == "a"
    assert only.starts == pytest.approx([0, 8])


async def test_a_wait_too_long_for_a_call_is_not_made(scripted):
    only = scripted("a", errors.Throttled("until midnight", retry_after=5000))
    for _ in range(2):
        with pytest.raises(ChainFailed) as failure:
            await ask(only)
        assert failure.value.code == "RATE_LIMITED"
    assert len(only.starts) == 1


async def test_a_final_error_ends_the_chain(scripted):
    first, second = scripted("a", errors.NotFound("404")), scripted("b")
    with pytest.raises(errors.NotFound):
        await ask(first, second)
    assert not second.starts


async def test_an_adapter_that_trips_over_a_reply_moves_the_chain_on(scripted):
    assert await ask(scripted("a", KeyError("data")), scripted("b")) == "b"


async def test_a_slow_link_is_hedged_and_the_loser_is_cancelled(scripted):
    slow, fast = scripted("a", takes=14, patience=2), scripted("b")
    assert await ask(slow, fast) == "b"
    assert fast.starts == pytest.approx([2])
    assert slow.cancelled == 1


async def test_hedges_add_under_a_tenth_when_everything_is_merely_slow(scripted):
    first, second = scripted("a", takes=6, patience=2), scripted("b", takes=12)
    assert await ask_many(30, first, second) == ["a"] * 30
    assert 0 < len(second.starts) <= 3
    hedges = len(second.starts)
    await ask_many(30, first, second)  # by now it has a history
    assert len(second.starts) == hedges


async def test_a_silent_provider_is_given_up_for_the_whole_batch_and_the_next(scripted):
    silent, second = scripted("a", takes=999, timeout=60, patience=2), scripted("b")
    assert await ask_many(30, silent, second) == ["b"] * 30
    assert max(second.starts) < 4
    await ask_many(30, silent, second)
    assert len(silent.starts) == 30


async def test_queueing_is_not_slowness(scripted):
    first, second = scripted("a", concurrency=1, patience=2, timeout=3), scripted("b")
    assert await ask_many(10, first, second) == ["a"] * 10
    assert (first.peak, second.starts) == (1, [])


async def test_a_rested_provider_is_probed_once_and_then_recovers(scripted):
    first, second = scripted("a", DOWN, DOWN, DOWN, "a"), scripted("b")
    for _ in range(5):
        await ask(first, second)
    assert len(first.starts) == 3
    await anyio.sleep(30)
    assert sorted(await ask_many(3, first, second)) == ["a", "b", "b"]
    assert await ask_many(2, first, second) == ["a", "a"]


async def test_a_dead_key_is_tried_once_even_as_the_only_link(scripted):
    only = scripted("a", errors.BadKey("key refused"))
    for _ in range(3):
        with pytest.raises(ChainFailed, match="key refused"):
            await ask(only)
    assert len(only.starts) == 1


async def test_the_only_link_is_tried_although_it_was_down(scripted):
    only = scripted("a", DOWN, DOWN, DOWN, "a")
    with pytest.raises(ChainFailed):
        await ask(only)
    assert await ask(only) == "a"


async def test_the_sites_failures_do_not_rest_a_direct_reader(scripted):
    direct, paid = scripted("a", *[DOWN] * 5, "a", rests=False), scripted("b")
    assert [await ask(direct, paid) for _ in range(6)][-1] == "a"


async def test_a_rate_holds_across_calls(scripted):
    only = scripted("a", takes=0, rate=Rate(5, 1))
    await ask_many(23, only)
    assert all(
        later - start >= 1 for start, later in zip(only.starts, only.starts[5:], strict=False)
    )


async def test_a_link_with_a_long_queue_is_passed_over(scripted):
    scarce, plenty = scripted("a", rate=Rate(2, 60)), scripted("b")
    assert sorted(await ask_many(5, scarce, plenty)) == ["a", "a", "b", "b", "b"]


async def test_cancellation_reaches_the_provider(scripted):
    first, second = scripted("a", takes=3), scripted("b")
    with anyio.move_on_after(1):
        await ask(first, second)
    assert (first.cancelled, second.starts) == (1, [])


@pytest.mark.parametrize(("outcome", "early"), [(errors.Blocked("wall"), 20), ("a", 4)])
async def test_a_doubtful_step_is_hedged_for_as_long_as_that_pays(scripted, outcome, early):
    first, second = scripted("a", outcome), scripted("b", takes=2)
    for _ in range(20):
        await run_chain([replace(first.step, head_start=lambda: 0.3), second.step])
    alongside = [t for t in second.starts if any(0 < t - start < 0.9 for start in first.starts)]
    assert len(alongside) == early
