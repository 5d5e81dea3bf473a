"""Write the chosen blocks as Markdown, by way of plain HTML that the converter cannot misread."""

import re
from collections.abc import Sequence
from html import escape
from itertools import accumulate

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

from researchpack.read.html.anchors import spells_out
from researchpack.read.html.code import code_language, code_text, inline_code, is_gutter, is_prompt
from researchpack.read.html.formulas import formula, pictured_formula, stands_for_words
from researchpack.read.html.layout import BLOCK_TAGS, HEADINGS, Element, Layout
from researchpack.read.html.lists import has_own_marks, item_numbers, items_of, marker
from researchpack.read.html.marks import (
    SCRIPT_MARKS,
    carried_note,
    exponent,
    inline_note,
    is_note,
    is_popover,
    scripted,
    struck,
)
from researchpack.read.html.tables import (
    data_rows,
    drawn_rows,
    grid,
    is_ragged,
    join_signs,
    without_empty_columns,
)
from researchpack.read.html.tabs import LABEL
from researchpack.read.html.typography import Typography
from researchpack.read.html.walk import MAX_DEPTH
from researchpack.read.links import absolute
from researchpack.text.urls import page_name
from researchpack.text.words import INVISIBLE

_OPTIONS = ConversionOptions(
    bullets="-",
    compact_tables=True,
    extract_metadata=False,
    max_depth=MAX_DEPTH + 10,
    preprocessing=PreprocessingOptions(enabled=False),
)
_INLINE_TAGS = dict.fromkeys(("code", "kbd", "samp", "tt"), "code") | {
    **dict.fromkeys(("b", "strong"), "b"),
    **dict.fromkeys(("i", "em"), "i"),
    **dict.fromkeys(("s", "del", "strike"), "del"),
    "q": "q",
}
_STRUCTURE_TAGS = HEADINGS | {"blockquote", "li", "p", "ul"}
_FRACTION = re.compile(r"\^(\d+) ?[⁄/] ?_(\d+)")
_LEAD = re.compile(r"(?:\s|<div></div>|<div>|<p>|<h\d>)*+")
# Page text that Markdown would read as a tag, a link or an image.
_LIVE_TEXT = re.compile(r"<(?=[A-Za-z/!?])|\](?=\()")
_TEX = re.compile(r"\$\$|\\[(\[]|\\begin\{|\$(?!\d)[^$\\]{0,80}+\\[^$]{0,200}+\$|\$\\")
_BACKSLASH = "\ufdd0"  # a non-character, to carry a backslash that the converter must not double
_STOP = "\ufdd1"  # another, for a full stop that it must not escape
_TAG_CHARACTERS = re.compile("[\U000e0000-\U000e007f]")
_PERMALINKS = frozenset({"", "#", "¶", "§", "🔗", "\u200b", "\uf0c1"})  # the last is an icon
_GAP = "<div></div>"  # where a block was dropped
_CENTS = re.compile(r"[$€£]\s*\d[\d,]*\^\d\d$")
_CONTROLS = ("button", "label", "time")
_BADGE = re.compile(r"(?<![a-z])(?:badge|pill|chip|required|optional|deprecated)(?![a-z])")
_MAX_REPEATED_CELL = 300
_PICTURE_HOLDERS = frozenset({"p", "figure", "td", "article", "main", "body"})
_MOST_DEFINING_PAGES = 10
_ICON_WIDTH = 64


def plain_html(layout: Layout, kept: Sequence[bool], base_url: str, url: str = "") -> str:
    """Links are resolved against `base_url`. Those to `url`, the page itself, become plain text."""
    return _Writer(layout, kept, base_url, url).contents(layout.elements[0])


