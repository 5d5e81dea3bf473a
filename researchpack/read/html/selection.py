"""Decide which blocks are a page's main content.

The model judges blocks one by one. Rules then complete what is only of use whole: a run of prose,
a term with its definition, a table, a post with its author and date, a product with its price.
"""

import re
from itertools import compress

from researchpack.read.html import structure
from researchpack.read.html.cards import settle_cards
from researchpack.read.html.columns import totals
from researchpack.read.html.comments import drop_comments
from researchpack.read.html.consent import consent_requests
from researchpack.read.html.layout import HEADINGS, Layout
from researchpack.read.html.manuals import drop_entry_links, drop_pagers, manual_text
from researchpack.read.html.metadata import Metadata
from researchpack.read.html.model import LOSS_COST, Kind, Model, load_model
from researchpack.read.html.offers import keep_offers
from researchpack.read.html.outline import Outline
from researchpack.read.html.posts import keep_posts, keep_replies

_CONTROL = re.compile(
    r"\W*(?:edit(?: source)?|click to expand|more options|skip to (?:main )?content|advertisement"
    r"|code: select all|share|reply|quote|add to (?:cart|bag|quote)|\d+ likes?"
    r"|(?:expand|collapse) (?:all|description)|(?:show|read) (?:more|less))\W*",
    re.IGNORECASE,
)
_CONSENT = re.compile(
    r"(?:cookie|consent|gdpr)[-_]?(?:banner|bar|notice|dialog|modal|popup|overlay|consent)\b"
)
_FIGURE = re.compile(r"^\w+\.? ?\d|\d ?%|\d[.,]\d")
_NEARLY_ALL = 0.7
_TINY_PAGE = 400
_LEAST_TEXT = 300
_LINE_SIZE = 60
_SPARE = 0.03  # of a page's content
# Chances, from 0 to 255.
_DOUBTFUL = range(90, 200)
_BESIDE_TEXT = 140
_SURE = 170
_BESIDE_ARTICLE = 215
_CERTAIN = 235
_BESIDE_STORY = 190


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


def select(outline: Outline, kind: Kind, chances: bytes, metadata: Metadata) -> list[bool]:
    chances = _without_consent(outline, chances)
    least = _threshold(chances, outline.sizes)
    kept = [chance >= least for chance in chances]
    _drop_outliers(outline, kind, chances, metadata, kept)
    _settle_tiny_page(outline, chances, kept)
    structure.keep_templates(outline, kept)
    structure.keep_flows(outline, kept)
    if kind is Kind.STORY:
        _drop_inserts(outline, chances, kept)
    settle_cards(outline, kind, chances, metadata, kept)
    is_manual = structure.keep_manual(outline, kind, chances, metadata, kept)
    structure.keep_summary(outline, chances, metadata, kept)
    structure.keep_lead(outline, chances, metadata, kept)
    structure.keep_lists(outline, chances, kept)
    structure.keep_items(outline, kept)
    structure.keep_definitions(outline, kept)
    structure.keep_pairs(outline, kept)
    structure.keep_entries(outline, kept)
    is_thread = keep_posts(outline, kind, kept)
    if kind is not Kind.THREAD:
        drop_comments(outline, kept)
    keep_offers(outline, metadata, kept)
    if kind is not Kind.STORY or not metadata.published:
        keep_replies(outline, chances, kept)
    structure.keep_code(outline, kept)
    structure.settle_headings(outline, chances, kept)
    _drop_echoes(outline, kept)
    _drop_controls(outline, kept)
    if not (is_manual or is_thread or kind is Kind.THREAD):
        _drop_repeats(outline, kept)
    if is_manual or not metadata.types.strip():
        drop_entry_links(outline.elements, outline.blocks, kept)
    if kind is Kind.STORY and not (is_manual or is_thread):
        _drop_tail(outline, chances, kept)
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


def _drop_outliers(
    outline: Outline, kind: Kind, chances: bytes, metadata: Metadata, kept: list[bool]
) -> None:
    """Beside a text that is beyond doubt, a mass of doubtful blocks is comments or teasers."""
    sure = totals([chance >= _CERTAIN for chance in chances], outline.sizes)
    if sure[-1] < _LEAST_TEXT or kind in (Kind.THREAD, Kind.PRODUCT):
        return
    box = outline.groups[outline.holder(sure, 0.8)]
    if kind is Kind.STORY:
        least = _BESIDE_ARTICLE if metadata.published else _BESIDE_STORY
    elif outline.size(box.start, box.end) < 1.4 * sure[-1]:
        least = _BESIDE_TEXT
    else:
        return
    for block in (*range(outline.headed_from(box.start)), *range(box.end, len(kept))):
        kept[block] &= chances[block] >= least


