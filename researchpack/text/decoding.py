"""Bytes as text."""

from w3lib.encoding import html_to_unicode

from researchpack.text.urls import host_of

# With no country to go by, the detector reads a lone £ as Polish Ł, and for a Western country it
# garbles all Polish. For a Baltic one it favours neither, and the text decides.
_NEUTRAL_SITE = "https://example.lt/"


def decode(body: bytes, content_type: str = "", url: str = "") -> str:
    """As a browser does it. A guess leans towards the site's country, if it has one."""
    has_country = len(ending := host_of(url).rpartition(".")[2]) == 2 and ending.isalpha()
    hint = url if has_country or ending.startswith("xn--") else _NEUTRAL_SITE
    return html_to_unicode(content_type, body, url=hint)[1]
