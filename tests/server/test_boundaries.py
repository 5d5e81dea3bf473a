"""What keeps callers apart, and which settings close a door that is otherwise open."""

import anyio
import pytest

from researchpack.server import admission
from tests.fakes import Reply

PING = {"id": 1, "method": "ping"}
CANCEL = {"method": "notifications/cancelled", "params": {"requestId": 1}}


async def test_a_hosted_server_limits_each_callers_rate_by_default(host, monkeypatch):
    monkeypatch.setattr(admission, "HOSTED_RATE", 1)
    for settings, limited in (({}, True), ({"caller_rate_limit": 0}, False)):
        async with host(auth="none", **settings) as server:
            replies = [await server.call("start-research") for _ in range(2)]
        assert ["RATE_LIMITED" in reply for reply in replies] == [False, limited]


async def test_a_caller_cannot_cancel_anothers_call_even_with_its_session(oauth_host, web):
    owner, other = (web.oauth.token("team", sub=name) for name in ("owner", "other"))
    released = []

    async def held(_):
        while not released:
            await anyio.sleep(0.01)
        return "<html><body><article><h1>Seats</h1><p>It came at last.</p></article></body></html>"

    async with oauth_host() as server, anyio.create_task_group() as calls:
        session, url = await server.greet(owner), web.site.add(held)
        reply = calls.create_task(server.call("raw-scrape-links", owner, session, urls=url))
        await web.until(lambda: web.site.in_flight)
        assert (await server.post(CANCEL, other, session)).status_code == 202
        released.append(True)
        assert "It came at last." in await reply


async def test_keys_are_not_taken_from_another_issuers_metadata(oauth_host, web):
    metadata = {"issuer": "https://other.example", "jwks_uri": f"{web.oauth.url}/keys"}
    web.oauth.fail(Reply(metadata), when=lambda call: call.path.endswith("openid-configuration"))
    async with oauth_host() as server:
        assert (await server.post(PING, web.oauth.token("team"))).status_code == 503
    asked = {call.path for call in web.oauth.requests}
    assert "/.well-known/openid-configuration" in asked and "/keys" not in asked


async def test_keys_are_not_fetched_from_another_machine_without_tls(oauth_host, web, monkeypatch):
    keys = web.site.add(Reply({"keys": [web.oauth.signing_key.as_dict(private=False)]}), host=1)
    # The site's loopback address stands for another machine.
    monkeypatch.setattr(
        "researchpack.settings.server.is_loopback", lambda host: host == "127.0.0.1"
    )
    metadata = {"issuer": web.oauth.url, "jwks_uri": keys}
    web.oauth.fail(Reply(metadata), when=lambda call: call.path.endswith("openid-configuration"))
    async with oauth_host() as server:
        assert (await server.post(PING, web.oauth.token("team"))).status_code == 503
    assert web.site.visits(keys) == 0


async def test_an_admin_token_closes_the_admin_routes_of_a_local_server_too(host):
    async with host(admin_token="admin-token-1234") as server:
        for token, status in ((None, 401), ("admin-token-1234", 200)):
            assert (await server.request("DELETE", "/admin/cache", token)).status_code == status
        assert (await server.post(PING)).status_code == 200


@pytest.mark.parametrize(
    "settings",
    [{"host": "127.0.0.1"}, {"host": "0.0.0.0", "mcp_url": "https://research.example/mcp"}],
    ids=["on loopback", "with a public name"],
)
async def test_a_server_that_knows_its_name_refuses_others_despite_a_token(host, settings):
    async with host(auth_token="team-token", **settings) as server:  # bound to loopback anyway
        assert (await server.post(PING, "team-token")).status_code == 200
        assert (await server.post(PING, "team-token", {"Host": "other.example"})).status_code == 421