def _drop_inserts(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """A photograph's credit and a lone link to another story are set into a text, not part of it.

    A caption that says something, or gives a figure, stays. So does a list of links.
    """
    if max(chances) < _CERTAIN:
        return
    blocks = outline.blocks
    links = [False, *(block.linked > _NEARLY_ALL for block in blocks), False]
    for number in compress(range(len(kept)), kept):
        if chances[number] >= _CERTAIN or outline.tags[number] in ("h1", "li", "td", "th", "dt"):
            continue
        block = blocks[number]
        if links[number + 1]:
            kept[number] = links[number] or links[number + 2]
        elif block.size < _LINE_SIZE and structure.is_caption(outline, number):
            kept[number] = bool(_FIGURE.search(block.text))


def _drop_tail(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """After a text's end come the titles of boxes that were dropped, and links to other stories."""
    numbers, sizes = list(compress(range(len(kept)), kept)), outline.sizes
    prose = sum(sizes[x] for x in numbers if chances[x] >= _CERTAIN and sizes[x] > _LINE_SIZE)
    if prose < 2 * _LEAST_TEXT:
        return
    for number in reversed(numbers):
        block, tag, chance = outline.blocks[number], outline.tags[number], chances[number]
        if tag in ("li", "td", "th", "dd", "pre"):
            return
        if block.linked > _NEARLY_ALL:
            is_stray = tag in HEADINGS or chance < _CERTAIN
        elif tag in HEADINGS:
            is_stray = chance < _CERTAIN or block.size < _LINE_SIZE
        else:
            is_stray = block.size < _LINE_SIZE and (
                block.text[-1] in ":：" or chance < _BESIDE_TEXT
            )
        if not is_stray:
            return
        kept[number] = False


def _settle_tiny_page(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """An error page or a one-line notice gives the model too little to go by: keep its text."""
    plain = [block.linked < 1 for block in outline.blocks]
    if sum(compress(outline.sizes, plain)) > 4 * _TINY_PAGE:
        return
    outside = [not x for x in outline.furniture()]
    if 0 < sum(compress(outline.sizes, map(min, plain, outside))) < _TINY_PAGE:
        for block, chance in enumerate(chances):
            kept[block] = (kept[block] or plain[block]) if outside[block] else chance > _SURE


def _drop_controls(outline: Outline, kept: list[bool]) -> None:
    """Buttons' captions, and the initials that stand in for a member's picture."""
    for number in compress(range(len(kept)), kept):
        block = outline.blocks[number]
        if block.size <= 2:
            owner = outline.elements[block.owner]
            names = owner.classes + outline.elements[owner.parent].classes
            kept[number] = "avatar" not in names.lower()
        elif block.size < 25 and outline.tags[number] in ("div", "summary"):
            kept[number] = not _CONTROL.fullmatch(block.text)


def _drop_repeats(outline: Outline, kept: list[bool]) -> None:
    """A page may set a paragraph twice: for wide and narrow screens, or as a pull quote."""
    first: dict[str, int] = {}
    for number in compress(range(len(kept)), kept):
        if outline.sizes[number] > 2 * _LINE_SIZE and outline.tags[number] in ("p", "div"):
            template = outline.template_of[number]
            kept[number] = first.setdefault(outline.blocks[number].text, template) == template


def _drop_echoes(outline: Outline, kept: list[bool]) -> None:
    """A card often has its title twice, for a style sheet to show one or the other."""
    blocks, templates = outline.blocks, outline.template_of
    for block in compress(range(len(kept)), kept):
        tag = outline.tags[block]
        if tag in HEADINGS or (blocks[block].linked == 1 and tag not in ("p", "dt", "dd", "td")):
            for earlier in range(max(0, block - 4), block):
                if outline.tags[earlier] in ("th", "li"):  # a pager or a table of contents
                    continue
                same = blocks[earlier].text == blocks[block].text
                if same and kept[earlier] and templates[earlier] != templates[block]:
                    kept[block] = False
