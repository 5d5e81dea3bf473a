"""The terms that a text is found by. A change here needs a new format of every index."""

import re

from researchpack.text.words import CJK, FILLER, UNSPACED, normalise, words

MOST_QUERY_TERMS = 64

_HAS_NO_SPACES = re.compile(f"[{CJK}{UNSPACED}]").search
_IDENTIFIER = re.compile(r"\b[A-Za-z0-9]{3,60}\b")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_QUOTED_OR_UNSPACED = re.compile(r'["“`][^"“”`]+["”`]|\S+')


def index_terms(text: str) -> str:
    """Folded words. The parts of `camelCase` names come last, so that phrases stay whole."""
    return " ".join([*_terms(text), *_parts_of_names(text)])


def query_terms(query: str) -> list[str]:
    """FTS5 phrases, each quoted so that nothing in the query is an operator."""
    every = list(dict.fromkeys([*_terms(query), *_parts_of_names(query)]))
    terms = [term for term in every if term not in FILLER] or every
    # Words that were quoted, or joined as in `max_retries`, count for more when found together.
    groups = (_terms(group) for group in _QUOTED_OR_UNSPACED.findall(query))
    terms += dict.fromkeys(" ".join(group) for group in groups if 1 < len(group) <= 12)
    return [
        '"' + term.replace('"', '""') + ('"*' if len(term) == 1 and _HAS_NO_SPACES(term) else '"')
        for term in terms[:MOST_QUERY_TERMS]
    ]


def phrase(text: str) -> str:
    """An FTS5 phrase for its words in a row."""
    return '"' + " ".join(_terms(text)).replace('"', '""') + '"'


def _terms(text: str) -> list[str]:
    """In a script without spaces, each pair of characters stands as a word."""
    if (plain := normalise(text)).isascii() or not _HAS_NO_SPACES(plain):
        return list(filter(None, plain.split(" ")))
    terms = []
    for word in words(text):
        if _HAS_NO_SPACES(word):
            terms += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        else:
            terms.append(word)
    return terms


def _parts_of_names(text: str) -> list[str]:
    mixed = " ".join([run for run in text.split() if not run[1:].islower()])
    splits = map(_HUMP.split, _IDENTIFIER.findall(mixed))
    return [part.lower() for parts in splits if len(parts) > 1 for part in parts]
