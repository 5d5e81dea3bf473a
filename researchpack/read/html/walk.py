"""Walk a parsed page once, and lay out what a reader would see."""

import re
import sys

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchpack.read.html.drawn import drawn_formulas, restore_formulas
from researchpack.read.html.hidden import HIDDEN_TAGS, SWITCHES, Visibility
from researchpack.read.html.icons import cell_mark
from researchpack.read.html.layout import BLOCK_TAGS, Attributes, Block, Element, Layout
from researchpack.read.html.styles import Hiding
from researchpack.text.size import text_size

MAX_DEPTH = 200

_NOT_TEXT = frozenset(
    """-comment amp-iframe audio canvas datalist embed iframe input link meta noembed noframes
    object rp rt rtc script select source style svg template textarea title
    video""".split()  # noqa: SIM905
)
_FRAMES = frozenset({"iframe", "amp-iframe", "embed", "object"})
_IN_CODE = -1  # in place of a box: code is one block, whatever tags hold its lines
_EDITORS = ("cm-content", "CodeMirror-code", "view-lines")
_DOXYGEN = "fragment"
_SPECIAL = _NOT_TEXT | {"code", "table", "mml:math", "m:math"}
_TELLING = SWITCHES | {"role"}  # attributes whose values the walk must read
_CODE_TAGS = frozenset({"pre", "code"})
_START_TAG = re.compile("<[^/<>][^<>]*>")
_COLOURED = re.compile(r'<span(?: class="([\w -]*)")?>')
_NOT_A_COLOUR = re.compile(r"line|\bln|gutter|-num\b|numbers", re.I)
_TEXT_ID = 2  # Lexbor's number for a text node
_SENTENCE_SIZE = 60
_PARAGRAPH_SIZE = 200


def lay_out(tree: LexborHTMLParser) -> Layout:
    """The visible part of a tree, with any hidden part that is plainly the page itself."""
    visibility = Visibility(tree)
    revealed: set[int] = set()
    walk = _Walk(tree, visibility, revealed)
    flattened = walk.flattened
    for _ in range(2):  # a wrapper that waits for its script may hold its text in a `<noscript>`
        if not (late := _late_content(walk)):
            break
        revealed |= late
        walk = _Walk(tree, visibility, revealed)
    # Few pages have these, and a second walk of those costs less than a search of every page.
    if drawn := drawn_formulas(tree, walk.names()):
        restore_formulas(tree, drawn)
        walk = _Walk(tree, visibility, revealed)
    framed = [] if tree.body else tree.tags("frame")
    frames = walk.frames + [Element("frame", x.attributes, "", 0, 0) for x in framed]
    return Layout(walk.elements, walk.blocks, flattened or walk.flattened, frames, visibility.css)


def _late_content(walk: "_Walk") -> set[int]:
    if not walk.unshown:
        return set()
    unlinked = [block.size * (1 - block.linked) for block in walk.blocks]
    visible, prose = sum(unlinked), sum(size for size in unlinked if size > _SENTENCE_SIZE)
    return {node.mem_id for node in walk.unshown if _is_late_content(node, visible, prose)}


def _is_late_content(node: LexborNode, visible: float, prose: float) -> bool:
    """Whether a hidden element is what the page shows once loaded, or shows without script."""
    if node.tag == "noscript" and visible < _SENTENCE_SIZE:
        return True
    least = max(_PARAGRAPH_SIZE, 2 * visible, 10 * prose if prose > _PARAGRAPH_SIZE else 0)
    if node.tag == "noscript" and len(node.css("p, br")) > 2:  # a text, not a plea for script
        node.strip_tags(["script", "style"])
        return text_size(node.text(strip=True)) > max(5 * _PARAGRAPH_SIZE, prose)
    if len(node.text()) * 3 < least:
        return False
    if not node.css_first("article, main, h1, [role=main]"):
        least = max(5 * _PARAGRAPH_SIZE, 5 * visible, 10 * prose)
    node.strip_tags(["script", "style"])
    return text_size(node.text(strip=True)) > least


