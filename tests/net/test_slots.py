"""A host's slot, on a virtual clock."""

import anyio
import httpx2
import pytest

from researchpack.flow.errors import Throttled
from researchpack.flow.limits import LocalGate
from researchpack.flow.timeout import timeout
from researchpack.net.shortcut import LIFETIME, Shortcut, Way
from researchpack.net.slots import Slots
from tests.flow.conftest import VirtualLoop

PROXY = Way("scrapedo", rendered=False)


@pytest.fixture
def anyio_backend():
    return "asyncio", {"loop_factory": VirtualLoop}


@pytest.fixture
def slot():
    return Slots(LocalGate)["https://example.com/"]


async def request(slot, takes=0.1, status=200, **headers):
    """When the request left."""
    async with slot.turn():
        sent = anyio.current_time()
        await anyio.sleep(takes)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        slot.observe(httpx2.Response(status, headers=headers), sent)
        return sent


async def starts(slot, count, takes=0.1):
    began = anyio.current_time()
    return sorted(
        at - began for at in await anyio.amap(lambda _: request(slot, takes), range(count))
    )


def test_spellings_of_a_host_share_a_slot():
    slots = Slots(LocalGate)
    spellings = ("http://example.com/a", "https://WWW.example.com:443/b", "https://example.com./")
    assert len({slots[url] for url in spellings}) == 1
    assert slots["https://docs.example.com/"] is not slots[spellings[0]]


async def test_a_crawl_delay_holds_while_the_crawl_lasts(slot):
    with slot.crawling(30), slot.crawling(2):
        assert await starts(slot, 4) == pytest.approx([0, 30, 60, 90])
    assert await starts(slot, 4) == [0] * 4


async def test_a_crawl_slows_with_the_site_and_recovers_with_it(slot):
    with slot.crawling():
        assert (await starts(slot, 16))[-1] == pytest.approx(0.1)
        await starts(slot, 8, takes=2)
        assert await starts(slot, 3, takes=2) == pytest.approx([0, 1, 2])
        await starts(slot, 8)
        assert await starts(slot, 8) == [0] * 8


async def test_a_site_that_was_always_slow_is_not_under_strain(slot):
    with slot.crawling():
        assert (await starts(slot, 24, takes=2))[-1] == pytest.approx(4)


@pytest.mark.parametrize("status", [429, 503])
async def test_a_long_retry_after_is_refused_and_then_runs_out(slot, status):
    await request(slot, status=status, retry_after="120")
    with pytest.raises(Throttled, match=r"rate limited by the site.* 120s"):
        await request(slot)
    await anyio.sleep(110)
    assert await starts(slot, 1) == pytest.approx([10])


async def test_the_wait_doubles_while_the_site_keeps_refusing(slot):
    waits = []
    for status in (429, 429, 429, 200, 429):
        await request(slot, takes=0.1, status=status, retry_after="2")
        waits.append(slot.wait)
    assert [*waits[:3], waits[4]] == pytest.approx([2, 4, 8, 2])


@pytest.mark.parametrize(
    "reply", [{"status": 503}, {"status": 429, "x_vercel_mitigated": "challenge"}]
)
async def test_an_outage_or_a_challenge_holds_nothing(slot, reply):
    await request(slot, **reply)
    assert slot.wait == 0


async def test_an_endless_retry_after_is_capped(slot):
    await request(slot, status=429, retry_after="1e999")
    assert slot.wait == pytest.approx(3600)


async def test_waiting_for_a_turn_does_not_use_up_a_requests_time(slot):
    async def timed(takes):
        with timeout(3):
            return await request(slot, takes)

    assert max(await anyio.amap(timed, [2] * 40)) == pytest.approx(8)
    with pytest.raises(TimeoutError):
        await timed(4)


def walled(pages):
    shortcut = Shortcut()
    for _ in range(pages):
        shortcut.note_direct(good=False)
        shortcut.note_through(PROXY)
    return shortcut


@pytest.mark.parametrize(("walls", "pages"), [(1, 2), (3, 12), (20, 100)])
async def test_a_shortcut_serves_as_many_pages_as_its_evidence_earns(walls, pages):
    shortcut = walled(walls)
    assert [shortcut.take() for _ in range(200)].count(PROXY) == pages


async def test_a_shortcut_ends_with_time_or_when_the_direct_fetch_works():
    old, reopened = walled(20), walled(20)
    reopened.note_direct(good=True)
    reopened.note_direct(good=False)
    reopened.note_through(PROXY)
    assert reopened.take() is None
    await anyio.sleep(LIFETIME + 1)
    assert old.take() is None
