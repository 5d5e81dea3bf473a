"""What was kept in part is completed."""

import pytest

from researchpack.read.html.attached import keep_attached
from researchpack.read.html.extract import read_page
from tests.read.html.samples import PARAGRAPHS, URL

PART = f'<div class="part"><h2>Care</h2><p>{PARAGRAPHS[0]}</p></div>'


@pytest.mark.parametrize(
    ("html", "before", "after"),
    [
        ('<ul><li>4 cups of <a href="/f">flour</a><li>Salt<li>Water</ul>', "-++", "+++"),
        ('<ul><li><a href="/shop">Shop</a><li>Salt<li>Water</ul>', "-++", "-++"),
        ('<table><tr><td>Sets<td><a href="/t">title</a></table>', "+-", "++"),
        (f"<section>{PART}{PART}</section>", "++--", "++++"),
        (f"<section>{PART}{PART.replace('part', 'promo')}</section>", "++--", "++--"),
    ],
)
def test_gaps_are_filled(html, before, after):
    kept = [mark == "+" for mark in before]
    keep_attached(read_page(html, URL).layout, kept)
    assert kept == [mark == "+" for mark in after]
