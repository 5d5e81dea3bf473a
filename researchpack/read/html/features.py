"""Describe each block to the model, as named columns. Changing any of it means retraining.

Nothing here depends on the page's address, or on how far down a long page a block lies.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, compress, repeat

from researchpack.read.html.columns import (
    Columns,
    capped_logs,
    log,
    relative_to,
    shifted,
    signed,
    totals,
    transposed,
)
from researchpack.read.html.layout import HEADINGS
from researchpack.read.html.metadata import Metadata
from researchpack.read.html.outline import DATE, Label, Outline, label_words, leading_words

_LANDMARKS = ("aside", "li", "table", "h1")
_LANDMARK_BITS = {tag: 1 << bit for bit, tag in enumerate(_LANDMARKS)}
_HEADING_RANKS = {tag: 7 - int(tag[1]) for tag in HEADINGS}
_BOX_RANKS = {"li": 1, "div": 2, "td": 3, "p": 4, "blockquote": 5, "pre": 6}
_PAGE_TYPES = ("article", "product", "discussion")
_COUNTED_TAGS = ("h1", "article", "pre", "dt", "form")
_MARKS = ("…", ":：", "?？؟", '.!。！।"”»')
_ENDINGS = {mark: 60 * kind for kind, marks in enumerate(_MARKS, 1) for mark in marks}
_CUT = _ENDINGS["…"]
_PICTURE_WORDS = frozenset(  # as `label_words` cuts them
    {"<figure>", "<figcaption>", "capti", "credi", "legen", "photo", "image", "img", "video"}
)
_PRICE = re.compile("[$€£¥₹₽￥]")
_PROSE_SIZE = 80
_FAR = 3000  # letters

# The names of the values in each kind of row.
_SPAN = ("size", "block_size", "prose_share", "linked", "priced", "path", "dates")
_COUNTED = ("images", "stock", "topical")
_GROUP = (*_SPAN, "twins", "series", "label", "heading", *_COUNTED)
_CHAIN = tuple(
    f"{group}.{name}"
    for group in ("own", "parent", "grandparent", "small", "large", "card")
    for name in _GROUP
)
_SECTION = (*_SPAN, "rank", "heading", "heading_linked")
_TEMPLATE = (
    *("count", "block_size", "longest", "evenness", "share", "prose_share"),
    *("linked", "wording", "ending"),
)
_PATH = (
    *("path", "near", "worst", "best", "depth", "picture"),
    *(f"in.{tag}" for tag in _LANDMARKS),
)


@dataclass(frozen=True)
class Lexicon:
    """Learned log-odds of being content, in sixteenths, for single words."""

    path: Mapping[str, int]  # in the labels of all the elements around a block
    label: Mapping[str, int]  # in one element's label, where its parent holds content
    text: Mapping[str, int]  # at the start of the block
    heading: Mapping[str, int]  # in the heading above it
    story: Mapping[str, int]  # of a page being a story, in 256ths, by all its labels
    thread: Mapping[str, int]  # and of its being a thread

    def label_scores(self, label: Label) -> tuple[int, int, bool]:
        """A label's sums in `path` and in `label`, and whether it names a picture."""
        along = own = 0
        path, alone = self.path.get, self.label.get
        words = label_words(label)
        for word in words:
            along += path(word, 0)
            own += alone(word, 0)
        return along, own, not self.path.keys().isdisjoint(_PICTURE_WORDS & words)

    def kind_columns(self, outline: Outline) -> Columns:
        """One row, of what all the page's labels say of its kind."""
        words = page_words(outline)
        return {
            name: bytes([signed(sum(map(table.get, words, repeat(0))) / 16)])
            for name, table in (("story", self.story), ("thread", self.thread))
        }


def describe(outline: Outline, metadata: Metadata, lexicon: Lexicon) -> Columns:
    return _Features(outline, metadata, lexicon).columns()


