"""What a reader sees of a page: a light tree of elements, and its blocks of text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

Attributes = Mapping[str, str | None]

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCK_TAGS = HEADINGS | frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form header hgroup hr legend li main menu nav noscript ol p pre search
    section summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: Attributes
    classes: str
    parent: int  # its place in `Layout.elements`; the root is its own parent
    start: int  # its text lies in `Layout.blocks[start:end]`
    end: int = 0
    children: list["Element | Run"] = field(default_factory=list)

    def child_elements(self, *tags: str) -> list["Element"]:
        return [x for x in self.children if isinstance(x, Element) and x.tag in tags]

    def descendants(self) -> Iterator["Element"]:
        pending = [self]
        while pending:
            for child in pending.pop().children:
                if isinstance(child, Element):
                    yield child
                    pending.append(child)

    def bare_text(self) -> str:
        """Its text if it holds nothing else, as most inline elements do."""
        only = self.children[0] if len(self.children) == 1 else None
        return only[0] if isinstance(only, tuple) else ""

    def text(self) -> str:
        if len(self.children) == 1:  # as most have
            only = self.children[0]
            return only[0] if isinstance(only, tuple) else only.text()
        return "".join([x[0] if isinstance(x, tuple) else x.text() for x in self.children])


Run = tuple[str, int]  # a text node, and the number of its block


@dataclass(slots=True)
class Block:
    """The text between two line-breaking tags: the unit that is kept or dropped."""

    text: str
    size: int
    owner: int  # the innermost element that holds all of it
    box: int  # the innermost line-breaking element
    linked: float  # the share of it that is in links
    runs: int


@dataclass
class Layout:
    elements: list[Element]  # parents first
    blocks: list[Block]
    flattened: bool  # some of it lay too deep to keep its form
    frames: list[Element]  # other documents that it shows; they are not among `elements`
    css: str
