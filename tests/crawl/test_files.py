import pytest
from hypothesis import given
from hypothesis import strategies as st

from researchpack.crawl.export import export, file_names
from researchpack.crawl.parsing import parse_sitemap
from researchpack.read.types import Fetched

BASE = "https://a.example/docs/"
PIECES = [
    "..",
    "%2e%2e",
    "/",
    "%2F",
    "\\",
    "%5C",
    "C:",
    "CON",
    "a",
    "A",
    ".md",
    ".html",
    "?x",
    "é" * 99,
]


@given(st.sets(st.lists(st.sampled_from(PIECES), max_size=9).map(lambda x: BASE + "".join(x))))
def test_names_stay_inside_the_folder_and_apart(urls):
    names = list(file_names(sorted(urls), BASE).values())
    assert len({name.casefold() for name in names}) == len(urls)
    for part in (part for name in names for part in name.split("/")):
        assert part.strip(".") and not {*part} & {*'\\:?*"<>|'} and len(part.encode()) < 256
        assert part.partition(".")[0].upper() != "CON"


@pytest.mark.anyio
@pytest.mark.parametrize(
    "own", ["Mine", "---\nurl: /about/\n---\nMine", '---\nurl: "https://b.example/"\n---\nOther']
)
async def test_the_users_own_files_are_not_overwritten(site, pack, tmp_path, own):
    await pack.crawl_site(site.flat(1), collection="docs")
    collection = await pack.engine.collections.get("local", "docs")
    (tmp_path / "index.md").write_text(own)
    for _ in range(2):
        await export(pack.engine.collections, collection, tmp_path)
    assert (tmp_path / "index.md").read_text() == own
    assert len(list(tmp_path.glob("*.md"))) == 3


@pytest.mark.parametrize(
    "body",
    [
        '<urlset xmlns:i="i"><url><i:image><i:loc>/i.png</i:loc></i:image><loc>/a</loc></url>',
        "<rss><channel><link>/</link><item><link><![CDATA[/a]]></link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/a"/></entry></feed>',
        '<!DOCTYPE x [<!ENTITY e "/e">]><urlset><url><loc>&e;</loc></url><url><loc>/a</loc></url>',
    ],
)
def test_kinds_of_sitemap(body):
    assert parse_sitemap(Fetched(BASE, body.encode())).pages == ["https://a.example/a"]
