"""An article's table or formula may be only a picture."""

import pytest

from researchpack.read.documents.jats import read_jats


@pytest.mark.parametrize(
    ("body", "is_named"),
    [
        ("<table-wrap><label>Table 1</label><graphic/></table-wrap>", True),
        ("<p>So <inline-formula><inline-graphic/></inline-formula> holds.</p>", True),
        ("<table-wrap><graphic/><table><tr><td>4</td></tr></table></table-wrap>", False),
    ],
)
def test_a_picture_is_named_where_no_text_stands_for_it(body, is_named):
    text = read_jats(f"<article><body>{body}</body></article>", "https://a.org/").text
    assert ("a picture, which is not shown" in text) is is_named
