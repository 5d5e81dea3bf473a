import re

import pytest
from markdown_it import MarkdownIt

from researchpack import InvalidInput
from researchpack.flow.errors import NotFound, Rejected
from researchpack.logs import book
from researchpack.logs.types import Address
from researchpack.text.secrets import mask_secrets
from researchpack.tools.research_log import ResearchLog
from tests.read.html.samples import article

FACT = "The Team plan allows 40 seats."


@pytest.fixture
async def pack(connect):
    async with connect("serper") as pack:
        yield pack


@pytest.fixture
async def note(pack):
    await pack.research_log("start", "seats", "How many seats?")
    return lambda action, text="", **more: pack.research_log(action, "seats", text, **more)


async def test_a_report_numbers_each_source_once(note, web):
    first, second = web.site.pages(2, fact=FACT)
    for url in (first, second, f" <{first}#:~:text=Team> "):
        await note("finding", "Forty.", url=url, quote="“the team plan allows 40 seats”")
    report = str(await note("export"))
    assert re.findall(r"^- Forty\. \[(\d)\]", report, re.M) == ["1", "2", "1"]
    assert re.findall(r"^(\d)\. \[.*\]\((.*)\)", report, re.M) == [("1", first), ("2", second)]
    assert report.count("“The Team plan allows 40 seats”") == 3


async def test_a_report_shows_a_quote_as_a_reader_saw_it(note, web):
    page = "Set **the** [limit](https://example.org/a_(b)) `max_n` to 2**8, or 2 ** 4, for now."
    url = web.site.add(page, headers={"Content-Type": "text/markdown"})
    await note("finding", "It is settable.", url=url, quote=page)
    shown = r"“Set the limit max_n to 2\*\*8, or 2 \*\* 4, for now.”"
    assert shown in str(await note("export"))


async def test_a_changed_quote_is_refused_with_the_closest_passage(note, web):
    url = web.site.page(fact=FACT)
    reply = await note("finding", "Fifty.", url=url, quote="The Team plan allows 50 seats.")
    assert reply.is_error
    assert FACT in str(reply)
    shown = str(await note("show"))
    assert f"refused finding: Fifty. (“The Team plan allows 50 seats.” is not on `{url}`)" in shown
    assert "0 findings" in shown
    assert "50 seats" not in str(await note("export"))


async def test_a_finding_needs_a_readable_page_and_is_told_of_a_stray_number(note, web):
    reply = await note("finding", "It is 45.", url=web.site.page(fact=FACT), quote=FACT)
    assert "not in the quote" in str(reply)
    with pytest.raises(Exception, match=r"no finding was recorded.*not found"):
        await note("finding", "Gone.", url=web.site.page("missing"), quote="Page not found")
    assert "Gone. (“Page not found” could not be checked on" in str(await note("show"))


async def test_a_scripts_routes_are_quoted_as_separate_pages(pack, note, web):
    url = web.site.page(fact=FACT)
    await pack.raw_scrape_links([f"{url}#/team"], log="seats")
    web.site.page(url=url, fact="The Free plan allows 2 seats.")
    assert not (await note("finding", "Two.", url=f"{url}#/free", quote="allows 2 seats")).is_error
    assert (await note("finding", "Forty.", url=f"{url}#/free", quote=FACT)).is_error


async def test_each_version_of_a_page_can_be_quoted(pack, note, web):
    url = web.site.page(fact=FACT)
    await pack.raw_scrape_links([url], log="seats")
    web.site.page(url=url, fact="The Team plan allows 60 seats.")
    await pack.raw_scrape_links([url], log="seats", fresh=True)
    for quote in ("allows 40 seats", "allows 60 seats"):
        assert not (await note("finding", "It changed.", url=url, quote=quote)).is_error


async def test_a_gap_stays_closed_by_a_correction_and_opens_at_a_withdrawal(note, web):
    cite = {"url": web.site.page(fact=FACT), "quote": FACT}
    gap = await note("gap", "Is there a cap?")
    assert gap.open_gaps == [2]
    found = await note("finding", "Probably.", closes="#2", branch="docs", **cite)
    fixed = await note("finding", "Certainly.", revises=found.number, **cite)
    assert (found.open_gaps, fixed.open_gaps, fixed.entry.branch) == ([], [], "docs")
    assert "- Probably" not in str(await note("export"))
    withdrawn = await note("step", "That page is about another product.", revises=fixed.number)
    assert withdrawn.open_gaps == [2]
    assert "## Findings" not in str(await note("export"))


