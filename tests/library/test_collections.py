import anyio
import pytest

from researchpack.library.collections import CollectionGone, LibraryFull
from researchpack.library.types import KeptPage

pytestmark = pytest.mark.anyio


@pytest.fixture(params=["sqlite", "redis"])
async def kept(request, connect):
    store = {"store_url": request.getfixturevalue("redis_url")} if request.param == "redis" else {}
    async with connect(library_max_mb=1, **store) as pack:
        yield pack.engine.collections


def page(name, text="Tëxt"):
    return KeptPage(f"https://a.example/{name}", name.title(), text, 1000.0)


async def test_an_index_can_follow_the_changes(kept):
    first = await kept.create("ann", "docs", "crawl", "https://a.example/")
    first = await kept.write(first, [page("a"), page("b"), page("c"), page("d")], state={"k": [1]})
    second = await kept.write(
        first, [page("a", "New")], removed=[page("b").url], unchanged=[page("c").url]
    )

    changes = {stamp.url[-1]: stamp for stamp in await kept.stamps(second, first.revision)}
    assert changes.keys() == {"a", "b", "c"}
    assert not changes["b"].digest and changes["c"].fetched > 1000
    assert (second.pages, second.size, len(await kept.stamps(second))) == (3, 13, 3)
    urls = [page(name).url for name in "dba"]
    assert await kept.pages(second, urls) == [page("d"), page("a", "New")]
    assert await kept.state(second) == {"k": [1]}


async def test_callers_are_apart_and_a_deleted_collection_stays_deleted(kept):
    old = await kept.write(await kept.create("ann", "docs", "crawl", "x"), [page("a")])
    assert await kept.all("ann") == [old]
    assert (await kept.all("bob"), await kept.delete("bob", "docs")) == ([], None)

    assert await kept.delete("ann", "docs") == old
    new = await kept.create("ann", "docs", "crawl", "x")

    with pytest.raises(CollectionGone):
        await kept.write(old, [page("b")])
    assert new.id != old.id and not await kept.pages(old, [page("a").url])


async def test_the_limit_covers_all_of_a_callers_collections(kept):
    one, two = [await kept.create("ann", name, "crawl", "x") for name in ("one", "two")]
    await kept.write(one, [page("a", "x" * 700_000)])

    with pytest.raises(LibraryFull, match="LIBRARY_MAX_MB"):
        await kept.write(two, [page("a", "x" * 700_000)], state={"k": 1})

    assert await kept.state(two) == {}
    await kept.write(await kept.create("bob", "one", "crawl", "x"), [page("a", "x" * 700_000)])


async def test_writes_at_once_lose_nothing(kept):
    docs = await kept.create("ann", "docs", "crawl", "x")
    await anyio.amap(lambda name: kept.write(docs, [page(name)]), "abcdef")
    assert (await kept.get("ann", "docs")).pages == 6
