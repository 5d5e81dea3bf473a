"""Finds a typed quote in a page. Layout and typography may differ; words and numbers may not."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from researchpack.passages.cut import cut_passages
from researchpack.passages.rank import Ranker
from researchpack.text.words import CJK, UNSPACED

_UNSEEN = "\u00ad\u200b-\u200d\u2060\ufeff"
_LETTER = rf"(?:[^\W_{CJK}{UNSPACED}]|[\u0300-\u036f{_UNSEEN}])"
_TOKEN = re.compile(
    rf"""
    (?P<markdown>
        \]\((?:[^\s()]|\([^\s()]{{0,200}}\)){{0,2000}}+(?:\ "[^"\n]{{0,300}}")?\)  # a link's target
      | ^[ \t]*+(?:>[ \t]*+)*+(?:[-+*•][ \t]|\#{{1,6}}[ \t]|[|:-][-|:\ ]{{2,}}+\r?$)  # line marks
      | ^[ \t]*+(?:>[ \t]*+)++
      | ^[ \t]*+```\w*+\r?$ | <br\ ?/?> | !\[ | [_`\\\[\]|{_UNSEEN}] | (?<!\d)\* | \*(?!\d)
    )
    # A word or a whole number: 40 is not in 140, 1.40 or -40, nor "can" in "can't".
    | (?:(?<![\w.])[-−.](?=\d))? {_LETTER}++ (?:(?:(?<=\d)[.,](?=\d)|['’]){_LETTER}++)*+
    | \.\.\. | -- | \S
    """,
    re.VERBOSE | re.MULTILINE,
)
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys('"“”„«»‘’‚‹›', "'")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", "")
)
_SPELLINGS = {"...": "…", "--": "-"}
_AROUND_A_QUOTE = set("'….,;:。，、「」")


@dataclass(frozen=True)
class Quote:
    text: str  # as the page has it, not as it was typed
    place: str = ""
    is_code: bool = False


class _Token(NamedTuple):
    text: str
    start: int
    end: int


def find_quote(typed: str, page: str) -> Quote | None:
    """The page's own text for what was typed, with its place."""
    # A list's or a heading's marks start a line, unless the quote was typed as a single one.
    span = _span(typed, page) or _span(typed.replace("\n", " "), page.replace("\n", " "))
    return _quote(page, *span) if span else None


def closest_passage(typed: str, page: str) -> str | None:
    """What a quote that is not on the page was probably meant to be."""
    passages = cut_passages(page)
    ranked = Ranker.of_passages(passages).ranked(typed.replace("|", " "))
    return passages[ranked[0]].text if ranked else None


def _span(typed: str, page: str) -> tuple[int, int] | None:
    wanted = [token.text for token in _tokens(typed)]
    inner = [index for index, text in enumerate(wanted) if text not in _AROUND_A_QUOTE]
    if not any(map(str.isalnum, typed)) or not inner:
        return None
    tokens = _tokens(page)
    haystack = _joined([token.text for token in tokens])
    # People wrap a quote in marks and end it with a full stop, whatever the page does there.
    for first, last in ((0, len(wanted) - 1), (inner[0], len(wanted) - 1), (inner[0], inner[-1])):
        if (at := haystack.find(_joined(wanted[first : last + 1]))) >= 0:
            index = haystack.count("\n", 0, at)
            return tokens[index].start, tokens[index + last - first].end
    return None


def _tokens(text: str) -> list[_Token]:
    found = (match for match in _TOKEN.finditer(text) if not match["markdown"])
    return [_Token(_spelling(match[0]), *match.span()) for match in found]


def _spelling(token: str) -> str:
    plain = unicodedata.normalize("NFC", token.translate(_TYPOGRAPHY)).casefold()
    return _SPELLINGS.get(plain, plain)


def _joined(tokens: list[str]) -> str:
    return "\n".join(["", *tokens, ""])


def _quote(page: str, start: int, end: int) -> Quote:
    passage = next((p for p in cut_passages(page) if p.end > start), None)
    if not passage or passage.start > start:  # it starts in a heading
        return Quote(page[start:end])
    return Quote(page[start:end], passage.place, passage.kind == "code")
