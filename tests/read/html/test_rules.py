"""The rules that follow the model, given verdicts that each test sets."""

import pytest

from researchpack.read.html import extract_markdown
from researchpack.read.html.extract import read_page
from researchpack.read.html.model import PageKind
from researchpack.read.html.outline import Outline
from researchpack.read.html.selection import select
from tests.read.html.samples import PARAGRAPHS, URL, article, prose

DATED = '<meta property="article:published_time" content="2024-05-01">'
DESCRIBED = '<meta name="description" content="Notes from the harbour.">'
STORY = f"<div><h1>Tides</h1>{prose()}{prose(f'Again: {x}' for x in PARAGRAPHS)}</div>"


def chosen(html, kind=PageKind.STORY, **chances):
    """The text kept when the model is sure of every block but those that hold a given word."""
    page = read_page(html, URL)
    texts = [block.text for block in page.layout.blocks]
    verdicts = [next((x for word, x in chances.items() if word in text), 250) for text in texts]
    kept = select(Outline(page.layout), kind, bytes(verdicts), page.metadata)
    return "\n".join(text for text, keep in zip(texts, kept, strict=True) if keep)


CARDS = "".join(
    f"""<div class="c"><div><a href="/{n}">Kettle number {n} in steel</a></div>
    <div class="s">Kettle {n} boils a litre in three minutes, and keeps it warm.</div></div>"""
    for n in range(5)
)


def test_cards_beside_a_story_are_teasers():
    text = chosen(f"{DATED}{STORY}<div>{CARDS}</div>", Kettle=220)
    assert PARAGRAPHS[3] in text
    assert "Kettle" not in text


def test_cards_within_a_story_are_part_of_it():
    html = f"{DATED}<div>{prose()}<div>{CARDS}</div>{prose(reversed(PARAGRAPHS))}</div>"
    assert chosen(html, Kettle=220).count("Kettle") == 10


def test_cards_with_no_story_beside_them_are_the_page():
    text = chosen(f"{DESCRIBED}<h1>Shop</h1>{prose()}<div>{CARDS}</div>", PageKind.OTHER, Kettle=60)
    assert text.count("Kettle") == 10


def test_doubtful_cards_stay_when_they_are_all_there_is():
    html = f"{DESCRIBED}<h1>Jobs</h1><div>{CARDS * 2}</div>"
    assert "Kettle 4 boils" in chosen(html, PageKind.OTHER, Jobs=150, Kettle=30)


def test_doubtful_sections_after_an_abstract_stay():
    body = "".join(
        f"<h2>Part {word}</h2>{prose(f'Part {word}: {x}' for x in PARAGRAPHS)}"
        for word in ("one", "two", "three")
    )
    text = chosen(f'{DATED}{STORY}<div class="body">{body}</div>', Part=150)
    assert text.count("Part") == 15


def test_a_reply_in_the_same_box_as_the_question_stays_unsigned():
    html = f"""{DESCRIBED}<div class="rich-text q">{prose()}</div><section>
    <div class="rich-text"><p>Level the staff first.</p></div><div class="ad">Buy boots</div>"""
    text = chosen(html, PageKind.THREAD, Level=20, Buy=20)
    assert "Level the staff" in text
    assert "Buy" not in text


def test_an_answer_in_a_box_unlike_the_questions_stays():
    html = f"""{DESCRIBED}<div class="question">{prose()}</div><section>
    <div class="best-answer">Level the staff first, then read it at slack water on a calm day.</div>
    <div class="ad">Buy boots that keep out the water for a whole season.</div></section>"""
    text = chosen(html, Level=110, Buy=110)
    assert "Level the staff" in text
    assert "Buy" not in text


def test_the_text_that_a_page_describes_itself_by_stays():
    summary = "Summary of a hundred years of readings, and of what they show about the sea."
    html = f'<meta name="description" content="{summary}">{DATED}<div>{summary}</div>{STORY}'
    assert summary in chosen(html, Summary=10)


@pytest.mark.parametrize("tail", ["<h2>More from us</h2>", "<p>More from us:</p>"])
def test_a_story_does_not_end_with_the_title_of_a_dropped_box(tail):
    assert chosen(f"{DATED}{STORY}{tail}").endswith(PARAGRAPHS[3])


def test_a_closing_line_stays_with_the_one_link_that_it_announces():
    html = f'{DATED}<div>{prose() * 2}<p>Find it here:</p><div><a href="/a.pdf">Report</a></div>'
    assert chosen(html, Report=20).endswith("Find it here:\nReport")


