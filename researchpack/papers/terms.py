"""Free text as a query for sources that have a query language of their own."""

import re
from collections.abc import Iterable

from researchpack.flow.errors import Skipped
from researchpack.text.words import FILLER, UNSPACED_LETTER, words

_TERM = re.compile(r'["“]([^"“”]+)["”]|([^\s"“”]+)')
_SYNTAX = re.compile(r"""[\\"“”()\[\]{}:^~*?!&|,;+<>=]""")
# A phrase is matched too, so that what stands inside it is left alone. "-80" is a number.
_EXCLUSION = re.compile(
    r'(?<!\S)(?:-(?=["“]|[^\W\d])|(?:AND ?)?NOT )(["“][^"“”]+["”]|\S+)|["“][^"“”]+["”]'
)


def split_exclusions(typed: str) -> tuple[str, list[str]]:
    """The query without its `-word` and `NOT word` terms, and those. Crossref would seek them."""
    text = " ".join(typed.split())
    rest = " ".join(_EXCLUSION.sub(lambda found: "" if found[1] else found[0], text).split())
    terms = [term.strip('"“”') for term in _EXCLUSION.findall(text) if words(term)]
    return (rest, terms) if rest else (text, [])


def has_any(text: str, terms: Iterable[str]) -> bool:
    """As whole words, in a script that has spaces."""
    return any(
        (_spaced(term).strip() if UNSPACED_LETTER.search(term) else _spaced(term)) in _spaced(text)
        for term in terms
    )


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def search_terms(text: str, prefix: str = "", joint: str = " ") -> str:
    """Every word or quoted phrase is needed, unless OR joins it to the last. Nothing else in the
    text can act as syntax."""
    groups: list[list[str]] = []
    small: list[list[str]] = []  # "the" is in no index, so it is needed only if it is all there is
    is_choice = False
    for phrase, word in _TERM.findall(text):
        if word == "OR" and groups:
            is_choice = True
            continue
        for term in [phrase] if phrase else _SYNTAX.sub(" ", word).split():
            term = " ".join(_SYNTAX.sub(" ", term).split()).strip("-./' ")
            if not re.search(r"\w", term):
                continue
            is_bare = term.isalnum() and term.lower() not in ("and", "or", "not", "andnot", "to")
            written = prefix + (term if is_bare and not phrase else f'"{term}"')
            if term.lower() in FILLER and not phrase:
                small.append([written])
            elif is_choice:
                groups[-1].append(written)
                is_choice = False
            else:
                groups.append([written])
    if not (groups := groups or small):
        raise Skipped("the query has no words")
    return joint.join(f"({' OR '.join(g)})" if g[1:] else g[0] for g in groups)
