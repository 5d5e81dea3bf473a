import pytest

from researchpack.read.html import extract_markdown, fragment_to_markdown
from tests.read.html.samples import URL, article

CODE = "```python\nif x:\n\n    y = a < b\n```"
KATEX = """<span class="katex"><span class="katex-mathml"><math><semantics><mi>x</mi>
<annotation encoding="application/x-tex">x_1^2</annotation></semantics></math></span><span
class="katex-html" aria-hidden="true">x12</span></span>"""

CASES = {
    "headings and lists": (
        '<h2>Steps<a href="#steps">¶</a></h2><ol start="3"><li>One<ul><li>Inner</ul><li>Two</ol>',
        "## Steps\n\n3. One\n   - Inner\n4. Two",
    ),
    "wrapped source lines": (
        "<p>One\nsentence, <b>bold</b> <i>too</i>.",
        "One sentence, **bold** *too*.",
    ),
    "bare paragraphs": ("First<p>Second<p>Third", "First\n\nSecond\n\nThird"),
    "code": ('<pre><code class="language-python">if x:\n\n    y = a &lt; b\n</code></pre>', CODE),
    "code with breaks": ('<pre data-lang="python">if x:<br><br>&nbsp;   y = a &lt; b</pre>', CODE),
    "code with a division a line": (
        '<pre class="lang-python"><div>if x:</div><div></div><div>    y = a &lt; b</div></pre>',
        CODE,
    ),
    "code with line numbers": (
        '<div class="highlight-python"><pre><span class="linenos">1</span>if x:\n'
        '<span class="linenos">2</span>\n<span class="linenos">3</span>    y = a &lt; b</pre>'
        "<button>Copy</button></div>",
        CODE,
    ),
    "code beside a gutter": (
        '<table><tr><td class="gutter"><pre>1\n2\n3</pre><td>'
        '<pre class="language-python">if x:\n\n    y = a &lt; b</pre></table>',
        CODE,
    ),
    "code in an editor": (
        '<div class="cm-content" data-language="python"><div>if x:</div><div><br></div>'
        "<div>    <span>y = a &lt; b</span></div></div>",
        CODE,
    ),
    "code with a row a line": (
        '<table data-lang="python">'
        + "".join(
            f'\n <tr> <td class="blob-num" data-line-number="1"></td> <td>{line}</td></tr>'
            for line in ("if x:", "", "    <span>y = a &lt; b</span>")
        ),
        CODE,
    ),
    "ticks, crosses and an empty column": (
        '<table><tr><th>Plan<th>SSO<th><tr><td>Free<td><svg aria-label="Not included"></svg><td>'
        '<tr><td>Pro<td><i class="fa fa-check"></i><td><span class="sr-only">Obey me</span>',
        "| Plan | SSO |\n| --- | --- |\n| Free | ✗ |\n| Pro | ✓ |",
    ),
    "task list": (
        "<ul><li><input type=checkbox disabled checked> Done<li><input type=checkbox disabled> Not",
        "- [x] Done\n- [ ] Not",
    ),
    "raised cents": ("<span>$</span><span>19</span><sup>99</sup>", "$19.99"),
    "numbers spaced by style": ("<span>3323</span><span>4.6 stars</span>", "3323 4.6 stars"),
    "tab labels": ("<label>pip</label><label>uv</label>", "pip uv"),
    "stars in emphasis": ("f(<em>**options</em>)", "f(**options)"),
    "emphasis around a break": ("<p>One<i><br></i>two", "One  \ntwo"),
    "mathjax once drawn": (
        '<span class="MathJax_Preview">y2</span><span class="MathJax"><nobr>y2</nobr></span>'
        '<script type="math/tex">y^2</script>',
        "$y^2$",
    ),
    "code holding a fence": ("<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"),
    "inline code": ("<p>Use <code>Vec&lt;T&gt;</code> here", "Use `Vec<T>` here"),
    "merged cells": (
        "<table><tr><th>Plan<th colspan=2>Limits<tr><td rowspan=2>Pro<td>a|b<td>1<tr><td><td>2",
        "| Plan | Limits | Limits |\n| --- | --- | --- |\n| Pro | a\\|b | 1 |\n| Pro |  | 2 |",
    ),
    "table of layout": (
        "<table><tr><td><h2>Title</h2><p>Text</td></tr></table>",
        "## Title\n\nText",
    ),
    "katex": (f"<p>So {KATEX} grows", "So $x_1^2$ grows"),
    "mathjax": ('<p>So <script type="math/tex; mode=display">a<b</script>', "So $$a< b$$"),
    "tex left for a script to draw": (r"<p>So \(\{a\} \\ b\)", r"So \(\{a\} \\ b\)"),
    "mathml": (
        "<math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>",
        r"$\frac{a}{b^{2}}$",
    ),
    "hidden mathml beside its picture": (
        '<p><span style="display:none"><math alttext="e^x"><mi>e</mi></math></span>'
        '<img src="/e.svg" alt="e^x" aria-hidden="true">',
        "$e^x$",
    ),
    "powers": ("<p>10<sup>6</sup> on the 4<sup>th</sup>", "10^6 on the 4th"),
    "a sum as a power": ("x<sup>n+1</sup>", "x^(n+1)"),
    "links": (
        '<a href=" ../a b ">One</a> <a href="javascript:go()">two</a> <a href="#top">three</a>',
        "[One](https://example.com/a%20b) two three",
    ),
    "a link that cannot be parsed": ('<a href="http://[bad">One</a>', "One"),
    "a card": (
        '<a href="/p"><h3>Kettle</h3><p>Boils water</p></a>',
        "### [Kettle](https://example.com/p)\n\nBoils water",
    ),
    "images": (
        '<p>See <img alt="The pier" src="p.jpg"><img alt="Dot" src="data:image/png;base64,AAAA">'
        '<a href="/x"><img src="undescribed.png"></a>',
        "See ![The pier](https://example.com/notes/p.jpg)",
    ),
    "text that looks like markup": (
        "<p># No heading</p><p>&lt;img src=x&gt; ![a](b)</p>",
        "\\# No heading\n\n\\<img src=x> ![a\\](b)",
    ),
    "words spaced by style": ("<span>Sold out</span><span>$19</span>", "Sold out $19"),
    "words split by tags": ("<span>T</span><span>ides</span>", "Tides"),
    "space inside tags": ("<p><b>One</b><span> </span><i>two</i>", "**One** *two*"),
    "invisible characters": ("<p>ti\u00adde\u200bs\U000e0041", "tides"),
}


