"""A page that is not all there says so, and says where the rest is."""

import json

import pytest

from researchpack.read.documents import parse
from researchpack.read.html import extract_document
from researchpack.read.types import Fetched, Verdict
from researchpack.read.verdict import judge
from tests.read.html.samples import PARAGRAPHS, URL, article, prose, site

TITLE = "A century of tides"
PAID = json.dumps({"@type": "NewsArticle", "isAccessibleForFree": "False"})
PAID = f'<script type="application/ld+json">{PAID}</script>'


def opening(after="", head=""):
    return site(f"<article><h1>{TITLE}</h1>{prose(PARAGRAPHS[:1])}{after}</article>", head)


def notes(html, url=URL):
    return " ".join(extract_document(html, url).notes)


@pytest.mark.parametrize(
    "html",
    [
        opening(head=PAID),
        opening("<div><h2>This post is for paid subscribers</h2></div>"),
        opening("<p>La suite est réservée aux abonnés.</p>"),
        opening('<div class="article-paywall"><a href="/abo">Bli abonnent</a></div>'),
        opening("<p>You have reached your limit of free articles.</p>"),
        opening("<h3>Läs hela artikeln</h3><p>Bli prenumerant</p>"),
        opening('<p><a href="/a">Abonneren</a> of <a href="/b">inloggen</a></p>'),
        opening('<div subscriptions-section="content-not-granted">Want more?</div>'),
        opening('<meta itemprop="isAccessibleForFree" content="false">'),
    ],
)
def test_a_teaser_is_named(html):
    assert "paywall" in notes(html)


def test_a_paid_article_that_came_whole_is_no_teaser():
    assert not notes(article(prose(PARAGRAPHS * 5), head=PAID))
    assert not notes(article(prose(f"Again: {x}" for x in PARAGRAPHS), head=PAID))
    assert not notes(opening("<p>Subscribe to our newsletter.</p>"))
    assert not notes(opening("<p>Subscribe to our newsletter. Already a reader?</p>"))


@pytest.mark.parametrize(
    ("here", "link", "follows"),
    [
        ("/tides", '<a href="/tides/2/">2</a>', True),
        ("/tides.html", '<a href="tides_2.html">下一页</a>', True),
        ("/tides?page=2", '<a href="?page=1">1</a><a href="?page=3">3</a>', True),
        ("/topic.php?t=9", '<a href="topic.php?t=9&amp;start=25" rel="next"></a>', True),
        ("/tides/page-2", '<a href="/tides/page-3">Next</a>', True),
        ("/tides", '<a href="/tides/2/">Read on, on page 2</a>', True),
        ("/tides.html", '<a href="tides2.html">Page 2</a>', True),
        ("/tides", '<li class="next"><a href="?PAGEN_1=2"></a></li>', True),
        ("/tides", '<a rel="next" href="?cursor=xyz"></a>', True),
        ("/tides,2.html", '<a href="tides,3.html">Następna strona</a>', True),
        ("/tides/page/3", '<a href="/tides/page/2">2</a>', False),
        ("/chapter-2.html", '<a rel="next" href="chapter-3.html">Next</a>', False),
        ("/tides", '<a rel="next" href="/winds">Next</a>', False),
        ("/?p=4711", '<a rel="next" href="/?p=4712">Next</a>', False),
        ("/tides", '<a href="/tides/comment-page-2/">2</a>', False),
    ],
)
def test_the_next_page_of_the_same_text_is_linked(here, link, follows):
    document = extract_document(article(f"<nav>{link}</nav>"), f"https://example.com{here}")
    assert ("[Next page](https://example.com/" in document.text) is follows
    assert bool(document.notes) is follows


def test_frames_in_the_text_are_linked_and_furniture_is_not():
    frames = """<iframe src="/table" title="Tide [table]"></iframe><iframe src="/ads/1"></iframe>
    <iframe src="/dot" width="1"></iframe><iframe src="/x" hidden></iframe><embed src="/a.pdf">"""
    page = article(frames).replace("</footer>", '<iframe src="/map"></iframe></footer>')
    assert extract_document(page, URL).text.endswith(
        "coast.\n\n[Frame: Tide \\[table\\]](https://example.com/table)"
        "\n\n[Frame](https://example.com/a.pdf)"
    )


