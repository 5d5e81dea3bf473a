"""Decide which blocks are a page's main content.

The model judges blocks one by one. Rules then complete what is only of use whole: a run of prose,
a term with its definition, a table, a post with its author and date, a product with its price.
"""

import re
from itertools import compress

from researchpack.read.html import clutter, structure
from researchpack.read.html.cards import settle_cards
from researchpack.read.html.comments import drop_comments, drop_dated_box
from researchpack.read.html.consent import consent_requests
from researchpack.read.html.layout import Layout
from researchpack.read.html.manuals import drop_entry_links, drop_pagers, manual_text
from researchpack.read.html.metadata import Metadata
from researchpack.read.html.model import LOSS_COST, Model, PageKind, load_model, stated_kind
from researchpack.read.html.offers import keep_offers
from researchpack.read.html.outline import Outline
from researchpack.read.html.posts import keep_answers, keep_posts, keep_replies

_CONSENT = re.compile(
    r"(?:cookie|consent|gdpr)[-_]?(?:banner|bar|notice|dialog|modal|popup|overlay|consent)\b"
)
_TINY_PAGE = 400
_SPARE = 0.03  # of a page's content
# Chances, from 0 to 255.
_DOUBTFUL = range(90, 200)
_SURE = 170


def main_content(layout: Layout, metadata: Metadata, model: Model | None = None) -> list[bool]:
    """Whether to keep each block."""
    if not layout.blocks:
        return []
    if not (kept := manual_text(layout, metadata)):
        outline = Outline(layout)
        kind, chances = (model or load_model()).judge(outline, metadata)
        kept = select(outline, kind, chances, metadata)
    drop_pagers(layout, kept)
    return kept


def select(outline: Outline, kind: PageKind, chances: bytes, metadata: Metadata) -> list[bool]:
    chances = _without_consent(outline, chances)
    least = _threshold(chances, outline.sizes)
    kept = [chance >= least for chance in chances]
    clutter.drop_outliers(outline, kind, chances, metadata, kept)
    _settle_tiny_page(outline, chances, kept)
    structure.keep_templates(outline, kept)
    structure.keep_flows(outline, kept)
    if kind is PageKind.STORY:
        clutter.drop_inserts(outline, chances, kept)
    settle_cards(outline, kind, chances, metadata, kept)
    is_manual = structure.keep_manual(outline, kind, chances, metadata, kept)
    structure.keep_summary(outline, chances, metadata, kept)
    structure.keep_lead(outline, chances, metadata, kept)
    structure.keep_neighbours(outline, chances, kept)
    structure.keep_lists(outline, chances, kept)
    structure.keep_definitions(outline, kept)
    structure.keep_pairs(outline, kept)
    structure.keep_entries(outline, kept)
    is_thread = keep_posts(outline, kind, kept)
    if stated_kind(metadata) is not PageKind.THREAD:
        drop_comments(outline, kept)
    if kind is PageKind.STORY:
        drop_dated_box(outline, kept)
    keep_offers(outline, metadata, kept)
    if kind is not PageKind.STORY or "article" not in metadata.types:
        keep_replies(outline, chances, kept)
        keep_answers(outline, kind, chances, kept)
    structure.keep_code(outline, kept)
    structure.settle_headings(outline, chances, kept)
    clutter.drop_echoes(outline, kept)
    clutter.drop_controls(outline, kept)
    if not (is_manual or is_thread or kind is PageKind.THREAD):
        clutter.drop_repeats(outline, kept)
    if is_manual or not metadata.types.strip():
        drop_entry_links(outline.elements, outline.blocks, kept)
    if kind is PageKind.STORY and not (is_manual or is_thread):
        clutter.drop_tail(outline, chances, kept)
    structure.keep_contents(outline, kept)
    structure.keep_announced(outline, chances, kept)
    structure.keep_tables(outline, kept)
    return kept


def _without_consent(outline: Outline, chances: bytes) -> bytes:
    """A request for consent reads like prose, and may be longer than the page behind it."""
    marked = {label for label in outline.distinct_labels if _CONSENT.search(label[1].lower())}
    rest = bytearray(chances)
    for index, label in outline.labels.items() if marked else ():
        start, end = outline.elements[index].start, outline.elements[index].end
        if label in marked and {"h1", "pre"}.isdisjoint(outline.tags[start:end]):
            rest[start:end] = bytes(end - start)
    for request in consent_requests(outline.elements, outline.blocks):
        rest[request.start : request.stop] = bytes(len(request))
    return bytes(rest) if any(rest) else chances


def _threshold(chances: bytes, sizes: list[int]) -> int:
    """Doubtful blocks go, the least likely first, while next to no content may go with them."""
    content = [0.0] * 256  # expected, at each chance
    for chance, size in zip(chances, sizes, strict=True):
        content[chance] += size * chance / (chance + LOSS_COST * (255 - chance))
    spare = _SPARE * sum(content[_DOUBTFUL.start :])
    for least in _DOUBTFUL:
        spare -= content[least]
        if spare <= 0:
            break
    return min(least, max(chances))


def _settle_tiny_page(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """An error page or a one-line notice gives the model too little to go by: keep its text."""
    plain = [block.linked < 1 for block in outline.blocks]
    if sum(compress(outline.sizes, plain)) > 4 * _TINY_PAGE:
        return
    outside = [not x for x in outline.furniture()]
    if 0 < sum(compress(outline.sizes, map(min, plain, outside))) < _TINY_PAGE:
        for block, chance in enumerate(chances):
            kept[block] = (kept[block] or plain[block]) if outside[block] else chance > _SURE
