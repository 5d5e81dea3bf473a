"""The addresses that a text spells out: URLs, DOIs and other identifiers of papers."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from researchpack.papers.addresses import as_url

_CHARACTER = r"""[^\s<>()\[\]"|“”„«»‘—…\u3000-\u303f\uff00-\uff65]"""
# Brackets are a part of it in ?ids[]=1, and in older DOIs: 17:8<857::AID-SIM777>3.0.CO;2-E.
_REST = rf"(?:{_CHARACTER}|\({_CHARACTER}*+\)|(?:\[\w*+\])++=|<\w*+::[\w-]++>)++"
_ADDRESS = re.compile(
    rf"""
    https?://{_REST}
    | (?<![a-z0-9@./_-])(?:
        www\.{_REST}
      | (?:[a-z0-9-]{{1,63}}+\.){{1,4}}(?:com|org|net|edu|gov|io|dev)/{_REST}
      | (?:doi:?[ ]?)?10\.\d{{4,9}}/{_REST}
      | arxiv:[ ]?(?:\d{{4}}\.\d{{4,5}}|[a-z.-]{{2,20}}/\d{{7}})(?:v\d+)?
      | pmid:?[ ]?\d{{1,9}} | (?:pmcid:?[ ]?)?PMC\d{{4,9}}
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# Google Docs and Outlook send each link through a page of their own.
_WRAPPED = re.compile(
    r"https://(?:www\.google\.com/url|[\w.]+\.safelinks\.protection\.outlook\.com/)"
    r"\?(?:[^&]*+&)*?(?:q|url)=(http[^&]*+)"
)


class Linked(NamedTuple):
    start: int
    end: int
    url: str


def addresses_in(text: str) -> Iterator[Linked]:
    for found in _ADDRESS.finditer(text):
        typed = found[0].rstrip(".,;:!?'’*`")
        url = as_url(typed)
        url = url if "://" in url else f"https://{url}"
        yield Linked(found.start(), found.start() + len(typed), _unwrapped(url))


def address_of(target: str) -> str:
    """What a link leads to, or "" if that is no source, such as a file or a place in the draft."""
    if re.match("https?://", target := target.strip(), re.IGNORECASE):
        return _unwrapped(target)
    return next((found.url for found in addresses_in(target) if not found.start), "")


def _unwrapped(url: str) -> str:
    return unquote(found[1]) if (found := _WRAPPED.match(url)) else url
