"""Meaning that formatting carries, in the ways that sites write it."""

import pytest

from researchpack.read.html import extract_markdown, fragment_to_markdown, visible_markdown
from tests.read.html.samples import PARAGRAPHS, URL, article


def katex(drawing):
    return (
        f'<span class="katex"><span class="katex-html" aria-hidden="true">{drawing}</span></span>'
    )


def stack(kind, *rows):
    boxes = "".join(f'<span style="top:{top}em"><span>{text}</span></span>' for top, text in rows)
    return f'<span class="{kind}"><span class="vlist">{boxes}</span></span>'


def enciphered(text):
    return bytes([0x42, *(letter ^ 0x42 for letter in text.encode())]).hex()


CASES = {
    "raised by a style": ('10<span style="vertical-align: super">-7</span> m', "10^-7 m"),
    "raised by a rule": (
        "<style>.doc .t9{font-size:8pt;vertical-align:super}</style>"
        '<p class="doc">2<span class="t9">32</span></p><p>2<span class="t9">nd</span></p>',
        "2^32\n\n2nd",
    ),
    "raised by moving": (
        'm<span style="position:relative;top:-0.5em;font-size:75%">3</span>',
        "m^3",
    ),
    "raised to the top": ('10<font style="vertical-align:top;font-size:70%">8</font>', "10^8"),
    "a note's button": (
        "<p>rose by 23<button>6</button> points",
        "rose by 23^6 points",
    ),
    "a note in the browser's own popover": (
        '<p>23<button popovertarget="n">6</button><span popover id="n">Without the strike.</span>',
        "23^6 [note: Without the strike.]",
    ),
    "a note in a popover": (
        '<p>21<a href="#" data-bs-toggle="popover" '
        'data-bs-content="Not counting the weeks of the strike.">5</a>',
        "21^5 [note: Not counting the weeks of the strike.]",
    ),
    "an equation as a picture": (
        '<p>So <img src="a.gif" width="40" alt="n = 4k"> and <img src="/svg.image?x%5E2">.',
        "So $n = 4k$ and $x^2$.",
    ),
    "a badge": (
        '<span>integer</span><span class="badge">required</span>',
        "integer required",
    ),
    "brackets are no badge": ('<span>f(a</span><span class="optional">[</span>, b]', "f(a[, b]"),
    "lettered by a utility class": ('<ol class="list-[lower-alpha]"><li>Oil</ol>', "- a. Oil"),
    "accounts with signs in cells of their own": (
        '<table><tr><td><td colspan="3">2022<td colspan="3">2021'
        "<tr><td>Tolls<td>$<td>510<td><td>$<td>(49<td>)"
        '<tr><td>Margin<td colspan="2">4.1<td>%<td><td>(2.0<td>)%</table>',
        "|  | 2022 | 2021 |\n| --- | --- | --- |\n| Tolls | $510 | $(49) |\n"
        "| Margin | 4.1% | (2.0)% |",
    ),
    "lowered by a class": ('H<span class="subscript">2</span>O', "H_2O"),
    "longer scripts": (
        "10<sup>2.5</sup> V<sub>max</sub> 2<sup><i>n</i></sup>",
        "10^(2.5) V_(max) 2^n",
    ),
    "a raised label": ("Tides<sup>beta</sup> Acme<sup>®</sup>", "Tides beta Acme®"),
    "a fraction": ("2<sup>3</sup>&frasl;<sub>4</sub> miles", "2 3/4 miles"),
    "a note's mark": ('in 2019<a class="footnote-anchor" href="#f">4</a>', "in 2019^4"),
    "struck by a style": ('<span style="text-decoration:line-through">£9</span>£7', "~~£9~~£7"),
    "struck by a rule": (
        "<style>@media print{a{color:red}}.a,.gone{text-decoration:red line-through}</style>"
        '<div class="gone"><p>Open <b>daily</b></p></div><p>Closed</p>',
        "~~Open **daily**~~\n\nClosed",
    ),
    "struck by a class": ('<span class="product__old-price">£9</span> £7', "~~£9~~ £7"),
    "both prices in the old one's box": ('<p class="price-was">£9, now £7</p>', "£9, now £7"),
    "struck on hovering only": (
        '<style>.x:hover{text-decoration:line-through}</style><span class="x">£9</span>',
        "£9",
    ),
    "numbers that jump": (
        '<ol start="7"><li>A<li value="12">B<li>C</ol>',
        "- 7. A\n- 12. B\n- 13. C",
    ),
    "a countdown": ("<ol reversed><li>A<li>B</ol>", "- 2. A\n- 1. B"),
    "letters": ('<ol type="A" start="26"><li><p>One</p><li>Two</ol>', "- Z. One\n\n- AA. Two"),
    "numerals by a rule": (
        '<style>ol ol{list-style:lower-roman}</style><ol><li>A<ol start="4"><li>B</ol></ol>',
        "1. A\n   - iv. B",
    ),
    "letters by a class": ('<ol class="loweralpha"><li>A<li>B</ol>', "- a. A\n- b. B"),
    "fences": (
        '<math><mi>f</mi><mfenced><mi>x</mi><mi>y</mi></mfenced><mo>∈</mo><mfenced open="[" '
        'separators=";"><mn>0</mn><mn>1</mn></mfenced></math>',
        "$f(x,y)∈[0;1)$",
    ),
    "an accent, with a prefix": (
        "<mml:math><mml:mover><mml:mi>x</mml:mi><mml:mo>¯</mml:mo></mml:mover></mml:math>",
        r"$\bar{x}$",
    ),
    "KaTeX with its source": (f'<span data-latex="a \\le b">{katex("a≤b")}</span>', r"$a \le b$"),
    "KaTeX alone": (
        katex(
            f"x{stack('msupsub', (-2.45, 'i'), (-3.06, '2'))}="
            + stack("mfrac", (-2.3, "b"), (-3.2, ""), (-3.7, "a"))
        ),
        r"$x_{i}^{2}=\frac{a}{b}$",
    ),
    "KaTeX's stroke and limits": (
        katex(f"a\ue020={stack('op-limits', (-1.9, 'i'), (-3.05, '∑'), (-4.3, 'n'))}b"),
        "$a≠∑_{i}^{n}b$",
    ),
    "KaTeX's table and accent": (
        katex(
            f'<span class="mtable">{stack("col", (-3.6, "1"), (-2.4, "3"))}'
            f"{stack('col', (-3.6, '2'), (-2.4, stack('accent', (-3, 'x'), (-3, '^'))))}</span>"
        ),
        r"$1 & 2 \\ 3 & \hat{x}$",
    ),
    "MathJax's drawing, with the upper script first": (
        '<mjx-container><svg><g data-mml-node="msubsup"><g><use data-c="78"/></g>'
        '<g transform="translate(605,413)"><use data-c="32"/></g>'
        '<g transform="translate(605,-247)"><use data-c="69"/></g></g></svg></mjx-container>',
        "$x_{i}^{2}$",
    ),
    "MathJax's root": (
        "<mjx-container><mjx-mroot><mjx-root>3</mjx-root><mjx-sqrt><mjx-surd>√</mjx-surd>"
        "<mjx-box>x</mjx-box></mjx-sqrt></mjx-mroot></mjx-container>",
        r"$\sqrt[3]{x}$",
    ),
    "a separator that is drawn": ('Gauge<span class="sep"></span>stop', "Gauge stop"),
    "an icon with no name": (
        "<table><tr><th>Plan<th>SSO<tr><td>Team<td><svg><path/></svg></table>",
        "| Plan | SSO |\n| --- | --- |\n| Team | [icon] |",
    ),
    "MathJax alone": (
        '<mjx-container><mjx-math aria-hidden="true"><mjx-msup><mjx-mi><mjx-c class="mjx-c1D465 '
        'TEX-I"></mjx-c></mjx-mi><mjx-script><mjx-c class="mjx-c32"></mjx-c></mjx-script>'
        "</mjx-msup></mjx-math></mjx-container>",
        "$x^{2}$",
    ),
    "a formula as a picture": ('<p>So <img class="math" alt="\\(n^2\\)" width="9">.', "So $n^2$."),
    "a formula in a picture's address": (
        '<p>So <img src="https://tex.example/svg.latex?a+%5Cpi">.',
        r"So $a+\pi$.",
    ),
    "ruby": ("<ruby>潮<rp>(</rp><rt>しお</rt><rp>)</rp></ruby>が満ちる", "潮が満ちる"),
    "a note in the margin": (
        '<p>It rose.<span class="sidenote">By the old gauge, at least.</span> Then it fell.',
        "It rose. [note: By the old gauge, at least.] Then it fell.",
    ),
    "a note that opens": (
        '<p>In 1921<span class="footnote">3<span class="footnote__body" hidden>Or a year later, '
        "some say.</span></span>",
        "In 1921^3 [note: Or a year later, some say.]",
    ),
    "a note in an attribute": (
        '<p>In 1921<a class="footnote" href="#" '
        'data-note="The ledger itself gives a year later.">3</a>',
        "In 1921^3 [note: The ledger itself gives a year later.]",
    ),
    "a shadow root": (
        '<x-fee><template shadowrootmode="open"><p>Pay <slot name="sum">nothing</slot> by <slot '
        'name="day">Friday</slot>.</p><template>Unseen</template></template><b slot="sum">£4</b>'
        "</x-fee>",
        "Pay **£4** by Friday.",
    ),
    "a protected address": (
        '<pre>pip install <a href="/cdn-cgi/l/email-protection" '
        f'data-cfemail="{enciphered("tide@1.2")}">[email protected]</a></pre>',
        "```\npip install tide@1.2\n```",
    ),
    "raised by a rule of its own": (
        "<style>.up {\n position: relative;\n bottom: 1ex;\n font-size: 80%\n}</style>"
        '10<span class="up">8</span>',
        "10^8",
    ),
    "raised in code": (
        "<code>2<sup>31</sup></code><pre>n = 10<sup>6</sup></pre>",
        "`2^31`\n\n```\nn = 10^6\n```",
    ),
    "a power that is a word": ("2<sup>bits-1</sup>", "2^(bits-1)"),
    "struck by its place or an attribute": (
        '<style>.p i:first-child,[data-is="old"]{text-decoration:line-through}</style>'
        '<p class="p"><i>£9</i> <i>£8</i> <span data-is="old">£7</span> <span role="deletion">£6',
        "*~~£9~~* *£8* ~~£7~~ ~~£6~~",
    ),
    "a struck row": (
        '<table><tr><th>Boat<th>At<tr style="text-decoration:line-through"><td>Tern<td>7</table>',
        "| Boat | At |\n| --- | --- |\n| ~~Tern~~ | ~~7~~ |",
    ),
    "letters from a counter": (
        '<style>.c>li::before{content:"(" counter(n, lower-alpha) ")"}</style>'
        '<ol class="c"><li>A<li>B</ol>',
        "- a. A\n- b. B",
    ),
    "letters on a plain list": ('<ul style="list-style:upper-alpha"><li>Oil</ul>', "- A. Oil"),
    "items that number themselves": ("<ol><li>(c) Oil<li>(d) Wax</ol>", "- (c) Oil\n- (d) Wax"),
    "items in boxes": ('<ol start="4"><div><li>Oil</li></div></ol>', "- 4. Oil"),
    "a space that cannot close itself": (
        "<m:math><m:mn>2</m:mn><m:mspace/><m:msup><m:mi>x</m:mi><m:mn>3</m:mn></m:msup></m:math>",
        "$2 x^{3}$",
    ),
    "MathJax 2 without its script": (
        '<span class="MathJax_SVG"><svg></svg><span><math><msup><mi>r</mi><mn>2</mn></msup></math>'
        '</span></span> or <span class="mjpage"><svg><title>y^5</title></svg></span>',
        "$r^{2}$ or $y^5$",
    ),
    "MathJax 2 with its script": (
        '<span class="MathJax"><span>r2</span></span><script type="math/tex">r^2</script>',
        "$r^2$",
    ),
    "a formula as an object": ('<object type="image/svg+xml" data="a.svg">a/b</object>', "$a/b$"),
    "a symbol as a picture": ('<p>5 <img src="m.gif" alt="micro" width="9">g', "5 micro g"),
    "TeX between single dollars": (r"So $a\,b$.", r"So $a\,b$."),
    "a note that its mark leads to": (
        '<p>12<a href="#n"><sup>1</sup></a> boats</p><p id="n" hidden>Not counting the tugs.',
        "12^1 [note: Not counting the tugs.] boats",
    ),
    "a note in a tooltip": (
        '<p>12<span><sup>1</sup><span role="tooltip">Not counting the tugs.</span></span> boats',
        "12^1 [note: Not counting the tugs.] boats",
    ),
    "a page number is no note's mark": (
        "<p><button>1</button><span hidden>Words that nobody is shown.</span>",
        "1",
    ),
    "ruby made of spans": ('<span class="ruby">潮<span class="rt">しお</span></span>が', "潮が"),
    "a post in an attribute": (
        """<div data-attrs='{"username": "pier", "full_text": "No boats."}'></div>""",
        "> @pier: No boats.",
    ),
    "a protected link's own label": (
        f'<a href="/cdn-cgi/l/email-protection#{enciphered("a@b.example")}">[email protected]</a>',
        "a@b.example",
    ),
    "struck by a class's modifier": ('<span class="c-price--lg--old">£9</span>', "~~£9~~"),
    "a table by its roles": (
        '<div role="table"><div role="rowgroup"><p role="row"><span role="cell">Plan</span>'
        '<span role="cell">Seats</span></div><p role="row"><span role="cell">Free</span>'
        '<span role="cell">1</span></div>',
        "| Plan | Seats |\n| --- | --- |\n| Free | 1 |",
    ),
    "a table by its roles, with text outside its cells": (
        '<div role="table"><p role="row"><span role="cell">A</span><p role="row">or '
        '<span role="cell">B</span></div>',
        "A\n\nor B",
    ),
    "a grid under headers": (
        '<div class="summary-table"><div class="table-header">Type</div><div class="table-header">'
        "Name</div><div>int</div><div>depth</div></div>",
        "| Type | Name |\n| --- | --- |\n| int | depth |",
    ),
    "sections in a list": (
        "<ul><li><h2>Gauge</h2><p>Radar</ul><ol><li><h3>Oil</h3><p>Weekly</ol>",
        "## Gauge\n\nRadar\n\n### 1. Oil\n\nWeekly",
    ),
    "code in Doxygen's boxes": (
        '<div class="fragment"><div class="line">if (a)</div><div class="line">  b();</div>'
        '<div class="ttc">What b does.</div></div>',
        "```\nif (a)\n  b();\n```",
    ),
    "code from an editor": (
        '<div style="font-family: monospace; white-space: pre;"><div>a:</div><div>  b</div></div>',
        "```\na:\n  b\n```",
    ),
    "numbers beside code": (
        '<pre class="lines">7\n8</pre><pre>go()</pre>',
        "```\ngo()\n```",
    ),
    "a stop after a link": (
        '<a href="/a">Tides</a><span>.</span>',
        "[Tides](https://example.com/a).",
    ),
    "a heading by its role": ('<div role="heading" aria-level="3">Care</div>', "### Care"),
    "struck in code": ("<pre>wait = <del>30</del><ins>60</ins></pre>", "```\nwait = ~~30~~60\n```"),
    "a name and its type": ('<span>queue</span><span class="type">string</span>', "queue string"),
    "a note's link in a box": ('3<span><a href="#n">2</a></span> hours', "3^2 hours"),
    "a note that a rule closes": (
        '<style>.p{display:none}</style><p>Rain<sup><a href="#n">1</a></sup><p id=n class=p>Or so.',
        "Rain^1\n\nOr so.",
    ),
    "a note beside its number": (
        '<p>Rain.<span class="note-n">1</span><span hidden>Or so the ledger says.</span>',
        "Rain.1 [note: Or so the ledger says.]",
    ),
    "the rest, behind a button": (
        "<button>Read more</button><p hidden>Rain.",
        "Read more\n\nRain.",
    ),
    "a post for those without script": (
        f"<p>{PARAGRAPHS[0]}</p><noscript><blockquote>No boats.</blockquote></noscript>",
        f"{PARAGRAPHS[0]}\n> No boats.",
    ),
    "a note inside its mark": (
        '12<sup>6<span class="fn-text" hidden>Not counting the tugs.</span></sup> boats',
        "12^6 [note: Not counting the tugs.] boats",
    ),
    "text to copy": ("<textarea readonly>gauge stop</textarea>", "```\ngauge stop\n```"),
    "items that held only pictures": (
        "<ul><li><div><img src=a.png></div><li><ul><li><p></p></ul><li>Oil</ul>",
        "- Oil",
    ),
    "a chart is no formula": (
        '<p>See <object type="image/svg+xml" data="a.svg">Your browser lacks SVG</object> above.',
        "See above.",
    ),
    "an icon is no symbol": ('<p>At <img src="e.gif" alt="link icon" width="9">noon', "At noon"),
    "an ordinal in capitals": ("4<sup>TH</sup> May", "4TH May"),
    "a raised scale": ("20°<sup>C</sup>", "20°C"),
    "a pager's numbers": ('<p><span>1</span><a href="#p2">2</a>', "1 2"),
    "a price that only ends in old": ('<span class="gold-price">£9</span>', "£9"),
    "a class that denies a line": ('<span class="no-strikethrough">£9</span>', "£9"),
    "a style that overrules a line": (
        '<span class="old-price" style="text-decoration:none">£9</span>',
        "£9",
    ),
    "a box of many blocks is no old price": (
        '<div class="price-old"><p>Oil<p>Wax<p>Tar<p>Rope</div>',
        "Oil\n\nWax\n\nTar\n\nRope",
    ),
    "words that have a tooltip are no note": (
        '<p>12<sup>1</sup><span class="has-tooltip"> boats, not counting the tugs</span>',
        "12^1 boats, not counting the tugs",
    ),
    "a note with two marks comes once": (
        '<p>A<a href="#n"><sup>1</sup></a> B<a href="#n"><sup>1</sup></a>'
        '<p id="n" hidden>Not counting the tugs.',
        "A^1 [note: Not counting the tugs.] B^1",
    ),
    "what a note hides stays hidden": (
        '<p>12<sup>1</sup><span hidden>Not counting the tugs.<i style="font-size:0">CANARY</i>',
        "12^1 [note: Not counting the tugs.]",
    ),
    "a sample in another language": (
        '<div><pre>one()</pre></div><div style="display:none"><pre>two()</pre></div>'
        "<p>Text</p><div hidden><pre>unseen()</pre></div>",
        "```\none()\n```\n\n```\ntwo()\n```\n\nText",
    ),
}