class _Walk:
    def __init__(self, tree: LexborHTMLParser, visibility: Visibility, revealed: set[int]) -> None:
        self.elements: list[Element] = []
        self.blocks: list[Block] = []
        self.frames: list[Element] = []
        self.unshown: list[LexborNode] = []
        self.flattened = False
        self._visibility = visibility
        self._revealed = revealed
        self._texts: list[str] = []  # of the block being read
        self._linked = 0
        self._owner = 0
        # Elements share their tags, and plain attributes: few objects are quick to go through.
        self._tags: dict[int, str] = {}  # by Lexbor's numbers
        self._plain: dict[str, tuple[str, Attributes]] = {"": ("", {})}  # by harmless classes
        self._names: set[str] = set()  # of attributes and roles
        self._colours: set[str] = set()  # tags known to do no more than colour code
        self._mixed: Element | None = None  # the last code that held other tags
        body = tree.body or tree.create_node("body")  # a frameset has none
        self.elements.append(Element("body", {}, "", parent=0, start=0))
        self._read(body.first_child, self.elements[0], box=0, depth=0, in_link=False)
        if self._texts:
            self._end_block(0)
        self.elements[0].end = len(self.blocks)

    def names(self) -> str:
        """The tags, classes, attributes and roles that were met."""
        return " ".join([*self._tags.values(), *self._visibility.classes, *self._names])

    def _read(
        self, node: LexborNode | None, parent: Element, box: int, depth: int, in_link: bool
    ) -> None:
        """Fill the newest element from its first child on. Much of a page's time goes here."""
        elements, blocks, texts, children = self.elements, self.blocks, self._texts, parent.children
        index = len(elements) - 1
        while node is not None:
            child, node = node, node.next
            if (tag_id := child.tag_id) == _TEXT_ID:
                text = child.text_content or " "
                if not text.isspace():
                    if not texts:
                        self._owner = index
                    elif self._owner != index:
                        self._widen_owner(index)
                    texts.append(text)
                    if in_link:
                        self._linked += len(text)
                elif not texts and box != _IN_CODE:
                    continue
                children.append((text, len(blocks)))
                continue
            if not (tag := self._tags.get(tag_id)):
                tag = self._tags[tag_id] = sys.intern(child.tag or "-comment")
            if tag in _SPECIAL and not (tag := _read_as(child, tag)):
                self._pass_over(child, index)
                continue
            attributes: Attributes = child.attributes
            classes = attributes.get("class") or ""
            plain = None if tag in HIDDEN_TAGS else self._plain.get(classes)
            if plain and len(attributes) == len(plain[1]):
                classes, attributes = plain
            else:
                self._names.update(attributes)
                if not (plain and _TELLING.isdisjoint(attributes)):
                    tag = self._shown_as(child, tag, attributes, classes)
                if not tag:
                    continue
            inner_box = box
            if breaks := tag in BLOCK_TAGS and box != _IN_CODE:
                inner_box = len(elements)
                if texts:
                    self._end_block(box)
            element = Element(tag, attributes, classes, index, len(blocks), 0, [])
            elements.append(element)
            children.append(element)
            if (first := child.first_child) is None:
                pass
            elif tag in _CODE_TAGS and self._is_only_coloured(child, first):
                self._read_whole(child, in_link)
            else:
                linked = in_link or (tag == "a" and "href" in attributes)
                first = first if depth + 1 < MAX_DEPTH else self._flatten(child)
                self._read(
                    first, element, _IN_CODE if tag == "pre" else inner_box, depth + 1, linked
                )
            if breaks:
                if tag == "td" and not texts and element.start == len(blocks):
                    self._add_mark(inner_box, cell_mark(child))
                if texts:
                    self._end_block(inner_box)
            element.end = len(blocks) + 1 if texts else len(blocks)

    def _pass_over(self, node: LexborNode, parent: int) -> None:
        """It has no text, but may be a frame or the drawing of a formula."""
        if (tag := node.tag or "") == "svg":
            self._names.add(f"role={node.attrs.get('role')}")
        elif tag in _FRAMES and not self._visibility.hiding(node, tag, node.attributes):
            attributes = node.attributes
            classes = attributes.get("class") or ""
            self.frames.append(Element(tag, attributes, classes, parent, len(self.blocks)))

    def _is_only_coloured(self, code: LexborNode, first: LexborNode) -> bool:
        """Whether code holds nothing but a highlighter's spans: half of a manual's tags."""
        if self._mixed and not self._mixed.end:  # inside one that has more: look only once
            return False
        if (first.next is None) if first.is_text_node else first.tag == "code":
            return False  # its one child is quicker read as it is
        if self._colours.issuperset(tags := _START_TAG.findall(code.inner_html or "")):
            return True
        for tag in set(tags) - self._colours:
            span = _COLOURED.fullmatch(tag)
            if not span or _NOT_A_COLOUR.search(tag) or self._visibility.is_styled(span[1] or ""):
                self._mixed = self.elements[-1]
                return False
            self._colours.add(tag)
        return True

    def _read_whole(self, code: LexborNode, in_link: bool) -> None:
        """Fill the newest element with all its node's text, as one run."""
        index, text = len(self.elements) - 1, code.text()
        if text and not text.isspace():
            if self._texts:
                self._widen_owner(index)
            else:
                self._owner = index
            self._texts.append(text)
            self._linked += len(text) * in_link
        if text and self._texts:
            self.elements[index].children.append((text, len(self.blocks)))

    def _add_mark(self, cell: int, mark: str) -> None:
        if mark:
            self._owner = cell
            self._texts.append(mark)
            self.elements[cell].children[:] = [(mark, len(self.blocks))]

    def _shown_as(self, node: LexborNode, tag: str, attributes: Attributes, classes: str) -> str:
        """The tag that an element's styles make it act as, or none if they hide it."""
        if role := attributes.get("role"):
            self._names.add(f"role={role}")
        is_styled = self._visibility.is_styled(classes)
        may_hide = is_styled or tag in HIDDEN_TAGS or not SWITCHES.isdisjoint(attributes)
        hiding = self._visibility.hiding(node, tag, attributes) if may_hide else None
        if hiding and not self._shows_anyway(node, hiding):
            return ""
        if classes.startswith(_EDITORS) or classes == _DOXYGEN:
            is_code = classes != _DOXYGEN or node.css_first("div.line")
            return "pre" if tag == "div" and is_code else tag
        if not is_styled and classes not in self._plain:
            self._plain[classes] = classes, {"class": classes}
        style = attributes.get("style")
        return "pre" if style and tag == "div" and _is_set_as_code(style) else tag

    def _shows_anyway(self, node: LexborNode, hiding: Hiding) -> bool:
        if node.mem_id in self._revealed:
            return True
        if node.first_child and node.first_child.tag == "math":
            return True  # the readable twin of a formula that is drawn some other way
        if hiding is Hiding.UNSHOWN:
            self.unshown.append(node)
        return False

    def _flatten(self, node: LexborNode) -> LexborNode | None:
        """Leave a node with nothing but its visible text, and give that."""
        for inner in list(node.traverse())[:0:-1]:
            tag = inner.tag or ""
            self.flattened = True
            if tag in _NOT_TEXT or self._visibility.hiding(inner, tag, inner.attributes):
                inner.decompose()
        text = node.text(separator=" ")
        for child in list(node.iter(include_text=True)):
            child.decompose()
        node.insert_child(text)
        return node.first_child

    def _widen_owner(self, index: int) -> None:
        while self._owner != index:  # climb to the common ancestor
            if index > self._owner:
                index = self.elements[index].parent
            else:
                self._owner = self.elements[self._owner].parent

    def _end_block(self, box: int) -> None:
        runs, text = len(self._texts), " ".join(self._texts)
        linked = self._linked / (len(text) - runs + 1)
        if "  " in text or not text.isprintable():
            text = " ".join(text.split())
        text = text.strip()
        self.blocks.append(Block(text, text_size(text), self._owner, box, linked, runs))
        self._texts.clear()
        self._linked = 0


def _is_set_as_code(style: str) -> bool:
    """As an editor copies it."""
    return "monospace" in style and bool(re.search(r"white-space: ?pre", style))


def _read_as(node: LexborNode, tag: str) -> str:
    """The tag that an element acts as, or none if it shows no text."""
    match tag:
        case "code":  # with a box for each line
            return "pre" if node.first_child and node.first_child.tag == "div" else tag
        case "table":  # with a row for each line
            cell = node.css_first("td")
            return "pre" if cell and "data-line-number" in cell.attributes else tag
        case "mml:math" | "m:math":
            return "math"
        case "script":
            return tag if (node.attrs.get("type") or "").startswith("math/") else ""
        case "textarea":  # with something to copy
            return "pre" if "readonly" in node.attrs else ""
        case "input":  # of a task list
            return tag if node.attrs.get("type") == "checkbox" and "disabled" in node.attrs else ""
    return ""