def to_markdown(html: str) -> str:
    if not html.isascii():
        for mark in INVISIBLE:
            html = html.replace(mark, "")
        if b"\xf3" in html.encode(errors="ignore"):  # how each of these begins
            html = _TAG_CHARACTERS.sub("", html)
    markdown = convert(f"<div>{html}</div>", _OPTIONS).content or ""
    return markdown.replace(_BACKSLASH, "\\").replace(_STOP, ".").strip()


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
            return "" if not kept[run[1]] else " " if run[0].isspace() else _text(run[0])
        parts: list[str] = []
        previous = ""  # the sibling element just before, with no text between
        has_fraction = False
        for child in children:
            if isinstance(child, tuple):
                text, block = child
                if kept[block] and not text.isspace():
                    parts.append(_text(text))
                elif kept[block] and parts[-1:] != [" "]:
                    parts.append(" ")
                previous = ""
            elif self._wanted(child) and (html := self._element(child)):
                if LABEL in child.attributes:
                    html = self._tab_label(child) + html
                if html[0] == "^" and _CENTS.search("".join(parts[-3:])[-20:] + html):
                    html = f".{html[1:]}"
                elif child.tag == "sup" and html[0] == " " and parts:
                    html = exponent(html, parts[-1])
                elif html.isdecimal() and parts and _marks_a_note(child, parts[-1]):
                    html = f"^{html}"
                elif previous and (_is_control(child) or _stand_apart(previous, html)):
                    parts.append(" ")
                parts.append(previous := html)
                has_fraction |= child.tag == "sub"
            elif child.tag in BLOCK_TAGS and parts[-1:] != [_GAP]:
                parts.append(_GAP)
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
            case "br" | "hr":
                return f"<{tag}>"
            case "input":
                return "[x] " if "checked" in element.attributes else "[ ] "
            case "a":
                return self._link(element)
            case "img":
                return self._image(element)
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
                return _tex(formula(element))
            case "table" if rows := data_rows(element):
                return self._table(element, rows)
            case "td" if is_gutter(element):
                return ""
            case "button" if element.text().strip().lower().startswith("copy"):
                return ""
            case _ if _INLINE_TAGS.get(tag) == "code" and not _holds_blocks(element):
                code = element.text()
                if not _is_one_line(element, code) and "\n" in code_text(element):
                    return self._code_block(element)
                return f"<code>{escape(inline_code(element))}</code>" if code.strip() else ""
        link = ""
        if tag in HEADINGS or tag == "p":
            link, self._card_link = self._card_link, ""
        html = self.contents(element)
        if not html or html.isspace():
            return html
        if tag == "li" and element in self._markers:
            html = _LEAD.sub(rf"\g<0>{self._markers[element]}{_STOP} ", html, count=1)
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
        return f"<p><b>{_text(label)}</b></p>"

    def _styled(self, element: Element, html: str) -> str:
        has_note = element.tag not in BLOCK_TAGS and (
            is_note(element.classes) or is_popover(element.attributes)
        )
        if has_note and len(html) < 5 and (words := carried_note(element.attributes)):
            return f"^{html.strip('^ ')}{inline_note(_text(words))}"
        effect = element.tag if element.tag in SCRIPT_MARKS else self._typography.effect(element)
        if effect in SCRIPT_MARKS and element.tag not in BLOCK_TAGS:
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
        styles = self._typography.effect(element), element.attributes.get("type")
        return next((x for x in styles if x in ("1", "a", "A", "i", "I")), None)

    def _link(self, element: Element) -> str:
        href = element.attributes.get("href") or ""
        if "#" in href and element.text().strip() in _PERMALINKS:
            return ""
        address = self._new_address(href, element)
        if address and _holds_blocks(element):
            self._card_link = address
            html = self.contents(element)
            unused, self._card_link = self._card_link, ""
            if not unused:
                return html
            return f'<div><a href="{address}">{html}</a></div>' if element.text().strip() else html
        html = self.contents(element)
        if address and html != address and element.text().strip():  # an address shows itself
            html = f'<a href="{address}">{html}</a>'
        is_bare = len(element.attributes) == ("href" in element.attributes)
        return self._styled(element, html) if html and not is_bare else html

    def _new_address(self, href: str, link: Element) -> str:
        """Nothing for a link within the page or one just like an earlier: it leads nowhere new."""
        if href[:1] in ("", "#") or (said := (href, link.text())) in self._linked:
            return ""
        self._linked.add(said)
        address = absolute(href, self._base_url)
        if (page := page_name(address)) == self._own_address:
            return ""
        # A manual links each name in code to its definition. A link each to the first few pages
        # is enough, and need not spell the name out again as an anchor.
        anchor, pages = address[len(page) + 1 :], self._defining_pages
        if anchor and len(link.children) == 1 and link.child_elements("code"):
            in_sentence = link.end > link.start and self._blocks[link.start].linked < 1
            if in_sentence and (page in pages or len(pages) >= _MOST_DEFINING_PAGES):
                return ""
            pages.add(page)
            if spells_out(anchor, said[1]):
                address = page
        return escape(address)

    def _image(self, element: Element) -> str:
        """Only a described picture within the text is worth its address; an emoji is text."""
        get = element.attributes.get
        alt = " ".join((get("alt") or "").split())
        if "emoji" in element.classes or (len(alt) == 1 and not alt.isascii()):
            return _text(alt)
        holder = self._elements[element.parent]
        if tex := pictured_formula(
            element, f"{holder.classes} {self._elements[holder.parent].classes}"
        ):
            return _tex(tex)
        width = (get("width") or "")[:6]
        if (
            not alt
            or "avatar" in element.classes
            or alt.lower().startswith(("avatar", "profile p"))
        ):
            return ""
        if width.isdecimal() and int(width) <= _ICON_WIDTH:
            return f" {_text(alt)} " if stands_for_words(element, holder) else ""
        if not {holder.tag, self._elements[holder.parent].tag} & _PICTURE_HOLDERS:
            return ""
        source = get("data-src") or get("src")
        if not source or not (address := absolute(source, self._base_url)):
            return ""
        return f'<img alt="{escape(alt)}" src="{escape(address)}">'

    def _code_block(self, element: Element) -> str:
        if not (code := code_text(element)) or is_prompt(element, code):
            return ""
        parent = self._elements[element.parent]
        around = parent, self._elements[parent.parent]
        language = code_language(*element.child_elements("code"), element, *around)
        named = f' class="language-{language}"' if language else ""
        return f"<pre><code{named}>{escape(code)}</code></pre>"

    def _cell(self, cell: Element) -> str:
        html = self.contents(cell)
        effects = map(self._typography.effect, (cell, self._elements[cell.parent]))
        return struck(html, has_blocks=True) if html and "del" in effects else html

    def _table(self, table: Element, rows: list[list[Element]]) -> str:
        cells = {cell: self._cell(cell) for row in rows for cell in row}
        filled = [row for row in grid(rows) if any(x and cells[x].strip() for x in row)]
        caption = "".join(f"<p>{self.contents(x)}</p>" for x in table.child_elements("caption"))
        if not filled or is_ragged(filled):
            return caption + "".join(f"<p>{' '.join(map(cells.__getitem__, x))}</p>" for x in rows)
        filled = join_signs(filled, cells)
        filled = without_empty_columns(filled, {x for x, html in cells.items() if html.strip()})
        width = max(map(len, filled))
        lines: list[str] = []
        for row in filled:
            is_banner = len(row) == width and row[0] is row[-1]  # one cell across the table
            tag, line = "td" if lines else "th", []
            for cell in row + [None] * (width - len(row)):
                html = cells[cell] if cell else ""
                if cell and (len(html) > _MAX_REPEATED_CELL or is_banner):
                    cells[cell] = ""  # said once is enough
                line.append(f"<{tag}>{html}</{tag}>")
            lines.append(f"<tr>{''.join(line)}</tr>")
        return f"{caption}<table>{''.join(lines)}</table>"


