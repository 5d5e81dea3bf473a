import re
from pathlib import Path

import pytest

GUIDE = Path(__file__).parents[2] / "docs" / "providers.md"


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    [source] = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    (tmp_path / "my_package.py").write_text(source)
    (metadata := tmp_path / "my_package-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: my-package\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[researchpack.providers]\nwiki = my_package:Wiki\n")
    monkeypatch.syspath_prepend(tmp_path)


async def test_the_guides_example_works_from_another_package(web, connect):
    pages = [{"link": "https://a.org/old", "edited": "2019-01-01"}, {"link": "https://a.org/new"}]
    url = web.site.add({"pages": pages})

    async with connect("serper", search_chain="wiki,serper", wiki_url=url) as pack:
        reply = await pack.raw_web_search(["x"], time_range="year", language="de", region="AT")
    assert [result.url for result in reply.ranking] == ["https://a.org/new"]
    assert "wiki: cannot filter by region," in str(reply)


async def test_a_bug_in_an_adapter_is_named_and_logged(connect, caplog):
    async with connect(search_chain="wiki") as pack:  # without WIKI_URL
        reply = await pack.raw_web_search(["x"])
    assert "a bug in its adapter (KeyError)" in str(reply)
    assert any(r.levelname == "WARNING" and "KeyError" in r.message for r in caplog.records)
