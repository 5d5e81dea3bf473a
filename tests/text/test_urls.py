import pytest

from researchpack.text.urls import clean_url, without_password
from researchpack.tools.raw_scrape_links import RawScrapeLinks

A, B = "https://example.org/a", "https://example.org/b"


@pytest.mark.parametrize(
    "typed",
    [f" {A}\n", f"<{A}>", f"“{A}”", f"`{A}`", f"[t]({A})", f"{A}\u200e", "Example.ORG/a"],
)
def test_a_url_means_the_same_however_it_is_typed(typed):
    assert clean_url(typed) == A


@pytest.mark.parametrize(
    "sent", [f"{A}\n{B}", f"{A}, {B}", f"{A},{B}", f"{A} {B}", str([A, B]), [f"{A}\r\n{B}"]]
)
def test_several_urls_in_one_string_are_several(sent):
    assert RawScrapeLinks.parse({"urls": sent}).urls == [A, B]


@pytest.mark.parametrize("url", [f"https://web.archive.org/web/2020/{A}", f"{A}?from=x,{B}"])
def test_a_url_inside_a_url_is_one(url):
    assert RawScrapeLinks.parse({"urls": url}).urls == [url]


@pytest.mark.parametrize(
    "url", ["https://me:s3cret@h/x", "https://me:s3/cret@h/x", "me:s3cret@h/x"]
)
def test_a_password_is_hidden_even_in_a_malformed_url(url):
    assert "s3" not in without_password(url)
