import logging

import pytest

from researchpack.server.logs import LineFormatter


@pytest.mark.parametrize(
    ("settings", "shared"),
    [
        ({}, True),
        ({"auth": "none"}, False),
        ({"auth_token": "team-token"}, False),
        ({"mcp_url": "https://research.example"}, False),
        ({"auth_token": "team-token", "github_share_private": True}, True),
    ],
)
async def test_private_github_content_is_shared_only_on_purpose(web, host, settings, shared):
    secret = web.github.repo("acme/secret", private=True)
    secret.issue("Merger of the pool")
    token = settings.get("auth_token")
    async with host("github", **settings) as server:
        replies = [
            await server.call("raw-scrape-links", token, urls=[f"{secret.site}/issues/1"]),
            await server.call("github-search", token, query="pool", repo="acme/secret"),
        ]
        await server.runtime.pack.engine.github.update("acme/secret")
        replies.append(await server.call("github-search", token, query="pool"))
    assert ["Merger" in reply for reply in replies] == [shared] * 3


@pytest.mark.parametrize(
    "url",
    [
        "https://a.example/x?access_token=hunter2",
        "https://me:hunter2@a.example/",
        "a.example/x?page=2&api_key=hunter2",
        "[it](https://a.example/reset/hunter2Zx81Kq0pLm3v)",
    ],
)
def test_a_log_line_masks_secrets_and_steers_no_terminal(url):
    record = logging.makeLogRecord({"msg": f"cannot read {url}: \x1b[2J\x9b"})
    line = LineFormatter(str, plain=True).format(record)
    assert ("a.example" in line, "hunter2" in line, line.isprintable()) == (True, False, True)


@pytest.mark.parametrize("max_chars", [120, "120"])
async def test_a_whole_calls_error_keeps_to_the_budget(host, max_chars):
    async with host() as server, server.client() as client:
        arguments = {"keywords": ["a"], "x" * 5000: 1, "max_chars": max_chars}
        reply = await client.call_tool("raw-web-search", arguments, raise_on_error=False)
    assert reply.is_error
    assert 0 < len(reply.content[0].text) <= 120


@pytest.mark.parametrize(
    "options",
    [{}, {"find": "absent words"}, {"extract": "seats"}, {"extract": "seats", "layout": "table"}],
)
async def test_a_reply_masks_the_secrets_of_asked_and_final_urls(web, connect, options):
    page = web.site.page(fact="The cap is 40 seats.")
    urls = [f"{page}?access_token=hunter2", web.site.redirect(f"{page}?code=hunter2Zx81Kq0pL")]
    urls.append(web.site.page() + "#id_token=hunter2")
    async with connect("llm") as pack:
        scrape = pack.smart_scrape_links if "extract" in options else pack.raw_scrape_links
        reply = str(await scrape(urls, **options))
    assert "access_token=REDACTED" in reply
    assert "hunter2" not in reply
