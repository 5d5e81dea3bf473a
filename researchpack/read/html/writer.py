"""Write the chosen blocks as plain HTML: only the few tags that Markdown has a form for."""

import re
from collections.abc import Sequence
from html import escape
from itertools import accumulate

from researchpack.read.html.anchors import spells_out
from researchpack.read.html.code import code_language, code_text, inline_code, is_gutter
from researchpack.read.html.formulas import formula
from researchpack.read.html.images import image_html
from researchpack.read.html.layout import BLOCK_TAGS, HEADINGS, Element, Layout
from researchpack.read.html.lists import has_own_marks, item_numbers, items_of, marker
from researchpack.read.html.markdown import STOP, escape_tex, escape_text
from researchpack.read.html.marks import (
    SCRIPT_MARKS,
    carried_note,
    inline_note,
    is_note,
    scripted,
    struck,
)
from researchpack.read.html.spacing import placed
from researchpack.read.html.tables import (
    data_rows,
    drawn_rows,
    table_html,
)
from researchpack.read.html.tabs import LABEL
from researchpack.read.html.typography import Typography
from researchpack.read.links import absolute
from researchpack.text.urls import page_name

_INLINE_TAGS = {
    **dict.fromkeys(("b", "strong"), "b"),
    **dict.fromkeys(("i", "em"), "i"),
    **dict.fromkeys(("s", "del", "strike"), "del"),
    "q": "q",
}
_STRUCTURE_TAGS = HEADINGS | {"blockquote", "li", "p", "ul"}
_FRACTION = re.compile(r"\^(\d+) ?[⁄/] ?_(\d+)")
_LEAD = re.compile(r"(?:\s|<div></div>|<div>|<p>|<h\d>)*+")
_BLANK = re.compile(r"(?:\s|</?(?:div|p|ul)>|<[bh]r>)*+")
_PERMALINKS = frozenset({"", "#", "¶", "§", "🔗", "\u200b", "\uf0c1"})  # the last is an icon
_GAP = "<div></div>"  # where a block was dropped
_MOST_DEFINING_PAGES = 10


def plain_html(layout: Layout, kept: Sequence[bool], base_url: str, url: str = "") -> str:
    """Links are resolved against `base_url`. Those to `url`, the page itself, become plain text."""
    return _Writer(layout, kept, base_url, url).contents(layout.elements[0])


