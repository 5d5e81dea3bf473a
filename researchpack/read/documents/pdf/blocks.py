"""Lines into paragraphs, list items and code."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from researchpack.read.documents.pdf.lines import BULLET, MARKER, merged, rows_of, run_on, text_of
from researchpack.read.documents.pdf.types import Block, Line, Style, bounds

_SENTENCE_ENDS = tuple(".!?:。！？")
_ITEM = re.compile(rf"(?:{BULLET.pattern} |[•●▪■]) *(?=\S)")
_LEADER = re.compile(r"\. ?\. ?\. ?\. ?\w{1,5}$")
_SPACED_LEADER = re.compile(r"\.(?: \.){4,}")  # each dot would cost a token
_OPEN = 8  # the blocks that a line may continue: those last added to
_MOST = 0.9  # of a block's characters


def find_blocks(columns: list[list[Line]]) -> list[Block]:
    lines = [line for column in columns for row in rows_of(column) for line in _whole(row)]
    lines.sort(key=lambda line: line.baseline)
    leading = _leading(lines)
    groups: list[list[Line]] = []
    recent: list[list[Line]] = []
    for line in lines:
        above = next((g for g in reversed(recent) if g[-1].overlap(line) > 0), None)
        if above and _continues(above, line, leading):
            recent.remove(above)
            above.append(line)
        else:
            groups.append(above := [line])
        recent = [*recent[-_OPEN:], above]
    return [block for group in _with_initials(groups) for block in _blocks(group)]


def _whole(row: list[Line]) -> list[Line]:
    """Join the parts of a line: a number and its title, a term and its meaning, spread words."""
    groups = [[row[0]]]
    for before, line in pairwise(row):
        size = max(before.style.size, line.style.size)
        last = before.words[-1]
        in_turn = 0 <= line.order - last.order <= len(last.text) + 12
        near = line.left - before.right < (3 * size if len(before.words) == 1 else size)
        alike = size < 2.2 * min(before.style.size, line.style.size)
        if (in_turn or near) and alike:
            groups[-1].append(line)
        else:
            groups.append([line])
    return [merged(group) for group in groups]


def _leading(lines: list[Line]) -> dict[float, float]:
    """For each size, the usual step from one line of a paragraph to the next."""
    steps: dict[float, list[float]] = {}
    for index, line in enumerate(lines):
        size = line.style.size
        below = next((x for x in lines[index + 1 : index + 5] if x.overlap(line) > 0), None)
        if (
            below
            and below.style.size == size
            and 0.8 < (below.baseline - line.baseline) / size < 2.6
        ):
            wraps = below.words[0].text[0].islower() and len(line.words) > 3
            steps.setdefault(size, []).extend([below.baseline - line.baseline] if wraps else [])
    return {size: median(own) for size, own in steps.items() if len(own) > 1}


def _continues(group: list[Line], line: Line, leading: dict[float, float]) -> bool:
    last = group[-1]
    size, step = last.style.size, line.baseline - last.baseline
    if abs(line.style.size - size) > 0.08 * size:
        return False
    if line.style.monospaced and last.style.monospaced:
        return step < 1.6 * max(size, leading.get(size, 0) / 1.3)
    wraps = line.words[0].text[0].islower() and not last.words[-1].text.endswith(_SENTENCE_ENDS)
    if step > max(
        1.18 * leading.get(size, 1.35 * size),
        1.35 * size,
        2.1 * size * (wraps and size not in leading),
    ):
        return False
    if _look(line.style) == _look(last.style):
        return True
    # Emphasis may fill most of a line, but then the style runs over the line's end.
    if _look(last.words[-1].style) == _look(line.words[0].style):
        return True
    return wraps and last.width > 0.8 * line.width


def _look(style: Style) -> tuple[object, ...]:
    return style.font, style.bold, style.colour


def _with_initials(groups: list[list[Line]]) -> list[list[Line]]:
    """Give each dropped capital back to its word."""
    for group in [g for g in groups if len(g) == len(g[0].words) == len(g[0].words[0].text) == 1][
        :20
    ]:
        initial = group[0].words[0]
        for other in groups if initial.text.isupper() else ():
            first = other[0]
            beside = abs(first.left - initial.right) < first.style.size * 1.5
            if (
                beside
                and initial.top - first.height < first.y < initial.bottom
                and initial.style.size > 2 * first.style.size
            ):
                first.words[0].text = initial.text + first.words[0].text
                groups.remove(group)
                break
    return groups


def _starts_item(line: Line) -> bool:
    first = line.words[0]
    is_note = first.style.size < 0.85 * line.style.size and first.baseline < line.baseline - 1
    return len(line.words) > 1 and (is_note or bool(MARKER.fullmatch(first.text)))


def _paragraphs(lines: list[Line], right: float) -> list[list[Line]]:
    """Split lines that are evenly spaced at each list item and each indented first line."""
    if len(lines) == 1 or all(line.style.monospaced for line in lines):
        return [lines]
    parts = [[lines[0]]]
    for last, line in pairwise(lines):
        size = line.style.size
        ended = (
            last.words[-1].text.endswith((*_SENTENCE_ENDS, ";"))
            or last.words[-1].style.size < 0.8 * size
        )
        short = _ends_early(last, line, right)
        if _starts_item(line):
            starts = (
                ended
                or short
                or _starts_item(parts[-1][0])
                or bool(BULLET.match(line.words[0].text))
            )
        else:
            shift = line.left - last.left
            hangs = len(parts[-1]) == 1 and not short
            starts = (
                ended and not hangs and (abs(shift) > 0.7 * size or (short and len(parts[-1]) > 1))
            )
            starts = starts and not line.words[0].text[0].islower()
        if starts:
            parts.append([])
        parts[-1].append(line)
    return parts


def _ends_early(line: Line, following: Line, right: float) -> bool:
    """Whether the next line's first word would have fitted, so that the break is the author's."""
    return right - line.right > following.words[0].width + 2 * line.style.size


def _blocks(group: list[Line]) -> list[Block]:
    right = max(line.right for line in group)
    return [_block(lines, right) for lines in _paragraphs(group, right)]


def _block(lines: list[Line], right: float) -> Block:
    lengths: Counter[Style] = Counter()
    for line in lines:
        if line.even:
            lengths[line.style] += sum([len(word.text) for word in line.words])
        for word in () if line.even else line.words:
            lengths[word.style] += len(word.text)
    style, most = max(lengths, key=lengths.__getitem__), _MOST * lengths.total()
    block = Block(*bounds(lines), "text", "", style, min(line.order for line in lines), len(lines))
    if sum(count for other, count in lengths.items() if other.monospaced) >= most:
        block.kind, block.text = "code", _code(lines, block.left)
        return block
    block.text = _prose(lines, right)
    if item := _ITEM.match(block.text):
        block.kind, block.text = "item", block.text[item.end() :]
    elif len(lines) < 4 and not _has_gap(lines[0]):
        italic = style.italic and not block.text.isupper()
        alike = (n for x, n in lengths.items() if x.bold >= style.bold and x.italic >= italic)
        block.uniform = sum(alike) >= most
    return block


def _has_gap(line: Line) -> bool:
    """Whether the line is in parts, as a row of a table is. A number may stand apart before it."""
    first = line.words[0].text
    words = line.words if first.isalpha() and len(first) > 3 else line.words[1:]
    if len(words) < 2:
        return False
    gaps = sorted([b.left - a.right for a, b in pairwise(words)])
    uneven = gaps[-1] > 1.2 * gaps[0] or words[-1].text[-1].isdigit()
    return gaps[-1] > 1.5 * line.style.size and uneven


def _prose(lines: list[Line], right: float) -> str:
    """The lines run together, except where the break is the author's."""
    runs = [[text_of(lines[0])]]
    for last, line in pairwise(lines):
        text = runs[-1][-1]
        wraps = line.words[0].text[0].islower() or text.endswith("-")
        if (
            _has_gap(line)
            or (not wraps and (_ends_early(last, line, right) or _has_gap(last)))
            or _LEADER.search(text)
        ):
            runs.append([])
        runs[-1].append(text_of(line))
    return _SPACED_LEADER.sub("....", "\n".join(map(run_on, runs)))


def _code(lines: list[Line], left: float) -> str:
    """Lines with their indents and the spaces that align them."""
    texts = []
    for line in lines:
        text, end = "", left
        for word in line.words:
            spaces = round((word.left - end) / (word.width / len(word.text) or 1))
            text += " " * min(max(spaces, word.spaced and bool(text)), 80) + word.text
            end = word.right
        texts.append(text)
    return "\n".join(texts)
