"""Turn a page's reference text into a label for each of its blocks."""

from collections import Counter, defaultdict

from evals.extraction.text import letters, tokens
from researchpack.read.html.outline import Outline

_SEED = 3  # words in a row that count as a match
_MAX_REPEATS = 30


def block_labels(blocks: list[str], reference: str) -> list[float]:
    """The share of each block's words that the reference holds, using each of its words once."""
    block_words = [_words(block) for block in blocks]
    page = [word for block in block_words for word in block]
    wanted = _words(reference)
    matched, used = _tile(page, wanted)

    # Names, prices and headings are too short to seed a match; look among the lines left over.
    spare_lines: Counter[tuple[str, ...]] = Counter()
    position = 0
    for line in map(_words, reference.splitlines()):
        if not any(used[position : position + len(line)]):
            spare_lines[tuple(line)] += 1
        position += len(line)

    labels: list[float] = []
    position = 0
    for block in block_words:
        hits = sum(matched[position : position + len(block)])
        position += len(block)
        if not block:
            labels.append(labels[-1] if labels else 0.0)
        elif not hits and spare_lines[tuple(block)]:
            spare_lines[tuple(block)] -= 1
            labels.append(1.0)
        else:
            labels.append(hits / len(block))
    return labels


def snippet_labels(outline: Outline, present: list[str], absent: list[str]) -> dict[int, float]:
    """Labels for the blocks that hold a snippet, and for their siblings of the same template."""
    texts = [letters(block.text) for block in outline.blocks]
    places = list(zip(outline.template_of, outline.group_of, strict=True))
    labels: dict[int, float] = {}
    for label, snippets in ((0.0, absent), (1.0, present)):
        for snippet in filter(None, map(letters, snippets)):
            found = [block for block, text in enumerate(texts) if snippet in text]
            if label and len(found) > 1:
                continue  # any one of them would do
            labels |= dict.fromkeys(found, label)
    by_place = defaultdict(list)
    for block in sorted(labels):
        by_place[places[block]].append(block)
    for block, place in enumerate(places):
        known = by_place.get(place, [])
        verdicts = {labels[x] for x in known}
        # An article's last paragraph may be a plea, but what lies between two others is not.
        if verdicts == {0} or (verdicts == {1} and known[0] < block < known[-1]):
            labels.setdefault(block, verdicts.pop())
    return labels


def _words(text: str) -> list[str]:
    return tokens(text.lower())


def _tile(page: list[str], wanted: list[str]) -> tuple[list[bool], list[bool]]:
    """Pair off the runs of words that two texts share, longest first."""
    places = defaultdict(list)
    for j in range(len(wanted) - _SEED + 1):
        places[tuple(wanted[j : j + _SEED])].append(j)
    runs = []
    for i in range(len(page) - _SEED + 1):
        for j in places.get(tuple(page[i : i + _SEED]), [])[:_MAX_REPEATS]:
            if i and j and page[i - 1] == wanted[j - 1]:
                continue
            length, longest = _SEED, min(len(page) - i, len(wanted) - j)
            while length < longest and page[i + length] == wanted[j + length]:
                length += 1
            runs.append((-length, i, j))
    matched, used = [False] * len(page), [False] * len(wanted)
    for length, i, j in sorted(runs):
        for step in range(-length):
            if not matched[i + step] and not used[j + step]:
                matched[i + step] = used[j + step] = True
    return matched, used