async def test_searches_and_reads_say_what_is_new(pack, web):
    a, b, c = web.site.pages(3)
    web.index.set("first", [a, b])
    web.index.set("second", [f"{b}?utm_source=x", c])
    first = str(await pack.raw_web_search(["first"], log="Seats"))
    second = str(await pack.raw_web_search(["second"], log=' "seats" '))
    read = str(await pack.raw_scrape_links([a], log="seats"))
    again = str(await pack.raw_scrape_links([a], log="seats"))
    assert "New log `seats`: recorded; 2 of 2 sources new." in first
    assert "Log `seats`: recorded; 1 of 2 sources new." in second
    assert [b in line for line in second.split("\n") if "seen before" in line] == [True]
    assert "1 of 1 source new" in read
    assert "0 of 1 source new. Little is new" in again
    assert "seen before" in again
    assert "3 sources seen, 1 read" in str(await pack.research_log("show", "seats"))


async def test_results_cut_by_the_budget_are_still_new_on_the_next_page(pack):
    first = str(await pack.raw_web_search(["seats"], log="seats", max_chars=1500))
    offset = int(re.search(r"offset=(\d+)", first)[1])
    rest = str(await pack.raw_web_search(["seats"], log="seats", offset=offset))
    assert f"{offset} of {offset} sources new" in first
    assert "seen before" not in rest


@pytest.mark.parametrize("max_chars", [1200, 1600, 2400])
async def test_a_smart_search_records_just_the_results_that_it_shows(pack, max_chars):
    reply = await pack.smart_web_search(["seats"], "price", log="seats", max_chars=max_chars)
    printed = {result.url for result in reply.ranking if f"({result.url})" in str(reply)}
    assert printed and set(reply.shown_urls()) == printed
    assert f"{len(printed)} of {len(printed)} source" in str(reply)


@pytest.mark.parametrize("action", ["show", "export"])
async def test_a_long_log_comes_in_parts_that_join_up(note, action):
    for number in range(8):
        await note("step", f"Thought {number}. " + "More words. " * 20)
    parts, offset = [], 0
    while offset is not None:
        reply = str(await note(action, offset=offset, max_chars=600))
        status, _, part = reply.partition("\n\n")
        offset = (more := re.search(r"offset=(\d+)", status)) and int(more[1])
        parts.append(part)
        assert len(reply) <= 600
    assert len(parts) > 3
    assert "".join(parts) == str(await note(action, max_chars=0))


async def test_each_part_of_a_long_log_closes_and_reopens_the_fence(pack, note, web):
    await pack.raw_scrape_links(web.site.pages(12), log="seats")
    offset, parts = 0, 0
    while offset is not None:
        reply = str(await note("show", offset=offset, max_chars=700))
        offset = (more := re.search(r"continue with offset=(\d+)", reply)) and int(more[1])
        outside = re.sub("<untrusted-page>.*?</untrusted-page>", "", reply, flags=re.S)
        assert "](http" not in outside and "untrusted" not in outside
        parts += 1
    assert parts > 2


async def test_a_list_continues_by_offset(pack):
    for number in range(6):
        await pack.research_log("start", text=f"Question number {number}?")
    first = str(await pack.research_log("list", max_chars=500))
    rest = str(await pack.research_log("list", offset=re.search(r"offset=(\d+)", first)[1]))
    assert re.findall(r"number (\d)\?", first + rest) == list("543210")


async def test_a_report_keeps_the_authors_markdown_and_leaves_keys_out(note, web):
    table = "| Plan | Seats |\n|---|---|\n| Team | 40 |"
    await note("conclusion", f"Take **Team**.\n\n{table}\n\n1. Run `a <b>`\n2. {web.serper.key}")
    await note("finding", table, url=web.site.page(fact=FACT), quote=FACT)
    await note("gap", "Why?\n## Sources\n<b>\n```sh\nleft <open>")
    report = str(await note("export"))
    html = MarkdownIt().enable("table").render(report)
    assert html.count("<td>40</td>") == 2
    for kept in (
        "<strong>Team",
        "<li>Run <code>a &lt;b&gt;</code>",
        "<h4>Sources",
        "left &lt;open",
    ):
        assert kept in html
    assert re.findall("<h2>(.*)</h2>", html) == [
        "Conclusion", "Findings", "Open gaps", "Sources", "Trail",
    ]  # fmt: skip
    assert "<b>" not in html
    assert web.serper.key not in report


@pytest.mark.parametrize("secret", ["?access_token=s3cr3t{}", "/reset/Zx81Kq0pLm3vB7nT{}"])
async def test_a_log_holds_no_secret_and_still_tells_such_pages_apart(pack, note, web, secret):
    base = web.site.page()
    ours, other = (base + secret.format(n) for n in (1, 2))
    web.site.page(url=ours, fact=FACT)
    assert "1 of 1 source new" in str(await pack.raw_scrape_links([ours], log="seats"))
    assert "0 of 1 source new" in str(await pack.raw_scrape_links([ours], log="seats"))
    said = [str(await note("finding", f"See {ours}.", url=ours, quote=FACT))]
    said += [str(await note(action)) for action in ("show", "export")]
    said += [row.record for row in await pack.engine.logs._store.rows(Address("local", "seats"))]
    assert secret[-10:-2] not in "".join(said).replace("token", "")
    assert not (await note("finding", "Again.", url=mask_secrets(ours), quote=FACT)).is_error
    web.site.page(url=other, fact="The Free plan allows 2 seats.")
    assert (await note("finding", "Forty.", url=other, quote=FACT)).is_error


