"""Keep what the main text leans on, though it looks like furniture: its notes and quoted posts."""

import re

from researchpack.read.html.layout import Element, Layout
from researchpack.read.html.notes import NOTE_MARK
from researchpack.read.html.whole import complete_list, complete_row, complete_section

_POST = re.compile(
    r" (?:tweet|twitter-(?:tweet|embed)|(?:instagram|text-post)-media|fb-(?:post|xfbml)\S*"
    r"|(?:bluesky|mastodon|tiktok|reddit|social|tweet)-(?:embed|wrap|post)\S*|embedded-(?:post|tweet))"
    r"(?:\s|$)"
)
_NOTE_ANCHOR = re.compile(r"#(?:user-content-)?_?(?:fn|ftn|edn|foot|end-?note|note|sdfoot)", re.I)
_LONGEST_POST = 20  # blocks
_LONGEST_NOTE = 10


def keep_attached(layout: Layout, kept: list[bool]) -> None:
    is_post: dict[str, bool] = {"": False}
    cited: set[str] = set()
    for element in layout.elements:
        start = element.start
        if element.tag == "a" and element.end > start and kept[start]:
            if _cites_a_note(element, layout):
                cited.add((element.attributes["href"] or "")[1:])
        elif element.tag in ("ul", "ol"):
            complete_list(element, layout, kept)
        elif element.tag == "tr" and element.end > start and kept[start]:
            complete_row(element, kept)
        elif element.tag == "section":
            complete_section(element, layout, kept)
        elif element.tag in ("blockquote", "div", "figure"):
            if element.classes not in is_post:
                is_post[element.classes] = bool(_POST.search(f" {element.classes}"))
            if is_post[element.classes] and any(kept[max(start - 1, 0) : element.end]):
                _keep(element, kept, _LONGEST_POST)
    for element in layout.elements if cited else ():
        if element.attributes.get("id") in cited or element.attributes.get("name") in cited:
            _keep(_note_at(element, layout), kept, _LONGEST_NOTE)


def _cites_a_note(link: Element, layout: Layout) -> bool:
    href = link.attributes.get("href") or ""
    if not href.startswith("#") or not NOTE_MARK.fullmatch(link.text().strip()):
        return False
    is_raised = layout.elements[link.parent].tag == "sup" or link.child_elements("sup")
    return bool(
        is_raised or link.attributes.get("role") == "doc-noteref" or _NOTE_ANCHOR.match(href)
    )


def _note_at(target: Element, layout: Layout) -> Element:
    """A link may lead to the note's number alone."""
    for _ in range(3):
        if len(target.children) > 3 or len(target.text().strip()) > 5:
            break
        target = layout.elements[target.parent]
    return target


def _keep(element: Element, kept: list[bool], most: int) -> None:
    if (count := element.end - element.start) <= most:
        kept[element.start : element.end] = [True] * count
