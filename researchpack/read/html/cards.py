"""Cards that lead to other pages: the content of a listing, and mere teasers beside a story."""

from itertools import compress

from researchpack.read.html.columns import totals
from researchpack.read.html.metadata import Metadata
from researchpack.read.html.model import CERTAIN, PageKind
from researchpack.read.html.outline import Group, Outline

_FEW = 3
_CARD_SIZE = 600
_TITLE_SIZE = 15
_TITLE_REACH = 4  # blocks into a card
_PARAGRAPH_SIZE = 100
_STORY_SIZE = 500
_LISTING_SHARE = 0.25  # of the other text
_ALL_THERE_IS = 2  # times the other text
# Chances, from 0 to 255.
_POSSIBLE = 25
_LISTED = 40
_SURE = 170
_UNDATED_TEASER = 190
_TEASER = 225


def settle_cards(
    outline: Outline, kind: PageKind, chances: bytes, metadata: Metadata, kept: list[bool]
) -> None:
    """A series is judged as one, so a listing has no gaps and a story has no stray teasers."""
    if kind is PageKind.THREAD or not (found := _series(outline)):
        return
    sizes, carded = outline.sizes, {block for series in found for block in series}
    rest = [block for block in compress(range(len(kept)), kept) if block not in carded]
    prose = {x for x in rest if chances[x] >= CERTAIN and sizes[x] > _PARAGRAPH_SIZE}
    running = totals([block in prose for block in range(len(kept))], sizes)
    story, box = running[-1], outline.groups[outline.holder(running, 0.8)]
    is_story = story > _STORY_SIZE and (kind is PageKind.STORY or bool(metadata.published))
    teaser = _TEASER if metadata.published else _UNDATED_TEASER
    rest_size = sum(map(sizes.__getitem__, rest))
    listed: list[int] = []
    for series in found:
        size = sum(map(sizes.__getitem__, series))
        chance = sum(chances[block] * sizes[block] for block in series) // size
        # Within the story's own box, they may be its sources or its picks.
        if is_story and chance < teaser and not box.start <= series[0] < box.end:
            for block in series:
                kept[block] = False
        elif not is_story and size > _LISTING_SHARE * rest_size:
            is_all_there_is = size > _ALL_THERE_IS * rest_size and max(chances) < _SURE
            listed += series if chance >= (_POSSIBLE if is_all_there_is else _LISTED) else []
    if listed and kind is not PageKind.STORY:
        furniture = outline.furniture()
        for block in listed:
            kept[block] |= chances[block] >= _POSSIBLE and not furniture[block]


def _series(outline: Outline) -> list[list[int]]:
    """The blocks of each run of short siblings of one make, most of which have a linked title."""
    siblings: dict[tuple[int, int], list[Group]] = {}
    for group in outline.groups:
        if group.twins >= _FEW and _is_card(outline, group):
            siblings.setdefault((group.parent, group.make), []).append(group)
    return [
        [block for card in cards for block in range(card.start, card.end)]
        for cards in siblings.values()
        if 3 * len(cards) > 2 * cards[0].twins
    ]


def _is_card(outline: Outline, group: Group) -> bool:
    is_row = outline.elements[group.elements[0]].tag == "tr"
    if is_row or outline.size(group.start, group.end) >= _CARD_SIZE:
        return False
    return any(
        block.linked > 0.9 and block.size >= _TITLE_SIZE and outline.copies[block.text] < _FEW
        for block in outline.blocks[group.start : group.end][:_TITLE_REACH]
    )
