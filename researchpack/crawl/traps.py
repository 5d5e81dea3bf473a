"""Calendars, endless parameters and paths that feed on themselves.

An address alone cannot tell `?page=9` of a long article from `?page=9` of nothing. So a family of
addresses that leads only to itself is given up once its pages stop saying anything new.
"""

import re
from collections import Counter, defaultdict

from researchpack.text.markdown import without_targets
from researchpack.text.words import words

MOST_BARREN = 8  # pages of a family in a row
NEW_WORDS = 5  # that a page needs, not to be barren; a month's name or a token is one
MOST_REPEATS = 2  # of one segment in a path
DEEPEST = 20
_SAMPLE = 20_000  # characters of a page
_MOST_WORDS = 200_000  # remembered, of all families together
_DATED = re.compile(r"(?<!\d)(19|20)\d\d([/-]\d\d?|\d\d(\d\d)?$|$)|calendar", re.I)


def family_of(key: str) -> str:
    """Equal for addresses that differ only in their numbers or their query."""
    return re.sub(r"\d+", "0", key.partition("?")[0])


def feeds_on_itself(key: str) -> bool:
    """As when a relative link is served under every path."""
    segments = key.partition("?")[0].split("/")[1:]
    repeats = Counter(segment for segment in segments if not segment.isdigit())
    return len(segments) > DEEPEST or max(repeats.values(), default=0) > MOST_REPEATS + 1


def may_be_endless(key: str) -> bool:
    return "?" in key or bool(_DATED.search(key.partition("/")[2]))


class Traps:
    def __init__(self) -> None:
        self._barren: Counter[str] = Counter()
        self._words: defaultdict[str, set[str]] = defaultdict(set)
        self._remembered = 0

    def is_spent(self, key: str) -> bool:
        return self._barren[family_of(key)] >= MOST_BARREN

    def note(self, key: str, text: str | None, *, leads_elsewhere: bool) -> None:
        """Of a page that another of its family led to. A copy of another page has no `text`."""
        family = family_of(key)
        is_news = text is not None and (not may_be_endless(key) or self._is_news(family, text))
        self._barren[family] = 0 if is_news or leads_elsewhere else self._barren[family] + 1

    def _is_news(self, family: str, text: str) -> bool:
        if self._remembered > _MOST_WORDS:
            self._words.clear()
            self._remembered = 0
        sample = words(without_targets(text[:_SAMPLE]))
        new = {word for word in sample if word.isalpha()} - self._words[family]
        self._words[family] |= new
        self._remembered += len(new)
        return len(new) >= NEW_WORDS
