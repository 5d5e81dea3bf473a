"""Know the comments under a story by their shape, where no class name or word tells."""

import re
from itertools import compress

from researchpack.read.html.layout import HEADINGS
from researchpack.read.html.outline import Group, Outline

_CLOCK = re.compile(r"\d:\d\d")
_DAY = re.compile(r"\d[./-]\d\d?[./-]20\d\d|20\d\d[./年-]\d\d?[./月-]\d")
_THREAD = re.compile("forum|thread|topic|question|answer|discuss|bbs|live", re.I)
_STORY_SIZE = 450
_PARAGRAPH_SIZE = 100
_STAMP_SIZE = 80
_ENTRY_BLOCKS = 50  # how far into an entry a title is looked for
_FEW = 3


def drop_comments(outline: Outline, kept: list[bool]) -> None:
    """Drop a series of untitled entries, each with a time of day, that follows a longer text."""
    stamps = [
        number
        for number, block in enumerate(outline.blocks)
        if block.size < _STAMP_SIZE and ":" in block.text and _CLOCK.search(block.text)
    ]
    if len(stamps) < _FEW:
        return
    series: dict[int, dict[int, Group]] = {}
    for block in stamps:
        if entry := _entry_around(outline, block):
            series.setdefault(outline.template_of[block], {})[entry.start] = entry
    entries = list(max(series.values(), key=len, default={}).values())
    if len(entries) >= _FEW:
        start, end = entries[0].start, max(entry.end for entry in entries)
        if _follows_a_story(outline, start, end, len(entries), kept):
            kept[start:end] = [False] * (end - start)


def drop_dated_box(outline: Outline, kept: list[bool]) -> None:
    """Drop a box of dated remarks or teasers, however it is laid out, that follows a story's own.

    A timeline or a programme lies among the story's paragraphs, has a table's head, or is
    dated in its headings.
    """
    series: dict[int, list[int]] = {}
    for number, block in enumerate(outline.blocks):
        is_line = block.size < _STAMP_SIZE and outline.tags[number] not in HEADINGS
        if is_line and "20" in block.text and _DAY.search(block.text):
            series.setdefault(outline.template_of[number], []).append(number)
    stamps = max(series.values(), key=len, default=[])
    if len(stamps) <= _FEW:
        return
    box = outline.groups[outline.group_of[stamps[0]]]
    while box.end <= stamps[-1]:
        box = outline.groups[box.parent]
    story = _story_before(outline, box.start, kept)
    if not story:
        return
    text = outline.elements[outline.blocks[max(story, key=outline.sizes.__getitem__)].box]
    if (outline.elements[text.parent] if text.tag == "p" else text).end > box.start:
        return
    is_prose = outline.size(box.start, box.end) > _PARAGRAPH_SIZE * len(stamps)
    is_data = not {"th", "pre", "h1", "h2"}.isdisjoint(outline.tags[box.start + 1 : box.end])
    if (
        is_prose
        and not is_data
        and _follows_a_story(outline, box.start, box.end, len(stamps), kept)
    ):
        kept[box.start : box.end] = [False] * (box.end - box.start)


def _entry_around(outline: Outline, block: int) -> Group | None:
    """The innermost group that is one of a series, unless it has a title or is a row of data."""
    group = outline.groups[outline.group_of[block]]
    while group is not outline.groups[0]:
        if group.twins >= _FEW:
            tags = outline.tags[group.start : min(group.end, group.start + _ENTRY_BLOCKS)]
            is_titled = not HEADINGS.isdisjoint(tags) or "pre" in tags
            is_row = outline.elements[group.elements[0]].tag == "tr"
            return None if is_titled or is_row else group
        group = outline.groups[group.parent]
    return None


def _story_before(outline: Outline, end: int, kept: list[bool]) -> list[int]:
    return [x for x in compress(range(end), kept) if outline.sizes[x] > _PARAGRAPH_SIZE]


def _follows_a_story(
    outline: Outline, start: int, end: int, entries: int, kept: list[bool]
) -> bool:
    """A thread's first post is made like the rest, asks something, or is named as such."""
    story = _story_before(outline, start, kept)
    size = sum(map(outline.sizes.__getitem__, story))
    if size < max(_STORY_SIZE, 2 * outline.size(start, end) / entries):
        return False
    if not set(outline.template_of[start:end]).isdisjoint(outline.template_of[x] for x in story):
        return False
    if sum(bool(_CLOCK.search(x.text)) for x in outline.blocks[story[0] : story[-1]]) >= _FEW:
        return False  # it is itself a run of timed entries
    if any(outline.blocks[x].text[-1] in "?？" for x in story[-2:]):
        return False
    return not any(
        _THREAD.search(names)
        for index, (_, names) in outline.labels.items()
        if outline.elements[index].start <= story[0] < outline.elements[index].end
    )
