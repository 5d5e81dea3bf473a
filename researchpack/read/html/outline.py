"""How a page's blocks belong together: by container, by template and by heading."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from string import ascii_lowercase

from researchpack.read.html.layout import HEADINGS, Element, Layout
from researchpack.text.size import COMMON_CJK_RUN

Label = tuple[str, str]  # an element's tag, and the names that the page gives it
Span = tuple[int, int]  # blocks from one up to another

# A time of day or a year, in any language. It begins with a digit, which is quick to look for.
DATE = re.compile(r"\d(?::\d\d|(?<=\b[12])[09]\d\d(?!\d)|[./]\d\d[./]\d\d\b)")

_CAMEL_HUMP = re.compile("[A-Z][a-z]")
_LETTERS = bytes(byte if chr(byte) in ascii_lowercase else ord(" ") for byte in range(256))
_NAMING = frozenset({"id", "role", "itemprop", "data-testid", "aria-label"})
_FURNITURE = re.compile("nav|menu|footer|cookie|sidebar|banner|share|promo|advert|related")
_STEM = 5  # letters, so that "relatedposts" and "kommentare" count with their kin
_LEADING_WORDS = 16
_PLAIN = bytes.maketrans(b"123456789!\"#&'()*,-./:;?[]", b"000000000" + b" " * 17)


@dataclass(slots=True)
class Group:
    """An element with several blocks, together with the wrappers that hold nothing else."""

    start: int
    end: int
    parent: int  # the root is its own parent
    elements: list[int]
    make: int = 0  # its outermost element's template
    twins: int = 1  # siblings of the same template, as posts and product cards have
    series: int = 1  # the same across the page, so nested replies count


class _Templates:
    """Numbers for paths of tags and first classes. A reply nested in a post gets the post's."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, Label], int] = {}
        self._steps: list[tuple[int, Label]] = [(0, ("body", ""))]

    def inside(self, outer: int, element: Element) -> int:
        make = element.tag, element.classes.partition(" ")[0].rstrip("0123456789")
        step = outer, make
        if (number := self._numbers.get(step)) is None:
            same = outer if make[1] or element.tag == "li" else 0
            while same and self._steps[same][1] != make:
                same = self._steps[same][0]
            number = self._numbers[step] = same or len(self._steps)
            self._steps.append(step)
        return number