class _Writer:
    def __init__(self, layout: Layout, kept: Sequence[bool], base_url: str, url: str) -> None:
        self._elements = layout.elements
        self._blocks = layout.blocks
        self._kept = [*kept, not kept or kept[-1]]  # what trails the last block goes with it
        self._kept_before = [0, *accumulate(kept)]
        self._base_url = base_url
        self._typography = Typography(layout.css, layout.elements)
        self._own_address = page_name(url)
        self._linked: set[tuple[str, str]] = set()
        self._defining_pages: set[str] = set()
        self._markers: dict[Element, str] = {}  # of items that Markdown cannot number
        self._card_link = ""  # of a link around several blocks, until one of them takes it

    def contents(self, element: Element) -> str:
        children, kept = element.children, self._kept
        if len(children) == 1 and isinstance(run := children[0], tuple):  # as most have
            return "" if not kept[run[1]] else " " if run[0].isspace() else escape_text(run[0])
        parts: list[str] = []
        touches = has_fraction = False  # whether no text has come since the last element
        for child in children:
            if isinstance(child, tuple):
                text, block = child
                if kept[block] and not text.isspace():
                    parts.append(escape_text(text))
                elif kept[block] and not (parts and parts[-1] == " "):
                    parts.append(" ")
                touches = False
            elif self._wanted(child) and (html := self._element(child)):
                if LABEL in child.attributes:
                    html = self._tab_label(child) + html
                if parts and child.tag not in BLOCK_TAGS:
                    parts += placed(child, html, parts, touches)
                else:
                    parts.append(html)
                touches = True
                has_fraction = has_fraction or child.tag == "sub"
            elif child.tag in BLOCK_TAGS and not (parts and parts[-1] is _GAP):
                parts.append(_GAP)
            elif "sep" in child.classes:  # a separator that a style sheet draws
                parts.append(" ")
        html = "".join(parts)
        return _FRACTION.sub(r" \1/\2", html) if has_fraction else html

    def _wanted(self, element: Element) -> bool:
        if element.end > element.start:
            return self._kept_before[element.end] > self._kept_before[element.start]
        return self._kept[element.start] and self._kept[max(element.start - 1, 0)]

    def _element(self, element: Element) -> str:
        tag = element.tag
        match tag:
            case "div" if ("role" in element.attributes or "table" in element.classes) and (
                rows := drawn_rows(element)
            ):
                return self._table(element, rows)
            case "div" | "span" | "p" | "li":  # the commonest, so spared the tests below
                pass
            case "a":
                return self._link(element)
            case "code" | "kbd" | "samp" | "tt" if not _holds_blocks(element):
                return self._code(element)
            case "br" | "hr":
                return f"<{tag}>"
            case "input":
                return "[x] " if "checked" in element.attributes else "[ ] "
            case "img":
                return image_html(element, self._elements, self._base_url)
            case "ol":
                return self._ordered(element)
            case "ul" if self._lettering(element):
                return self._ordered(element)
            case "ruby":
                return self.contents(element).strip()
            case "d-footnote":
                return inline_note(self.contents(element))
            case "pre":
                return self._code_block(element)
            case "math" | "script":
                return escape_tex(formula(element))
            case "table" if rows := data_rows(element):
                return self._table(element, rows)
            case "td" if is_gutter(element):
                return ""
            case "button" if element.text().strip().lower().startswith("copy"):
                return ""
        link = ""
        if self._card_link and (tag in HEADINGS or tag == "p"):
            link, self._card_link = self._card_link, ""
        html = self.contents(element)
        if not html or html.isspace():
            return html
        if tag == "li" and _BLANK.fullmatch(html):  # a picture or a swatch was all that it held
            return ""
        if tag == "li" and element in self._markers:
            html = _LEAD.sub(rf"\g<0>{self._markers[element]}{STOP} ", html, count=1)
        if link:
            html = f'<a href="{link}">{html}</a>'
        if tag == "li" and self._is_section(element):
            return f"<div>{html}</div>"
        return self._styled(element, html)

    def _is_section(self, item: Element) -> bool:
        """Inside a list, a heading would be lost to the page's outline."""
        if item.end - item.start < 2 or not self._kept[item.start]:
            return False
        return self._elements[self._blocks[item.start].box].tag in HEADINGS

    def _tab_label(self, panel: Element) -> str:
        label = panel.attributes[LABEL] or ""
        if panel.end == panel.start or self._blocks[panel.start].text == label:
            return ""
        before = panel.start - 1
        if before >= 0 and self._kept[before] and self._blocks[before].text == label:
            return ""
        return f"<p><b>{escape_text(label)}</b></p>"

    def _styled(self, element: Element, html: str) -> str:
        is_inline = element.tag not in BLOCK_TAGS
        has_note = is_inline and element.attributes and is_note(element)
        if has_note and len(html) < 5 and (words := carried_note(element.attributes)):
            return f"^{html.strip('^ ')}{inline_note(escape_text(words))}"
        effect = element.tag if element.tag in SCRIPT_MARKS else self._typography.effect(element)
        if effect in SCRIPT_MARKS and is_inline:
            return scripted(html, SCRIPT_MARKS[effect], by_style=effect != element.tag)
        if effect == "del" and _INLINE_TAGS.get(element.tag) != "del":
            html = struck(html, has_blocks=_holds_blocks(element))
        elif has_note and element.tag in ("span", "small"):
            html = inline_note(html)
        return _wrapped(element, html)

    def _ordered(self, element: Element) -> str:
        """Each item under the page's own number or letter, whichever others are kept."""
        items, style = items_of(element), self._lettering(element)
        if has_own_marks(items):
            return f"<ul>{self.contents(element)}</ul>"
        numbers = item_numbers(element, items)
        shown = [x for x in numbers if self._wanted(x) and x.end > x.start]
        markers = [marker(numbers[item], self._lettering(item) or style) for item in shown]
        first = max(numbers[shown[0]], 0) if shown else 1
        counted = [str(first + at) for at in range(len(shown))]  # as Markdown would count
        is_plain = items == element.child_elements("li") and not any(map(self._is_section, shown))
        if markers == counted and is_plain:
            return f'<ol start="{first}">{html}</ol>' if (html := self.contents(element)) else ""
        self._markers.update(zip(shown, markers, strict=True))
        return f"<ul>{self.contents(element)}</ul>"

    def _lettering(self, element: Element) -> str | None:
        for style in self._typography.effect(element), element.attributes.get("type"):
            if style in ("1", "a", "A", "i", "I"):
                return style
        return None

    def _link(self, element: Element) -> str:
        href = element.attributes.get("href") or ""
        text = element.text()
        is_worded = bool(text.strip())
        if "#" in href and text.strip() in _PERMALINKS:
            return ""
        address = self._new_address(href, text, element)
        if address and _holds_blocks(element):
            self._card_link = address
            html = self.contents(element)
            unused, self._card_link = self._card_link, ""
            if not unused:
                return html
            return f'<div><a href="{address}">{html}</a></div>' if is_worded else html
        html = self.contents(element)
        if address and is_worded and html != address.removeprefix("mailto:"):  # which shows itself
            html = f'<a href="{address}">{html}</a>'
        is_bare = len(element.attributes) == ("href" in element.attributes)
        return self._styled(element, html) if html and not is_bare else html

    def _new_address(self, href: str, text: str, link: Element) -> str:
        """Nothing for a link within the page or one just like an earlier: it leads nowhere new."""
        if href[:1] in ("", "#") or (href, text) in self._linked:
            return ""
        self._linked.add((href, text))
        address = absolute(href, self._base_url)
        if (page := page_name(address)) == self._own_address:
            return ""
        # A manual links each name in code to its definition. A link each to the first few pages
        # is enough, and need not spell the name out again as an anchor.
        anchor, pages = address[len(page) + 1 :], self._defining_pages
        if anchor and _holds_only(link, "code"):
            in_sentence = link.end > link.start and self._blocks[link.start].linked < 1
            if in_sentence and (page in pages or len(pages) >= _MOST_DEFINING_PAGES):
                return ""
            pages.add(page)
            if spells_out(anchor, text):
                address = page
        return escape(address)

    def _code(self, element: Element) -> str:
        if not (code := element.bare_text()):
            if not _is_one_line(element) and "\n" in code_text(element):
                return self._code_block(element)
            code = inline_code(element)
        return f"<code>{escape(code, quote=False)}</code>" if code.strip() else ""

    def _code_block(self, element: Element) -> str:
        if not (code := code_text(element)) or is_gutter(element):
            return ""
        parent = self._elements[element.parent]
        around = parent, self._elements[parent.parent]
        language = code_language(*element.child_elements("code"), element, *around)
        named = f' class="language-{language}"' if language else ""
        return f"<pre><code{named}>{escape(code, quote=False)}</code></pre>"

    def _cell(self, cell: Element) -> str:
        html = self.contents(cell)
        effects = map(self._typography.effect, (cell, self._elements[cell.parent]))
        return struck(html, has_blocks=True) if html and "del" in effects else html

    def _table(self, table: Element, rows: list[list[Element]]) -> str:
        cells = {cell: self._cell(cell) for row in rows for cell in row}
        caption = "".join(f"<p>{self.contents(x)}</p>" for x in table.child_elements("caption"))
        return caption + table_html(rows, cells)