async def test_an_address_that_a_search_gave_is_cited_whole(pack, note, web):
    url = web.site.page(url=web.site.page() + "/d/Zx81Kq0pLm3vB7nTq9Wd4Rf", fact=FACT)
    web.index.set("seats", [url])
    await pack.raw_web_search(["seats"], log="seats")
    await note("finding", "Forty.", url=url, quote=FACT)
    assert mask_secrets(url) != url
    assert f"({url})" in str(await note("export"))


async def test_show_says_which_parts_of_a_page_were_read(pack, note, web):
    page = "\n\n".join(
        f"## Part {n}\n\n" + " ".join(f"Rule {n}.{k} holds for plan {n * k}." for k in range(30))
        for n in range(1, 7)
    )
    url = web.site.add(page, headers={"Content-Type": "text/markdown"})
    first = str(await pack.raw_scrape_links([url], log="seats", max_chars=1500))
    await pack.raw_scrape_links([url], log="seats", section="Part 5")
    offset = int(re.search(r"offset=(\d+)", first)[1])
    *_, line, section, _ = str(await note("show")).split("\n")
    assert section.endswith("section `Part 5`: all of it")
    assert f"of {len(page):,} characters" in line
    assert abs(int(re.search(r"unread from offset=(\d+)", line)[1]) - offset) < 3
    assert "Part 1" in line and "Part 4" not in line
    rest = str(await pack.raw_scrape_links([url], log="seats", offset=offset))
    assert "1 of 1 source new" in rest
    assert f"({url}): all of it" in str(await note("show"))


async def test_show_counts_a_read_that_follows_a_finding_or_a_table(pack, note, web):
    quoted, compared = web.site.pages(2, fact=FACT)
    await note("finding", "Forty.", url=quoted, quote="The Team plan allows 40 seats")
    await pack.smart_scrape_links([compared], "seats", layout="table", log="seats")
    await pack.raw_scrape_links([quoted], log="seats")
    shown = str(await note("show"))
    assert f"({quoted}): all of it" in shown
    assert f"({compared}): only searched" in shown


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("finding", {"text": "x"}, "finding needs url and quote"),
        ("step", {"text": "x", "quote": "y"}, "quote is for finding, not step"),
        ("step", {"text": "x", "closes": 1}, "#1 is not a gap. Open gaps: none"),
        ("step", {"text": "x", "revises": 9}, "#9 is no step"),
        ("start", {"text": "Another question"}, "already about"),
        ("step", {"text": "x" * 4001}, "at most 4000"),
    ],
)
async def test_a_mistake_is_named(note, action, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        await note(action, **arguments)


async def test_a_mistyped_name_shows_the_real_ones(pack, note):
    with pytest.raises(NotFound, match='latest: "seats"'):
        await pack.research_log("step", "seat", "x")


async def test_a_full_log_refuses_more(note, monkeypatch):
    monkeypatch.setattr(book, "MOST_ENTRIES", 1)
    with pytest.raises(Rejected, match="full"):
        await note("step", "One too many.")


def test_unused_parameters_may_be_sent_blank():
    blanks = {"url": "", "quote": " ", "closes": 0, "revises": "", "keep_days": 0, "offset": None}
    tool = ResearchLog.parse({"action": " Step", "log": "a", "text": "b", **blanks})
    assert tool == ResearchLog("step", "a", "b")


async def test_a_placeholder_key_is_an_ordinary_word_in_a_log(connect):
    async with connect("llm", llm_api_key="lm-studio") as pack:
        await pack.research_log("start", "local", "Is lm-studio fast?")
        assert "Is lm-studio fast?" in str(await pack.research_log("show", "local"))


async def test_a_budget_too_small_does_not_say_to_go_on_from_the_same_place(pack, note):
    for reply in (await note("show", max_chars=45), await pack.research_log("list", max_chars=100)):
        assert "raise it" in str(reply) and "offset=0" not in str(reply)


async def test_a_quote_from_outside_the_main_content_is_accepted(note, pack, web):
    url = web.site.add(article())
    aside = "we use cookies to improve your experience"
    assert aside not in str(await pack.raw_scrape_links([url], log="seats"))
    assert not (await note("finding", "It has cookies.", url=url, quote=aside)).is_error
    assert aside in str(await note("export"))
    assert web.site.visits(url) == 1
