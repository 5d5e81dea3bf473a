from datetime import timedelta

import anyio
import pytest

from researchpack.cli import main
from researchpack.flow.errors import NotFound, Skipped, Throttled
from tests.fakes import Reply

CRASH = "Crash when the pool is exhausted"


def paths(web):
    return [call.path.removeprefix("/repos/acme/widgets") for call in web.github.requests]


async def test_everything_is_found_and_an_idle_update_is_cheap(web, repo, pack, update, tmp_path):
    repo.wiki(tmp_path / "wiki", {"Road-Map.md": "Sharding comes next.", "_Sidebar.md": "zebra"})
    await update()
    for query, kind in {
        "exhausted": "issue",
        "avoids": "issue_comment",
        "cancel": "pull_request",
        "semaphore": "pr_review",
        "mutex": "pr_review_comment",
        "startup": "release",
        "sharding": "wiki_doc",
        "retry delay": "diff",
    }.items():
        assert [h.item.type for h in (await pack.github_search(query)).results.hits] == [kind]
    assert len((await pack.github_search("throughput", type="doc")).results.hits) == 1
    # Hidden text, bots, drafts and the wiki's sidebar.
    assert "No matches" in str(await pack.github_search("zebra"))

    before = len(web.github.requests + web.github_web.requests)
    await update()
    assert len(web.github.requests + web.github_web.requests) - before <= 10
    assert not any("Authorization" in call.headers for call in web.github_web.requests)


async def test_edits_and_deletions_are_noticed(repo, update, find, tmp_path):
    repo.wiki(tmp_path / "wiki", {"Old.md": "Sharding.", "Kept.md": "Caching."})
    await update()
    repo.edit(repo.issues[1], body="The worker starves.", state="closed")
    repo.delete_issue(repo.issues[2])
    repo.delete_comment(repo.comments[0])
    repo.review_comments.clear()
    repo.reviews[3].clear()
    repo.edit(repo.issues[3])
    repo.releases.clear()
    repo.commits.pop()  # a force push
    repo.commit("Move", {"docs/guide.md": None, "README.md": "Quickstart."})
    repo.wiki(tmp_path / "wiki", {"Old.md": None})
    await update()
    assert await find("deadlock theme mutex semaphore startup backoff sharding") == []
    assert await find("starves", state="closed") == [CRASH]
    assert await find(type="doc") == ["README.md"]
    assert await find("caching") == ["Kept"]


async def test_a_full_update_finds_what_changed_without_a_trace(repo, update, find):
    await update()
    repo.issues[1]["labels"] = [{"name": "defect"}]
    repo.reviews[3].clear()
    await update(full=True)
    assert await find(labels=["defect"]) == [CRASH]
    assert await find("semaphore") == []


async def test_a_spent_rate_limit_loses_nothing(web, repo, connect):
    for number in range(150):
        repo.issue(f"Report {number}")
    web.github.remaining = 2
    async with connect() as pack:
        with pytest.raises(Throttled, match="30 min; GITHUB_TOKEN"):
            await pack.engine.github.update("acme/widgets")
        reply = await pack.github_search("exhausted")
        assert CRASH in str(reply) and "incomplete" in str(reply) and "rate limit" in str(reply)
    web.github.remaining = 100
    web.github.requests.clear()
    async with connect() as pack:
        assert (await pack.engine.github.update("acme/widgets")).counts["issue"] == 152
        assert "unfinished" not in str(await pack.github_search("exhausted"))
    assert "since" in web.github.requests[1].query


async def test_an_interrupted_update_goes_on_and_excludes_a_second(web, repo, pack, update, find):
    first = repo.commits.pop()
    await update()
    repo.commits.append(first)
    web.github.fail("stall", when=lambda call: "/commits/" in call.path)
    async with anyio.create_task_group() as group:
        web.github.requests.clear()
        group.start_soon(update)
        await web.until(lambda: any("/commits/" in path for path in paths(web)))
        with pytest.raises(Skipped, match="another process"):
            await update()
        group.cancel_scope.cancel()
    web.github.heal()
    assert "was interrupted" in str(await pack.github_search())
    await update()
    assert await find("backoff") == ["Add backoff"]
    assert paths(web).count("/pulls/3/reviews") == 0


@pytest.mark.parametrize("step", [timedelta(0), timedelta(minutes=1)])
async def test_paging_misses_nothing(web, repo, update, step):
    """Whether all entries share one second, or an edit shifts the pages meanwhile."""
    repo.step = step
    for number in range(210):
        repo.issue(f"Report {number}")

    async def edit_meanwhile(_, message):
        if step and message == "issues: 100 read":
            repo.edit(repo.issues[5])

    assert (await update(on_progress=edit_meanwhile)).counts["issue"] == 212


async def test_passing_faults_are_retried_and_one_bad_commit_is_named(web, update, find):
    web.github.fail("unavailable", times=1)
    web.github.fail(
        Reply({"message": "Too large"}, 422), times=1, when=lambda c: "/commits/" in c.path
    )
    assert "Too large" in (await update()).notes[0]
    assert await find(type="diff") == ["Write the guide"]


async def test_a_commit_that_keeps_failing_holds_up_no_other(web, repo, update, find):
    web.github.fail("unavailable", when=lambda call: repo.commits[1]["sha"] in call.path)
    assert "waits for the next update" in (await update()).notes[0]
    assert await find(type="diff") == ["Write the guide"]
    web.github.heal()
    await update()
    assert await find("backoff") == ["Add backoff"]


