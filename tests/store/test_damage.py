"""Whatever needs the store says so when that is damaged."""

import pytest

from researchpack.flow.errors import Final


@pytest.fixture
def store_url(tmp_path):
    (path := tmp_path / "damaged.db").write_text("Not a database. " * 100)
    return f"sqlite:///{path}"


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("library_search", {"query": "seats"}),
        ("crawl_site", {"collection": "docs"}),
        ("research", {"log": "plans"}),
        ("research_log", {"action": "list"}),
    ],
)
async def test_a_tool_names_the_damage_and_advises_no_retry(connect, store_url, method, arguments):
    async with connect(store_url=store_url) as pack:
        with pytest.raises(Final, match="damaged"):
            await getattr(pack, method)(**arguments)
