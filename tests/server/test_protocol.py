import json

import anyio

from researchpack.catalog import TOOLS
from researchpack.server import http

ERAS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
CANCEL = {"method": "notifications/cancelled", "params": {"requestId": 1}}
SELF_EXPLAINING = {
    *("query", "url", "count", "results_per_query", "pdf_only"),
    *("assignee", "inventor", "milestone"),
}


async def test_the_list_of_tools_is_small_and_explains_its_parameters(host):
    async with host() as server, server.client() as client:
        tools = await client.list_tools()
    sent = [tool.model_dump_json(by_alias=True, exclude_none=True) for tool in tools]
    assert len(",".join(sent)) < 20_000
    undescribed = {
        name
        for tool in tools
        for name, spec in tool.input_schema["properties"].items()
        if "description" not in spec and "enum" not in spec.get("items", spec)
    }
    assert undescribed <= SELF_EXPLAINING


async def test_clients_of_both_eras_list_call_and_get_progress(host, web):
    async with host("serper") as server:
        for mode, revision in ERAS.items():
            progress = []

            async def on_progress(percent, total, message, progress=progress):
                progress.append(percent)

            async with server.client(mode=mode, progress_handler=on_progress) as client:
                assert client.protocol_version == revision
                assert "start-research" in client.instructions
                assert tuple(tool.name for tool in await client.list_tools()) == TOOLS
                url = web.site.page(fact="The cap is 40 seats.")
                result = await client.call_tool("raw-scrape-links", {"urls": url})
                [status] = await client.read_resource("health://status")
                bad = await client.call_tool("raw-web-search", {}, raise_on_error=False)

            [text] = result.content
            assert "The cap is 40 seats." in text.text
            assert result.structured_content is None
            assert progress == sorted(progress) and progress[-1] == 100
            assert json.loads(status.text)["active_sessions"] == (mode == "legacy")
            assert bad.is_error and "keywords" in bad.content[0].text
        assert (await server.request("GET", "/healthz")).json()["active_sessions"] == 0


async def test_a_cancellation_reaches_the_provider_in_both_eras(host, web):
    async with host() as server:
        for done, mode in enumerate(ERAS):
            url = web.site.page("stall")
            async with server.client(mode=mode) as client:
                async with anyio.create_task_group() as calls:
                    calls.start_soon(client.call_tool, "raw-scrape-links", {"urls": url})
                    await web.until(lambda: web.site.in_flight)
                    calls.cancel_scope.cancel()
                await web.until(lambda done=done: web.site.hung_up == done + 1)
                assert await client.list_tools()


async def test_a_cancellation_at_another_replica_stops_only_its_own_call(host, web, redis_url):
    async with host(store_url=redis_url) as first, host(store_url=redis_url) as second:
        mine, other = await second.greet(), await second.greet()
        assert (await second.request("GET", "/health")).json()["active_sessions"] == 2
        async with anyio.create_task_group() as calls:
            cancelled, _ = (
                calls.create_task(
                    first.call("raw-scrape-links", headers=session, urls=web.site.page("stall"))
                )
                for session in (mine, other)
            )
            await web.until(lambda: web.site.in_flight == 2)
            assert (await second.post(CANCEL, headers=mine)).status_code == 202
            assert "result" not in await cancelled
            await web.until(lambda: web.site.hung_up)
            assert "Playbook" in (await second.call("start-research", headers=other)).title()
            assert web.site.in_flight == 1
            calls.cancel_scope.cancel()


async def test_shutdown_lets_a_call_finish_and_ends_one_that_will_not(host, web, monkeypatch):
    monkeypatch.setattr(http, "DRAIN", 0.6)
    slow, stalled = web.site.page(delay=0.15, chars=500), web.site.page("stall")
    async with host() as server, anyio.create_task_group() as calls:
        replies = [
            calls.create_task(server.call("raw-scrape-links", urls=url)) for url in (slow, stalled)
        ]
        await web.until(lambda: len(web.site.requests) == 2)
        server.stop.set()
    assert ["✓ Scraped" in reply.return_value for reply in replies] == [True, False]


async def test_foreign_hosts_and_origins_are_refused(host):
    settings = {
        "mcp_url": "https://Research.example/mcp",
        "allowed_origins": '["https://app.example:443/page", "https://team.run.mcp-use.com"]',
        "csp_urls": "https://cdn.example",
        "fly_app_name": "pack",
    }
    async with host(**settings) as server:

        async def health(**headers):
            return await server.request("GET", "/health", headers=headers)

        ours = ("research.example", "cdn.example", "pack.fly.dev", "team--br-main.run.mcp-use.com")
        for name in (*ours, "localhost:1"):
            assert (await health(Host=name)).status_code == 200
        assert (await health(Host="other.example")).status_code == 421
        assert (await health(Origin="https://other.example")).status_code == 403
        allowed = await health(Origin="https://app.example")
        assert allowed.headers["Access-Control-Allow-Origin"] == "https://app.example"
        for path in ("", "/mcp"):
            metadata = await server.request("GET", f"/.well-known/oauth-protected-resource{path}")
            assert metadata.json() == {"resource": "https://research.example/mcp"}
        assert (await server.request("GET", "/metrics")).status_code == 401


async def test_by_default_no_web_page_can_call(host):
    ping = {"id": 1, "method": "ping"}
    async with host() as server:
        assert (await server.post(ping, headers={"Host": "other.example"})).status_code == 421
        foreign = await server.post(ping, headers={"Origin": "https://other.example"})
        assert foreign.status_code == 403
        local = await server.post(ping, headers={"Origin": "http://localhost:5173"})
        assert "Access-Control-Allow-Origin" not in local.headers

        usual = {
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
        }
        for body, status in ((b"{oops", 400), (b"[" * 100_000, 400), (b" " * 5_000_000, 413)):
            reply = await server.request("POST", "/mcp", headers=usual, content=body)
            assert reply.status_code == status
        assert (await server.request("GET", "/metrics")).status_code == 200