def test_a_paragraph_set_again_for_narrow_screens_comes_once():
    text = f"Twice: {PARAGRAPHS[0]}"
    html = f'{DATED}<div class="wide">{text}</div><div class="narrow">{text}</div>{STORY}'
    assert chosen(html).count("Twice") == 1


def test_a_lead_stays_though_a_caption_comes_before_it():
    html = f"""{DATED}<h1>Tides</h1><figure><figcaption>Pictured: {PARAGRAPHS[1]}</figcaption>
    </figure><div class="lead">Briefly: {PARAGRAPHS[2]}</div><div>{prose() * 3}</div>"""
    assert "Briefly" in chosen(html, Pictured=20, Briefly=120)


def test_a_story_without_metadata_does_not_take_its_teasers_for_a_listing():
    text = chosen(f"<div><h1>Tides</h1><p>{PARAGRAPHS[0]}</p></div><div>{CARDS}</div>", Kettle=60)
    assert "Kettle" not in text


def test_a_caption_that_says_something_stays_and_a_credit_goes():
    caption = "Pictured is the painted staff at the north pier, which the storm carried away."
    figures = "".join(
        f'<figure class="f"><img src="/a.png"><figcaption>{text}</figcaption></figure>'
        for text in (caption, "Pictured by Ann Lee")
    )
    text = chosen(article(figures, DATED), Pictured=220, FURNITURE=0)
    assert caption in text
    assert "Ann Lee" not in text


DATED_ROWS = "".join(
    f"<tr><td>Guest {n}, 1{n}.01.2012<tr><td>Remark {n}: {PARAGRAPHS[0]}" for n in range(5)
)


def test_dated_remarks_in_a_table_after_a_story_go():
    assert "Remark" not in chosen(f"{DESCRIBED}{STORY}<table>{DATED_ROWS}</table>")


def test_a_timeline_among_a_storys_paragraphs_stays():
    html = f"{DESCRIBED}<div>{prose() * 2}<table>{DATED_ROWS}</table></div>"
    assert chosen(html).count("Remark") == 5


def test_a_doubtful_paragraph_beside_the_text_stays():
    html = f'{DATED}{STORY}<div class="facts">Nutrition: {PARAGRAPHS[0]}</div>'
    assert "Nutrition" in chosen(html, Nutrition=130)


def test_comments_go_though_the_model_dropped_their_times():
    comments = "".join(
        f"""<div class="k"><div class="t">Remark {n}: I doubt it.</div>
        <div class="w"><a href="/u{n}">Guest</a> 14:0{n}</div></div>"""
        for n in range(4)
    )
    assert "Remark" not in chosen(f"{DESCRIBED}{STORY}<div>{comments}</div>", Guest=0)


@pytest.mark.parametrize(
    "pager",
    [
        """<table><tr><th colspan="2">Tides<tr><td><a accesskey="p" href="a.html">Zurück</a>
        <td><a accesskey="n" href="c.html">Weiter</a></table>""",
        '<p>Weiter: <a rel="next" href="c.html">Wind</a>, Hoch: <a rel="up" href="i.html">Meer</a>',
    ],
    ids=["DocBook", "Texinfo"],
)
def test_a_manuals_pager_is_dropped_in_any_language(pager):
    text = extract_markdown(f"<div>{pager}</div><h2>Tides</h2>{prose() * 3}", URL)
    assert text.startswith("## Tides")


def test_a_book_keeps_the_chapters_on_its_title_page():
    chapters = "".join(f'<dt><a href="{n}.html">Chapter {n}</a></dt>' for n in range(4))
    menu = '<nav><dl><dt><a href="/shop">Shop</a></dl></nav>'
    html = f"{DESCRIBED}{menu}{STORY}<div><dl>{chapters}</dl></div>"
    book = chosen(f'{html}<a accesskey="n" href="0.html">Next</a>', Chapter=5, Shop=5, Next=5)
    assert book.count("Chapter") == 4
    assert "Shop" not in book
    assert "Chapter" not in chosen(html, Chapter=5, Shop=5)


def test_a_heading_stays_just_below_its_line_in_the_contents():
    html = f'{DESCRIBED}<ul><li><a href="#a">Gauges</a></ul><h2 id="a">Gauges</h2>{prose()}'
    assert chosen(html).count("Gauges") == 2


def test_signatures_set_as_headings_mark_a_manual():
    entries = "".join(f'<h3 class="code-header">fn read{n}()</h3>' for n in range(3))
    html = f"""{DESCRIBED}<div>{prose()}{entries}<h3 class="code-header">impl Send</h3>
    <h3>Notes</h3><div class="n">{PARAGRAPHS[0]} Indeed.</div></div>"""
    assert "impl Send" in chosen(html, PageKind.OTHER, Send=30, Indeed=30, Notes=30)
