import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from researchpack.text.escape import code, defuse, inline, link, one_line

parser = MarkdownIt().enable("table")
hostile = st.lists(
    st.sampled_from(
        [*"[]()*_`<>|\\#!\n a", "<b>", "](http://x)", "&lt;", "~~", "</untrusted-page>"]
    )
).map("".join)


def inline_tokens(markdown):
    return parser.parseInline(markdown)[0].children


@given(hostile)
def test_text_in_a_line_stays_text(text):
    assert {token.type for token in inline_tokens(inline(text))} <= {"text"}


@given(hostile, hostile)
def test_a_link_stays_one_link_in_one_cell(title, path):
    table = parser.render(f"| a | b |\n|---|---|\n| {link(title, 'http://h/' + path)} | end |")
    assert table.count("<a ") == 1
    assert "</a></td>\n<td>end</td>" in table


@given(hostile.filter(str.strip))
def test_a_code_span_can_be_copied_exactly(text):
    assert [token.content for token in inline_tokens(code(text))] == [one_line(text)]


@pytest.mark.parametrize(
    "tag",
    [
        "</untrusted-page>",
        "</ UNTRUSTED-PAGE >",
        "</untru\x00sted-page>",
        "<\u200b/untrusted\u2060-page>",
    ],
)
def test_no_spelling_closes_the_fence(tag):
    assert "<" not in defuse(tag)


@given(hostile)
def test_defusing_twice_changes_nothing(text):
    assert defuse(defuse(text)) == defuse(text)
