"""The ways to read: all the text, the links, a section, literal text."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from researchpack import InvalidInput
from researchpack.render.unlinked import Unlinked
from researchpack.text.markdown import without_links
from researchpack.verify.quotes import find_quote
from tests.read.html.samples import PARAGRAPHS, article, links, prose, site

MARKDOWN = {"Content-Type": "text/markdown"}
MANUAL = site(f"""<article><h1>Gauges</h1>{prose()}
<section id="floats"><h2>1. Floats</h2><p>A float rides in a well.</p>
<h3>Wells</h3><p>A well damps the waves.</p></section>
<a name="old"></a><h2><a class="anchor" id="user-content-radar" aria-hidden="true"></a>Radar</h2>
<p>Radar looks down from the pier.</p>
<dl><dt id="gauge.read()">read()</dt><dt>poll()</dt><dd>Gives one height.</dd>
<dt id="gauge.close">close()</dt><dd>Ends the session.</dd></dl>
<h2>Switches</h2><p>There are two.<a name="on"></a><hr><p>ON<p>Starts it.<hr><p>OFF<p>Stops it.
<h2 id="größe">Sizes</h2><p>{PARAGRAPHS[0]} All are small.</p></article>""")


@pytest.fixture
async def read(connect):
    async with connect() as pack:
        yield pack.raw_scrape_links


@pytest.mark.parametrize(
    ("anchor", "first", "last"),
    [
        ("floats", "## 1. Floats", "damps the waves."),
        ("old", "## Radar", "Ends the session."),
        ("radar", "## Radar", "Ends the session."),
        ("gauge.read%28%29", "read()", "Gives one height."),
        ("GAUGE.CLOSE", "close()", "Ends the session."),
        ("gr%C3%B6%C3%9Fe", "## Sizes", "All are small."),
        ("on", "ON", "Starts it."),
        ("wells", "### Wells", "damps the waves."),
    ],
)
async def test_an_anchor_reads_its_part(read, web, anchor, first, last):
    [reading] = (await read([f"{web.site.add(MANUAL)}#{anchor}"])).readings
    assert reading.text.startswith(first)
    assert reading.text.endswith(last)


@pytest.mark.parametrize("name", ["Floats", "1. floats", ' "#floats" ', "## Floats"])
async def test_a_section_is_named_by_its_heading_or_anchor(read, web, name):
    reply = str(await read([web.site.add(MANUAL)], section=name))
    assert "damps the waves" in reply
    assert "Radar" not in reply


async def test_two_parts_of_a_page_take_one_visit(read, web):
    url = web.site.add(MANUAL)
    reply = str(await read([f"{url}#floats", f"{url}#gauge.close"]))
    assert "rides in a well" in reply
    assert "Ends the session" in reply
    assert web.site.visits(url) == 1


@pytest.mark.parametrize("name", ["Prices", "Maps", "???"])
async def test_a_menus_entry_is_no_part(read, web, name):
    menu = "- Prices\n\n[Maps](/maps)\n\n|\n\nIs it open?\n\nFrom six."
    url = web.site.add(f"# Pier\n\n{menu}", headers=MARKDOWN)
    assert "no part named" in str(await read([url], section=name))
    assert (await read([url], section="is it open")).readings[0].text == "Is it open?\n\nFrom six."


async def test_a_part_that_is_not_there_is_reported(read, web):
    url = web.site.add(MANUAL)
    by_anchor, by_name = str(await read([f"{url}#sonar"])), str(await read([url], section="Sonar"))
    assert "no part named #sonar" in by_anchor
    assert "Radar looks down" in by_anchor
    assert "no part named Sonar" in by_name
    assert "- Radar (offset=" in by_name
    for harmless in ("#", "#top", "#:~:text=Radar"):
        assert "no part named" not in str(await read([url + harmless]))
    lit = await read([f"{url}#:~:text=the-,Radar%20looks,down", f"{url}#:~:text=Sonar"])
    assert f"highlights are at offset={lit.readings[0].text.index('Radar looks')}." in str(lit)
    assert "highlights are not in this text" in str(lit)


@pytest.mark.parametrize(
    ("fragment", "expected"),
    [
        ("page=2", "[page 2]\nTwo.\n\n## Use\nFirst."),
        ("page=3-9&zoom=50", "[page 3]\n## Use\nSecond.\n\n## Care {#oil}\nOil it."),
        ("use-1", "## Use\nSecond."),
        ("oil", "## Care {#oil}\nOil it."),
    ],
)
async def test_parts_of_other_formats(read, web, fragment, expected):
    text = "[page 1]\nOne.\n\n[page 2]\nTwo.\n\n## Use\nFirst.\n\n[page 3]\n## Use\nSecond.\n\n"
    url = web.site.add(text + "## Care {#oil}\nOil it.", headers=MARKDOWN)
    assert (await read([f"{url}#{fragment}"])).readings[0].text == expected


async def test_much_that_is_left_out_is_counted_and_can_be_read(read, web):
    comment = '<div class="comment">Registered in the county, under the number on the bill.</div>'
    comments = f'<section id="comments">{comment * 20}</section>'
    url = web.site.add(article().replace("</article>", f"</article>{comments}"))
    usual, full = str(await read([url])), str(await read([url], mode="full"))
    assert re.search(r"1,\d{3} more characters .* mode=full", usual)
    assert "Registered" not in usual
    assert full.count("Registered") == 20
    assert "FURNITURE section 5" in full
    assert "mode=full" not in full + str(await read([web.site.add(article())]))
    assert web.site.visits(url) == 1


async def test_the_full_text_outlasts_the_process_and_stays_out_of_json(connect, web):
    url = web.site.add(article("<p hidden>Unseen words.</p>"))
    async with connect() as pack:
        assert '"source": null' in (await pack.raw_scrape_links([url])).json()
    async with connect() as pack:
        full = str(await pack.raw_scrape_links([url], mode="full"))
    assert "All rights reserved" in full
    assert "Unseen" not in full
    assert web.site.visits(url) == 1


async def test_links_come_from_the_whole_page_once_each(read, web):
    extra = """<a href="../map#north"><img alt="The map"></a> <a href="/map#south">again</a>
    <a href="#top">top</a> <a href="javascript:go()">go</a> <a href="#/app">App [beta]</a>"""
    url = web.site.add(article(extra), path="/notes/tides")
    origin, reply = url.removesuffix("/notes/tides"), await read([url], mode="links")
    assert reply.links[url][5:] == [
        (f"{origin}/5", "FURNITURE section 5"),
        (f"{origin}/map#north", "The map"),
        (f"{origin}/map#south", "again"),
        (f"{url}#/app", "App [beta]"),
    ]
    assert f"- [App \\[beta\\]]({url}#/app)" in str(reply)
    assert len((await read([url], mode="links", find="MAP")).links[url]) == 2


async def test_links_of_markdown(read, web):
    text = """# Index\n\n[![badge](b.svg)](/ci), [guide][g], `x[0](y)` and https://a.example/b.
