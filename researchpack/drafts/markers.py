"""Finds the places in a paragraph where it cites, in any style."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from researchpack.drafts.addresses import addresses_in
from researchpack.drafts.prose import Prose
from researchpack.drafts.references import RAISED_DIGITS, YEAR, References
from researchpack.drafts.types import CitedSource
from researchpack.verify.citing import cited_numbers
from researchpack.verify.matching import Span

_NUMBERS = r"[1-9]\d{0,2}(?:\s?[,;，、–—-]\s?\^?[1-9]\d{0,2}){0,30}+"
_PLACE = r"(?:[,:]\s?(?:pp?\.|sec|ch|fig|tab|§)[^\[\]()]{0,30}|†[^\]】]{0,80})?"
_BRACKETED = re.compile(
    rf"\[(?P<first>\d{{1,3}})\]\s?[–-]\s?\[(?P<last>\d{{1,3}})\]"
    rf"|\^?[\[【［](?:\^|refs?\.?\s|source\s)?(?P<numbers>{_NUMBERS}){_PLACE}[\]】］]",
    re.IGNORECASE,
)
# Not a power: 10², m² or x^2.
_RAISED = re.compile(
    r"(?:(?<=[^\W\d_]{3})|(?<=[^\w\s])|(?<=[^\w\s] )|(?<=[\u3040-\u9fff])"
    r"|(?<=\b(?:it|is|so|on|up)))"
    rf"(?:[{RAISED_DIGITS}]++(?:[,˒⁻–-][{RAISED_DIGITS}]++)*+|\^\({_NUMBERS}\)|\^{_NUMBERS}\^?)"
)
_PARENTHESISED = re.compile(rf"(?<=[\s\"”.])\({_NUMBERS}\)")
# A raised number as plain text has it: "so.1 Next". Where a draft has those, also "so 1, but".
_GLUED = re.compile(
    rf"(?:(?<=[^\W\d]{{2}}[.!?])|(?<=[\"”)%][.!?])|(?<=[.!?][\"”])){_NUMBERS}(?=\s+[^a-z\s]|\s*$)"
)
_NUMBERED_THINGS = "chapter|section|page|part|step|version|figure|table|level|phase|day|week"
_SPACED = re.compile(
    "".join(rf"(?<!\b(?i:{word}) )" for word in _NUMBERED_THINGS.split("|"))
    + r"(?<=[a-z\"”)] )[1-9]\d{0,2}(?=[,;.](?:\s|$))"
)
_NAMED = re.compile(r"\[(?P<text>[^\[\]]{1,500})\](?:\[(?P<label>[^\[\]]{0,200})\])?")
_ASIDE = re.compile(r"\([^()]{4,400}\)|\[[^\[\]]{4,400}\]|（[^（）]{4,400}）")
_NAME = r"[^\W\d_a-z][\w'’-]++"
_AUTHORS = re.compile(rf"(?:{_NAME},? (?:and |& )?){{0,4}}{_NAME}(?: et al\.?)?(?:['’]s)?,?\s?$")
_NO_WORDS = re.compile(
    r"\W*(?:\d{1,3}|source|link|ref|(?:https?://)?[\w.-]+\.[a-z]{2,}(?:/\S*)?)?\W*", re.I
)


class Marker(NamedTuple):
    start: int
    end: int
    sources: list[CitedSource]
    is_worded: bool = False  # its text is part of the sentence, as a link's or an author's name is


def markers_in(prose: Prose, quotes: list[Span], references: References) -> list[Marker]:
    """In order. What looks like one in the middle of a quote belongs to the quote."""
    text, found = prose.outside_code, list[Marker]()
    taken = bytearray(len(text))
    for marker in (
        *_links(prose),
        *(Marker(start, end, [CitedSource(url)]) for start, end, url in addresses_in(text)),
        *_named(prose, references),
        *_numbered(prose, references),
        *_author_year(text, references),
    ):
        if not any(taken[marker.start : marker.end]):
            taken[marker.start : marker.end] = b"\1" * (marker.end - marker.start)
            found.append(marker)
    return sorted([m for m in found if not _is_quoted(m, quotes, text)] or found)


def _is_quoted(marker: Marker, quotes: list[Span], text: str) -> bool:
    """A link may be all of a quote, and a number may stand before its closing mark."""
    following = bisect_left(quotes, (marker.start, 0))
    for start, end in quotes[following - 1 : following] if following else ():
        if marker.end < end:
            rest = re.sub(r"\[[^\]]*\]", "", text[marker.end : end])
            if marker.is_worded or "://" in text[marker.start : marker.end]:
                rest += text[start : marker.start]
            return any(map(str.isalnum, rest))
    return False


def _links(prose: Prose) -> Iterator[Marker]:
    for start, end, url in prose.links:
        is_mark = _is_aside(prose.text, start, end) or _NO_WORDS.fullmatch(prose.text[start:end])
        yield Marker(start, end, [CitedSource(url)], not is_mark)


def _is_aside(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 20, 0) : start], text[end : end + 1]
    if re.search(r"\((?:see |sources?: )?$", before, re.I):
        return after in (")", ",", ";")
    return after == ")" and before.endswith((", ", "; "))


def _named(prose: Prose, references: References) -> Iterator[Marker]:
    """Reference links and footnotes: [text][label], [label] and [^label]."""
    at = 0
    while found := _NAMED.search(prose.outside_code, at):
        text, label, at = prose.text[slice(*found.span("text"))], found["label"], found.end()
        is_note = text.startswith("^") or _BRACKETED.match(f"[{text}]")
        if label and not is_note and label[0] != "^" and references.has(label):
            is_worded = not _is_aside(prose.text, found.start(), at)
            yield Marker(found.start(), at, references.by_label(label, prose.line), is_worded)
            continue
        at = at if label == "" else found.end("text") + 1
        if not text.isdecimal() and (references.has(text) or re.fullmatch(r"\^\w+", text)):
            is_worded = not (is_note or re.fullmatch(r"\S*\d", text))
            yield Marker(found.start(), at, references.by_label(text, prose.line), is_worded)


def _numbered(prose: Prose, references: References) -> Iterator[Marker]:
    text, link_starts = prose.outside_code, {link.start for link in prose.links}
    for found in _BRACKETED.finditer(text):
        numbers = _numbers(found["numbers"] or f"{found['first']}-{found['last']}")
        is_index = "[" in found[0] and text[found.start() - 1 : found.start()].isalnum()  # rows[1]
        names_link = found.end() + 1 in link_starts  # [1] [Title](url)
        if not (is_index or names_link) or any(map(references.has, numbers)):
            yield _by_numbers(found, numbers, prose, references)
    # These are so often something else that only the list can tell.
    styles = [_RAISED]
    if references.has_plain_marks:
        styles += [_PARENTHESISED, _GLUED, *([_SPACED] if _GLUED.search(text) else [])]
    for style in styles:
        for found in style.finditer(text):
            if any(map(references.has, numbers := _numbers(found[0]))):
                yield _by_numbers(found, numbers, prose, references)


def _by_numbers(
    found: re.Match[str], numbers: list[str], prose: Prose, references: References
) -> Marker:
    cited = [each for number in numbers for each in references.by_label(number, prose.line)]
    return Marker(*found.span(), cited)


def _numbers(typed: str) -> list[str]:
    return [str(number) for number in cited_numbers(unicodedata.normalize("NFKC", typed))]


def _author_year(text: str, references: References) -> Iterator[Marker]:
    """(Berg, 2020; Dahl et al. 1999, p. 4), and Berg (2020)."""
    for aside in _ASIDE.finditer(text):
        before = text[max(aside.start() - 100, 0) : aside.start()].replace("\n", " ")
        cited, names, at = list[CitedSource](), "", 1
        for year in re.finditer(YEAR, inside := aside[0].replace("\n", " ")):
            lead, at = inside[at : year.start()].rpartition(";")[2], year.end()
            if authors := _AUTHORS.search(before if year.start() == 1 else lead):
                names = authors[0].strip(", ")
            elif lead.strip(", "):  # (Berg, 2019, 2020) names its author once
                names = ""
            entry = references.by_author(f"{lead} {names}", year[0].replace(" ", ""))
            is_plainly_cited = authors and (lead.endswith(", ") or "et al" in names)
            if entry or (references.is_by_author and is_plainly_cited):
                cited += references.cite(entry, f"{names or lead.strip(', ')} {year[0]}")
        if cited:
            yield Marker(*aside.span(), cited)
