"""A labelled page, made ready for training."""

import random
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, pairwise

from evals.extraction.grafts import grafted
from evals.extraction.labels import block_labels, snippet_labels
from evals.extraction.pages import LabelledPage
from researchpack.read.html.extract import ParsedPage, read_page
from researchpack.read.html.model import PageKind
from researchpack.read.html.outline import Outline

ROWS_PER_PAGE = 120
_SMALL_SET = 1.7  # the weight of a page of the sets that hold the manuals and the other languages
_KINDS = {
    "": PageKind.STORY,
    "article": PageKind.STORY,
    "forum": PageKind.THREAD,
}  # by the set's own word
_SHORT_STORY = range(600, 7000)  # characters
_NEW_TAGS = re.compile(r"(</?)(?:article|main|section|aside|header|footer|nav|fig\w+)(?=[\s>])")
_NEW_DATA = re.compile(r"ld\+json|\b(?:item\w+|role|aria-label|data-testid|property)(?==)")


class Example:
    def __init__(self, page: LabelledPage, parsed: ParsedPage) -> None:
        self.site, self.fold, self.metadata = page.site, page.fold, parsed.metadata
        self.kind, self.is_wcxb = _KINDS.get(page.kind, PageKind.OTHER), page.is_wcxb
        self.outline = outline = Outline(parsed.layout)
        if "present" in page.label:
            known = snippet_labels(outline, page.label["present"], page.label["absent"])
        else:
            texts = [block.text for block in outline.blocks]
            known = dict(enumerate(block_labels(texts, page.label["text"])))
            if self.kind is not PageKind.OTHER:
                known = _without_cut_text(outline, known)
        # Sets differ on whether the headline is content. We keep it, so it is never taught against.
        known = {n: x for n, x in known.items() if x > 0.5 or outline.tags[n] != "h1"}
        self.labels = [known.get(block, 0.0) for block in range(len(outline.blocks))]
        sizes = [size * (block in known) for block, size in enumerate(outline.sizes)]
        self._known_before = [0, *accumulate(sizes)]
        content = (label * size for label, size in zip(self.labels, sizes, strict=True))
        self._content_before = [0.0, *accumulate(content)]

        # A block matters as much as it can move its page's F1, and light ones are sampled.
        scale = self._content_before[-1] + 0.1 * self._known_before[-1] + 300
        weights = {block: (min(sizes[block], 1000) + 25) / scale for block in known}
        if "present" in page.label:  # each snippet counts the same, however short
            weights = dict.fromkeys(known, 1 / max(len(known), 6))
        if not page.is_wcxb:
            weights = {block: _SMALL_SET * weight for block, weight in weights.items()}
        least = sum(weights.values()) / ROWS_PER_PAGE
        chance = random.Random(page.id).random
        self.sample = {
            block: max(weight, least)
            for block, weight in weights.items()
            if weight > least * chance()
        }

    def known_share(self, start: int, end: int) -> float:
        """How much of the page is labelled text in this span."""
        return (self._known_before[end] - self._known_before[start]) / self.outline.size_before[-1]

    def content_share(self, start: int, end: int) -> float:
        content = self._content_before[end] - self._content_before[start]
        return content / (self._known_before[end] - self._known_before[start] or 1)


def make_examples(pages: list[LabelledPage]) -> list[Example]:
    return _examples((page, read_page(page.html, page.url)) for page in pages)


def aged_examples(pages: list[LabelledPage]) -> list[Example]:
    return _examples((page, _read_aged(page, page.html)) for page in pages)


def grafted_examples(pages: list[LabelledPage]) -> list[Example]:
    """Short stories, aged, each followed by clutter in the words of the one before."""
    stories = [
        page
        for page in pages
        if _KINDS.get(page.kind) is PageKind.STORY
        and len(page.label.get("text", "")) in _SHORT_STORY
    ]
    htmls = (
        grafted(page.html, page.reference, other.reference.split(), random.Random(page.id))
        for other, page in pairwise(stories)
    )
    return _examples((x, _read_aged(x, html)) for x, html in zip(stories[1:], htmls, strict=True))


def _examples(parsed: Iterable[tuple[LabelledPage, ParsedPage]]) -> list[Example]:
    examples = (Example(page, read) for page, read in parsed if read.layout.blocks)
    return [example for example in examples if any(example.labels)]


def _read_aged(page: LabelledPage, html: str) -> ParsedPage:
    """As if it were written before HTML5's tags and structured data."""
    parsed = read_page(_NEW_DATA.sub("x", _NEW_TAGS.sub(r"\1div", html)), page.url)
    description = random.Random(page.id).choice([parsed.metadata.description, ""])
    metadata = replace(parsed.metadata, published=None, types="", description=description)
    return replace(parsed, metadata=metadata)


def _without_cut_text(outline: Outline, known: dict[int, float]) -> dict[int, float]:
    """Some references stop partway through a long text or thread. The rest is not boilerplate."""
    content: Counter[int] = Counter()
    for block, label in known.items():
        content[outline.template_of[block]] += round(label * outline.sizes[block])
    [(chief, size)] = content.most_common(1)
    cut = {x for x in outline.templates[chief] if known[x] < 0.5}
    if not size or 3 * sum(outline.sizes[x] for x in cut) < max(size, 3000):
        return known
    return {block: label for block, label in known.items() if block not in cut}
