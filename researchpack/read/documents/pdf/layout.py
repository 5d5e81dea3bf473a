"""One page's words and drawing, as blocks in reading order."""

from dataclasses import replace
from itertools import chain, pairwise

from researchpack.read.documents.pdf.blocks import find_blocks
from researchpack.read.documents.pdf.direction import is_right_to_left
from researchpack.read.documents.pdf.grouping import grouped
from researchpack.read.documents.pdf.lines import (
    CAPTION,
    MARKER,
    find_lines,
    make_line,
    mark_struck,
)
from researchpack.read.documents.pdf.order import regions
from researchpack.read.documents.pdf.tables import find_tables
from researchpack.read.documents.pdf.types import Box, Drawing, Line, PdfBlock, Word, bounds
from researchpack.read.documents.pdf.writing import run_on, text_of

_MOST_BULLETS = 100  # more dots are a chart
_ICON = 50  # points: a picture no larger takes up no room to speak of
_ASIDES = 12  # blocks, such as footnotes and captions, that may come inside a sentence


def lay_out(words: list[Word], drawing: Drawing) -> list[PdfBlock]:
    if _is_vertical(words):
        text = "".join(word.text for word in words)
        return [PdfBlock(*bounds(words), "plain", text, words[0].style, 0, 1)]
    mark_struck(words, drawing.across)
    if is_right_to_left("".join([word.text for word in words])):
        _mirror(words, drawing)
    tables, columns, turned = find_tables(_with_bullets(find_lines(words), drawing), drawing)
    blocks = tables + find_blocks(columns)
    parts = regions(blocks + _pictures(drawing.images, blocks))
    ordered = _rejoined([block for part in parts for block in _from_the_top(part) if block.text])
    # Watermarks and the labels of axes belong to no column.
    return ordered + [
        PdfBlock(x.left, x.top, x.right, x.bottom, "plain", text_of(x), x.style, x.order, 1)
        for x in sorted(turned, key=lambda line: line.order)
    ]


def _is_vertical(words: list[Word]) -> bool:
    """Whether the page is Chinese or Japanese that runs downwards. It is read as it is drawn."""
    downward = 0
    for last, word in pairwise(words):
        if word.text[0] > "\u3000" and word.width < 1.5 * word.style.size:
            stacked = last.overlap(word) > 0 and 0 < word.top - last.top < 1.5 * word.style.size
            downward += len(word.text) * (stacked or len(word.text) > 3)
    return downward > 20 and 2 * downward > sum(len(word.text) for word in words)


def _with_bullets(lines: list[Line], drawing: Drawing) -> list[Line]:
    """A browser draws a list's bullets as shapes."""
    dots = [x for x in drawing.curves if 2 < x.height < 8 and abs(x.width - x.height) < 0.5]
    if not 0 < len(dots) <= _MOST_BULLETS:
        return lines
    for index, line in enumerate(lines):
        level = (dot for dot in dots if line.top < dot.top and dot.bottom < line.baseline + 1)
        before = (dot for dot in level if 0.3 < (line.left - dot.right) / line.style.size < 1.5)
        if dot := next(before, None):
            bullet = replace(line.words[0], left=dot.left, right=dot.right, text="•")
            lines[index] = make_line([bullet, *line.words])
    return lines


def _pictures(images: list[Box], blocks: list[PdfBlock]) -> list[PdfBlock]:
    """Empty blocks that hold the pictures' places in their columns."""
    pictures = []
    for image in [image for image in images if min(image.width, image.height) > _ICON][:20]:
        in_column = [block for block in blocks if block.overlap(image) > 0]
        if in_column and not any(map(image.holds, in_column)):
            near = min(in_column, key=lambda x: max(x.top - image.bottom, image.top - x.bottom))
            left, right = max(image.left, near.left), min(image.right, near.right)
            place = left, image.top, right, image.bottom
            pictures.append(PdfBlock(*place, "text", "", near.style, near.order, 1))
    return pictures


def _rejoined(blocks: list[PdfBlock]) -> list[PdfBlock]:
    """Mend each sentence that a column's end or a figure cuts in two."""
    whole: list[PdfBlock] = []
    for block in blocks:
        if start := _start_of(block, whole[-_ASIDES:]):
            start.text = run_on([start.text, block.text])
            start.lines += block.lines
        else:
            whole.append(block)
    return whole


def _start_of(block: PdfBlock, before: list[PdfBlock]) -> PdfBlock | None:
    """The paragraph that a block goes on with. Code or a formula in a sentence stays in it."""
    first, _, rest = block.text.partition(" ")
    if block.kind != "text" or not first[0].islower() or not rest or MARKER.fullmatch(first):
        return None
    between: list[PdfBlock] = []
    for start in reversed(before):
        if start.style == block.style and start.kind != "table":
            in_next_column = block.top < start.bottom and block.left > start.right
            past_figure = any(CAPTION.match(aside.text) for aside in between)
            shown = any(x.kind == "code" or "=" in x.text for x in between[-1:])
            goes_on = _breaks_off(start) and (in_next_column or past_figure) and not shown
            return start if goes_on else None
        between.append(start)
    return None


def _breaks_off(block: PdfBlock) -> bool:
    last = block.text[-1]
    return block.kind in ("text", "item") and block.lines > 1 and (last.isalnum() or last in ",-")


def _mirror(words: list[Word], drawing: Drawing) -> None:
    """Reflect a right-to-left page in its left edge, so that it too begins on the left."""
    shapes = drawing.across, drawing.down, drawing.fills, drawing.curves, drawing.images
    for box in chain(words, *shapes):
        box.left, box.right = -box.right, -box.left


def _from_the_top(blocks: list[PdfBlock]) -> list[PdfBlock]:
    """Blocks that begin level with each other are read from the left."""

    def is_level(row: list[PdfBlock], block: PdfBlock) -> bool:
        slack = max(0.6 * block.style.size, 0.25 * min(row[0].height, block.height))
        return block.top - row[0].top <= slack

    rows = grouped(sorted(blocks, key=lambda block: block.top), is_level)
    return [block for row in rows for block in sorted(row, key=lambda block: block.left)]
