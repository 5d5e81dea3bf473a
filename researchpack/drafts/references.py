"""Takes the reference list, the footnotes and the link definitions out of a draft."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

from researchpack.drafts.addresses import addresses_in
from researchpack.drafts.prose import Prose, paragraphs
from researchpack.drafts.quotations import as_quote, is_announced, quoted_spans
from researchpack.drafts.types import CitedSource, QuotedText
from researchpack.text.escape import one_line
from researchpack.text.markdown import open_ticks
from researchpack.text.words import FILLER, words

YEAR = r"(?<![\w/.-])(?:(?:1[6-9]|20)\d\d[a-z]?(?![\w/])|n\.\s?d\.)"
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_LIST_HEADING = re.compile(
    r"[#*_\s\d.]*+(?:references?|reference list|sources?|sources cited|bibliography|citations"
    r"|works cited|literature cited|footnotes|endnotes|also read|further reading|quellen"
    r"|literatur(?:verzeichnis)?|références|bibliographie|referencias|fuentes|bibliografía"
    r"|источники|литература|参考文献|参考资料|来源|出典)[*_:：\s]*+",
    re.IGNORECASE,
)
_BULLET = r"\s*+(?:[-*+•]\s++)?(?:\*\*)?"
_DEFINITION = re.compile(
    r"\s*+\[(\^[^\]\s]{1,99}|[^\[\]]{1,200}(?=\]:\s*+\S++(?:\s++[\"'(].*)?\s*$))\]:"
)
_LINK_DEFINITION = re.compile(r"\[[^^][^\]]*+\]:")  # what it has in marks is a title
_BRACKETED = re.compile(
    rf"{_BULLET}\\?[\[【［]([A-Za-z+]{{0,9}}\d{{1,4}}[a-z]?(?:, \d++)*+)"
    r"\\?[\]】］](?!\(|\[\d)"
)
_NUMBERED = re.compile(
    rf"{_BULLET}(?:\(?(\d{{1,3}})(?:\\?[.)](?!\d)|\s(?=\D))|([{RAISED_DIGITS}]{{1,3}})"
    r"|(?:\^|<sup>)(\d{1,3})(?:\^|</sup>)?)"
)
_NUMBERED_ROW = re.compile(r"\|[\s*\\\[]*+(\d{1,3})[\s*\\\].]*+\|")
_ITEM = re.compile(r"\s*+[-*+•]\s")
_AUTHOR_FIRST = re.compile(rf"[^\W\d_a-z].{{0,200}}?{YEAR}")
_NOT_AN_ENTRY = re.compile(r"\s*+(?:>|#{1,6}\s|\[page \d+\]|$)")
_CITES_BY_NUMBER = re.compile(
    rf"[\[【［][1-9]\d{{0,2}}\b(?!\]+\(h)|(?<![\d\[])(?:\^\(?\d|<sup>|(?<!\b\w)[{RAISED_DIGITS}])"
)
_IBID = re.compile(r"\W*(?:(?:ibid(?:em)?|idem|ebd|ebenda|同上)\b|id\.)", re.IGNORECASE)
_BROKEN_URL = re.compile(r"(?<=[/_=-])\n(?=[^\sA-Z]\S*+$)(?!http)")


@dataclass
class ListedSource:
    line: int
    label: str
    lines: list[str]
    text_start: int = 0  # in the first line
    is_sure: bool = True  # not a numbered item outside a reference list

    @property
    def labels(self) -> list[str]:
        """[1, 5] is one page, quoted twice."""
        return self.label.split(", ") if re.fullmatch(r"[\d, ]+", self.label) else [self.label]

    @cached_property
    def urls(self) -> list[str]:
        found = (link for p in self._prose for link in p.links or addresses_in(p.text))
        return list(dict.fromkeys(link.url for link in found))

    @cached_property
    def quotes(self) -> list[QuotedText]:
        """Any may be a title, unless it is said to be the source's words. A colon leads to both."""
        if _LINK_DEFINITION.match(self.lines[0]):
            return []
        quotes = []
        for prose in self._prose:
            if prose.block_quote:
                quotes.append(QuotedText(one_line(prose.text)))
                continue
            for start, end in quoted_spans(prose.outside_code):
                before = prose.text[:start].replace(":", "")
                quote = as_quote(one_line(prose.text[start + 1 : end - 1]), before)
                quotes += [] if quote.is_name else [quote._replace(is_firm=is_announced(before))]
        return quotes

    @cached_property
    def _prose(self) -> list[Prose]:
        return paragraphs(_BROKEN_URL.sub("", self.text))

    @cached_property
    def text(self) -> str:
        return "\n".join(map(str.strip, self.lines))[self.text_start :].strip()

    @cached_property
    def authors(self) -> tuple[set[str], set[str]]:
        """The words of the first author's name, with its initials, and of all the names."""
        names = re.split(YEAR, self.text[:300], maxsplit=1)[0]
        first = re.split(r"[,(“\"]|(?<=\w\w)\.\s| and | & ", names.lstrip('-*+•[“" '))[0]
        own = [word for word in words(first) if word not in FILLER]
        return {*(word for word in own if len(word) > 1), "".join(w[0] for w in own)}, {
            *words(names)
        }

    @cached_property
    def year(self) -> str:
        """Titles have years too, so one in brackets comes first."""
        found = re.search(rf"\(({YEAR})", self.text) or re.search(f"({YEAR})", self.text)
        return found[1].replace(" ", "") if found else ""


