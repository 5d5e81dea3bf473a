import re

import pytest

from researchpack.catalog import CORE_TOOLS, TOOLS


@pytest.mark.parametrize(("setting", "listed"), [("core", CORE_TOOLS), ("all", TOOLS)])
async def test_prompts_keep_their_task_and_name_only_listed_tools(host, setting, listed):
    named = set()
    async with host(tools=setting) as server, server.client() as client:
        for prompt in await client.list_prompts():
            arguments = {each.name: "tides" for each in prompt.arguments}
            [message] = (await client.get_prompt(prompt.name, arguments)).messages
            assert "tides" in message.content.text.splitlines()[0]
            named |= set(re.findall(r"`([a-z-]+)`", message.content.text)) & set(TOOLS)
    assert named <= set(listed)
    assert ("research" in named) == (setting == "all")
