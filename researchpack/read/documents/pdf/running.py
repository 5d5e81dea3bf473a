"""Running heads, feet and page numbers, which would break the sentences that cross a page."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from researchpack.read.documents.pdf.headings import title_key
from researchpack.read.documents.pdf.types import Bookmarks, PdfBlock, PdfPage, Style

Place = tuple[int, PdfBlock]  # a page's index, and a block on it

_MARGIN = 0.16  # of the page's height
_NEAR = 4  # pages: a chapter's head repeats on facing pages, and then changes
_EDGE_NUMBER = re.compile(r"^\W*(\d{1,4})\b|\b(\d{1,4})(?: ?(?:of|/) ?\d+)?\W*$")
_ROMAN = re.compile(r"[ivxl]+")
_NO_NEWS = re.compile(rf"\d*|page|{_ROMAN.pattern}")


def drop_running_heads(pages: Sequence[PdfPage], body: Style, bookmarks: Bookmarks) -> None:
    """One that repeats no heading stays once, as it may be all that says "Draft"."""
    places = [(n, block) for n, page in enumerate(pages) for block in _at_edges(page, body)]
    repeated = _repeated(places, body, len(pages))
    running = _outside_the_text(set(repeated), pages)
    short = (x for page in pages for x in page.blocks if len(x.text) < 200 and x not in running)
    titles = [title for own in bookmarks.values() for title, _ in own]
    said = set(map(title_key, titles + [block.text for block in short])) if running else set()
    for index, block in places:
        if block in running:
            words = title_key(repeated[block].strip())
            if words in said or _NO_NEWS.fullmatch(words):
                pages[index].blocks.remove(block)
            else:
                block.kind = "plain"
            said.add(words)


def _at_edges(page: PdfPage, body: Style) -> list[PdfBlock]:
    """Short blocks in the top and bottom margins, with nothing but their like beyond them."""
    found: list[PdfBlock] = []
    from_top = sorted(page.blocks, key=lambda block: block.top)
    from_bottom = sorted(page.blocks, key=lambda block: -block.bottom)
    for blocks in (from_top, from_bottom):
        for block in blocks[:4]:
            inside = _MARGIN * page.height < block.y < (1 - _MARGIN) * page.height
            if inside or block.kind in ("table", "plain") or block.lines > 2 or block in found:
                break
            if block.style.size < 1.3 * body.size:
                found.append(block)
    return found


def _repeated(places: list[Place], body: Style, pages: int) -> dict[PdfBlock, str]:
    """Blocks whose words, or whose way of counting pages, recur in the same place nearby.

    Each comes with its text less the page's number. Footnotes may count up with the pages too, and
    differ only in another number.
    """
    alike: defaultdict[str | int, list[tuple[int, PdfBlock, str]]] = defaultdict(list)
    for index, block in places:
        text = block.text
        alike["i" if _ROMAN.fullmatch(text) else text].append((index, block, text))
        if block.style.size < 1.1 * body.size or text.isdecimal():
            for number in _EDGE_NUMBER.finditer(text):
                rest = text[: number.start()] + text[number.end() :]
                alike[int(number[1] or number[2]) - index].append((index, block, rest))
    found = {}
    for key, own in alike.items():
        for position, (index, block, text) in enumerate(own):
            twins = sum(
                0 < abs(other - index) <= _NEAR and abs(twin.top - block.top) < block.style.size / 2
                for other, twin, _ in own[max(position - _NEAR, 0) : position + _NEAR + 1]
            )
            if twins >= (1 if isinstance(key, str) or pages < 3 else 2):
                found[block] = text
    return found


def _outside_the_text(repeated: set[PdfBlock], pages: Sequence[PdfPage]) -> set[PdfBlock]:
    """A heading such as "Usage" may begin two pages by chance, but where others have text."""
    everything = Counter(round(x.top) for page in pages for x in page.blocks)
    own = Counter(round(x.top) for x in repeated)
    return {x for x in repeated if 2 * own[round(x.top)] >= everything[round(x.top)]}