@pytest.mark.parametrize(
    "frame",
    [
        '<iframe src="about:blank" data-lazy-src="/share-prices"></iframe>',
        '<amp-iframe src="/share-prices"></amp-iframe>',
    ],
)
def test_a_frame_that_loads_late_is_linked(frame):
    assert extract_document(article(frame), URL).text.endswith("example.com/share-prices)")


@pytest.mark.parametrize(("name", "is_linked"), [("page", False), ("origin", True)])
def test_a_frame_that_is_told_its_page_is_a_widget_or_a_player(name, is_linked):
    text = extract_document(article(f'<iframe src="/f?{name}={URL}"></iframe>'), URL).text
    assert ("[Frame]" in text) is is_linked


def test_a_frameset_gives_its_frames():
    document = extract_document('<frameset><frame name="main" src="a.htm"></frameset>', URL)
    assert document.text == "[Frame: main](https://example.com/notes/a.htm)"
    assert "in a frame" in document.notes[0]


RICH = [{"_type": "block", "children": [{"_type": "span", "text": x}]} for x in PARAGRAPHS]
RUNS = [{"children": [{"text": x[:25]}, {"text": x[25:], "bold": True}]} for x in PARAGRAPHS]
OTHER = {"title": "Winds", "html": "<p>Another story altogether, and a longer one.</p>" * 40}


@pytest.mark.parametrize(
    ("script", "record"),
    [
        ('<script type="application/json">{}</script>', {"title": TITLE, "html": prose()}),
        ("<script>window.STATE = {};</script>", {"headline": TITLE, "body": RICH}),
        ("<script>s=JSON.parse('{}')</script>", {"title": f"{TITLE} | Pier", "body": RUNS}),
        ("<script>s={}</script>", {"title": {"rendered": TITLE}, "text": "\n".join(PARAGRAPHS)}),
    ],
)
def test_a_body_is_read_from_the_data_that_bears_its_title(script, record):
    script = script.format(json.dumps({"props": {"posts": [OTHER, record]}}))
    document = extract_document(site(f"<h1>{TITLE}</h1><div id=post></div>", script), URL)
    assert document.text.endswith("\n\n".join(PARAGRAPHS))
    assert "embedded data" in document.notes[0]
    assert not notes(article(head=script))


def test_a_body_in_linked_data_outweighs_a_lead():
    data = json.dumps({"@type": "Article", "articleBody": "\n".join(PARAGRAPHS[2:] * 4)})
    script = f'<script type="application/ld+json">{data}</script>'
    assert PARAGRAPHS[3] in extract_document(opening(prose(PARAGRAPHS[1:2]), script), URL).text


@pytest.mark.parametrize(
    "script",
    [
        f"chunks.push([1,{json.dumps(prose() * 3)}])",
        f"self.__next_f.push([1,{json.dumps(json.dumps([{'children': x} for x in PARAGRAPHS]))}])",
        f'start({{title:"{TITLE}",parts:{json.dumps(PARAGRAPHS)}}})',
    ],
)
def test_a_body_in_data_that_cannot_be_read_is_sent_on(script):
    fetched = Fetched(
        URL, f"<h1>{TITLE}</h1><p>By Ann Lee</p><script>{script}</script>", "text/html"
    )
    document = parse(fetched)
    assert "needs a browser" in document.notes[0]
    assert judge(fetched, document) is Verdict.SHELL


def test_a_table_of_figures_is_not_sent_on_for_its_scripts_prose():
    table = "<table><tr><th>Port<th>High<th>Low<th>Range<tr><td>Pier<td>5<td>1<td>4</table>"
    assert not notes(f"<h1>{TITLE}</h1>{table}<script>x.push({json.dumps(prose() * 3)})</script>")


def test_a_frame_that_the_page_carries_is_read():
    frames = """<iframe srcdoc="<style>.x{display:none}</style><p class=x>No</p>Tide is at 6.">
    </iframe><iframe hidden srcdoc="Hidden"></iframe><iframe class="ad" srcdoc="Buy"></iframe>
    <iframe srcdoc="<a href=/video>▶</a>"></iframe>"""
    text = extract_document(article(frames), URL).text
    assert text.endswith("coast.\n\nIn a frame:\n\nTide is at 6.")
