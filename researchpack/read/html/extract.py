"""From HTML to a document: parse, lay out, choose the main content, write it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from researchpack.read.html.embedded import embedded_html
from researchpack.read.html.layout import MAX_DEPTH, Layout, drop_menus, lay_out, parse
from researchpack.read.html.markdown import absolute, plain_html, to_markdown
from researchpack.read.html.metadata import Metadata, read_metadata
from researchpack.read.html.model import Model, load_model
from researchpack.read.html.outline import Outline
from researchpack.read.html.selection import select
from researchpack.read.types import Document
from researchpack.text.size import text_size

_SHELL_SIZE = 300  # with less text than this, a page may be waiting for its script
_EMBEDDED = "The page shows little without its script; text from its embedded data was added."
_FLATTENED = (
    f"Markup nested over {MAX_DEPTH} levels deep was cut; its text is kept without formatting."
)


@dataclass(frozen=True)
class ParsedPage:
    metadata: Metadata
    layout: Layout
    base_url: str
    flattened: bool


def extract_document(html: str, url: str, *, model: Model | None = None) -> Document:
    """A page's main content, with the title, author and date that it states."""
    with _collector_paused():
        page = read_page(html, url)
        metadata = page.metadata
        notes: tuple[str, ...] = (_FLATTENED,) if page.flattened else ()
        content = plain_html(page.layout, _main_content(page, model), page.base_url)
        del page  # so that its memory is free for the converter
    text = to_markdown(content)
    if text_size(text[:_SHELL_SIZE]) < _SHELL_SIZE and (html := embedded_html(metadata.items)):
        embedded = fragment_to_markdown(html, url)
        if len(embedded) > 2 * len(text):
            text, notes = f"{text}\n\n{embedded}".lstrip(), (*notes, _EMBEDDED)
    return Document(
        text,
        format="html",
        title=metadata.title,
        author=metadata.author,
        published=metadata.published,
        notes=notes,
    )


def extract_markdown(html: str, url: str) -> str:
    """A page's main content as Markdown. `url` makes its links absolute."""
    return extract_document(html, url).text


def fragment_to_markdown(html: str, url: str) -> str:
    """All the visible content of a fragment, such as one comment or a feed's entry."""
    layout = lay_out(parse(html)[0])
    return to_markdown(plain_html(layout, [True] * len(layout.blocks), url.strip()))


def read_page(html: str, url: str) -> ParsedPage:
    tree, flattened = parse(html)
    metadata = read_metadata(tree, url.strip()[:500])
    base = next((href for base in tree.tags("base") if (href := base.attrs.get("href"))), "")
    drop_menus(tree)
    layout = lay_out(tree)
    return ParsedPage(metadata, layout, absolute(base, url.strip()), flattened or layout.flattened)


def _main_content(page: ParsedPage, model: Model | None) -> list[bool]:
    if not page.layout.blocks:
        return []
    outline = Outline(page.layout)
    return select(outline, (model or load_model()).chances(outline, page.metadata), page.metadata)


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
