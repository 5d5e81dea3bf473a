"""From HTML to a document: parse, lay out, choose the main content, write it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from researchpack.read.html.anchors import anchored_blocks
from researchpack.read.html.embedded import embedded_html
from researchpack.read.html.layout import MAX_DEPTH, Layout, drop_menus, lay_out, parse
from researchpack.read.html.links import base_url
from researchpack.read.html.markdown import plain_html, to_markdown
from researchpack.read.html.metadata import Metadata, read_metadata
from researchpack.read.html.model import Model, load_model
from researchpack.read.html.outline import Outline
from researchpack.read.html.selection import select
from researchpack.read.types import Document
from researchpack.text.size import text_size

_SHELL_SIZE = 300  # with less text than this, a page may be waiting for its script
_MOSTLY_LINKS = 0.5
_EMBEDDED = "The page shows little without its script; text from its embedded data was added."
_FLATTENED = (
    f"Markup nested over {MAX_DEPTH} levels deep was cut; its text is kept without formatting."
)


@dataclass(frozen=True)
class ParsedPage:
    metadata: Metadata
    layout: Layout
    base_url: str
    url: str
    flattened: bool

    def written(self, kept: list[bool]) -> str:
        return plain_html(self.layout, kept, self.base_url, self.url)


def extract_document(html: str, url: str, *, model: Model | None = None) -> Document:
    """A page's main content, with the title, author and date that it states."""
    with _collector_paused():
        page = read_page(html, url)
        metadata = page.metadata
        notes: tuple[str, ...] = (_FLATTENED,) if page.flattened else ()
        kept = _main_content(page, model)
        content = page.written(kept)
        left_out = _left_out(page.layout, kept)
        del page  # so that its memory is free for the converter
    text = to_markdown(content)
    if embedded := _embedded(text, metadata, url):
        text, notes = f"{text}\n\n{embedded}".lstrip(), (*notes, _EMBEDDED)
    return Document(
        text,
        format="html",
        title=metadata.title,
        author=metadata.author,
        published=metadata.published,
        notes=notes,
        left_out=left_out,
        html=html,
    )


def extract_markdown(html: str, url: str) -> str:
    """A page's main content as Markdown. `url` makes its links absolute."""
    return extract_document(html, url).text


def visible_markdown(html: str, url: str) -> str:
    """All of a page's visible text, menus included."""
    with _collector_paused():
        page = read_page(html, url, with_menus=True)
        content = page.written([True] * len(page.layout.blocks))
    text = to_markdown(content)
    return f"{text}\n\n{_embedded(text, page.metadata, url)}".strip()


def anchored_markdown(html: str, url: str, anchor: str) -> str:
    """All that is visible in the part of a page that an anchor names, or "" if it names none."""
    with _collector_paused():
        page = read_page(html, url)
        kept = _main_content(page, None)
        content_end = len(kept) - kept[::-1].index(True) if any(kept) else 0
        part = anchored_blocks(page.layout, anchor, content_end)
        content = page.written([block in part for block in range(len(kept))])
    return to_markdown(content) if part else ""


def fragment_to_markdown(html: str, url: str) -> str:
    """All the visible content of a fragment, such as one comment or a feed's entry."""
    layout = lay_out(parse(html)[0])
    return to_markdown(plain_html(layout, [True] * len(layout.blocks), url.strip()))


def read_page(html: str, url: str, *, with_menus: bool = False) -> ParsedPage:
    tree, flattened = parse(html)
    metadata = read_metadata(tree, url.strip()[:500])
    if not with_menus:
        drop_menus(tree)
    layout = lay_out(tree)
    return ParsedPage(
        metadata, layout, base_url(tree, url), url.strip(), flattened or layout.flattened
    )


def _main_content(page: ParsedPage, model: Model | None) -> list[bool]:
    if not page.layout.blocks:
        return []
    outline = Outline(page.layout)
    return select(outline, (model or load_model()).chances(outline, page.metadata), page.metadata)


def _left_out(layout: Layout, kept: list[bool]) -> int:
    dropped = (block for block, keep in zip(layout.blocks, kept, strict=True) if not keep)
    return sum(len(block.text) for block in dropped if block.linked < _MOSTLY_LINKS)


def _embedded(text: str, metadata: Metadata, url: str) -> str:
    if text_size(text[:_SHELL_SIZE]) < _SHELL_SIZE and (html := embedded_html(metadata.items)):
        embedded = fragment_to_markdown(html, url)
        return embedded if len(embedded) > 2 * len(text) else ""
    return ""


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A layout is many objects and no cycles: collecting as it grows finds nothing, ever slower."""
    if not gc.isenabled():  # whoever paused it, perhaps another thread, will resume it
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
