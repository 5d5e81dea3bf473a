"""Lines into paragraphs, list items and code."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from researchpack.read.documents.pdf.grouping import grouped
from researchpack.read.documents.pdf.lines import BULLET, MARKER, merged, rows_of
from researchpack.read.documents.pdf.types import Line, PdfBlock, Style, Word, bounds
from researchpack.read.documents.pdf.writing import run_on, text_of

_SENTENCE_ENDS = tuple(".!?:。！？")
_ITEM = re.compile(rf"(?:{BULLET.pattern} |[•●▪■]) *(?=\S)")
_LEADER = re.compile(r"\. ?\. ?\. ?\. ?\w{1,5}$")
_SPACED_LEADER = re.compile(r"\.(?: \.){4,}")  # each dot would cost a token
_OPEN = 8  # the blocks that a line may continue: those last added to
_MOST_INITIALS = 20
_MOST = 0.9  # of a block's characters


def find_blocks(columns: list[list[Line]]) -> list[PdfBlock]:
    rows = (row for column in columns for row in rows_of(column))
    lines = [merged(parts) for row in rows for parts in grouped(row, _is_same_line)]
    lines.sort(key=lambda line: line.baseline)
    leading = _leading(lines)
    groups: list[list[Line]] = []
    recent: list[list[Line]] = []
    for line in lines:
        above = next((g for g in reversed(recent) if g[-1].overlap(line) > 0), None)
        if above and _continues(above[-1], line, leading):
            recent.remove(above)
            above.append(line)
        else:
            groups.append(above := [line])
        recent = [*recent[-_OPEN:], above]
    return [block for group in _with_initials(groups) for block in _blocks(group)]


def _is_same_line(parts: list[Line], line: Line) -> bool:
    """A number and its title are, and so are a term and its meaning, and words that are spread."""
    before, last = parts[-1], parts[-1].words[-1]
    smaller, size = sorted((before.style.size, line.style.size))
    in_turn = 0 <= line.order - last.order <= len(last.text) + 12
    is_label = len(before.words) == 1 and len(last.text) < 12
    near = line.left - before.right < (3 * size if is_label else size)
    return (in_turn or near) and size < 2.2 * smaller


def _leading(lines: list[Line]) -> dict[float, float]:
    """For each size, the usual step from one line of a paragraph to the next."""
    steps: dict[float, list[float]] = {}
    for index, line in enumerate(lines):
        size = line.style.size
        below = next((x for x in lines[index + 1 : index + 5] if x.overlap(line) > 0), line)
        step = below.baseline - line.baseline
        if below.style.size == size and 0.8 < step / size < 2.6 and _wraps(line, below):
            steps.setdefault(size, []).append(step)
    return {size: median(own) for size, own in steps.items() if len(own) > 1}


def _wraps(line: Line, below: Line) -> bool:
    """Whether a sentence goes on. In a script with no capitals, only a full line shows it."""
    letter, size = below.words[0].text[0], line.style.size
    if line.words[-1].text.endswith(_SENTENCE_ENDS) or not letter.isalpha() or letter.isupper():
        return False
    return line.width > (6 * size if letter.islower() else max(10 * size, below.width - 3 * size))


def _continues(last: Line, line: Line, leading: dict[float, float]) -> bool:
    size, step = last.style.size, line.baseline - last.baseline
    if abs(line.style.size - size) > 0.08 * size:
        return False
    if line.style.monospaced and last.style.monospaced:
        return step < max(1.6 * size, 1.2 * leading.get(size, 0))
    wraps = _wraps(last, line)
    usual = leading.get(size, (1.8 if wraps else 1.35) * size)
    if step > max(1.18 * usual, 1.35 * size):
        return False
    # Emphasis may fill most of a line, but then its style runs over the line's end.
    ends = (line.style, last.style), (line.words[0].style, last.words[-1].style)
    return any(_look(a) == _look(b) for a, b in ends) or (wraps and last.width > 0.8 * line.width)


def _look(style: Style) -> tuple[object, ...]:
    return style.font, style.bold, style.colour


def _with_initials(groups: list[list[Line]]) -> list[list[Line]]:
    """Give each dropped capital back to its word."""
    capitals = [g for g in groups if len(g) == len(g[0].words) == len(g[0].words[0].text) == 1]
    for group in capitals[:_MOST_INITIALS]:
        initial = group[0].words[0]
        if line := next((other[0] for other in groups if _begins(initial, other[0])), None):
            line.words[0].text = initial.text + line.words[0].text
            groups.remove(group)
    return groups


def _begins(initial: Word, line: Line) -> bool:
    size = line.style.size
    beside = (
        abs(line.left - initial.right) < 1.5 * size and initial.top - size < line.y < initial.bottom
    )
    return beside and initial.text.isupper() and initial.style.size > 2 * size


def _starts_item(line: Line) -> bool:
    first = line.words[0]
    is_note = first.style.size < 0.85 * line.style.size and first.baseline < line.baseline - 1
    return len(line.words) > 1 and (is_note or bool(MARKER.fullmatch(first.text)))


def _paragraphs(lines: list[Line], right: float) -> list[list[Line]]:
    """Split lines that are evenly spaced at each list item and each indented first line."""
    if all(line.style.monospaced for line in lines):
        return [lines]
    return grouped(lines, lambda above, line: not _starts_paragraph(line, above, right))


def _starts_paragraph(line: Line, above: list[Line], right: float) -> bool:
    last, size, first_word = above[-1], line.style.size, line.words[0].text
    has_note_mark = last.words[-1].style.size < 0.8 * size
    ended = has_note_mark or last.words[-1].text.endswith((*_SENTENCE_ENDS, ";"))
    short = _ends_early(last, line, right)
    if _starts_item(line):
        return ended or short or _starts_item(above[0]) or bool(BULLET.match(first_word))
    if not ended or first_word[0].islower():
        return False
    indented = abs(line.left - last.left) > 0.7 * size
    # After a first line, a shift may be that line's own indent, or a hanging one.
    return (indented or short) if len(above) > 1 else (indented and short)


def _ends_early(line: Line, following: Line, right: float) -> bool:
    """Whether the next line's first word would have fitted, so that the break is the author's."""
    return right - line.right > following.words[0].width + 2 * line.style.size


def _blocks(group: list[Line]) -> list[PdfBlock]:
    right = max(line.right for line in group)
    return [_block(lines, right) for lines in _paragraphs(group, right)]


def _block(lines: list[Line], right: float) -> PdfBlock:
    lengths: Counter[Style] = Counter()
    for line in lines:
        if line.even:
            lengths[line.style] += sum([len(word.text) for word in line.words])
        else:
            for word in line.words:
                lengths[word.style] += len(word.text)
    style, most = max(lengths, key=lengths.__getitem__), _MOST * lengths.total()
    block = PdfBlock(
        *bounds(lines), "text", "", style, min(line.order for line in lines), len(lines)
    )
    typed = sum(count for other, count in lengths.items() if other.monospaced) >= most
    if typed and lines[0].words[0].text != "•" and not any(_has_marks(line) for line in lines):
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


def _has_marks(line: Line) -> bool:
    """Struck or raised words, as in a typewritten bill, which a block of code could not show."""
    raised = line.baseline - 0.25 * line.style.size
    return any(x.struck or (x.baseline < raised and x.text.isdecimal()) for x in line.words)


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
        ends = not wraps and (_ends_early(last, line, right) or _has_gap(last))
        if ends or _has_gap(line) or _LEADER.search(text[-20:]):
            runs.append([])
        runs[-1].append(text_of(line))
    return _SPACED_LEADER.sub("....", "\n".join(map(run_on, runs)))


def _code(lines: list[Line], left: float) -> str:
    """Lines with their indents and the spaces that align them."""
    texts = []
    for line in lines:
        text, end, was_typed = "", left, False
        for word in line.words:
            widths = (word.left - end) / (word.width / len(word.text) or 1)
            # LaTeX's listings set each token a little apart, and PDFium takes that for a space.
            is_apart = was_typed and word.style.monospaced and 0 < widths < 0.5
            spaced = word.spaced and bool(text) and not is_apart
            text += " " * min(max(round(widths), spaced), 80) + word.text
            end, was_typed = word.right, word.style.monospaced
        texts.append(text)
    return "\n".join(texts)
