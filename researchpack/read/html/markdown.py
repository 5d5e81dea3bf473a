"""Convert plain HTML to Markdown, and escape text so that the converter cannot misread it."""

import re
from html import escape

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

from researchpack.read.html.walk import MAX_DEPTH
from researchpack.text.words import INVISIBLE

_OPTIONS = ConversionOptions(
    bullets="-",
    compact_tables=True,
    extract_metadata=False,
    max_depth=MAX_DEPTH + 10,
    preprocessing=PreprocessingOptions(enabled=False),
)
# Page text that Markdown would read as a tag, a link or an image.
_LIVE_TEXT = re.compile(r"<(?=[A-Za-z/!?])|\](?=\()")
# The same where neighbours form it only once they are joined.
_JOINED = (
    re.compile("&lt;(?<!\ufdd0&lt;)(?=[A-Za-z/!?])"),
    re.compile("\\](?<!\ufdd0\\])(?=\\()"),
)
_TEX = re.compile(r"\$\$|\\[(\[]|\\begin\{|\$[^$\\]{0,80}+\\[^$]{0,200}+\$|\$\\")
_BACKSLASH = "\ufdd0"  # a non-character, to carry a backslash that the converter must not double
STOP = "\ufdd1"  # another, for a full stop that it must not escape
_TAG_CHARACTERS = re.compile("[\U000e0000-\U000e007f]")


def to_markdown(html: str) -> str:
    if not html.isascii():
        for mark in INVISIBLE:
            html = html.replace(mark, "")
        if b"\xf3" in html.encode(errors="ignore"):  # how each of these begins
            html = _TAG_CHARACTERS.sub("", html)
    for live in _JOINED:
        html = _escape_joined(html, live)
    markdown = convert(f"<div>{html}</div>", _OPTIONS).content or ""
    return markdown.replace(_BACKSLASH, "\\").replace(STOP, ".").strip()


def _escape_joined(html: str, live: re.Pattern[str]) -> str:
    def escaped(run: re.Match[str]) -> str:
        is_text = not run[0].endswith(">")  # and not code or an attribute
        return live.sub(rf"{_BACKSLASH}\g<0>", run[0]) if is_text else run[0]

    return re.sub(f"{live.pattern}[^<>]*+(?:</code>|>)?", escaped, html)


def escape_text(text: str) -> str:
    text = text.replace(_BACKSLASH, "")
    if "\\" in text and _TEX.search(text):
        return escape_tex(text)
    if "<" in text or "](" in text:
        text = _LIVE_TEXT.sub(rf"{_BACKSLASH}\g<0>", text.replace("\\", 2 * _BACKSLASH))
    text = text.replace("\n", " ").replace("\t", " ")
    return escape(text, quote=False) if "&" in text or "<" in text or ">" in text else text


def escape_tex(source: str) -> str:
    """Escapes would change a formula, but spaces do not."""
    source = _LIVE_TEXT.sub(r"\g<0> ", source.replace("\n", " "))
    return escape(source.replace("\\|", "\\Vert ").replace("\\", _BACKSLASH), quote=False)