@pytest.mark.parametrize(("html", "markdown"), CASES.values(), ids=CASES)
def test_meaning_is_kept(html, markdown):
    assert fragment_to_markdown(html, URL) == markdown


NEAP, SPRING = "The range is two metres at the pier.", "The range is five metres at the pier."
TABS = {
    "by role and order": f"""<div><ul role="tablist"><li role="tab">Neap<li role="tab">Spring</ul>
        <div><div role="tabpanel"><p>{NEAP}</div><div role="tabpanel" hidden><p>{SPRING}</div>
        </div></div>""",
    "by reference": f"""<ul class="nav nav-tabs"><li><a href="#s">Spring</a>
        <li><a href="#n">Neap</a><li><a href="/more">More</a></ul>
        <div class="tab-pane" id="n"><p>{NEAP}</div><div class="tab-pane" id="s"><p>{SPRING}</div>
        """,
    "by the panel's reference": f"""<div role="tablist"><b role="tab" id="s">Spring</b><b role="tab"
        id="n">Neap</b></div><div role="tabpanel" aria-labelledby="n"><p>{NEAP}</div>
        <div role="tabpanel" aria-labelledby="s" hidden><p>{SPRING}</div>""",
    "by buttons alone": f"""<div><button>Neap</button> <button>Spring</button></div>
        <div><p>{NEAP}</div><div style="display: none"><p>{SPRING}</div>""",
    "with no strip": f"""<div><input type="radio"><label>Neap</label><input type="radio">
        <label>Spring</label><div><p>{NEAP}</div><div hidden><p>{SPRING}</div></div>""",
    "by a menu": f"""<select><option>Neap<option>Spring</select>
        <div><p>{NEAP}</div><div class="hidden"><p>{SPRING}</div>""",
    "by the panel's title": f"""<div class="tab" data-title="Neap"><p>{NEAP}</div>
        <div class="tab" data-title="Spring" hidden><p>{SPRING}</div>""",
    "by class alone": f"""<div class="tabbed-set"><input type="radio"><div class="tabbed-labels">
        <label>Neap</label><label>Spring</label></div><div class="tabbed-content"><div
        class="tabbed-block"><p>{NEAP}</div><div class="tabbed-block" hidden><p>{SPRING}</div>
        </div></div>""",
}


