import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from researchpack.read.html import extract_document, extract_markdown, fragment_to_markdown
from tests.read.html.samples import CHINESE, PARAGRAPHS, URL, article, links, prose, site

DATED = '<meta property="article:published_time" content="2024-05-01">'
RUSSIAN = [
    "Портовая служба измеряет уровень воды у северного причала каждый час с весны 1921 года, и "
    "журналы наблюдений уже занимают целую комнату над складом.",
    "Сначала отсчёты брали на глаз по крашеной рейке. Позже появился поплавковый самописец, а "
    "после большого шторма его сменил радар.",
    "Соединить три ряда труднее, чем кажется: каждый прибор привязывали к своему реперу, и один "
    "из реперов с тех пор осел.",
    "После поправок виден ровный подъём примерно на два миллиметра в год, что хорошо согласуется "
    "с данными соседних станций.",
]


def test_an_article_comes_without_the_site_around_it():
    assert extract_markdown(article(), URL) == "\n\n".join(["# A century of tides", *PARAGRAPHS])


@pytest.mark.parametrize("paragraphs", [PARAGRAPHS, CHINESE], ids=["english", "chinese"])
def test_content_is_found_with_no_help_from_tags_or_classes(paragraphs):
    body = "".join(f"<div>{paragraph}</div>" for paragraph in paragraphs)
    html = (
        f"<div><ul>{links('首页')}</ul></div><div>{body}</div><div><ul>{links('关于')}</ul></div>"
    )
    assert extract_markdown(html, URL) == "\n\n".join(paragraphs)


@pytest.mark.parametrize(
    "html",
    [
        "The cap is 40 seats.",
        "<p>上限是四十个座位。</p>",
        "<h1>Just a moment...</h1><div>Verify you are human</div><div>Ray ID: 8f2</div>",
        "<center><h1>404 Not Found</h1></center><hr><center>nginx</center>",
        '<div id="root"></div><noscript>You need to enable JavaScript to run this app.</noscript>',
        "<footer>Only a footer</footer>",
    ],
)
def test_a_tiny_page_yields_all_its_text(html):
    text = extract_markdown(html, URL)
    assert all(piece in text for piece in re.split("<[^>]*>", html))


def test_one_sentence_in_a_site_comes_alone():
    assert extract_markdown(site("<p>The cap is 40 seats.</p>"), URL) == "The cap is 40 seats."


@pytest.mark.parametrize("wrap", [str, site], ids=["bare", "in a site"])
@pytest.mark.parametrize(
    "part",
    [
        "<p>Paragraph {n}. " + PARAGRAPHS[0] + "</p>",
        "<p>Line {n}.</p>",
        "<div>Entry {n}. " + PARAGRAPHS[1] + "</div>",
        "<h2>Part {n}.</h2><p>" + PARAGRAPHS[2] + "</p>",
        "<section><h2>Part {n}.</h2><p>" + PARAGRAPHS[2] + "</p><ul><li>A point</ul></section>",
    ],
    ids=["paragraphs", "short lines", "divisions", "headings", "sections"],
)
def test_a_long_text_is_kept_to_its_end(part, wrap):
    body = "".join(part.format(n=n) for n in range(300))
    assert extract_markdown(wrap(body), URL) == fragment_to_markdown(body, URL)


def test_every_kind_of_structure_in_an_article_is_kept():
    extra = """<h2>Method</h2><ul><li>Staff</li><li><a href="/radar">Radar</a></li></ul>
    <div class="highlight"><pre>x = 1</pre></div><blockquote><p>Mind the datum.</p></blockquote>
    <div class="table-wrap"><table><tr><th>Year<th>mm<tr><td>1921<td>0</table></div>"""
    assert fragment_to_markdown(extra, URL) in extract_markdown(article(extra), URL)


def test_a_page_that_is_a_list_of_links_keeps_them():
    text = extract_markdown(f"<nav><ul>{links('Chapter', 30)}</ul></nav>", URL)
    assert text.count("[Chapter") == 30


def post(number, replies=""):
    body = "Thanks!" if number == 5 else f"Reply {number}: {PARAGRAPHS[number % 4]}"
    return f"""<div class="comment"><div class="meta"><a class="author">user{number}</a></div>
    <div><time>{number + 1} May 2024</time></div><div class="text"><p>{body}</p></div>
    <div class="actions"><a href="/reply">Reply</a> <a href="/flag">Report</a></div>
    {replies}</div>"""


