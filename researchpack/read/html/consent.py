"""Requests for consent that no class name gives away."""

from collections.abc import Iterator

from researchpack.read.html.layout import HEADINGS, Block, Element
from researchpack.read.notices import COOKIES, TRACKING

_SHORT_PAGE = 8000  # on a longer one, a request cannot pass for the content
_LABELS_SIZE = 60
_REQUEST_SIZE = 100


def consent_requests(elements: list[Element], blocks: list[Block]) -> Iterator[range]:
    """Paragraphs on cookies or tracking that end in buttons, on a page with a title of its own."""
    if sum(block.size for block in blocks) > _SHORT_PAGE:
        return
    titles = [x.start for x in elements if x.tag == "h1"]
    buttons = {x.start: x for x in elements if x.tag == "button" and x.end > x.start}
    for end in buttons if titles else ():
        start = end
        while start and _is_request(blocks[start - 1]):
            start -= 1
        if start == end or blocks[end].size > _LABELS_SIZE:
            continue
        # Under the page's own title, they are its subject.
        if _box(buttons[end], start, elements).start > max(titles) or end < min(titles):
            has_heading = start and elements[blocks[start - 1].box].tag in HEADINGS
            yield range(start - bool(has_heading), end + 1)


def _is_request(block: Block) -> bool:
    return block.size > _REQUEST_SIZE and any(x.search(block.text) for x in (COOKIES, TRACKING))


def _box(inner: Element, start: int, elements: list[Element]) -> Element:
    while inner.start > start:
        inner = elements[inner.parent]
    return inner
