"""From HTML to a document: parse, lay out, choose the main content, write it."""

from dataclasses import dataclass
from itertools import compress

from researchpack.read.html.anchors import anchored_blocks
from researchpack.read.html.attached import keep_attached
from researchpack.read.html.embedded import article_body, embedded_html
from researchpack.read.html.frames import frames, inline_frames
from researchpack.read.html.layout import HEADINGS, Layout
from researchpack.read.html.links import base_url, tree_links
from researchpack.read.html.markdown import to_markdown
from researchpack.read.html.metadata import Metadata, read_metadata
from researchpack.read.html.model import Model
from researchpack.read.html.offers import unshown_price
from researchpack.read.html.paging import next_page
from researchpack.read.html.payload import has_unread_prose, payload_html
from researchpack.read.html.selection import main_content
from researchpack.read.html.tabs import label_tabs
from researchpack.read.html.teaser import is_teaser
from researchpack.read.html.tree import assemble, drop_menus
from researchpack.read.html.walk import MAX_DEPTH, lay_out
from researchpack.read.html.writer import plain_html
from researchpack.read.types import Document, PageLink, Sign
from researchpack.text.escape import blocks, link
from researchpack.text.markdown import without_links, without_targets
from researchpack.text.size import text_size

_SHELL_SIZE = 300  # with less text than this, a page may be waiting for its script
_SHORT_SIZE = 2000  # and with less than this, its body may be elsewhere
_SENTENCE_SIZE = 60
_MOST_COMPARED = 500
_MOST_HEADLINES = 5
_MOSTLY_LINKS = 0.5
_LABEL_SIZE = 40
_EMBEDDED = "The page shows little without its script; text from its embedded data was added."
_PRICED = "The price at the end is from the page's embedded data; its text does not show it."
_UNREAD = "Most of the page's text seems to be in its script's data, which needs a browser."
_TEASER = "This seems to be only the start of the article: the rest is behind a paywall or login."
_FRAMED = "Some content is in a frame. To get it, read the Frame link at the end of the text."
_CONTINUED = "This is one of several pages. Read on from the Next page link at the end of the text."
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
    next_page: str
    links: tuple[PageLink, ...]  # if asked for

    def written(self, kept: list[bool]) -> str:
        return plain_html(self.layout, kept, self.base_url, self.url)


def extract_document(
    html: str, url: str, *, model: Model | None = None, with_links: bool = False
) -> Document:
    """A page's main content, with the title, author and date that it states."""
    return _document(html, url, model, with_links=with_links)


def extract_markdown(html: str, url: str) -> str:
    """A page's main content as Markdown. `url` makes its links absolute."""
    return extract_document(html, url).text


def visible_markdown(html: str, url: str) -> str:
    """All of a page's visible text, menus included."""
    return _document(html, url, None, whole=True).text


def anchored_markdown(html: str, url: str, anchor: str) -> str:
    """All that is visible in the part of a page that an anchor names, or "" if it names none."""
    page = read_page(html, url)
    kept = _main_content(page, None)
    content_end = len(kept) - kept[::-1].index(True) if any(kept) else 0
    part = anchored_blocks(page.layout, anchor, content_end)
    content = page.written([block in part for block in range(len(kept))])
    return to_markdown(content) if part else ""


def fragment_to_markdown(html: str, url: str) -> str:
    """All the visible content of a fragment, such as one comment or a feed's entry."""
    layout = lay_out(assemble(html)[0])
    return to_markdown(plain_html(layout, [True] * len(layout.blocks), url.strip()))


def read_page(
    html: str, url: str, *, with_menus: bool = False, with_links: bool = False
) -> ParsedPage:
    tree, flattened = assemble(html)
    metadata = read_metadata(tree)
    url, base = url.strip(), base_url(tree, url)
    following = next_page(tree, url, base)
    links = tuple(tree_links(tree, url)) if with_links else ()
    if not with_menus:
        drop_menus(tree)
    label_tabs(tree)
    layout = lay_out(tree)
    flattened |= layout.flattened
    return ParsedPage(metadata, layout, base, url, flattened, following, links)