@dataclass
class References:
    entries: list[ListedSource]
    has_plain_marks: bool  # such as (1), which count only where no other style is used
    used: set[int] = field(default_factory=set)  # their lines

    @cached_property
    def labelled(self) -> dict[str, list[ListedSource]]:
        """A label may come again, where each chapter has its own list."""
        found: dict[str, list[ListedSource]] = {}
        for entry in self.entries:
            for label in entry.labels:
                found.setdefault(label, []).append(entry)
        return found

    @cached_property
    def is_by_author(self) -> bool:
        return any(not entry.label and entry.year for entry in self.entries)

    @cached_property
    def _by_year_and_name(self) -> dict[tuple[str, str], list[ListedSource]]:
        found: dict[tuple[str, str], list[ListedSource]] = {}
        for entry in self.entries:
            for name in entry.authors[0]:
                found.setdefault((entry.year, name), []).append(entry)
        return found

    def has(self, label: str) -> bool:
        return bool(label) and _key(label) in self.labelled

    def by_label(self, label: str, line: int) -> list[CitedSource]:
        entries = self.labelled.get(_key(label), [])
        entry = next((e for e in entries if e.line > line), entries[-1] if entries else None)
        return self.cite(entry, f"[{label}]")

    def by_author(self, names: str, year: str) -> ListedSource | None:
        said = set(words(names))
        fitting = (e for name in said for e in self._by_year_and_name.get((year, name), ()))
        return max(fitting, key=lambda e: (len(e.authors[1] & said), -e.line), default=None)

    def cite(self, entry: ListedSource | None, label: str) -> list[CitedSource]:
        if not entry:
            return [CitedSource("", label, is_listed=False)]
        self.used.add(entry.line)
        return [CitedSource(url, label) for url in self.urls[entry.line] or [""]]

    @cached_property
    def urls(self) -> dict[int, list[str]]:
        """By each entry's line. One with none may point back: by "Ibid.", a number or a title."""
        urls, by_title = dict[int, list[str]](), dict[str, list[str]]()
        before: list[str] = []
        labels: list[str] = []  # of the latest entry with an address of its own
        for entry in self.entries:
            marked = [entry.text[a:b] for a, b in quoted_spans(entry.text)[:1]]
            title = " ".join(words("".join(marked)))
            if entry.urls:
                before, labels = entry.urls, entry.labels
            elif not (_IBID.match(entry.text) or (entry.label and entry.label in labels)):
                before = by_title.get(title, [])
            urls[entry.line] = before
            if title:
                by_title[title] = before
        return urls