def _wrapped(element: Element, html: str) -> str:
    tag = element.tag
    if tag in _STRUCTURE_TAGS:
        return f"<{tag}>{html}</{tag}>"
    if tag in BLOCK_TAGS:
        return html if _is_one_division(element) else f"<div>{html}</div>"
    if _INLINE_TAGS.get(tag) == "del":
        return struck(html, has_blocks=_holds_blocks(element))
    if tag in _INLINE_TAGS and "*" not in html and not _holds_blocks(element):
        return f"<{_INLINE_TAGS[tag]}>{html}</{_INLINE_TAGS[tag]}>"
    return html


def _is_one_line(code: Element, text: str) -> bool:
    """Lines of inline code come only from `<br>` or from a highlighter's spans."""
    parts = code.child_elements("br", "span")
    return not parts or (
        len(code.children) == 1 and len(parts[0].children) == 1 and "\n" not in text
    )


def _is_one_division(element: Element) -> bool:
    only = element.children[0]
    return len(element.children) == 1 and isinstance(only, Element) and only.tag == "div"


def _holds_blocks(element: Element) -> bool:
    if len(element.children) == 1 and isinstance(element.children[0], tuple):
        return False
    return any(inner.tag in BLOCK_TAGS for inner in element.descendants())


def _marks_a_note(number: Element, before: str) -> bool:
    """A number to click, hard against another, is raised by a style sheet that we never fetch."""
    return (
        before[-1].isalnum()
        if number.tag == "button"
        else number.tag == "a" and before[-1].isdecimal()
    )


def _is_control(element: Element) -> bool:
    is_badge = bool(element.classes and _BADGE.search(element.classes))
    # Sphinx gives a signature's brackets the class "optional".
    return element.tag in _CONTROLS or (is_badge and element.text()[:1].isalpha())


def _stand_apart(before: str, after: str) -> bool:
    """Whether touching elements are separate words that a style sheet spaces out."""
    if after[0] in ".,;:)(" and not after[1:2].isalnum():
        return False
    if before.endswith(("</a>", "</del>")) or after.startswith(("<a ", "<del>")):
        return True
    if before.endswith("</b>") and after.startswith("<i>") and after[3].isupper():
        return True
    last, first = before[-1], after[0]
    if len(before) == 1 or len(after) == 1 or not (last.isalnum() or last in ":)%"):
        return False
    return (
        first.isupper() or first in "$€£" or first.isdigit() or (first.isalpha() and last.isdigit())
    )


def _text(text: str) -> str:
    if "\\" in text and _TEX.search(text):
        return _tex(text)
    if "<" in text or "](" in text:
        text = _LIVE_TEXT.sub(rf"{_BACKSLASH}\g<0>", text.replace("\\", 2 * _BACKSLASH))
    text = text.replace("\n", " ").replace("\t", " ")
    return escape(text, quote=False) if "&" in text or "<" in text or ">" in text else text


def _tex(source: str) -> str:
    """Escapes would change a formula, but spaces do not."""
    source = _LIVE_TEXT.sub(r"\g<0> ", source.replace("\n", " "))
    return escape(source.replace("\\|", "\\Vert ").replace("\\", _BACKSLASH), quote=False)
