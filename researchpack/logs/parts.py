"""Where in a page the text that a reply showed of it stands."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from researchpack.passages.cut import headings
from researchpack.text.escape import one_line

Span = tuple[int, int]

SLACK = 40  # characters between two spans that do not count as a gap
SHORTEST = 30  # a shorter piece may stand anywhere, so it counts only right after another
MOST_SECTIONS = 30

_PIECE = re.compile(r"[^\s>…](?:(?! ?\[?…)[^\n])*")  # a line, without quote marks and up to a cut


def shown_parts(text: str, shown: str, start: int = 0) -> list[Span]:
    """The stretches of `text` that stand in `shown`. They are sought from `start` first."""
    spans, position = [], start
    for piece in _PIECE.findall(shown):
        if len(piece) < SHORTEST:
            at = text.find(piece, position, position + SLACK + len(piece))
        elif (at := text.find(piece, position)) < 0:
            at = text.find(piece)
        if at >= 0:
            position = at + len(piece)
            spans.append((at, position))
    return [
        (0 if first <= SLACK else first, len(text) if not text[last:].strip() else last)
        for first, last in merged(spans)
    ]


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + SLACK:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def sections_of(text: str, spans: list[Span]) -> tuple[str, ...]:
    """The headings of the sections that the spans touch. None if they are the whole text."""
    if spans in ([], [(0, len(text))]):
        return ()
    found = headings(text)
    offsets = [heading.offset for heading in found]
    titles = (
        one_line(heading.title, 60)
        for start, end in spans
        for heading in found[max(bisect_right(offsets, start) - 1, 0) : bisect_left(offsets, end)]
    )
    return tuple(dict.fromkeys(titles))[:MOST_SECTIONS]