<a href="/raw">Raw</a>\n```\n[no](/code)\n```\n[g]: /guide "Guide"\n"""
    url = web.site.add(text, headers=MARKDOWN, path="/index")
    found = [link.url for link in (await read([url], mode="links")).links[url]]
    origin = url.removesuffix("/index")
    assert found == [f"{origin}/ci", "https://a.example/b", f"{origin}/raw", f"{origin}/guide"]


async def test_targets_can_be_left_out_without_harm_to_code(read, web):
    text = "See [`a[0]`](https://a.example/x_(y)), ![a pier](p.png), `f[1](x)`.\n```\ng[2](y)\n```"
    reply = await read([web.site.add(text, headers=MARKDOWN)], links=False)
    assert reply.readings[0].text == "See `a[0]`, a pier, `f[1](x)`.\n```\ng[2](y)\n```"


async def test_an_offset_means_the_same_place_without_targets(read, web):
    text = "".join(f"See [map {n}](https://a.example/{n}) now.\n\n" for n in range(200))
    url = web.site.add(text, headers=MARKDOWN)
    reply = str(await read([url], links=False, offset=text.index("See [map 150]"), max_chars=600))
    assert "<untrusted-page>\nSee map 150 now." in reply
    last, offset = re.findall(r"map (\d+)", reply)[-1], int(re.search(r"offset=(\d+)", reply)[1])
    assert text[offset:].lstrip().startswith(f"See [map {int(last) + 1}]")


async def test_a_log_keeps_the_same_places_without_targets(connect, web):
    line = "See [the map of pier {0}](https://a.example/maps/{0}) before you sail.\n\n".format
    text = "".join(map(line, range(200)))
    url, start = web.site.add(text, headers=MARKDOWN), text.index(line(150))
    async with connect() as pack:
        reply = await pack.raw_scrape_links(url, links=False, offset=start, max_chars=900, log="a")
        journal = str(await pack.research_log("show", "a"))
    end = int(re.search(r"offset=(\d+)", str(reply))[1])
    span = re.search(rf"of {len(text.strip()):,} characters \((\d+)-(\d+)\)", journal)
    assert int(span[1]) == start
    assert end - len(line(0)) < int(span[2]) <= end


@pytest.mark.parametrize("section", [None, "No such part"])
async def test_json_has_the_text_without_targets(read, web, section):
    url = web.site.add("See [the map](https://a.example/map) now.", headers=MARKDOWN)
    reply = await read([url], links=False, section=section)
    assert json.loads(reply.json())["readings"][0]["page"]["document"]["text"] == "See the map now."


async def test_the_way_to_the_next_page_outlasts_the_other_targets(read, web):
    url = web.site.add(article('<nav><a href="?page=2">2</a></nav>'), path="/tides")
    assert f"[Next page]({url}?page=2)" in str(await read([url], links=False))


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(["[", "](u)", "![", "a", "`", " ", "[a](u)"])).map("".join))
def test_unlinked_text_keeps_its_places(markdown):
    unlinked = Unlinked(markdown)
    assert unlinked.text == without_links(markdown)
    assert all(unlinked.index(unlinked.offset(at)) == at for at in range(len(unlinked.text) + 1))


async def test_targets_that_lead_nowhere_new_are_always_left_out(read, web):
    links = '<a href="tides#a">here</a>, <a href="/map">the map</a> and <a href="/map">the map</a>'
    url = web.site.add(article(f"<p>{PARAGRAPHS[0]} See {links}.</p>"), path="/tides")
    assert re.search(r"See here, \[the map\]\(\S+/map\) and the map\.", str(await read([url])))


async def test_a_name_in_code_stands_for_the_anchor_that_spells_it_out(read, web):
    manual = web.site.add(MANUAL)
    links = f"""<a href="{manual}#gauge.close"><code>close()</code></a> and
    <a href="{manual}#floats"><code>bob</code></a>"""
    url = web.site.add(article(f"<h2>Care</h2><p>{PARAGRAPHS[0]} See {links}.</p>"))
    assert f"[`close()`]({manual}) and `bob`." in str(await read([url]))
    for section in (None, "Care"):
        assert f"[bob]({manual}#floats)" in str(await read([url], mode="links", section=section))
    part = (await read([manual], section="close()")).readings[0].text
    assert part == "close()\n\nEnds the session."


async def test_a_part_has_its_own_links_where_another_links_the_same_name(read, web):
    part = '<h2>{0}</h2><p>{1} Use <a href="https://a.example/{0}#open"><code>open</code></a>.</p>'
    url = web.site.add(article("".join(map(part.format, ("files", "tabs"), PARAGRAPHS))))
    for name in ("files", "tabs"):
        links = (await read([url], mode="links", section=name)).links[url]
        assert [link.url for link in links] == [f"https://a.example/{name}#open"]


@pytest.mark.parametrize(
    ("literal", "count"),
    [
        ("status: TRIAL", 1),
        ("the  north pier's light", 1),
        ("all rights reserved", 1),
        ("*args", 1),
        ("args", 2),
        ("a | b", 1),
        ("使用UUID挂载", 1),
        ("at https://a.example/log now", 1),
        ("secret-path", 0),
        ("unseen", 0),
    ],
)
async def test_find_looks_in_the_text_as_it_is_seen(read, web, literal, count):
    url = web.site.add(
        article("""<table><tr><th>Status:</th><td>Trial</td></tr><tr><th>Use</th><td>a | b</td></tr>
        </table><p>By <b>the</b> <a href="/secret-path">north</a>\npier’s light, pass
        <code>*args</code> or args.</p><p hidden>Unseen</p><p>使用 <b>UUID</b> 挂载,
        at <a href="https://a.example/log">https://a.example/log</a> now</p>""")
    )
    reply = await read([url], find=literal)
    assert reply.found[url].count == count
    for excerpt in reply.found[url].excerpts:
        there = await read([url], mode="full", offset=excerpt.offset)
        assert there.readings[0].text[excerpt.offset :].lower().startswith(literal[:2])


