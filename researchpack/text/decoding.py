"""Bytes as text."""

import warnings

from w3lib.encoding import html_to_unicode

# w3lib would rather use its own detector, which reads £ as Ł. Its version is capped for this.
warnings.filterwarnings("ignore", ".*auto_detect_fun", DeprecationWarning, __name__)


def decode(body: bytes, content_type: str = "") -> str:
    """By its byte-order mark, its header or its markup, as in a browser, or else by chardet."""
    return html_to_unicode(content_type, body, auto_detect_fun=_detect)[1]


def _detect(body: bytes) -> str | None:
    from chardet import EncodingEra, detect

    eras = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO
    found = detect(body, encoding_era=eras, max_bytes=len(body) + 1, compat_names=False)
    return found["encoding"]
