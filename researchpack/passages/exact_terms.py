"""The parts of a query that must match exactly: quoted phrases, identifiers, numbers and names."""

import re
from dataclasses import dataclass
from typing import Literal

from researchpack.text.words import FILLER, UNSPACED_LETTER, fold, keywords, words

MOST_LITERALS = 8

_QUOTED = re.compile(r'["“„«「`]([^"“”„«»「」`]{2,200})["”“»」`]')
_TOKEN = re.compile(r"(?<![\w-])-{0,2}\w+(?:[.,/-]\w+)*", re.ASCII)
_IDENTIFIER = re.compile(r"^--?[a-zA-Z]|_|[a-z]{2}[A-Z][a-z]|^[a-zA-Z]{2,}\.[a-zA-Z]{2}")
_NUMBER = re.compile(r"\d[\d.,]*\d")
_GROUPING = re.compile(r"([0-9])[, '](?=\d{3}\b)")
_FIRST_WORD = re.compile(r"(?:^|[.?!:] )\W*$")


@dataclass(frozen=True)
class Term:
    text: str  # as it was typed
    kind: Literal["phrase", "identifier", "number", "name"]

    @property
    def is_strict(self) -> bool:
        """Whoever asks for one of these wants it and nothing like it."""
        is_brand = self.text[0].isupper() and "_" not in self.text  # GitHub, Node.js
        return self.kind == "phrase" or (self.kind == "identifier" and not is_brand)

    def pattern(self) -> re.Pattern[str]:
        """Finds the term in text that has been through `comparable`."""
        text = comparable(self.text)
        if self.kind == "number":
            return re.compile(rf"{re.escape(text)}(?<![\d.].{{{len(text)}}})(?!\d)")
        if self.kind == "name":  # also in the plural or the possessive, or with a hyphen
            return re.compile(_from_word_start(re.split(r"\W+", text.removesuffix("s")), r"\W?"))
        parts = words(text) if self.kind == "phrase" else [text]
        end = "" if UNSPACED_LETTER.search(text) else "(?![a-z0-9])"
        if "+" in text or "#" in text:  # `words` respells C++ and C#
            parts = text.split()
        return re.compile(_from_word_start(parts or [text], r"[\W_]{0,8}") + end)


def comparable(text: str) -> str:
    """Without case, accents, Markdown's escapes and the separators of thousands."""
    return _GROUPING.sub(r"\1", fold(text).replace("\\", ""))


def literal_terms(query: str) -> list[Term]:
    quoted = filter(None, map(str.strip, _QUOTED.findall(query)))
    terms = [Term(text, "identifier" if _is_identifier(text) else "phrase") for text in quoted]
    rest = _QUOTED.sub(" ", query)
    # In a title, in German or when shouting, a capital does not mark a name.
    capitals_tell = any(word.islower() and word in FILLER for word in rest.split())
    for found in _TOKEN.finditer(rest):
        token, end = found[0], found.end()
        if rest[end : end + 1].isalpha() and not UNSPACED_LETTER.match(rest, end):
            continue  # the start of a word with an accent
        is_capital = token[0].isupper() and len(token) > 2 and token.lower() not in FILLER
        is_first = _FIRST_WORD.search(rest, max(found.start() - 5, 0), found.start())
        if _is_identifier(token):
            terms.append(Term(token, "identifier"))
        elif _NUMBER.fullmatch(token):
            terms.append(Term(token, "number"))
        elif is_capital and token.isalpha() and capitals_tell and found.start() and not is_first:
            terms.append(Term(token, "name"))
    return list(dict.fromkeys(terms))[:MOST_LITERALS]


def is_only(terms: list[Term], query: str) -> bool:
    """Whether the query asks for nothing but these terms."""
    return set(keywords(query)) <= {word for term in terms for word in words(term.text)}


def _is_identifier(text: str) -> bool:
    return bool(_IDENTIFIER.search(text) and text.strip("_") and " " not in text)


def _from_word_start(parts: list[str], between: str) -> str:
    """The look back comes after the first part, so that the search can skip ahead to that."""
    first, *rest = map(re.escape, parts)
    start = f"(?<![a-z0-9].{{{len(parts[0])}}})" if re.match("[a-z0-9]", parts[0]) else ""
    return between.join([first + start, *rest])