def split_references(draft: str) -> tuple[str, References]:
    """The draft with blank lines in place of its references, and those."""
    lines = draft.split("\n")
    entries = _entries(lines)
    listed = {entry.label for entry in entries if entry.is_sure}
    unsure = [e for e in entries if not e.is_sure and e.label not in listed]
    # Without a heading, a numbered list is the references if the text before it cites by number.
    latest = {entry.label: entry for entry in unsure}
    if not (any(e.urls for e in latest.values()) and _is_cited(latest, lines)):
        latest = {}
    entries = [entry for entry in entries if entry.is_sure or latest.get(entry.label) is entry]
    for entry in entries:
        lines[entry.line - 1 : entry.line - 1 + len(entry.lines)] = [""] * len(entry.lines)
    body = "\n".join(lines)
    return body, References(entries, not _CITES_BY_NUMBER.search(body))


def _is_cited(numbered: dict[str, ListedSource], lines: list[str]) -> bool:
    before = "\n".join(lines[: min(entry.line for entry in numbered.values()) - 1])
    return _CITES_BY_NUMBER.search(before) is not None


def _entries(lines: list[str]) -> list[ListedSource]:
    entries: list[ListedSource] = []
    current: ListedSource | None = None
    in_list, ticks = False, ""
    for number, line in enumerate(lines, 1):
        was_code, ticks = ticks, open_ticks(line.strip(), ticks)
        if _LIST_HEADING.fullmatch(line):
            in_list, current = True, None
        elif current and current.label and in_list and re.match(r"\s+>", line):
            current.lines.append(line)
        elif was_code or ticks or _NOT_AN_ENTRY.match(line):
            in_list, current = in_list and not line.startswith("#"), None
        elif entry := _entry(
            line, number, current, in_list, number < 2 or not lines[number - 2].strip()
        ):
            entries.append(current := entry)
        elif current and (in_list or line[0].isspace() or not _has_address(current)):
            current.lines.append(line)
        else:
            current = None
    is_numbered = any(entry.is_sure and entry.label.isdecimal() for entry in entries)
    return [entry for entry in entries if entry.label or not _is_prose(entry, is_numbered)]


def _is_prose(entry: ListedSource, is_numbered: bool) -> bool:
    """Under a heading such as "Sources" there may also be prose, which cites like any other."""
    text = entry.text
    if re.search(r"\[\^?\d+\]", text):
        return True
    if is_numbered and not (_ITEM.match(entry.lines[0]) or _AUTHOR_FIRST.match(text)):
        return True
    return any(quote.is_firm for quote in entry.quotes)


def _entry(
    line: str, number: int, current: ListedSource | None, in_list: bool, opens_paragraph: bool
) -> ListedSource | None:
    """The entry that starts on this line, if one does."""
    line = line.strip()
    has_address = any(addresses_in(line))
    if (found := _DEFINITION.match(line)) and (has_address or found[1].startswith("^")):
        return ListedSource(number, _key(found[1]), [line], found.end())
    # A wrapped sentence may leave its citation at the start of a line.
    if (found := _BRACKETED.match(line)) and (in_list or has_address or current or opens_paragraph):
        return ListedSource(number, _key(found[1]), [line], found.end(), in_list or has_address)
    if found := (_NUMBERED_ROW if in_list and line.startswith("|") else _NUMBERED).match(line):
        return ListedSource(number, _key("".join(found.groups(""))), [line], found.end(), in_list)
    if in_list and (not current or _ITEM.match(line) or _is_ended(current, line)):
        return ListedSource(number, "", [line])
    if (
        (current or opens_paragraph)
        and has_address
        and re.match(rf".{{2,200}}?\({YEAR}[^()]*\)\. ", line)
    ):
        return ListedSource(number, "", [line])  # as APA has it, though no heading says so
    return None


def _has_address(entry: ListedSource) -> bool:
    """Whether its last line has one that is whole."""
    last = entry.lines[-1].rstrip()
    return any(addresses_in(last)) and not last.endswith(("-", "_", "="))


def _is_ended(entry: ListedSource, next_line: str) -> bool:
    """Entries with no label may follow each other with no blank line, and may be wrapped."""
    if entry.label:
        return False
    is_stopped = entry.lines[-1].rstrip().endswith(".")
    return _has_address(entry) or (is_stopped and bool(_AUTHOR_FIRST.match(next_line)))


def _key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().removeprefix("^").split())
