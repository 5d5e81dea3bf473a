"""Check a model's own words against the text that they cite."""

import re

from researchpack.text.markdown import URL, urls_in
from researchpack.text.words import keywords, normalise, words
from researchpack.verify.numbers import has_numbers_of
from researchpack.verify.quotes import has_quote

_QUOTATION = re.compile(r'"([^"]+)"|“([^“”]+)”|«([^«»]+)»|「([^「」]+)」|`([^`]+)`')


def is_supported(claim: str, source: str) -> bool:
    """Whether every number, quotation and URL in the claim occurs in the source."""
    return (
        urls_in(claim) <= urls_in(source)
        and all(has_quote("".join(quoted), source) for quoted in _QUOTATION.findall(claim))
        and has_numbers_of(URL.sub(" ", claim), source)
    )


def occurs(phrase: str, source: str) -> bool:
    """Whether the source has these words in this order, whatever the case and punctuation.

    For terms and keywords. It sees no sign or symbol, so a quote needs `has_quote`.
    """
    wanted = " ".join(words(phrase))
    # Only a Latin letter or a digit can be told to run on into a longer word.
    whole = rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])"
    return re.search(whole, " ".join(words(source))) is not None or not wanted


def is_about(claim: str, source: str) -> bool:
    """A claim may reword or translate, but a whole statement with no word in common is made up."""
    stems, source = [word[:4] for word in keywords(claim)], normalise(source)
    return len(stems) < 4 or any(stem in source for stem in stems)
