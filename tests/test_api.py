"""The Python API, as a program and its editor see it."""

import ast
import inspect
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

import researchpack
from researchpack.catalog import TOOLS
from researchpack.tools import tool_named

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("tool", TOOLS)
def test_a_method_shows_its_parameters_and_an_exported_reply(tool):
    method = getattr(researchpack.Pack, tool.replace("-", "_"))
    signature = inspect.signature(method)
    assert signature.parameters.keys() == {"self", *tool_named(tool).schema()["properties"]}
    assert "Annotated" not in str(signature)
    for reply in get_args(signature.return_annotation) or [signature.return_annotation]:
        assert reply is not researchpack.Reply
        assert getattr(researchpack, reply.__name__) is reply


def test_every_listed_name_loads_and_no_other():
    assert {"connect", "Reading"} <= set(dir(researchpack))
    assert all(getattr(researchpack, name) for name in researchpack.__all__)
    assert not hasattr(researchpack, "Engine")


async def test_a_reading_gives_its_text(web, connect):
    url = web.site.page(fact="The tide turns at noon.")
    async with connect() as pack:
        read, failed = (await pack.raw_scrape_links([url, "not a URL"])).readings
    assert "The tide turns at noon." in read.text
    assert failed.text == ""


def test_no_two_classes_share_a_name():
    files = [*ROOT.glob("researchpack/**/*.py"), *ROOT.glob("providers/*.py")]
    nodes = (node for file in files for node in ast.parse(file.read_text("utf-8")).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_a_search_loads_no_other_tool_and_no_heavy_library(configure):
    configure("serper", "llm")
    script = """
import sys, anyio, researchpack
async def main():
    async with researchpack.connect() as pack:
        assert not (await pack.raw_web_search("cache")).is_error
anyio.run(main)
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    unwanted = {"numpy", "openai", "researchpack.crawl.service", "researchpack.tools.research"}
    assert "researchpack.tools.raw_web_search" in loaded and not unwanted.intersection(loaded)
