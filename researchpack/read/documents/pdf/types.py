"""What stands on a page. Places are in points from its top left corner, with the text upright."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Colour = tuple[int, int, int]
Bookmarks = dict[int, list[tuple[str, int]]]  # for each page index, titles and their levels

ASCENT, DESCENT = 0.75, 0.2  # of the size: fonts' own figures are often wrong
BREAK = "\ufffe"  # a hyphen at a line's end, until the whole document says whether it is real
UNMAPPED = "\ufffd"


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        """Whether the middle of the other lies inside."""
        return (
            self.top <= (other.top + other.bottom) / 2 <= self.bottom
            and self.left <= other.x <= self.right
        )

    def overlap(self, other: "Box") -> float:
        """The width that both share; if they share none, less than 0 by the gap between them."""
        right = self.right if self.right < other.right else other.right
        return right - (self.left if self.left > other.left else other.left)


def bounds(boxes: Iterable[Box]) -> tuple[float, float, float, float]:
    left = top = math.inf
    right = bottom = -math.inf
    for box in boxes:  # faster than min and max
        left = box.left if box.left < left else left
        top = box.top if box.top < top else top
        right = box.right if box.right > right else right
        bottom = box.bottom if box.bottom > bottom else bottom
    return left, top, right, bottom


class Style(NamedTuple):
    size: float
    font: str = ""
    bold: bool = False
    italic: bool = False
    monospaced: bool = False
    colour: Colour = (0, 0, 0)
    painted: bool = True


@dataclass(slots=True, eq=False)
class Word(Box):
    """Characters of one style with no space among them."""

    text: str
    baseline: float
    style: Style
    order: int  # its place in the page's text, which is roughly as it was drawn
    spaced: bool = True  # a space comes before it
    layer: int = 0  # what has a higher one is painted over it
    turned: bool = False  # a whole line that runs in another direction than the page's text
    struck: bool = False


def word_at(text: str, style: Style, order: int, left: float, right: float, y: float) -> Word:
    """A word with its baseline at y."""
    top, bottom = y - ASCENT * style.size, y + DESCENT * style.size
    return Word(left, top, right, bottom, text, y, style, order)


@dataclass(slots=True, eq=False)
class Line(Box):
    """Words side by side. Until tables are found, a line ends at any gap wider than a space."""

    words: list[Word]
    baseline: float
    style: Style  # of most of its characters
    order: int
    even: bool  # all in one style and on one baseline, as most lines are


@dataclass(slots=True, eq=False)
class Fill(Box):
    colour: Colour
    layer: int


@dataclass
class Drawing:
    across: list[Box] = field(default_factory=list)  # horizontal rules
    down: list[Box] = field(default_factory=list)  # vertical rules
    fills: list[Fill] = field(default_factory=list)  # rectangles
    curves: list[Box] = field(default_factory=list)  # all other shapes
    images: list[Box] = field(default_factory=list)
    layers: dict[int, int] = field(default_factory=dict)  # by the handle of each text object


@dataclass(slots=True, eq=False)
class PdfBlock(Box):
    kind: Literal["text", "item", "code", "table", "plain"]
    text: str  # a table's is Markdown
    style: Style
    order: int
    lines: int
    uniform: bool = False  # nearly all in its style and without wide gaps, as a heading is
    level: int = 0  # of a heading


@dataclass
class PdfPage:
    blocks: list[PdfBlock] = field(default_factory=list)
    height: float = 0
    source: Literal["text", "hurried", "ocr", "unread"] = "text"
    hid_text: bool = False


@dataclass(frozen=True)
class PdfOutline:
    pages: int
    title: str | None
    author: str | None
    bookmarks: Bookmarks