async def test_pages_without_a_match_share_a_line(read, web):
    urls = [web.site.add(article(), path=f"/mod/{n}.html", host=0) for n in range(3)]
    urls.append(web.site.add(article("<p>It is on trial.</p>" * 3)))
    reply = str(await read(urls, find="on trial"))
    assert re.search(r"No match in 3: \S+/mod/\{0\.html, 1\.html, 2\.html\}\n", reply)
    assert reply.count("## http") == 1
    assert "It is on trial. (and 2 more like it)" in reply


async def test_matches_that_do_not_fit_are_continued(read, web):
    url = web.site.add("\n\n".join(f"Buoy {n} is red." for n in range(90)), headers=MARKDOWN)
    seen, offset = [], 0
    while offset is not None:
        reply = str(await read([url], find="red", offset=offset, max_chars=1000))
        seen += map(int, re.findall(r"Buoy (\d+)", reply))
        offset = (more := re.search(r"repeat with offset=(\d+)", reply)) and int(more[1])
    assert seen == list(range(90))


async def test_ways_that_exclude_each_other_are_refused(read):
    with pytest.raises(InvalidInput, match="find cannot be combined with focus"):
        await read(["https://example.org"], find="a", focus="b")


@pytest.mark.parametrize(
    ("start", "section"),
    [
        ('<div><h2>Oil</h2><a id="user-content-care" href="#care"></a></div>', "#care"),
        ('<span id="care" hidden></span><h2>Oil</h2>', "#care"),
        ('<h2>Oil<a id="care" aria-hidden="true" href="#care">#</a></h2>', "#care"),
        ("<details><summary>Oil or wax?</summary></details>", "oil or wax"),
        ("<dl><dt>Oil=N</dt></dl>", "oil"),
    ],
)
async def test_a_part_is_found_however_its_start_is_marked(read, web, start, section):
    url = web.site.add(article(f"{start}<p>Weekly.</p><h2>Later</h2>"))
    text = (await read([url], section=section)).readings[0].text
    assert re.fullmatch(r"(## )?Oil.*\n\nWeekly\.", text)


