import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from researchpack.text.escape import code, defuse, href, inline, link, one_line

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
    expected = one_line(text).replace("</untrusted", "&lt;/untrusted")
    assert [token.content for token in inline_tokens(code(text))] == [expected]


@pytest.mark.parametrize(
    "tag",
    [
        "</untrusted-page>",
        "</ UNTRUSTED-PAGE >",
        "</untru\x00sted-page>",
        "<\u200b/untrusted\u2060-page>",
        "</untrusted\u2066-page>",
        "</un" + "\u200b" * 30 + "trus\ufe0fted-page>",
        "<" + " " * 30 + "\u3164/untrusted-page>",
    ],
)
@pytest.mark.parametrize("escape", [defuse, inline, code, href])
def test_no_spelling_closes_the_fence(escape, tag):
    assert "<" not in escape(tag)


@pytest.mark.parametrize("escape", [defuse, inline, code, href])
def test_nothing_steers_the_terminal_or_reorders_a_line(escape):
    marks = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ud800"
    controls = "".join(map(chr, [*range(0x20), *range(0x7F, 0xA0)]))
    assert re.sub("[\n\t]", "", escape(f"a{controls}{marks}b")).isprintable()


@pytest.mark.parametrize("start", ["\r", "\r\n", "\x85", "\u2028", "\f", "\n\u200b", "\n\u2066 "])
def test_no_kind_of_line_starts_another_sources_block(start):
    assert defuse(f"a{start}## https://b.example/").endswith("\\## https://b.example/")


def test_joiners_that_scripts_and_emoji_need_stay():
    text = "می\u200cخواهم 👩\u200d🔬 ❤\ufe0f"
    assert defuse(text) == text


def test_an_endless_address_is_cut_and_says_so():
    assert len(link("", "https://a.example/" + "x" * 44_000)) < 400
    assert href("https://a.example/" + "<" * 900).endswith("…")


@given(hostile)
def test_defusing_twice_changes_nothing(text):
    assert defuse(defuse(text)) == defuse(text)