@pytest.mark.parametrize("tabs", TABS.values(), ids=TABS)
def test_each_panel_follows_its_label(tabs):
    text = extract_markdown(article(tabs), URL)
    assert f"**Neap**\n\n{NEAP}\n\n**Spring**\n\n{SPRING}" in text
    assert text.count("Spring") == 1


def test_links_in_a_box_named_for_a_tab_are_not_tabs():
    cell = '<div class="table-tab2"><a href="/pier">Pier</a> or <a href="/quay">Quay</a></div>'
    rest = f'<div class="table-tab2">{NEAP}</div><div class="table-tab2">{SPRING}</div>'
    assert "**" not in visible_markdown(cell + rest, URL)


@pytest.mark.parametrize(("shown", "off"), [("md:block", "hidden"), ("intro", "hidden alert")])
def test_unlike_boxes_after_buttons_are_not_tabs(shown, off):
    html = f"""<div><button>Neap</button> <button>Spring</button></div>
        <div class="{shown}"><p>{NEAP}</div><div class="{off}"><p>{SPRING}</div>"""
    assert SPRING not in visible_markdown(article(html), URL)


def test_notes_are_kept_wherever_they_stand():
    page = article(f'<p>{PARAGRAPHS[0]}<sup><a href="#n1">1</a></sup></p>')
    notes = '<footer><p><a id="n1" href="#r1">1</a> <a href="/ledger">Ledger 4.</a></p>'
    assert "Ledger 4." in extract_markdown(page.replace("<footer>", notes), URL)


