import anyio
import pytest

from researchpack.flow.call import Caller
from researchpack.passages.cut import cut_passages
from researchpack.tools.raw_scrape_links import RawScrapeLinks


@pytest.fixture
def read(pack):
    async def read(url):
        return (await pack.engine.readers.read(url)).page.document

    return read


async def test_an_issue_with_its_maintainers_marked(repo, read):
    document = await read(f"{repo.site}/issues/1#issuecomment-5")
    assert (document.title, document.author) == ("Crash when the pool is exhausted", "sam")
    assert "open · by sam · labels: `Bug`" in document.text and "Describe" not in document.text
    (answer,) = (p for p in cut_passages(document.text) if "max_connections" in p.text)
    assert answer.author == "dana [maintainer]"


async def test_a_pull_request_merges_its_lists_by_time(repo, read):
    first = repo.review_comments[0]["id"]
    repo.comment(repo.issues[3], "Thanks, all.")
    repo.review_comment(repo.issues[3], "Narrowed.", in_reply_to_id=first)
    text = (await read(f"{repo.site}/pull/3")).text
    order = ["closed (merged)", "review: approved", "src/app.py:7", "    Narrowed.", "Thanks, all."]
    assert sorted(order, key=text.index) == order
    assert "## Comments (4)" in text and "draft" not in text


async def test_comments_that_fail_are_named(web, repo, read):
    web.github.fail("unavailable", when=lambda call: call.path.endswith("/reviews"))
    document = await read(f"{repo.site}/pull/3")
    assert "mutex" in document.text and "the reviews could not be read" in document.notes[0]


async def test_files_on_a_branch_with_a_slash(repo, read):
    repo.branch = "release/2"
    repo.commit("Add", {"web/a page.html": "<p>```</p>", "b.md": "A <!-- x -->`<!-- y -->`"})
    assert (await read(f"{repo.site}/blob/release/2/b.md")).text == "A `<!-- y -->`"
    source = await read(f"{repo.site}/blob/release/2/web/a%20page.html#L1")
    assert source.text == "````html\n<p>```</p>\n````"


@pytest.mark.parametrize(("remaining", "page"), [(0, "/issues/1"), (60, "/issues/404")])
async def test_what_the_api_cannot_give_falls_back_to_the_page(web, repo, pack, remaining, page):
    web.github.remaining = remaining
    await pack.raw_scrape_links([repo.site + page])
    assert web.github_web.requests[0].path == "/Acme/Widgets" + page


async def test_private_pages_are_missing_for_strangers(web, repo, pack):
    secret = web.github.repo("acme/secret", private=True)
    secret.issue("Merger")
    secret.commit("Add", {"plan.md": "Merger", "logo.png": b"\x89PNG\r\n\x1a\n" + bytes(99)})
    web.github.moved["/repos/Acme/Widgets/issues/9"] = f"{secret.api}/issues/1"  # transferred
    urls = [f"{secret.site}/issues/1", f"{secret.site}/blob/main/plan.md", f"{repo.site}/issues/9"]
    mine = await pack.raw_scrape_links(urls)
    assert all("Merger" in reading.page.document.text for reading in mine.readings)
    arguments = {"urls": [*urls, f"{secret.site}/issues/404", f"{secret.site}-not/issues/1"]}
    arguments["urls"] += [f"{secret.site}/blob/main/{name}.png" for name in ("logo", "absent")]
    callers = (Caller(), Caller("stranger", frozenset()))  # at once, so that reads could be shared
    _, theirs = await anyio.amap(lambda who: pack.reply(RawScrapeLinks, arguments, who), callers)
    answers = [(reading.page, str(reading.error)) for reading in theirs.readings]
    [absent] = (await pack.raw_scrape_links([f"{repo.site}/issues/404"])).readings
    assert answers.pop(2) == (None, str(absent.error))
    assert set(answers) == {(None, "not found, or private")}


async def test_files_are_decoded_like_any_other_page(repo, read):
    repo.commit(
        "Add", {"a.ps1": "Write-Host 'café'".encode("utf-16"), "b.md": "Café".encode("utf-16")}
    )
    assert (await read(f"{repo.site}/blob/main/a.ps1")).text == "```ps1\nWrite-Host 'café'\n```"
    assert (await read(f"{repo.site}/blob/main/b.md")).text == "Café"