async def test_what_a_token_may_not_read_is_named_and_read_later(web, pack, update, find):
    refusal = Reply({"message": "Resource not accessible by personal access token"}, 403)
    web.github.fail(refusal, when=lambda call: call.path.endswith(("/releases", "/reviews")))
    assert len((await update()).notes) == 2
    assert await find("backoff") == ["Add backoff"]
    assert "releases could not be read" in str(await pack.github_search("startup"))
    assert "could not" not in str(await pack.github_search("backoff", type="diff"))
    web.github.heal()
    await update(commits=1)
    assert len(await find("startup semaphore")) == 2
    text = str(await pack.github_search("zebra"))
    assert "could not" not in text and "only the newest 1 commits" in text


async def test_losing_sight_of_the_repository_midway_loses_no_work(web, repo, update, find):
    async def vanish(_, message):
        if message.startswith("docs"):
            web.github.repos.clear()

    with pytest.raises(NotFound):
        await update(on_progress=vanish)
    web.github.repos["acme/widgets"] = repo
    await update()
    assert len(await find("semaphore backoff")) == 2


async def test_a_repository_that_is_emptied_keeps_no_files(repo, update, find):
    await update()
    repo.commits.clear()
    await update()
    assert await find("throughput backoff") == []


async def test_a_stand_in_with_only_the_essentials(web, repo, pack, update, find):
    web.github.sparing = True
    await update()
    hits = (await pack.github_search("semaphore startup avoids tune")).results.hits
    assert len(hits) == 5 and all(
        hit.item.url.lower().startswith(repo.site.lower()) for hit in hits
    )
    repo.delete_issue(repo.issues[2])
    repo.delete_comment(repo.comments[0])
    web.github.requests.clear()
    await update()
    assert len(web.github.requests) <= 10
    assert await find("theme avoids") == [] and await find(labels=["bug"]) == [CRASH]
    assert "This mutex" in str(await pack.raw_scrape_links([f"{repo.site}/pull/3"]))


async def test_a_wiki_is_not_sought_on_github_com_for_another_api(repo, connect, monkeypatch):
    monkeypatch.setenv("PATH", "")  # were git sought, the note would say that it is missing
    async with connect(github_web_base_url="https://github.com") as pack:
        (note,) = (await pack.engine.github.update("acme/widgets")).notes
        assert "GITHUB_WEB_BASE_URL" in note
        assert "wiki was not read" in str(await pack.github_search(type="wiki_doc"))


@pytest.mark.parametrize(
    ("api", "site"),
    [
        ("https://api.github.com", "https://github.com"),
        ("https://git.example.org/api/v3/", "https://git.example.org"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com"),
    ],
)
async def test_the_site_follows_the_api(connect, api, site):
    async with connect(github_base_url=api, github_web_base_url="https://github.com") as pack:
        github = pack.engine.registry.provider("github")
        assert github.site == site and github.handles(f"{site}/a/b/issues/1")
        assert github.handles("https://github.com/a/b/issues/1") == (site == "https://github.com")


async def test_a_wiki_that_refuses_for_now_keeps_its_pages(web, repo, update, find, tmp_path):
    repo.wiki(tmp_path / "wiki", {"Plan.md": "Sharding."})
    await update()
    web.github_web.fail(Reply("", 403))
    assert "wiki was not read" in (await update()).notes[0]
    assert await find("sharding") == ["Plan"]


async def test_the_token_stays_with_the_api_host(web, repo, update, find):
    for number in range(101):
        repo.release(f"v0.{number}", "")
    web.github.moved["/repos/acme/old"] = repo.api
    web.github.link_base = web.site_urls[0]
    web.site.add([], path="/github/repos/Acme/Widgets/releases", host=0)
    web.github.moved["/repos/Acme/Widgets/pulls/3/reviews"] = web.site.add([])
    await update("acme/old")
    assert await find("exhausted", repo="acme/old") == [CRASH]
    assert all(call.bearer == web.github.key for call in web.github.requests)
    assert len(web.site.requests) == 2
    assert not any("Authorization" in call.headers for call in web.site.requests)


async def test_a_name_that_passes_to_another_repository_starts_anew(web, update, find):
    await update()
    web.github.repo("acme/widgets").issue("Unrelated")
    await update()
    assert await find() == ["Unrelated"]


async def test_a_missing_repository_leaves_no_index(pack, update):
    with pytest.raises(NotFound):
        await update("acme/missing")
    assert await pack.engine.github.repos() == []


async def test_a_server_keeps_fresh_but_spares_the_rate_limit(web, repo, connect):
    async def until_shown(text):
        with anyio.fail_after(10):
            while text not in str(await pack.github_search()):
                await anyio.sleep(0.02)

    async with connect("github", github_refresh_minutes=0.001) as pack:
        await pack.engine.github.update("acme/widgets")
        pack.engine.background.start_soon(pack.engine.github.keep_fresh)
        repo.issue("Just filed")
        await until_shown("Just filed")
        web.github.remaining = 100
        await until_shown("paused")


def test_the_command(web, repo, configure, capsys):
    configure("github")
    web.github.fail("throttled", times=1, retry_after=900, when=lambda c: "/commits" in c.path)
    assert main(["index", " https://github.com/Acme/Widgets.git "]) == 1
    assert "run this again" in capsys.readouterr().err
    assert main(["index", "--commits", "1"]) == 0
    out, err = capsys.readouterr()
    assert "up to date: 2 diff, 1 doc, 2 issue" in out and "commits: 1 of 1" in err
    assert main(["github-search", "deadlock", "--labels", "bug", "--no-rerank"]) == 0
    assert CRASH in capsys.readouterr().out
    assert main(["index", "--remove", "acme/widgets"]) == 0
    assert main(["index", "--list"]) == 0
    assert "Nothing is indexed" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["index", "../etc"])