class Outline:
    def __init__(self, layout: Layout) -> None:
        self.elements, self.blocks = elements, blocks = layout.elements, layout.blocks
        self.sizes = [block.size for block in blocks]
        self.size_before = [0, *accumulate(self.sizes)]
        self.tags = [elements[block.box].tag for block in blocks]

        holders = {0}
        for block in blocks:
            index = block.owner
            while index not in holders:
                holders.add(index)
                index = elements[index].parent
        # Of the elements that hold whole blocks, parents first.
        self.labels: dict[int, Label] = {0: ("body", "")}
        # The distinct paths of labels from the root, each as a shorter one's number and a label.
        self.paths: dict[tuple[int, Label], int] = {}
        self.path_of: list[int] = []  # to each block's owner, where 0 is the root
        self.groups = [Group(0, len(blocks), 0, [0])]
        self.group_of: list[int] = []  # each block's innermost group
        self.template_of: list[int] = []  # the same for blocks at the same kind of place
        self._place(sorted(holders)[1:])
        self.distinct_labels = {self.labels[0], *[label for _, label in self.paths]}
        self.templates: dict[int, list[int]] = {}  # the blocks of each
        for number, template in enumerate(self.template_of):
            self.templates.setdefault(template, []).append(number)

        starts = [i for i, tag in enumerate(self.tags) if tag in HEADINGS or i == 0]
        self.sections: list[Span] = list(pairwise([*starts, len(blocks)]))
        self.heading_words = {start: leading_words(blocks[start].text) for start in starts}

    def _place(self, holders: list[int]) -> None:
        """Give each its label, path, template and group."""
        elements, labels, paths, groups = self.elements, self.labels, self.paths, self.groups
        path_of, group_of = [0] * len(elements), [0] * len(elements)
        templates, template_at = _Templates(), [0]  # by path
        for index in holders:
            element = elements[index]
            label = labels[index] = _label(element)
            outer = path_of[element.parent]
            path = path_of[index] = paths.setdefault((outer, label), len(template_at))
            if path == len(template_at):
                template_at.append(templates.inside(template_at[outer], element))
            around = group_of[index] = group_of[element.parent]
            group = groups[around]
            if element.start == group.start and element.end == group.end:
                group.elements.append(index)
            elif element.end - element.start > 1:
                group_of[index] = len(groups)
                groups.append(Group(element.start, element.end, around, [index]))
        self._count_kin([template_at[path] for path in path_of])
        self.path_of = [path_of[block.owner] for block in self.blocks]
        self.group_of = [group_of[block.owner] for block in self.blocks]
        self.template_of = [template_at[path_of[block.box]] for block in self.blocks]

    def _count_kin(self, template_of: list[int]) -> None:
        groups = self.groups
        makes = [(group.parent, template_of[group.elements[0]]) for group in groups]
        twins = Counter(makes)
        series = Counter(
            [template_of[index] for x in groups for index in {x.elements[0], x.elements[-1]}]
        )
        for group, make in zip(groups, makes, strict=True):
            group.make, group.twins = make[1], twins[make]
            group.series = max(series[make[1]], series[template_of[group.elements[-1]]])

    @cached_property
    def copies(self) -> Counter[str]:
        return Counter([block.text for block in self.blocks])

    def size(self, start: int, end: int) -> int:
        return self.size_before[end] - self.size_before[start]

    def headed_from(self, block: int) -> int:
        """The last `<h1>` up to this block, or else the block."""
        return next((x for x in range(block, -1, -1) if self.tags[x] == "h1"), block)

    def tagged(self, tag: str) -> list[Element]:
        return [self.elements[index] for index, label in self.labels.items() if label[0] == tag]

    def furniture(self) -> list[bool]:
        """Whether each block lies in what the page calls a menu, a footer or the like."""
        marked = {x for x in self.distinct_labels if _is_furniture(x)}
        flags = [False] * len(self.blocks)
        for index, label in self.labels.items():
            if label in marked:
                start, end = self.elements[index].start, self.elements[index].end
                if "h1" not in self.tags[start:end]:
                    flags[start:end] = [True] * (end - start)
        return flags

    def holder(self, running: list[int], share: float) -> int:
        """The innermost group with this share, over a half, of a running total over the blocks."""
        least = share * running[-1]
        holders = [
            n for n, x in enumerate(self.groups) if running[x.end] - running[x.start] > least
        ]
        return holders[-1] if holders else 0

    def enclosing(self, share: float) -> list[int]:
        """For each group, the innermost one around it that has this share of the page's text."""
        least = share * self.size_before[-1]
        found: list[int] = []
        for index, group in enumerate(self.groups):
            found.append(
                index if self.size(group.start, group.end) >= least else found[group.parent]
            )
        return found


def leading_words(text: str) -> list[str]:
    text = text[:120].lower()
    if not text.isascii():  # with no spaces to go by, each character counts as a word
        text = COMMON_CJK_RUN.sub(lambda run: f" {' '.join(run[0])} ", text)
    plain = text.encode(errors="ignore").translate(_PLAIN).decode()
    return plain.split(None, _LEADING_WORDS)[:_LEADING_WORDS]


@lru_cache(1024)  # a site's pages share most of theirs
def label_words(label: Label) -> frozenset[str]:
    tag, names = label
    if names and not names.islower():
        names = _CAMEL_HUMP.sub(lambda hump: f" {hump[0]}", names).lower()
    words = names.encode(errors="ignore").translate(_LETTERS).decode().split()
    return frozenset([f"<{tag}>", *[word[:_STEM] for word in words]])


def _is_furniture(label: Label) -> bool:
    return label[0] in ("nav", "footer", "aside") or bool(_FURNITURE.search(label[1].lower()))


def _label(element: Element) -> Label:
    tag, names = element.tag, element.classes[:120]
    for key in element.attributes:
        if key in _NAMING:
            names = f"{element.attributes[key]} {names}"
        elif "-" in key:
            names = f"{names} {key}"
    return tag, (f"{tag} {names}" if "-" in tag else names)[:200]
