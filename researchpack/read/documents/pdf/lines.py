"""Words into lines, and lines into rows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise, product
from operator import attrgetter
from statistics import median

from researchpack.read.documents.pdf.grouping import grouped
from researchpack.read.documents.pdf.types import Box, Line, Style, Word

BULLET = re.compile("[•●○◦▪■▫□❑◆❖➢►▶‣⁃∙·\ufffd]")
MARKER = re.compile(
    rf"{BULLET.pattern}|[-–—*o✓]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{2,4}})[.)]|\[\d+\]"
)
CAPTION = re.compile(
    r"(?i:table|tab\.|tabelle|tableau|tabla|figure|fig\.?|abbildung|figura|exhibit|chart|diagram)"
    r"(?:[.:] | ?[A-Z]?[-.]?[\dIVX]+[a-z]?\b)|(?i:sources?|notes?) ?:|[表图図] ?\d"
)

_WIDEST_SPACE = 0.75  # of the size
_ALPHANUMERIC = re.compile(r"[^\W_]")


def make_line(words: list[Word]) -> Line:
    first = words[0]
    left, right, even = first.left, first.right, True
    for word in words:
        left = word.left if word.left < left else left
        right = word.right if word.right > right else right
        even = even and word.style is first.style and word.baseline == first.baseline
    main = first if even else _main_word(words)
    return Line(
        left, main.top, right, main.bottom, words, main.baseline, main.style, first.order, even
    )


def _main_word(words: list[Word]) -> Word:
    """A word in the style of most of the line, and on its baseline."""
    lengths: dict[Style, int] = {}
    for word in words:
        lengths[word.style] = lengths.get(word.style, 0) + len(word.text)
    style = max(lengths, key=lengths.__getitem__)
    main = next(word for word in words if word.style == style)
    # An exponent or an index can be longer than what it is attached to.
    for word in words if lengths[style] < 20 else ():
        larger = word.style.size > 1.1 * style.size and _ALPHANUMERIC.search(word.text)
        if larger and abs(word.baseline - main.baseline) > 0.1 * style.size:
            return word
    return main


def merged(lines: Sequence[Line]) -> Line:
    return make_line([word for line in lines for word in line.words]) if lines[1:] else lines[0]


def find_lines(words: list[Word]) -> list[Line]:
    """Runs of words with no more than a space between them."""
    runs: list[list[Word]] = []
    anchor = last = None
    for word in words:
        if (
            last
            and word.baseline == last.baseline
            and word.style is last.style
            and not word.turned
            and 0 <= word.left - last.right < 0.6 * word.style.size
        ):
            runs[-1].append(word)  # the usual case, told quickly
        elif anchor and last and _follows(word, last, anchor):
            runs[-1].append(word)
            anchor = word if word.style.size >= anchor.style.size else anchor
        else:
            runs.append([word])
            anchor = word
        last = word
    return [_unspread(line) for row in rows_of(map(make_line, runs)) for line in _joined(row)]


def _joined(row: list[Line]) -> Iterable[Line]:
    stretched = _stretched(row)

    def joins(runs: list[Line], run: Line) -> bool:
        before = max(runs, key=attrgetter("right")) if runs[1:] else runs[0]
        return run in stretched or _touch(before, run) or _fills_gap(before, run)

    return map(_in_place, grouped(row, joins))


def _fills_gap(line: Line, run: Line) -> bool:
    """LibreOffice leaves gaps for the letters that a font lacks, and draws them afterwards."""
    if run.left > line.right or abs(run.baseline - line.baseline) > 0.5 or run.words[0].turned:
        return False
    return all(a.overlap(b) < 0.15 * line.style.size for a, b in product(line.words, run.words))


def _in_place(runs: list[Line]) -> Line:
    """Runs as one line. If they were not drawn in turn, their places give order and spaces."""
    line = merged(runs)
    is_level = all(abs(run.baseline - line.baseline) <= 0.5 for run in runs)
    if len(runs) > 1 and is_level and line.right > 0 and not line.even:
        words = sorted(line.words, key=attrgetter("left"))
        if any(a.order > b.order for a, b in pairwise(words)):
            line.words = words
            for a, b in pairwise(words):
                if not 0 < b.order - a.order <= len(a.text) + 1:
                    b.spaced = b.left - a.right > 0.15 * line.style.size
    return line


def _unspread(line: Line) -> Line:
    """Close up the letters of a heading that is s p a c e d out. Its words are farther apart."""
    words = line.words
    if len(words) < 5 or len(words[1].text) > 2 or not line.even or line.style.monospaced:
        return line
    if sum(len(word.text) == 1 and word.text.isupper() for word in words) < 0.6 * len(words):
        return line
    usual = median(b.left - a.right for a, b in pairwise(words))
    if usual > 0.45 * line.style.size:
        return line
    closed = words[:1]
    for word in words[1:]:
        if word.left - closed[-1].right < 1.5 * usual:
            closed[-1].text, closed[-1].right = closed[-1].text + word.text, word.right
        else:
            closed.append(word)
    return make_line(closed)


def _touch(before: Line, line: Line) -> bool:
    """Whether two runs are one line, although they were not drawn in turn."""
    size, other = sorted((line.style.size, before.style.size))
    turned = line.words[0].turned or before.words[0].turned
    return -size < line.left - before.right < 0.5 * size and other < 2.2 * size and not turned


def _stretched(row: list[Line]) -> set[Line]:
    """The runs that follow a space widened by justification. Such spaces are all alike."""
    found = set()
    for a, b, c in zip(row, row[1:], row[2:], strict=False):
        gap, size = b.left - a.right, b.style.size
        if abs(c.left - b.right - gap) > 0.08 * size or gap > 4 * size or len(b.words) > 2:
            continue
        texts = {a.words[-1].text, b.words[0].text, c.words[0].text}
        in_turn = a.order < b.order < c.order < a.words[-1].order + 60
        are_words = b.words[0].text[0].isalpha() and all(text[0].isalnum() for text in texts)
        in_lower_case = any(text[:2].islower() and len(text) > 1 for text in texts)
        if in_turn and are_words and in_lower_case and len(texts) == 3:
            found |= {b, c}
    return found


def _follows(word: Word, last: Word, anchor: Word) -> bool:
    """The anchor is the line's last word of full size, which holds the baseline."""
    size, anchor_size = word.style.size, anchor.style.size
    larger = size if size > anchor_size else anchor_size
    reach = 0.75 if size < 0.8 * anchor_size else 0.55
    if abs(word.baseline - anchor.baseline) > reach * larger or word.turned or last.turned:
        return False
    if larger > 2.2 * min(size, anchor_size):
        return False
    widest = (1.0 if word.style.monospaced else _WIDEST_SPACE) * larger
    return word.left - last.right < widest and word.right > last.left


