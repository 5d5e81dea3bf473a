"""The part of a Markdown text that a heading, a page number or a line number names."""

import re
from unicodedata import normalize
from urllib.parse import unquote

from researchpack.flow.errors import Refused
from researchpack.passages.cut import Heading, headings
from researchpack.text.markdown import code_block
from researchpack.text.secrets import has_secret
from researchpack.text.urls import clean_url, route_of

_PAGES = re.compile(r"(?:page|slide)s?[ =]*(\d{1,9})(?: ?[-–] ?(\d{1,9}))?(?:&.*)?", re.I)
_MARKER = re.compile(r"^\[(?:page|slide) (\d{1,9})\]$", re.M)
_LINES = re.compile(r"L(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?)?")
_SOURCE_FILE = re.compile(r"(`{3,})(\S*)\n(.*)\n\1", re.DOTALL)
_OWN_ANCHOR = re.compile(r"\{ ?#([^\s}]+)[^}]*\}|\[#([^\s\]]+)\]")  # "Title {#name}"
_NUMBERING = re.compile(r"(?:[A-Z]?[\d.]*\d\.?|[A-Z]\.) ")
_REPEAT = re.compile(r"(.+)-(\d{1,3})")  # "usage-1" is the second heading named Usage
_HIGHLIGHT = re.compile(r"#.*?:~:text=(?:[^,&]*-,)?([^,&]+)")  # after any "prefix-,"
# With words, and not an item or a link, as a menu's entries are.
_SHORT_LINE = re.compile(
    r"(?<=\n\n)(?! *[-*+] |\[[^\]\n]*+\]\()(?=.*[^\W_]).{1,100}(?<![.,])(?=\n\n)"
)
_LINES_AROUND = 10  # for a link to a single line


def anchor_in(url: str) -> str:
    """The `#anchor` with which a URL names a part of its page, if it does."""
    try:
        url = clean_url(url)
    except Refused:  # such as the name of a file
        return ""
    # What follows ":~:" is words for a browser to highlight.
    name = "" if route_of(url) else url.partition("#")[2].partition(":~:")[0]
    if "=" in name and has_secret(f"#{name}"):  # a login's token, which no reply may repeat
        return ""
    return "" if name.lower() in ("", "top", "/", "!", "!/") else f"#{name.replace(' ', '%20')}"


def highlight_in(url: str) -> str:
    """The first words that a URL's `#:~:text=` would have a browser scroll to."""
    return unquote(found[1]).strip() if (found := _HIGHLIGHT.search(url)) else ""


def markdown_section(text: str, name: str) -> str | None:
    if (pages := _PAGES.fullmatch(name)) and (part := _pages(text, *_span(pages))):
        return part
    if (lines := _LINES.fullmatch(name)) and (code := _SOURCE_FILE.fullmatch(text)):
        first, last = _span(lines)
        if first == last:
            first, last = first - _LINES_AROUND, last + _LINES_AROUND
        chosen = code[3].split("\n")[max(first - 1, 0) : last]
        return code_block("\n".join(chosen), code[2]) if chosen else None
    found = headings(text)
    return _under(start, found, text) if (start := _named(found, name)) else None


def widened(part: str, whole: str) -> str:
    """A section of the main content as all the text has it, where a menu may share its title."""
    titles = [heading.title for heading in headings(part) if not heading.offset]
    found, lines = headings(whole), set(part.splitlines())
    alike = (_under(heading, found, whole) for heading in found if heading.title in titles)
    return max(alike, key=lambda text: len(lines.intersection(text.splitlines())), default=part)


def _under(start: Heading, found: list[Heading], text: str) -> str:
    ends = (h.offset for h in found if h.offset > start.offset and h.level <= start.level)
    return text[start.offset : next(ends, None)].rstrip()


def labelled_part(text: str, name: str) -> str | None:
    """From a short line that starts with a name, such as a term or a question, to a heading."""
    wanted = _words(name) + " "
    lines = (x for x in _SHORT_LINE.finditer(text) if f"{_words(x[0])} ".startswith(wanted))
    if not (line := min(lines, key=lambda x: _words(x[0]) != wanted[:-1], default=None)):
        return None
    ends = (h.offset for h in headings(text) if h.offset > line.start())
    return text[line.start() : next(ends, None)].rstrip()


def pages_named(name: str) -> range | None:
    """The pages that `#page=3`, `pages 3-5` or just `3` names."""
    name = name.lstrip("# ")
    if not (numbers := _PAGES.fullmatch(name) or _PAGES.fullmatch(f"page {name}")):
        return None
    first, last = _span(numbers)
    return range(first, last + 1)


def _span(numbers: re.Match[str]) -> list[int]:
    return sorted((int(numbers[1]), int(numbers[2] or numbers[1])))


def _pages(text: str, first: int, last: int) -> str:
    markers = [(int(marker[1]), marker.start()) for marker in _MARKER.finditer(text)]
    start = next((at for number, at in markers if first <= number <= last), len(text))
    end = next((at for number, at in markers if number > last and at > start), None)
    return text[start:end].rstrip()


def _named(found: list[Heading], name: str) -> Heading | None:
    """The first heading with this name, or failing that with these words in it."""
    if not (wanted := _words(name.removeprefix("nameddest=").removeprefix("user-content-"))):
        return None
    if exact := _titled(found, wanted):
        return exact[0]
    if repeat := _REPEAT.fullmatch(name):
        return next(iter(_titled(found, _words(repeat[1]))[int(repeat[2]) :]), None)
    return next((h for h in found if f" {wanted} " in f" {_words(h.title)} "), None)


def _titled(found: list[Heading], words: str) -> list[Heading]:
    """Generators differ on what becomes a hyphen, so only the letters are compared."""
    letters = words.replace(" ", "")
    return [h for h in found if any(_words(x).replace(" ", "") == letters for x in _names(h.title))]


def _names(title: str) -> list[str]:
    anchors = ["".join(groups) for groups in _OWN_ANCHOR.findall(title)]
    title = _OWN_ANCHOR.sub("", title)
    numbering = _NUMBERING.match(title)
    return [title, *anchors, *([numbering[0], title[numbering.end() :]] if numbering else [])]


def _words(text: str) -> str:
    plain = re.sub("[\u0300-\u036f'’]", "", normalize("NFKD", text).casefold())
    return " ".join(re.findall(r"[^\W_]+", plain))