def _document(
    html: str, url: str, model: Model | None, *, whole: bool = False, with_links: bool = False
) -> Document:
    page = read_page(html, url, with_menus=whole, with_links=with_links)
    layout, metadata = page.layout, page.metadata
    kept = [True] * len(layout.blocks) if whole else _main_content(page, model)
    notes = [_FLATTENED] if page.flattened else []
    content = page.written(kept)
    size = sum(block.size for block in compress(layout.blocks, kept))
    unshown = _unshown_body(html, page, size)
    if unshown:
        notes.append(_EMBEDDED)
    elif is_teaser(layout, kept, metadata):
        notes.append(_TEASER)
    elif size < 2 * _SHELL_SIZE and has_unread_prose(html, _titles(page), layout):
        notes.append(_UNREAD)
    if price := unshown_price(layout, metadata, kept):
        notes.append(_PRICED)
    onward = [
        (f"Frame: {title}".strip(": "), to) for to, title in frames(layout, kept, page.base_url)
    ]
    if onward and size < _SHORT_SIZE:
        notes.append(_FRAMED)
    if page.next_page and any(kept):
        onward.append(("Next page", page.next_page))
        notes.append(_CONTINUED)
    framed = _inline_frames(page, kept)
    left_out, links = _left_out(layout, kept), page.links
    del page, layout  # so that their memory is free for the converter
    return Document(
        blocks(to_markdown(content), unshown, framed, price, *(link(*each) for each in onward)),
        format="html",
        title=metadata.title,
        author=metadata.author,
        published=metadata.published,
        notes=tuple(notes),
        signs=frozenset([Sign.UNREAD] if _UNREAD in notes else []),
        left_out=left_out,
        links=links,
        html=html,
    )


def _main_content(page: ParsedPage, model: Model | None) -> list[bool]:
    kept = main_content(page.layout, page.metadata, model)
    keep_attached(page.layout, kept)
    return kept


def _inline_frames(page: ParsedPage, kept: list[bool]) -> str:
    """Each is converted apart, as its styles hold for it alone. A play button has no words."""
    texts = (fragment_to_markdown(html, page.base_url) for html in inline_frames(page.layout, kept))
    worded = (text for text in texts if any(map(str.isalnum, without_links(text))))
    return blocks(*(f"In a frame:\n\n{text}" for text in worded))


def _unshown_body(html: str, page: ParsedPage, size: int) -> str:
    """Content that is only in the page's data, if it outweighs the `size` that is shown."""
    layout, metadata = page.layout, page.metadata
    if size < _SHELL_SIZE and (body := _outweighing(embedded_html(metadata.items), size, page.url)):
        return body
    if size >= _SHORT_SIZE:
        return ""
    body = _outweighing(article_body(metadata.items), size, page.url)
    body = body or _outweighing(payload_html(html, _titles(page)), size, page.url)
    # It must be prose, and not that which the page shows anyway.
    unshown = sum(x for x in map(text_size, body.split("\n")) if x > _SENTENCE_SIZE)
    prose = [block for block in layout.blocks if block.size > _SENTENCE_SIZE][:_MOST_COMPARED]
    unshown -= sum(block.size for block in prose if block.text[:40] in body)
    return body if 2 * unshown > text_size(body) else ""


def _titles(page: ParsedPage) -> list[str]:
    headlines = [x for x in page.layout.elements if x.tag == "h1"][:_MOST_HEADLINES]
    return [page.metadata.title or "", *(x.text() for x in headlines)]


def _outweighing(html: str, size: int, url: str) -> str:
    text = fragment_to_markdown(html, url) if html else ""
    return text if text_size(without_targets(text)) > 2 * size else ""


def _left_out(layout: Layout, kept: list[bool]) -> int:
    """A menu's short links do not count, but a listing's linked titles do."""
    dropped = (block for block, keep in zip(layout.blocks, kept, strict=True) if not keep)
    return sum(
        len(block.text)
        for block in dropped
        if block.linked < _MOSTLY_LINKS
        or block.size > _LABEL_SIZE
        or layout.elements[block.box].tag in HEADINGS
    )