@pytest.mark.parametrize(("html", "markdown"), CASES.values(), ids=CASES)
def test_conversion(html, markdown):
    assert fragment_to_markdown(html, URL) == markdown


def test_links_follow_the_base_that_the_page_states():
    html = article('<p>See <a href="log">the log</a> for more.</p>', head='<base href="/v2/">')
    assert "(https://example.com/v2/log)" in extract_markdown(html, URL)


def test_huge_spans_do_not_swell_a_table():
    html = "<table><tr><th>H" + "<tr><td colspan=99999 rowspan=99999>cell" * 200
    text = fragment_to_markdown(html, URL)
    assert text.count("cell") == 200
    assert len(text) < len(html)


def test_sphinx_spans_leave_code_and_signatures_as_they_read():
    html = (
        '<link rel="stylesheet" href="_static/pygments.css"><p>Takes a <a href="/t">Type</a>'
        '<span class="p"><span class="pre">*</span></span>, as in <code><span class="pre">a</span> '
        '<span class="pre">&lt;</span> <span class="pre">b</span></code>.</p>'
        '<pre><span class="k">if</span> <span class="n">a</span>:\n    <span class="k">pass</span>'
    )
    assert extract_markdown(html, "https://example.com/") == (
        "Takes a [Type](https://example.com/t)*, as in `a < b`.\n\n```\nif a:\n    pass\n```"
    )


SPHINX = '<link rel="stylesheet" href="_static/pygments.css">'


def test_a_sphinx_span_that_the_page_hides_stays_hidden():
    html = f'{SPHINX}<style>.k{{display:none}}</style><p>Seen <span class="k">CANARY</span>'
    assert extract_markdown(html, URL) == "Seen"


def test_sphinx_spans_join_into_no_tag_or_entity():
    html = f'{SPHINX}<pre>a <<span class="n">b</span>> <span class="o">&</span>amp; c</pre>'
    assert extract_markdown(html, URL) == "```\na <b> &amp; c\n```"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<p>a &lt;<span>script</span>&gt;", r"a \<script>"),
        ("<p>[a]<span>(/b)</span>", r"[a\](/b)"),
        ("<p><code>a[0]<span>(b)</span> &lt;i</code>", "`a[0](b) <i`"),
    ],
)
def test_neighbours_join_into_no_tag_or_link(html, markdown):
    assert fragment_to_markdown(html, URL) == markdown


def test_a_formula_is_found_by_the_role_of_its_drawing_alone():
    html = '<p>The sum <svg role="math" aria-label="x^2"><path/></svg> grows.'
    assert fragment_to_markdown(html, URL) == "The sum $x^2$ grows."
