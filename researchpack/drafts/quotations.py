"""Finds what stands between quotation marks, and tells a quote from a term or a title."""

import re

from researchpack.drafts.types import QuotedText
from researchpack.text.size import COMMON_CJK_RUN
from researchpack.text.words import FILLER, UNSPACED
from researchpack.verify.matching import Span

LONGEST_TERM = 2  # words; one more may be either a term or a quote

_CLOSERS = {
    '"': '"”',
    "“": '”"',
    "„": '“”"',
    "”": "”",
    "«": "»",
    "»": "«",
    "＂": "＂",
    "〝": "〞〟",
    "'": "'’",
    "‘": "’'",
    "‚": "‘’",
    "‹": "›",
    "›": "‹",
    "「": "」",
    "『": "』",
}
_MARK = re.compile(f"[{''.join({*_CLOSERS, *''.join(_CLOSERS.values())})}]")
_ONLY_OPEN = "„「『〝"
_LETTER = re.compile(r"[0-9A-Za-zÀ-ɏͰ-ӿ]")  # of a script that has spaces around its quotes
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_SAYS = re.compile(
    r"(?:\b(?:sa(?:ys?|id)|stat(?:es?|ed)|writes?|wrote|not(?:es?|ed)|warn(?:s|ed)?|adds?|added"
    r"|reads?|puts? it|explain(?:s|ed)?|report(?:s|ed)?|claim(?:s|ed)?|conclud(?:es?|ed)"
    r"|according to [^,]{1,60}|schreibt|heißt es|écrit|dit|dice)(?: that)?,?|[:：]|说|写道)\s*$",
    re.IGNORECASE,
)


def quoted_spans(text: str) -> list[Span]:
    """The outermost pairs of marks, with the marks."""
    marks = [found.start() for found in _MARK.finditer(text)]
    spans: list[Span] = []
    for index, start in enumerate(marks):
        is_free = not spans or start >= spans[-1][1]
        if (
            is_free
            and _opens(text, start)
            and (end := _end(text, start, marks[index + 1 : index + 61]))
        ):
            spans.append((start, end))
    return spans


def as_quote(text: str, before: str, *, is_link: bool = False) -> QuotedText:
    """`before` is what leads up to it."""
    is_said = is_announced(before)
    if word_count(text) <= LONGEST_TERM or (_is_title_case(text) and (is_link or not is_said)):
        return QuotedText(text, is_firm=False, is_name=True)
    return QuotedText(text, is_firm=is_said or (is_long(text) and not is_link))


def is_long(text: str) -> bool:
    """Whether it is too long for a term."""
    return word_count(text) > LONGEST_TERM + 1


def is_announced(before: str) -> bool:
    return _SAYS.search(before[-100:]) is not None


def word_count(text: str) -> int:
    unspaced = sum(map(len, COMMON_CJK_RUN.findall(text))) // 2
    unspaced += sum(map(len, _UNSPACED_RUN.findall(text))) // 5
    spaced = COMMON_CJK_RUN.sub(" ", text).split()
    return unspaced + sum(any(map(str.isalnum, word)) for word in spaced)


def _is_title_case(text: str) -> bool:
    words = [word for word in re.findall(r"\b[^\W\d_][\w'’-]*", text) if word not in FILLER]
    return len(words) > 1 and all(word[0].isupper() for word in words) and not text.isupper()


def _opens(text: str, at: int) -> bool:
    mark, before, after = text[at], text[at - 1 : at], text[at + 1 : at + 2]
    if mark in _ONLY_OPEN or mark == "«":
        return True
    if mark not in _CLOSERS or not after.strip():
        return False
    if mark in "'‘‚":  # not the apostrophe of it's or '90s
        return (not before.strip() or before in "([—:") and not re.match(
            r"\d\ds", text[at + 1 : at + 4]
        )
    return mark == "“" or not _LETTER.match(before)


def _end(text: str, start: int, marks: list[int]) -> int | None:
    """Marks of the same kind may be nested. If they do not pair up, the last closer ends it."""
    opener, depth, last = text[start], 1, None
    for at in marks:
        mark, before, after = text[at], text[at - 1], text[at + 1 : at + 2]
        is_leading = (before.isspace() or before in "([") and after.strip() not in ("", *".,;:)")
        if mark == opener and (is_leading or mark not in _CLOSERS[opener]):
            if opener in "'‘" and last:
                break
            depth += 1
        elif mark in _CLOSERS[opener] and not (mark in "'’" and _LETTER.match(after)):
            last = at + 1
            may_be_possessive = mark in "'’" and re.match(r"s. [a-z]", text[at - 1 : at + 3])
            is_foreign = mark == '"' != opener and _CLOSERS[opener][0] in text[at : at + 2000]
            if not (may_be_possessive or is_foreign) and not (depth := depth - 1):
                break
    return last
