import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from researchpack.text.authored import authored

PIECES = [
    *("\n", "\n\n", "\r", "  ", "    ", "a", "`", "```", "~~~", "\\", "|", "- ", "> ", "# ", "---"),
    *("===", "<!--", "<script>", "<img\nsrc=x>", "![i](http://x/)", "[1]: http://x/", "[1\n]: x"),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_entry_swallows_or_forges_the_rest_of_a_report(text):
    html = MarkdownIt().enable("table").render(f"{authored(text)}\n\n## Sources\n\nIt is so [1].")
    assert html.endswith("<h2>Sources</h2>\n<p>It is so [1].</p>\n")
    assert re.findall(r"<(h1|h2|img|script|!--)", html) == ["h2"]


@pytest.mark.parametrize(
    "text",
    [
        "Use `List<T>` if a < b, as [the docs](https://a.example/) and <https://b.example> say.",
        "```html\n# not a heading\n<b>![x](y)</b>\n```",
        "- one\n  - two\n\n| a | b |\n|---|--:|\n| `x` | *y* |",
    ],
)
def test_ordinary_markdown_is_left_as_written(text):
    assert authored(text) == text
