"""HTML to Markdown: pure, synchronous and thread-safe, and no HTML makes it raise."""

from researchpack.read.html.extract import (
    anchored_markdown,
    extract_document,
    extract_markdown,
    fragment_to_markdown,
    visible_markdown,
)
from researchpack.read.html.links import html_links

__all__ = [
    "anchored_markdown",
    "extract_document",
    "extract_markdown",
    "fragment_to_markdown",
    "html_links",
    "visible_markdown",
]
