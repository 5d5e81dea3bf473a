import httpx2

from researchpack.flow.limits import ON_SENT
from researchpack.net.http import send


async def test_a_request_counts_against_its_rate_once_all_of_it_has_left(web):
    events = []

    async def body():
        events.append("body")
        yield b"{}"

    token = ON_SENT.set(lambda: events.append("counted"))
    try:
        async with httpx2.AsyncClient(trust_env=False) as client:
            request = client.build_request("POST", web.site.add("A page."), content=body())
            await send(client, request, 10_000)
    finally:
        ON_SENT.reset(token)
    assert events == ["body", "counted"]
