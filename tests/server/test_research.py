async def test_a_client_gets_a_report_and_its_progress(host, web):
    fact = "The team plan allows 40 seats."
    web.index.set("*", [web.site.page(fact=fact)])
    web.llm.delay, messages = 0.3, []

    async def on_progress(progress, total, message):
        messages.append(message)

    async with host("serper", "llm") as server, server.client() as client:
        arguments = {"question": "How many seats in the team plan?", "depth": "Quick"}
        result = await client.call_tool("research", arguments, progress_handler=on_progress)
    assert f"{fact} [1]" in result.content[0].text
    assert any("- How many seats in the team plan?" in message for message in messages)
