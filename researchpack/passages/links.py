"""The links in a page's Markdown, and links that open a page at a passage."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, quote, urldefrag, urlencode, urljoin, urlsplit

from researchpack.passages.cut import Passage
from researchpack.text.markdown import LINK, urls_in, without_targets
from researchpack.text.size import byte_size
from researchpack.text.words import words

# Browsers look for text as they show it, so only a stretch without markup can be found.
_MARKUP = re.compile(r"[\n*_`|\\<>#~\[\]]|^[ \t]*(?:[-+]|\d+\.) ", re.M)
_ANCHOR_WORDS, _ANCHOR_CHARS, _ANCHOR_MIN_BYTES = 5, 60, 12


def links_named(names: Iterable[str], markdown: str, page_url: str) -> list[str | None]:
    """For each link text or URL, the address that the page gives; None if it has no such link."""
    by_text: dict[str, str] = {}
    for image, text, target in LINK.findall(markdown):
        if text and not image and (url := _web_address(page_url, target)):
            by_text.setdefault(" ".join(words(text)), url)
    by_url = {url.rstrip("/"): url for url in (*urls_in(markdown), *by_text.values())}
    return [by_url.get(name.rstrip("/")) or by_text.get(" ".join(words(name))) for name in names]


def link_to(passage: Passage, url: str, page_format: str) -> str | None:
    """An address that opens at the passage: a PDF's page, a video's moment or a text fragment."""
    if passage.kind == "byline":
        return None
    url = urldefrag(url).url
    parts = urlsplit(url)
    if page_format == "pdf":
        return f"{url}#page={passage.page}" if passage.page else None
    if passage.timestamp and f".{parts.hostname}".endswith((".youtube.com", ".youtu.be")):
        units = reversed(passage.timestamp.split(":"))
        seconds = sum(int(count) * 60**power for power, count in enumerate(units))
        query = [(name, value) for name, value in parse_qsl(parts.query) if name != "t"]
        return parts._replace(query=urlencode([*query, ("t", f"{seconds}s")])).geturl()
    if page_format in ("html", "markdown") and (anchor := _anchor(passage)):
        return f"{url}#:~:text={quote(anchor, safe='', errors='replace').replace('-', '%2D')}"
    return None


def _anchor(passage: Passage) -> str | None:
    lines = passage.text.split("\n")
    if lines[0].startswith(("```", "~~~")) or (passage.author and lines[0].startswith("- **")):
        lines = lines[1:]  # the opening of code, or the line about the comment's author
    for stretch in _MARKUP.split(without_targets("\n".join(lines))):
        # A fragment must end where a word does, which in Chinese is known only at punctuation.
        anchor = re.split(
            "[，。、；：！？]", " ".join(stretch.lstrip(" :;,.)").split()[:_ANCHOR_WORDS])
        )[0]
        is_telling = byte_size(anchor) >= _ANCHOR_MIN_BYTES and words(anchor)
        if is_telling and len(anchor) <= _ANCHOR_CHARS:
            return anchor
    return None


def _web_address(page_url: str, target: str) -> str | None:
    try:
        url = urljoin(page_url, target)
    except ValueError:
        return None
    return url if url.lower().startswith(("http://", "https://")) else None
