"""How long a failing provider rests, and which failures are worth another try."""

from dataclasses import replace
from itertools import pairwise

import anyio
import pytest

from researchpack.flow import errors
from researchpack.flow.chain import ChainFailed, run_chain
from researchpack.flow.limits import Rate

DOWN = errors.Unavailable("down")


async def ask(*providers):
    return await run_chain([provider.step for provider in providers])


async def ask_each_second(seconds, *providers):
    for _ in range(seconds):
        await ask(*providers)
        await anyio.sleep(1)


async def test_rests_double_up_to_five_minutes(scripted):
    down, spare = scripted("a", DOWN, takes=0), scripted("b", takes=0)
    await ask_each_second(1100, down, spare)
    gaps = [later - earlier for earlier, later in pairwise(down.starts)]
    assert gaps == pytest.approx([1, 1, 30, 60, 120, 240, 300, 300])


async def test_failures_between_good_answers_do_not_add_up_to_a_rest(scripted):
    flaky, spare = scripted("a", *[DOWN, DOWN, "a"] * 3), scripted("b")
    assert [await ask(flaky, spare) for _ in range(9)] == ["b", "b", "a"] * 3


async def test_a_spent_quota_is_tried_again_when_the_provider_says_it_renews(scripted):
    spent = scripted("a", errors.OutOfCredit("spent", retry_after=45), "a", takes=0)
    await ask_each_second(47, spent, scripted("b", takes=0))
    assert spent.starts == pytest.approx([0, 45, 46])


async def test_a_provider_that_only_throttles_gets_more_tries_but_not_endless_ones(scripted):
    busy = errors.Throttled("busy", retry_after=1)
    assert await ask(scripted("a", *[busy] * 5, "a")) == "a"
    with pytest.raises(ChainFailed, match="busy"):
        await ask(scripted("a", *[busy] * 6, "a"))


async def test_a_request_ends_at_the_providers_timeout_and_is_not_repeated(scripted):
    silent = scripted("a", takes=999, timeout=10)
    with pytest.raises(ChainFailed, match="no answer in 10s"):
        await ask(silent)
    assert (silent.starts, anyio.current_time()) == ([0], pytest.approx(10))


async def test_requests_that_would_queue_too_long_are_refused_at_once(scripted):
    only, refused_at = scripted("a", takes=0, rate=Rate(1, 5)), []

    async def request(_):
        try:
            await only.link.run(lambda provider: provider.answer())
        except errors.Throttled:
            refused_at.append(anyio.current_time())

    await anyio.amap(request, range(10))
    assert refused_at and set(refused_at) == {0}
    assert len(only.starts) > 1 and max(only.starts) <= 20


async def test_a_long_calm_does_not_save_up_hedges_for_a_whole_batch(scripted):
    first, paid = scripted("a", takes=0.1, patience=2), scripted("b", takes=12)
    for _ in range(500):
        await ask(first, paid)
    first.takes = 6
    await anyio.amap(lambda _: ask(first, paid), range(30))
    assert 0 < len(paid.starts) <= 3


@pytest.mark.parametrize(("favoured", "hedged_at"), [(False, 4), (True, 8)])
async def test_a_favoured_step_runs_alone_for_twice_as_long(scripted, favoured, hedged_at):
    slow, spare = scripted("slow", takes=12), scripted("spare")
    await run_chain([replace(slow.step, favoured=favoured), spare.step])
    assert spare.starts == [pytest.approx(slow.starts[0] + hedged_at, abs=0.11)]
