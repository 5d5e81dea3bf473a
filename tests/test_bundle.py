"""The bundle's manifest and entry point. `make bundle` has the official tool validate the rest."""

import os
import runpy
import sys
from pathlib import Path

from fastmcp import Client
from fastmcp.client.transports import StdioTransport

from researchpack.settings import Settings

BUNDLE = Path(__file__).parent.parent / "bundle"
MANIFEST = runpy.run_path(str(BUNDLE / "stage.py"))["manifest"]()


def test_each_user_setting_is_one_of_ours_and_keys_are_hidden():
    for name, setting in MANIFEST["user_config"].items():
        is_key = "Secret" in str(Settings.model_fields[name].annotation)
        assert setting.get("sensitive", False) == is_key, name


async def test_it_starts_when_the_host_leaves_placeholders_for_unset_settings(web, configure):
    configure("serper")
    environment = os.environ | MANIFEST["server"]["mcp_config"]["env"]
    environment["SERPER_API_KEY"] = os.environ["SERPER_API_KEY"]
    script = str(BUNDLE / MANIFEST["server"]["entry_point"])
    transport = StdioTransport(sys.executable, [script], environment, keep_alive=False)
    async with Client(transport) as client:
        await client.call_tool("raw-web-search", {"keywords": ["seat limits"]})
    assert web.serper.queries == ["seat limits"]
