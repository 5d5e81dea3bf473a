import pytest

from researchpack.passages.cut import cut_passages
from researchpack.passages.links import link_to, links_named

URL = "https://a.example/doc?id=1"
VIDEO = "https://www.youtube.com/watch?v=abc"


@pytest.mark.parametrize(
    ("text", "url", "page_format", "link"),
    [
        ("[page 3]\nThe cap.", f"{URL}#old", "pdf", f"{URL}#page=3"),
        ("[1:02:03] The cap.", f"{VIDEO}&t=5", "markdown", f"{VIDEO}&t=3723s"),
        (
            "**A** well-known cap, of 40 seats.",
            URL,
            "html",
            f"{URL}#:~:text=well%2Dknown%20cap%2C%20of%2040%20seats.",
        ),
        (
            "- **u/ann** _(+1)_\n  It broke for me too",
            URL,
            "markdown",
            f"{URL}#:~:text=It%20broke%20for%20me%20too",
        ),
        ("The cap is 40 seats.", URL, "docx", None),
    ],
)
def test_a_link_opens_at_the_passage(text, url, page_format, link):
    assert link_to(cut_passages(text)[0], url, page_format) == link


def test_only_the_pages_own_web_links_can_be_named():
    page = "[Price list](/prices), [run](javascript:go()), https://b.example/x_(y) and more."
    names = ["[price list]", "https://b.example/x_(y)", "https://b.example/x", "run"]
    assert links_named(names, page, URL) == [
        "https://a.example/prices",
        "https://b.example/x_(y)",
        None,
        None,
    ]
