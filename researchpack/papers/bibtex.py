"""BibTeX entries. Every field is text: TeX in a title is printed, never run."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from urllib.parse import quote

from researchpack.papers.citations import as_cited, page_range
from researchpack.papers.names import Name
from researchpack.papers.types import Paper
from researchpack.text.words import FILLER, words

MOST_AUTHORS = 30  # then "and others": some papers have thousands

_TYPES = {  # the entry type, and the field that holds the venue
    "article": ("article", "journal"),
    "conference": ("inproceedings", "booktitle"),
    "chapter": ("incollection", "booktitle"),
    "book": ("book", "series"),
}
_MISCELLANEOUS = ("misc", "howpublished")
# BibTeX counts even an escaped brace, so braces are spelled out.
_COMMANDS = {
    "\\": "textbackslash",
    "{": "textbraceleft",
    "}": "textbraceright",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_"}
    | {sign: f"{{\\{command}}}" for sign, command in _COMMANDS.items()}
)


def with_keys(papers: Iterable[Paper]) -> Iterator[Paper]:
    """Each with a key such as `vaswani2017attention` that none of the others has."""
    taken: set[str] = set()
    for paper in papers:
        author = "".join(words(paper.authors[0].family)) if paper.authors else ""
        topic = next((word for word in words(paper.title) if word not in FILLER), "")
        stem = re.sub("[^a-z0-9]", "", f"{author[:24]}{paper.year or ''}{topic[:24]}") or "paper"
        keys = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        taken.add(key := next(key for key in keys if key not in taken))
        yield replace(paper, key=key)


def bibtex(paper: Paper) -> str:
    paper = as_cited(paper)
    entry, venue = _TYPES.get(paper.kind, _MISCELLANEOUS) if paper.venue else _MISCELLANEOUS
    is_arxiv = paper.kind == "preprint" and paper.arxiv_id
    fields = {
        "author": _names(paper.authors, paper.more_authors),
        "editor": _names(paper.editors, False),
        "title": _title(paper),
        venue: "" if is_arxiv else _escape(paper.venue),
        "year": str(paper.year or ""),
        "volume": _escape(paper.volume),
        "number": _escape(paper.issue),
        "pages": _escape("--".join(filter(None, page_range(paper.pages))) or paper.article_number),
        "publisher": "" if paper.kind == "article" else _escape(paper.publisher),
        "eprint": paper.arxiv_id if is_arxiv else "",
        "archiveprefix": "arXiv" if is_arxiv else "",
        "doi": _verbatim(paper.doi),
        "url": "" if paper.doi else _verbatim(paper.url),
        "note": "Retracted" if paper.retracted else "",
    }
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'book' if paper.kind == 'book' else entry}{{{paper.key},\n{body}}}"


def _names(names: tuple[Name, ...], more: bool) -> str:
    others = ["others"] if names and (more or len(names) > MOST_AUTHORS) else []
    return " and ".join([*map(_name, names[:MOST_AUTHORS]), *others])


def _name(name: Name) -> str:
    if not name.given:
        return f"{{{_escape(name.family)}}}"  # an organisation is one word to BibTeX
    parts = (_escape(part) for part in (name.family, name.suffix, name.given) if part)
    return ", ".join(f"{{{p}}}" if re.search(r"(?i),|\band\b", p) else p for p in parts)


def _title(paper: Paper) -> str:
    """Styles lower a title's capitals, so those that belong to a word are braced."""
    written = paper.title.split()
    is_sentence = any(word.islower() and len(word) > 4 and word not in FILLER for word in written)

    def kept(at: int, word: str) -> bool:
        later_letters = re.sub(r"(?:^|(?<=[-/(“\"]))[^\W\d_](?=[^\W\d_])", "", word)
        if any(map(str.isupper, later_letters)):
            return word != "A" or not (at == 0 or written[at - 1].endswith(":"))
        return at > 0 and is_sentence and word != word.lower()

    return " ".join(
        f"{{{_escape(word)}}}" if kept(at, word) else _escape(word)
        for at, word in enumerate(written)
    )


def _escape(text: str) -> str:
    return text.translate(_ESCAPES)


def _verbatim(address: str) -> str:
    return re.sub(r"[{}\\\s]", lambda found: quote(found[0]), address)
