import os
import threading
import time
import urllib.request
import webbrowser

import pytest
from fastmcp import Client

from researchpack.server.bridge import build_bridge
from researchpack.settings import Settings, SettingsError


@pytest.fixture
def browser(monkeypatch, web):
    """Follows the link to the issuer and back, once the bridge listens."""
    opened = []

    def visit(url):
        def arrives():
            try:
                return urllib.request.urlopen(url).read()
            except OSError:
                return False

        web.wait_until(arrives)

    def open_link(url):
        opened.append(url)
        threading.Thread(target=visit, args=[url]).start()

    monkeypatch.setattr(webbrowser, "open", open_link)
    os.umask(umask := os.umask(0))
    yield opened
    os.umask(umask)


async def test_the_bridge_logs_in_once_and_then_refreshes(host, web, browser, monkeypatch):
    web.oauth.audience = "team"
    async with host(oauth_issuer_url=web.oauth.url, oauth_audience="team") as server:
        settings = Settings.load()
        async with Client(await build_bridge(settings, server.address), mode="legacy") as client:
            assert "start-research" in client.instructions
            result = await client.call_tool("raw-scrape-links", {"urls": web.site.page()})
        assert "✓ Scraped" in result.content[0].text
        assert web.oauth.grants == ["authorization_code"]

        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + web.oauth.lifetime + 1)
        async with Client(await build_bridge(settings, f" {server.url}/ ")) as client:
            assert len(await client.list_tools()) > 1

    assert web.oauth.grants == ["authorization_code", "refresh_token"]
    assert len(browser) == len(web.oauth.clients) == 1
    saved = list((settings.data_folder / "tokens").rglob("*"))
    assert saved and not any(path.stat().st_mode & 0o077 for path in saved)


async def test_the_bridge_sends_a_shared_token_and_names_a_wrong_setting(host):
    progress = []

    async def on_progress(percent, total, message):
        progress.append(percent)

    async with host(auth_token="team-token-1234") as server:
        bridge = await build_bridge(Settings.load(), server.url)
        async with Client(bridge, progress_handler=on_progress) as client:
            assert not (await client.call_tool("start-research")).is_error
        assert progress[-1] == 100

        for token, url, message in (
            ("wrong", server.url, "AUTH_TOKEN: the server refused it"),
            ("", server.url, "AUTH_TOKEN: the server needs one"),
            ("", f"{server.address}/sse", "no MCP server answers there"),
            ("", "http://research.example/mcp", "must start with https://"),
        ):
            with pytest.raises(SettingsError, match=message):
                await build_bridge(Settings.load(auth_token=token), url)