def _wrapped(element: Element, html: str) -> str:
    tag = element.tag
    if element.attributes.get("role") == "heading" and not _holds_blocks(element):
        level = f"h{element.attributes.get('aria-level')}"
        tag = level if level in HEADINGS else tag if tag in HEADINGS else "h2"
    if tag in _STRUCTURE_TAGS:
        return f"<{tag}>{html}</{tag}>"
    if tag in BLOCK_TAGS:
        return html if _holds_only(element, "div") else f"<div>{html}</div>"
    if _INLINE_TAGS.get(tag) == "del":
        return struck(html, has_blocks=_holds_blocks(element))
    if tag in _INLINE_TAGS and "*" not in html and not _holds_blocks(element):
        return f"<{_INLINE_TAGS[tag]}>{html}</{_INLINE_TAGS[tag]}>"
    return html


def _is_one_line(code: Element) -> bool:
    """Lines of inline code come only from `<br>` or from a highlighter's spans."""
    parts = code.child_elements("br", "span")
    return not parts or (
        len(code.children) == 1 and len(parts[0].children) == 1 and "\n" not in code.text()
    )


def _holds_only(element: Element, tag: str) -> bool:
    only = element.children[0] if len(element.children) == 1 else None
    return isinstance(only, Element) and only.tag == tag


def _holds_blocks(element: Element) -> bool:
    for child in element.children:
        if isinstance(child, Element) and (child.tag in BLOCK_TAGS or _holds_blocks(child)):
            return True
    return False