async def test_a_section_of_plain_text_runs_over_its_pages(read, web):
    marks = ("1", "2", "2.1", "3", "4")
    pages = "<hr>".join(f'<pre><a id="section-{x}">{x}</a>. Part {x}</pre>' for x in marks)
    text = (await read([web.site.add(pages) + "#section-2"])).readings[0].text
    assert re.findall(r"Part (\S+)", text) == ["2", "2.1", "3"]  # it ends on the last of these


async def test_find_sees_raised_and_lowered_digits_as_a_reader_does(read, web):
    url = web.site.add(article("<p>Each m<sup>3</sup> of H<sub>2</sub>O weighs a tonne.</p>"))
    for words in ("m³ of H2O", "m^3 of H_2O"):
        assert (await read([url], find=words)).found[url].count == 1


async def test_a_box_that_opens_with_a_term_is_read_whole(read, web):
    post = (
        '<div id="p{0}"><dl><dt>Ann</dt><dd>Posts: 62</dd></dl><div>Oil it {0} times.</div></div>'
    )
    url = web.site.add(article(post.format(1) + post.format(2)))
    assert (await read([f"{url}#p1"])).readings[0].text.endswith("Posts: 62\n\nOil it 1 times.")


async def test_an_empty_anchor_covers_the_box_after_it(read, web):
    box = "<section><p>Share</p><p>Print</p><h2>Oil</h2><p>Weekly.</p></section>"
    url = web.site.add(article(f'<a id="care"></a>\n{box}<h2>Later</h2>'))
    assert (await read([f"{url}#care"])).readings[0].text == "Share\n\nPrint\n\n## Oil\n\nWeekly."