@pytest.mark.parametrize("nested", [False, True])
def test_a_thread_keeps_every_post_with_its_author_and_date(nested):
    posts = ""
    for number in reversed(range(12)):
        posts = post(number, posts) if nested else post(number) + posts
    text = extract_markdown(site(f"<h1>A century of tides</h1><div>{posts}</div>"), URL)
    for number in range(12):
        opening = "Thanks!" if number == 5 else f"Reply {number}:"
        assert f"user{number}\n\n{number + 1} May 2024\n\n{opening}" in text
    assert "FURNITURE" not in text


def member_post(number):
    return f"""<article class="message"><div class="cell"><section>
    <div><a class="avatar" href="/members/{number}/"><span>M</span></a></div>
    <h4><a class="username" href="/members/{number}/">member{number}</a></h4>
    <dl><dt>Joined<dd><time>2 Jan 2011</time></dl></section></div>
    <div class="main"><header><time>{number + 1} May 2024</time></header><div class="body">
    <blockquote><div><a class="author">quoted</a> <time>1 April</time></div>Earlier.</blockquote>
    <p>{PARAGRAPHS[number % 4]}</p></div><div class="signature">{PARAGRAPHS[0][:70]}!</div></div>
    </article>"""


def test_a_post_is_headed_by_its_own_author_and_date():
    text = extract_markdown(site(f"<div>{''.join(map(member_post, range(6)))}</div>"), URL)
    for n in range(6):
        assert f"[member{n}](https://example.com/members/{n}/)\n\n{n + 1} May 2024" in text
    assert "[M]" not in text
    assert "2011" not in text
    assert "!" not in text  # the signature


def test_a_product_keeps_its_name_and_price():
    offer = '<h1>Kettle</h1><div class="price">$49.00</div><div><button>Add to cart</button></div>'
    text = extract_markdown(site(f"<div>{offer}<div class=description>{prose()}</div></div>"), URL)
    assert text.startswith(f"# Kettle\n\n$49.00\n\n{PARAGRAPHS[0]}")


def test_each_card_keeps_its_name_and_price():
    cards = "".join(
        f'<div class="card"><div class="nav"><a href="/{n}">Stove {n}</a></div>'
        f'<div class="promo">{n}9,00 €</div><p>{PARAGRAPHS[n]}</p></div>'
        for n in range(4)
    )
    text = extract_markdown(site(f"<div>{cards}</div>"), URL)
    assert all(f"[Stove {n}](https://example.com/{n})\n\n{n}9,00 €" in text for n in range(4))


QUESTION = {
    "@type": "Question",
    "name": "Which datum?",
    "text": "Is 1 < 2?\nI <wonder>.",
    "acceptedAnswer": {
        "author": {"name": "Ada"},
        "dateCreated": "2024-05-01T09:00Z",
        "text": "<p>Use <code>CD</code>.</p><p hidden>CANARY</p>",
    },
}


def test_embedded_data_stands_in_only_for_a_page_that_shows_next_to_nothing():
    data = json.dumps({"@type": "QAPage", "mainEntity": QUESTION})
    script = f'<script type="application/ld+json">{data}</script>'
    document = extract_document(f"{script}<div>Loading</div>", URL)
    assert "embedded data" in document.notes[0]
    assert document.text == (
        "Loading\n\n# Which datum?\n\nIs 1 < 2?\n\nI \\<wonder>.\n\nAda 2024-05-01\n\nUse `CD`."
    )
    assert extract_markdown(article(head=script), URL) == extract_markdown(article(), URL)


def test_a_fragment_is_not_selected_from():
    text = fragment_to_markdown(f"{prose()}<footer><ul>{links('Source', 12)}</ul></footer>", URL)
    assert text.count("[Source") == 12


def test_threads_do_not_disturb_each_other():
    pages = [article(f"<p>Reading number {n} was taken at noon.</p>") for n in range(24)]
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(extract_markdown, pages, [URL] * len(pages)))
    assert together == [extract_markdown(page, URL) for page in pages]


def entry(number):
    return f"""<dl class="function"><dt><a href="/src/{number}">call_{number}(x)</a></dt>
    <dd><p>{"Deprecated." if number % 3 else PARAGRAPHS[number % 4]}</p></dd></dl>"""


@pytest.mark.parametrize("frame", ["main", "div"])
@pytest.mark.parametrize("count", [6, 400])
def test_a_reference_keeps_each_term_with_its_definition(frame, count):
    body = f"<h1>Calls</h1>{prose()}{''.join(map(entry, range(count)))}"
    html = site(body).replace("main>", f"{frame}>")
    assert extract_markdown(html, URL) == fragment_to_markdown(body, URL)


def test_a_long_manual_drops_the_menus_inside_its_main_part():
    menu = f"<nav><ul>{links('FURNITURE', 3)}</ul></nav>"
    text = extract_markdown(site("".join(map(entry, range(200))) + menu), URL)
    assert "call_199" in text
    assert "FURNITURE" not in text


