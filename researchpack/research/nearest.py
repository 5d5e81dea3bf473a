"""What can be said of a facet with no model: its few closest lines, and a section of its name."""

import re
from collections import Counter
from collections.abc import Sequence

from researchpack.passages.cut import Passage
from researchpack.passages.rank import Ranker
from researchpack.research.evidence import ClosestLine, Section
from researchpack.text.words import keywords, words

MOST_LINES = 3
LONG_SECTION = 2000  # characters; the closest passages may well show all of a shorter one

_TITLE = re.compile(r"(?:\d+\. )?\*\*[^*.:]+\*\*")  # of an item; it only repeats the facet


def closest_lines(ranker: Ranker, facet: str) -> list[ClosestLine]:
    """The row that the facet names or, failing that, the sentences that rank best.

    The ranker joins short rows, and credits a row for words in any cell. Where only one can be
    shown, "indexes per table | maximum…" must not stand for "maximum columns per table".
    """
    asked, rows = _stems(facet), []
    lines, titles = list[ClosestLine](), list[ClosestLine]()
    for sentence in ranker.closest(facet).sentences:
        passage = ranker.passages[sentence.passage]
        if passage.kind != "table":
            is_title = _TITLE.fullmatch(sentence.text)
            (titles if is_title else lines).append(ClosestLine(passage, sentence.text))
            continue
        for row in sentence.text.splitlines():
            if row.strip("|-: ") and row not in sentence.leads:
                cells = [cell for cell in row.strip("| ").split(" | ") if cell.strip()]
                lines.append(line := ClosestLine(passage, " · ".join(cells)))
                name = _stems(cells[0])
                if name <= asked and 2 * len(name) >= len(asked):
                    rows.append((len(name), line))
    longest = max((size for size, _ in rows), default=0)
    return ([line for size, line in rows if size == longest] or lines or titles)[:MOST_LINES]


def section_named(passages: Sequence[Passage], facet: str) -> Section | None:
    """The first long section whose heading is mostly the facet's words."""
    sizes: Counter[str] = Counter()
    for passage in passages:
        for heading in passage.headings:
            sizes[heading] += len(passage.text)
    whole, asked = sum(len(passage.text) for passage in passages), _stems(facet)
    for heading, size in sizes.items():
        if LONG_SECTION < size < 0.9 * whole:  # more is the page's title
            name = _stems(" ".join(filter(str.isalpha, words(heading))))
            if name and asked <= _stems(heading) and 2 * len(asked) > len(name):
                return Section(heading, size)
    return None


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in keywords(text)}