class _Features:
    def __init__(self, outline: Outline, metadata: Metadata, lexicon: Lexicon) -> None:
        self._outline, self._metadata, self._lexicon = outline, metadata, lexicon
        self._title = set(leading_words(metadata.title or ""))
        self._prose = [
            block.size if block.size * (1 - block.linked) > _PROSE_SIZE else 0
            for block in outline.blocks
        ]
        self._prose_before = [0, *accumulate(self._prose)]
        self._label_scores = {x: lexicon.label_scores(x) for x in outline.distinct_labels}

        self._own = own = self._text_columns() | self._label_columns()
        images = bytearray(len(outline.blocks) + 1)  # just before each block, or in it
        for element in outline.elements:
            if element.tag == "img":
                images[element.start] = 1
        own["images"] = bytes(images[:-1])
        self._linked, self._priced, self._path = (
            totals(own[name], outline.sizes) for name in ("linked", "priced", "path")
        )
        self._dates = [0, *accumulate(own["dated"])]

    def columns(self) -> Columns:
        own = self._own
        return {
            **own,
            **shifted(own, ("linked", "rank", "ending", "path", "near"), 1),
            **self._headline_columns(),
            **self._group_columns(),
            **self._section_columns(),
            **self._template_columns(),
            **self._sibling_columns(),
            **self._page_columns(),
        }

    def _text_columns(self) -> Columns:
        outline, title, description = self._outline, self._title, self._metadata.description
        topic = {
            w for w in title.union(leading_words(description)) if len(w) > 3 or not w.isascii()
        }
        texts = [block.text for block in outline.blocks]
        openings = [text[:60] for text in texts]  # a teaser or a folded caption is cut short
        copies = Counter(openings)
        first_copy = dict(zip(reversed(openings), reversed(range(len(texts))), strict=True))
        weights, zeros = self._lexicon.text.get, repeat(0)
        wording, titled, topical = (bytearray(len(texts)) for _ in range(3))
        subject = title | topic
        for number, words in enumerate(map(leading_words, texts)):
            wording[number] = signed(sum(map(weights, words, zeros)) / math.sqrt(len(words) or 1))
            if shared := subject.intersection(words):
                titled[number] = 255 * len(shared & title) // len(words)
                topical[number] = len(shared & topic)
        counts = [copies[text] for text in openings]
        return {
            "wording": bytes(wording),
            "size": bytes(map(log, outline.sizes)),
            "linked": bytes([int(255 * block.linked) for block in outline.blocks]),
            "rank": bytes(map(_HEADING_RANKS.get, outline.tags, zeros)),
            "ending": bytes([_CUT if "..." in x[-4:] else _ENDINGS.get(x[-1], 0) for x in texts]),
            "priced": bytes([255 if _PRICE.search(text) else 0 for text in openings]),
            "dated": bytes([len(x) < _PROSE_SIZE and DATE.search(x) is not None for x in texts]),
            "box": bytes(map(_BOX_RANKS.get, outline.tags, zeros)),
            "titled": bytes(titled),
            "topical": bytes(topical),
            "copies": bytes(map(log, counts)),
            "stock": bytes([count > 2 for count in counts]),  # such as "Reply"
            "repeat": bytes([first_copy[text] < number for number, text in enumerate(openings)]),
        }

    def _label_columns(self) -> Columns:
        """What the tags and class names around each block say."""
        outline, label_scores = self._outline, self._label_scores
        paths = [(0, 0, 0, 0, 0, 0, 0)]
        for outer, label in outline.paths:
            path, near, worst, best, depth, picture, marks = paths[outer]
            step, own, is_picture = label_scores[label]
            worst, best = own if own < worst else worst, own if own > best else best
            picture = 255 if is_picture else picture // 2  # it fades with each step inwards
            marks |= _LANDMARK_BITS.get(label[0], 0)
            paths.append((path + step, own + near * 2 // 3, worst, best, depth + 1, picture, marks))
        rows = {}
        for number in set(outline.path_of):
            path, near, worst, best, depth, picture, marks = paths[number]
            row = signed(path), signed(near), signed(worst), signed(best), depth, picture
            rows[number] = bytes(row) + _landmarks(marks)
        return transposed("", _PATH, map(rows.__getitem__, outline.path_of))

    def _headline_columns(self) -> Columns:
        """Where each block lies from the headline, and from the page's first and last prose."""
        outline, prose = self._outline, self._prose_before
        headline = self._headline()
        return {
            "prose_before": capped_logs(prose[:-1], _FAR),
            "prose_after": capped_logs([prose[-1] - x for x in prose[1:]], _FAR),
            "headline.prose_since": capped_logs([x - prose[headline] for x in prose[:-1]], _FAR),
            "headline.blocks_since": capped_logs(range(1 - headline, len(prose) - headline), 60),
            **kinship(outline, "headline", outline.group_of[headline]),
        }

    def _headline(self) -> int:
        """The block most like the page's title. Older sites do not mark it as a heading."""
        outline, titled, title = self._outline, self._own["titled"], self._title

        def likeness(block: int) -> float:
            words = outline.heading_words.get(block) or leading_words(outline.blocks[block].text)
            shared = len(title.intersection(words)) / (len(title.union(words)) or 1)
            tag = outline.tags[block]
            return shared * (1 if tag in HEADINGS else 0.6) + 0.5 * (tag == "h1")

        alike = [block for block, share in enumerate(titled) if share > 200]
        return max([*outline.heading_words, *alike], key=likeness)

    def _span_row(self, start: int, end: int) -> tuple[int, ...]:
        size = self._outline.size_before[end] - self._outline.size_before[start]
        prose = self._prose_before[end] - self._prose_before[start]
        return (
            log(size),
            log(size // (end - start)),
            255 * prose // (self._prose_before[-1] + 1),
            (self._linked[end] - self._linked[start]) // size,
            (self._priced[end] - self._priced[start]) // size,
            (self._path[end] - self._path[start]) // size,
            log(self._dates[end] - self._dates[start]),
        )

    def _group_columns(self) -> Columns:
        """The rows of each block's three innermost groups, and of two that reach set sizes."""
        outline = self._outline
        counted = [[0, *accumulate(self._own[name])] for name in _COUNTED]
        label_scores, labels = self._label_scores, outline.labels
        rows: list[bytes] = []
        cards: list[bytes] = []  # the innermost group that is one of a series
        for group in outline.groups:
            start, end = group.start, group.end
            row = (
                *self._span_row(start, end),
                log(group.twins),
                log(group.series),
                signed(sum([label_scores[labels[x]][1] for x in group.elements])),
                _HEADING_RANKS.get(outline.tags[start], 0),
                *[log(16 * (before[end] - before[start]) // (end - start)) for before in counted],
            )
            rows.append(bytes(row))
            cards.append(cards[group.parent] if cards and group.twins < 3 else rows[-1])
        parents = [group.parent for group in outline.groups]
        scales = zip(parents, outline.enclosing(0.06), outline.enclosing(0.3), strict=True)
        chains = [
            b"".join((rows[own], rows[up], rows[parents[up]], rows[small], rows[large], cards[own]))
            for own, (up, small, large) in enumerate(scales)
        ]
        return transposed("group", _CHAIN, map(chains.__getitem__, outline.group_of))

    def _section_columns(self) -> Columns:
        outline, weights, rows = self._outline, self._lexicon.heading, []
        for start, end in outline.sections:
            rank = _HEADING_RANKS.get(outline.tags[start], 0)
            score = signed(sum(map(weights.get, outline.heading_words[start], repeat(0))))
            linked = int(255 * outline.blocks[start].linked)
            row = bytes((*self._span_row(start, end), rank, score, linked))
            rows.append(row * (end - start))
        return transposed("section", _SECTION, rows)

    def _template_columns(self) -> Columns:
        """Each block's template, and where the block lies from the one with the most prose."""
        outline, rows, prose = self._outline, {}, {}
        averaged = [self._own[name].__getitem__ for name in ("linked", "wording", "ending")]
        for template, members in outline.templates.items():
            sizes = list(map(outline.sizes.__getitem__, members))
            count, size, longest = len(sizes), sum(sizes), max(sizes)
            prose[template] = sum(map(self._prose.__getitem__, members))
            row = (
                log(count),
                log(size // count),
                log(longest),
                255 * min(sizes) // longest,  # teasers are all cut to one length
                255 * size // outline.size_before[-1],
                255 * prose[template] // (self._prose_before[-1] + 1),
                *[sum(map(value, members)) // count for value in averaged],
            )
            rows[template] = bytes(row)
        chief = max(prose, key=prose.__getitem__)
        body, count = outline.templates[chief], len(outline.blocks)
        return {
            **transposed("template", _TEMPLATE, map(rows.__getitem__, outline.template_of)),
            **kinship(outline, "body", outline.group_of[body[len(body) // 2]]),
            "body.side": (bytes(body[0]) + b"\1" * (body[-1] + 1 - body[0])).ljust(count, b"\2"),
            "body.prose_share": bytes([rows[chief][_TEMPLATE.index("prose_share")]]) * count,
        }

    def _sibling_columns(self) -> Columns:
        """A text's paragraphs lie side by side, while each comment or teaser has its own box."""
        outline = self._outline
        places = list(zip(outline.template_of, outline.group_of, strict=True))
        sizes = dict.fromkeys(places, 0)
        for place, size in zip(places, outline.sizes, strict=True):
            sizes[place] += size
        column = bytes(map(log, map(sizes.__getitem__, places)))
        return {"siblings": column, "siblings_from_best": relative_to(column, max(column))}

    def _page_columns(self) -> Columns:
        outline, metadata = self._outline, self._metadata
        count, size = len(outline.blocks), outline.size_before[-1]
        tags = Counter([tag for tag, _ in outline.labels.values()])
        row = {
            **dict(zip(_SPAN, self._span_row(0, count), strict=True)),
            "prose": log(self._prose_before[-1]),
            "prose_share": 255 * self._prose_before[-1] // size,
            "clocks": log(sum(":" in x.text for x in compress(outline.blocks, self._own["dated"]))),
            "described": bool(metadata.description),
            "published": bool(metadata.published),
            **{f"<{tag}>": log(tags[tag]) for tag in _COUNTED_TAGS},
            **{kind: kind in metadata.types for kind in _PAGE_TYPES},
        }
        columns = {f"page.{name}": bytes([value]) * count for name, value in row.items()}
        # Scores against the page's own, since a whole site's names may lean one way.
        path = self._own["path"]
        columns["path_from_mean"] = relative_to(path, self._path[-1] // size)
        columns["path_from_best"] = relative_to(path, max(path))
        return columns


def page_words(outline: Outline) -> frozenset[str]:
    return frozenset[str]().union(*map(label_words, outline.distinct_labels))


def kinship(outline: Outline, name: str, group: int) -> Columns:
    """How many groups up each block meets this one, and how much of the page that takes in."""
    chain = [outline.groups[group]]
    while chain[-1] is not outline.groups[0]:
        chain.append(outline.groups[chain[-1].parent])
    steps, shares = bytearray(len(outline.blocks)), bytearray(len(outline.blocks))
    for step, around in reversed(list(enumerate(chain))):
        start, end = around.start, around.end
        share = 255 * outline.size(start, end) // outline.size_before[-1]
        steps[start:end] = bytes([step]) * (end - start)
        shares[start:end] = bytes([share]) * (end - start)
    return {f"{name}.steps": bytes(steps), f"{name}.shared": bytes(shares)}


@lru_cache(maxsize=1024)
def _landmarks(marks: int) -> bytes:
    return bytes(marks >> bit & 1 for bit in range(len(_LANDMARKS)))
