import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from researchpack.read.html import extract_document, fragment_to_markdown
from researchpack.read.html.tree import parse
from researchpack.read.html.walk import MAX_DEPTH
from tests.read.html.samples import URL

TAGS = """a b base blockquote body br button caption code div font form frameset h1 h2 html img
input li math meta mfrac mroot nav noscript ol option p plaintext pre rt script select span style
sup svg table td template th time title tr ul x-y"""
ATTRIBUTES = """alt aria-controls aria-expanded aria-hidden class colspan content
data-line-number hidden href id itemprop itemtype name role rowspan src start style type width"""
VALUES = ["", "0", "-1", "²", "9" * 30, "//[", "#", "display:none", "math/tex", "line", "author"]
VALUES += ["datePublished", "application/ld+json", "navigation", "false", "S:0"]

tags = st.sampled_from(TAGS.split())
attributes = st.builds(
    '{}="{}"'.format, st.sampled_from(ATTRIBUTES.split()), st.sampled_from(VALUES)
)
pieces = st.one_of(
    st.builds("<{} {}>".format, tags, attributes | st.sampled_from(ATTRIBUTES.split())),
    tags.map("<{}>".format),
    tags.map("</{}>".format),
    st.text(st.characters(exclude_categories=()), max_size=8),
    st.sampled_from(
        ["<!--", "<?x>", "<![CDATA[", "&#0;", "&#xD800;", "\ud800", "\0", "字", "{", " "]
    ),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(pieces, max_size=40).map("".join), st.sampled_from([URL, "", "http://[", "\ud800"]))
def test_no_html_raises(html, url):
    document = extract_document(html, url)
    everything = f"{document.text}{document.title}{fragment_to_markdown(html, url)}"
    assert everything.encode().decode() == everything


@pytest.mark.parametrize(
    "opening",
    ["<div>", "<b>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<math>", "<pre>", "<x-y>"],
)
@pytest.mark.parametrize("depth", [MAX_DEPTH + 50, 12_000])
def test_past_the_nesting_limit_text_is_kept_and_the_cut_is_noted(opening, depth):
    document = extract_document(opening * depth + "The deepest words.", URL)
    assert "The deepest words." in document.text
    assert str(MAX_DEPTH) in document.notes[0]


def test_nesting_within_the_limit_keeps_its_formatting():
    document = extract_document("<div>" * (MAX_DEPTH - 1) + "<h2>Deep</h2>", URL)
    assert (document.text, document.notes) == ("## Deep", ())


@pytest.mark.parametrize(
    "part", ["<p><b id={}>x</p>", "<div><i id={}>x</div>", "<span><div></span>"]
)
def test_misnested_tags_neither_multiply_nor_pile_up(part):
    tree, _ = parse("".join(part.format(n) for n in range(4000)))
    assert len(tree.css("*")) < 3 * 4000
    assert not tree.css("div " * 10)


def test_omitted_end_tags_are_not_taken_for_nesting():
    html = "<table>" + "<tr><td><font>a<td><p>b" * 3000 + "</table><ul>" + "<li>c" * 3000
    tree, flattened = parse(html)
    assert (len(tree.css("td")), len(tree.css("li")), flattened) == (6000, 3000, False)


def test_a_tag_with_endless_attributes_keeps_its_text():
    tree, _ = parse(f"<p {' '.join(f'a{n}=1' for n in range(20_000))}>Text")
    assert (tree.css_first("p").attributes, tree.body.text()) == ({}, "Text")