def rows_of(lines: Iterable[Line]) -> list[list[Line]]:
    """Lines that are level with each other, from the top down and from left to right."""
    rows: list[list[Line]] = []
    anchor = None
    for line in sorted(lines, key=attrgetter("baseline")):
        size = line.style.size
        if anchor and (line.baseline == anchor.baseline or _is_level(anchor, line)):
            rows[-1].append(line)
            anchor = line if size > 1.15 * anchor.style.size else anchor
        else:
            rows.append([line])
            anchor = line
    for row in rows:
        row.sort(key=attrgetter("left"))
    return rows


def _is_level(above: Line, line: Line) -> bool:
    size, step = line.style.size, line.baseline - above.baseline
    if above.style.size < 0.8 * size and above.width < 2 * size:  # it may be a note's mark
        return step < 0.7 * min(size, 2 * above.style.size)
    return step < 0.5 * min(size, 1.6 * above.style.size)


def mark_struck(words: list[Word], rules: list[Box]) -> None:
    """A stroke runs through the middle of words and ends with them, as a chart's grid does not."""
    if not rules:
        return
    levels = [rule.top for rule in rules]
    crossed: dict[Box, list[Word]] = {}
    for (baseline, size), level in groupby(words, attrgetter("baseline", "style.size")):
        first = bisect_left(levels, baseline - 0.45 * size)
        through = rules[first : bisect_right(levels, baseline - 0.15 * size)]
        for word, rule in product(level, through) if through else ():
            if rule.overlap(word) > 0.6 * word.width and not word.turned:
                crossed.setdefault(rule, []).append(word)
    for rule, own in crossed.items():
        size = own[0].style.size
        start, end = min(word.left for word in own), max(word.right for word in own)
        if start - rule.left < size and rule.right - end < size:
            for word in own:
                word.struck = bool(_ALPHANUMERIC.search(word.text)) or len(own) > 1