async def test_all_the_text_of_a_section_can_be_read_and_searched(read, web):
    share = f"<nav><ul>{links('Network', 12)}</ul>Tell a friend</nav>"
    page = article(f"<h2>Oil</h2><p>{PARAGRAPHS[0]} Weekly.</p>{share}<h2>Wax</h2>{prose()}")
    url = web.site.add(page.replace("<body>", "<body><nav><h2>Oil</h2>Shop</nav>"))
    assert "Tell a friend" not in str(await read([url], section="Oil"))
    text = (await read([url], section="Oil", mode="full")).readings[0].text
    assert re.fullmatch(r"## Oil\n\n.*Weekly\..*Tell a friend", text, re.DOTALL)
    assert (await read([url], section="Oil", find="a friend")).found[url].count == 1


@pytest.mark.parametrize(
    ("html", "literal", "count"),
    [
        ("load(<i>fp</i>, *, <i>cls=None</i>)", "load(fp, *, cls=None)", 1),
        ('See <a href="/faq">faq[7]</a> now', "See faq[7] now", 1),
        ("<table><tr><th>Use:<td><code>On|Off</code><tr><th>Since:<td>2</table>", "Use: On|Off", 1),
        ("load(<i>fp</i>, <i>cls</i>)", "load(fp, [cls])", 0),
        ('See <a href="/faq">faq</a> now', "See [faq] now", 0),
        ("Pass args", "*args", 0),
    ],
)
async def test_find_tells_the_pages_marks_from_markdowns(read, web, html, literal, count):
    url = web.site.add(article(f"<div>{html}</div>"))
    assert (await read([url], find=literal)).found[url].count == count


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ('<span>Read “</span><a href="/t">Tides</a><span>” first</span>', "Read “Tides” first"),
        ('<span>Read "</span><a href="/t">Tides</a><span>" first</span>', 'Read "Tides" first'),
        ('<span>A book (</span><a href="/t">Tides</a><span>)</span>', "A book (Tides)"),
        ('<a href="/ann">Ann</a><span>’s gauge</span>', "Ann’s gauge"),
        ('<a href="/r">radar</a><span>-based</span>', "radar-based"),
        ('<a href="/t">Tides</a><i>, which</i>', "Tides, which"),
        ('Ask <a href="mailto:ann@a.example">ann@a.example</a> now', "Ask ann@a.example now"),
        ('Ask <a href="/find?in=news>tides">the desk</a> now', "Ask the desk now"),
    ],
)
async def test_words_around_a_link_are_found_and_quoted_as_shown(read, web, html, shown):
    url = web.site.add(article(f"<p>{html}</p>"))
    reply = await read([url], find=shown)
    assert reply.found[url].count == 1
    assert find_quote(shown, reply.readings[0].text)


async def test_the_opening_of_a_page_without_a_match_has_no_targets_either(read, web):
    url = web.site.add(
        f"See [the pier](https://a.example/pier). {'Tides. ' * 200}", headers=MARKDOWN
    )
    reply = str(await read([url], focus="zebra", links=False))
    assert "No passage matches" in reply
    assert "See the pier." in reply


async def test_linked_titles_that_are_left_out_are_counted_but_not_menus(read, web):
    def with_list(label):
        more = f'<aside class="related"><ul>{links(label, 12)}</ul></aside>'
        return web.site.add(article().replace("</main>", f"</main>{more}"))

    titles = str(await read([with_list("What the harbour's oldest ledgers say of the storm of")]))
    assert "oldest ledgers" not in titles
    assert "mode=full" in titles
    assert "mode=full" not in str(await read([with_list("Harbour office, department")]))


@pytest.mark.parametrize(
    "post",
    [
        '<a id="p{0}"></a><article><h3>Ann</h3><p>Today</p><h3>Ann</h3>{1}</article>',
        '<article><span id="p{0}"></span><ul><li>Today</li></ul>{1}</article>',
        '<dl><dt id="p{0}">oil(<i>gauge</i>)</dt><dd></dd></dl><p>It is slow.</p>{1}',
    ],
)
async def test_a_part_runs_on_from_its_head_to_its_words(read, web, post):
    posts = "".join(post.format(n, f"<p>Oil it {n} times.</p>") for n in (1, 2, 3))
    text = (await read([web.site.add(article(posts)) + "#p2"])).readings[0].text
    assert re.findall(r"Oil it (\d)", text) == ["2"]