def test_a_long_request_for_consent_does_not_pass_for_a_short_page():
    words = "We and our advertising partners store information on your device. " * 9
    request, notice = f"<p>{words}</p><button>OK</button>", "<p>The berth closes on 9 March.</p>"
    assert "partners" not in extract_markdown(f"<div>{request}</div><h1>Berth</h1>{notice}", URL)
    assert "partners" in extract_markdown(f"<div><h1>Our partners</h1>{request}</div>", URL)


def test_a_quoted_post_is_kept():
    post = """<div class="tweet"><a href="https://posts.example/1"><div>@pier</div>
    The gauge is down.<div>2 May</div></a></div>"""
    assert "The gauge is down." in extract_markdown(article(post), URL)


PLAIN = {
    "steps that go on after code": (
        '<ol><li>Stop the gauge.</ol><pre>gauge stop</pre><ol start="2"><li>Oil the float.</ol>',
        "2. Oil the float.",
    ),
    "an infobox": (
        '<table class="infobox"><tr><th>Built<td>1921<tr><th>Length<td>90 m</table>',
        "| Length | 90 m |",
    ),
    "TeX that is not yet drawn": (r"<p>So \(h_{t} = a \cos t\) at the pier.", r"h_{t} = a \cos t"),
    "a paragraph that is one link": (
        '<p><a href="/staff">The painted staff was stolen twice in its first ten years.</a></p>',
        "stolen twice",
    ),
    "parameters in boxes": (
        '<div class="field"><div><span>depth</span> <span>integer</span></div>'
        "<p>How far below the datum the gauge hangs, in centimetres.</p></div>",
        "depth integer\n\nHow far",
    ),
    "a text split by an advertisement": (
        '</article><div class="advert">Advertisement</div><article>',
        f"{PARAGRAPHS[1]}\n\n{PARAGRAPHS[2]}",
    ),
}


@pytest.mark.parametrize(("html", "markdown"), PLAIN.values(), ids=PLAIN)
def test_parts_of_an_article_come_through(html, markdown):
    assert markdown in extract_markdown(article(html), URL)