def test_a_table_comes_with_its_caption():
    table = """<figure class="widget"><table><tr><th>Year<th>mm<tr><td>1921<td>0</table>
    <figcaption class="credit">Table 2</figcaption></figure>"""
    text = extract_markdown(article(table, DATED), URL)
    assert "| 1921 | 0 |\n\nTable 2" in text


@pytest.mark.parametrize("path", ["", "forum/thread/1", "products/kettle", "docs/api", "blog/a"])
def test_the_address_does_not_decide(path):
    html = article(head=DATED).replace("</article>", f"</article>{russian_comments()}")
    assert extract_markdown(html, f"https://example.com/{path}") == extract_markdown(html, URL)


def russian_comments():
    remarks = (
        f"""<div class="k"><div><b>Гость {n}</b> 1{n}.03.2012 14:0{n}</div>
        <div>Замечание {n}: никогда не поверю этим цифрам, потому что у нас в посёлке вода стоит
        там же, где стояла при моём деде.</div><div><a href="#f">Ответить</a></div></div>"""
        for n in range(9)
    )
    return f"<div>{''.join(remarks)}</div>"


def test_comments_are_known_by_their_shape_in_any_language():
    story = f"<div><h1>Век приливов</h1><div>{prose(RUSSIAN)}</div></div>"
    menu = f"<div><ul>{links('Раздел')}</ul></div>"
    html = f"<title>Век приливов</title>{menu}<div>{story}{russian_comments()}</div>{menu}"
    assert extract_markdown(html, URL) == "\n\n".join(["# Век приливов", *RUSSIAN])


def test_a_request_for_consent_does_not_outweigh_a_short_notice():
    html = f'{site("<h1>Closed</h1><p>Until May.</p>")}<div id="cookie-consent">{prose()}</div>'
    assert extract_markdown(html, URL) == "# Closed\n\nUntil May."


def test_a_story_given_only_to_readers_without_script_is_read():
    story = prose(PARAGRAPHS * 2)
    assert PARAGRAPHS[3] in extract_markdown(site(f"<p>{CHINESE[0] * 2}</p><noscript>{story}"), URL)


def product(body):
    data = {"@type": "Product", "offers": {"price": "1249.00", "priceCurrency": "EUR"}}
    head = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return site(f"{body}<div><h1>Stove</h1>{prose()}</div>", head)


def test_a_price_is_found_wherever_it_stands():
    bar = '<div class="sticky nav"><div>Delivery 5,00 €</div><div>1.249,00 €</div></div>'
    text = extract_markdown(product(bar), URL)
    assert "1.249,00 €" in text
    assert "EUR" not in text


def test_a_price_that_a_script_would_fill_in_comes_from_the_pages_data():
    document = extract_document(product(""), URL)
    assert document.text.endswith("Price: 1249.00 EUR")
    assert "price" in document.notes[0]


def test_hidden_text_stays_hidden_among_the_colours_of_code():
    code = '<pre><span class="k">x</span> <span class="c">CANARY</span>= 1</pre>'
    text = extract_markdown(article(code, "<style>.c{display:none}</style>"), URL)
    assert "```\nx = 1\n```" in text


def test_a_link_that_repeats_down_a_column_stays_in_every_row():
    rows = "".join(
        f'<tr class="{"ab"[n % 2]}"><td>m{n}<td><a href="#base">Base</a>' for n in range(6)
    )
    text = extract_markdown(article(f"<table><tr><th>Member<th>From{rows}</table>"), URL)
    assert all(f"| m{n} | Base |" in text for n in range(6))


def test_a_caption_that_gives_a_figure_stays_in_an_article():
    caption = "Figure 2. The yearly mean rose by 2.1 mm."
    figure = f'<figure><img src="/a.png"><figcaption>{caption}</figcaption></figure>'
    assert caption in extract_markdown(article(figure, DATED), URL)


def test_a_manual_drops_each_entrys_source_link_and_keeps_its_type():
    entries = "".join(
        f"""<section><div><a class="src" href="/src#{n}">source</a></div>
        <div><a class="type" href="/str">String</a></div>{entry(n)}</section>"""
        for n in range(120)
    )
    text = extract_markdown(site(entries), URL)
    assert (text.count("source"), text.count("String")) == (0, 120)


def test_a_story_without_script_is_read_inside_a_wrapper_that_waits_for_script():
    waiting = f'<div style="opacity:0"><h2>Tides</h2><noscript>{prose(PARAGRAPHS * 2)}</noscript>'
    assert PARAGRAPHS[3] in extract_markdown(f"<p>{'A blog of the sea. ' * 4}</p>{waiting}", URL)
