"""YouTube, Hacker News and Stack Exchange."""

import subprocess
import sys

import anyio
import pytest

from researchpack.passages.cut import cut_passages
from researchpack.providers.hackernews import item_id
from researchpack.providers.stackexchange import parse_post
from researchpack.providers.youtube import video_id
from tests.fakes import Comment, Reply

ONLY_FAKES = {"scrape_chain": "jina", "site_readers": "youtube,hackernews,stackexchange"}
VIDEO = "AbCdEfGh_-1"


@pytest.fixture
def read(connect):
    async def read(url, **settings):
        async with connect(**ONLY_FAKES | settings) as pack:
            return (await pack.raw_scrape_links([url])).readings[0]

    return read


def test_site_readers_load_no_heavy_library():
    script = (
        "import sys\n"
        "from researchpack.providers import browser, hackernews, reddit, stackexchange, youtube\n"
        "print(*{'asyncpraw', 'aiohttp', 'playwright', 'requests', 'selectolax'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


@pytest.mark.parametrize(
    ("parse", "url", "expected"),
    [
        (video_id, f"m.youtube.com/watch?app=desktop&v={VIDEO}&t=9", VIDEO),
        (video_id, f"youtu.be/{VIDEO}?si=x", VIDEO),
        (video_id, f"www.youtube.com/shorts/{VIDEO}/", VIDEO),
        (video_id, f"www.youtube-nocookie.com/embed/{VIDEO}", VIDEO),
        (video_id, "www.youtube.com/embed/videoseries?list=x", None),
        (video_id, "www.youtube.com/@somechannel", None),
        (video_id, f"example.org/watch?v={VIDEO}", None),
        (item_id, "news.ycombinator.com/item?id=12&p=2#13", "12"),
        (item_id, "news.ycombinator.com/item?id=../users/pg", None),
        (item_id, "news.ycombinator.com/user?id=12", None),
        (parse_post, "www.stackoverflow.com/questions/1/t/2#2", ("stackoverflow", "1", "2")),
        (parse_post, "ru.stackoverflow.com/q/1/777", ("ru.stackoverflow", "1", None)),
        (parse_post, "tex.meta.stackexchange.com/a/2/7", ("tex.meta", None, "2")),
        (parse_post, "mathoverflow.net/questions/1", ("mathoverflow.net", "1", None)),
        (parse_post, "askubuntu.com/questions/tagged/apt", None),
        (parse_post, "stackoverflow.com/c/team/questions/1", None),
        (parse_post, "notstackoverflow.com/questions/1", None),
    ],
)
def test_addresses(parse, url, expected):
    assert parse(f"https://{url}") == expected


async def test_a_transcript_has_timestamps(web, read):
    lines = [(0.5, "It's <i>a</i>"), (31, "start."), (33, "The cap\nis 40."), (3725, "[Music]")]
    url = web.youtube.add({"de": [(0, "Hallo.")], "a.en": [(0, "auto")], "en-GB": lines})
    document = (await read(url)).page.document
    assert document.text.endswith(
        "## Transcript (en-GB, captions)\n\n[0:00] It's a start.\n\n[0:33] The cap is 40.\n\n"
        "[1:02:05] \\[Music\\]"
    )
    assert (document.title, document.author, document.notes) == ("A talk", "A channel", ())
    assert document.published == "2026-03-04"
    assert [p.timestamp for p in cut_passages(document.text) if "40" in p.text] == ["0:33"]


async def test_another_language_stands_in(web, read):
    document = (await read(web.youtube.add({"a.de": [(0, "Hallo.")]}))).page.document
    assert "(de, automatic captions)\n\n[0:00] Hallo." in document.text
    assert "no captions in en" in document.notes[0]


@pytest.mark.parametrize(
    ("video", "reason"),
    [
        ({"tracks": {}}, "has no captions"),
        ({"tracks": {"en": []}}, "came back empty"),
        ({"refusal": "age"}, "age-restricted"),
        ({"refusal": "bot"}, "blocks requests from this network"),
        ({"refusal": "private"}, "This video is private"),
        ({"caption_url": "https://www.youtube.com/api/timedtext?c=1&exp=xpe"}, "own player"),
    ],
)
async def test_without_a_transcript_the_page_stands_in(web, read, video, reason):
    page = (await read(web.site.page(url=web.youtube.add(**video)))).page
    assert page.reader == "jina"
    assert reason in page.document.notes[-1]


async def test_a_removed_video_ends_the_chain(web, read):
    assert (await read(web.youtube.add(refusal="missing"))).error.code == "NOT_FOUND"
    assert not web.jina_reader.requests


async def test_a_caption_address_passes_the_guard(web, read):
    url = web.youtube.add(caption_url=web.site.add("secret") + "?c=1")
    assert (await read(url, fetch_allow_hosts="127.0.0.1")).error.code == "REFUSED"
    assert not web.site.requests


async def test_cancelling_reaches_youtube(web, connect):
    web.youtube.fail("stall")
    async with connect(**ONLY_FAKES) as pack:
        async with anyio.create_task_group() as group:
            group.start_soon(pack.raw_scrape_links, [web.youtube.add()])
            await web.until(lambda: web.youtube.in_flight)
            group.cancel_scope.cancel()
        await web.until(lambda: web.youtube.hung_up)


async def test_a_hacker_news_thread(web, read):
    reply = Comment("It&#x27;s <i>fine</i>.<p><pre><code>  x = 1\n</code></pre>", "poster")
    url = web.hackernews.add([Comment("", replies=[reply]), Comment("")])
    text = (await read(url)).page.document.text
    assert "**Link:** https://example.org/story\n\n## Comments (2)" in text
    assert "[deleted]\n  - **poster** **[OP]** _(2024-05-01)_\n    It's *fine*.\n\n    ```" in text
    branch = (await read(f"https://news.ycombinator.com/item?id={reply.id}")).page.document.text
    assert branch.startswith(f"# Comment by poster\n\nPart of {url}")


async def test_an_item_not_yet_indexed_is_read_as_a_page(web, read):
    page = (await read(web.site.page(url="https://news.ycombinator.com/item?id=5"))).page
    assert page.document.notes == ("hackernews: not in Algolia's index",)


async def test_absurd_nesting_is_refused(web, read):
    url = web.site.page(url=web.hackernews.add())
    web.hackernews.fail(Reply(b'{"id":1,"children":[' * 2000 + b"]}" * 2000))
    assert "nested" in (await read(url)).page.document.notes[0]


async def test_a_question_with_the_accepted_answer_first(web, read):
    accepted = Comment("<p>Old way.</p>", "José & Co", 3, [Comment("Gone in v3.", "asker")])
    popular = Comment("<pre><code>new()\n</code></pre>", "bo", 90)
    url = web.stackexchange.add(
        [popular, accepted],
        site="unix.stackexchange.com",
        accepted=accepted,
        comments=[Comment("Which version?", "cy")],
        title="Is a < b?",
        last_edit_date=1_750_000_000,
    )
    assert (await read(url)).page.document.text == (
        "# Is a < b?\n\nAsked by asker • +7 • 2024-05-01 • edited 2025-06-15 • tags: python\n\n"
        "How is it done?\n\n"
        "## Comments on the question\n\n- **cy** _(+1, 2024-05-01)_\n  Which version?\n\n"
        "## Answers (2)\n\n- **José & Co** **[accepted]** _(+3, 2024-05-01)_\n  Old way.\n"
        "  - **asker** **[OP]** _(+1, 2024-05-01)_\n    Gone in v3.\n"
        "- **bo** _(+90, 2024-05-01)_\n  ```\n  new()\n  ```"
    )
    linked = await read(f"https://unix.stackexchange.com/a/{popular.id}")
    assert "## Answers (2)\n\n- **bo** **[linked]**" in linked.page.document.text


async def test_missing_comments_and_answers_are_noted(web, read):
    url = web.stackexchange.add([Comment("<p>Me too.</p>") for _ in range(100)])
    web.stackexchange.fail("unavailable", when=lambda call: "comments" in call.path)
    answers, comments = (await read(url)).page.document.notes
    assert "top 99 answers" in answers and "comments could not be fetched" in comments


async def test_a_backoff_keeps_its_reply_and_bars_the_next(web, connect):
    first, second = web.stackexchange.add(), web.site.page(url=web.stackexchange.add())
    web.stackexchange.backoff = 60
    async with connect(**ONLY_FAKES) as pack:
        assert "via stackexchange" in str(await pack.raw_scrape_links([first]))
        asked = len(web.stackexchange.requests)
        assert "back off" in str(await pack.raw_scrape_links([second]))
    assert len(web.stackexchange.requests) == asked


async def test_a_question_needs_no_dates_owners_or_comments(web, read):
    question = {"question_id": 1, "title": "Why?", "body": "<p>So?</p>", "score": 1}
    question |= {"link": "https://stackoverflow.com/q/1", "accepted_answer_id": 3}
    answers = [
        {"answer_id": id, "body": f"<p>Answer {id}.</p>", "score": 9 - id, "owner": None}
        for id in (2, 3)
    ]
    replies = {
        "/questions/1": Reply({"items": [question]}),
        "/questions/1/answers": Reply({"items": answers, "has_more": None}),
        "/posts/1;2;3/comments": Reply("No such route", 400),
    }
    for path, reply in replies.items():
        web.stackexchange.fail(reply, when=lambda call, path=path: call.path == path)
    document = (await read(question["link"])).page.document
    assert "**[accepted]** _(+6)_\n  Answer 3.\n- **deleted account** _(+7)_" in document.text
    assert "comments could not be fetched" in document.notes[0]
    assert web.stackexchange.requests[0].query["site"] == "stackoverflow"


async def test_a_story_needs_no_list_of_comments(web, read):
    story = {"id": 1, "title": "News", "children": None, "created_at": "2024-05-01T12:00:00Z"}
    web.hackernews.fail(Reply(story))
    document = (await read("https://news.ycombinator.com/item?id=1")).page.document
    assert (document.title, document.published) == ("News", "2024-05-01")
