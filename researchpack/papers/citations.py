"""References in APA 7 and MLA 9, as Markdown."""

import re
from dataclasses import replace

from researchpack.papers.names import Name
from researchpack.papers.titles import sentence_case, title_case
from researchpack.papers.types import Paper, doi_url
from researchpack.text.escape import href, inline

APA_AUTHORS = 20

_RANGE = re.compile(r"(\w+) ?[-–—]+ ?(\w+)")


def as_cited(paper: Paper) -> Paper:
    """A preprint's record may hold the DOI of the later article, which is not what it describes."""
    if paper.kind == "preprint" and paper.arxiv_id:
        return replace(paper, doi=f"10.48550/arXiv.{paper.arxiv_id}", venue="arXiv")
    return paper


def page_range(pages: str) -> tuple[str, str]:
    """The first page, and the last in full if there is another: PubMed writes 436-44."""
    if not (found := _RANGE.fullmatch(pages)):
        return pages, ""
    first, last = found.groups()
    if first.isdecimal() and last.isdecimal() and len(last) < len(first):
        last = first[: -len(last)] + last
    return first, "" if last == first else last


def apa(paper: Paper) -> str:
    paper = as_cited(paper)
    title = inline(sentence_case(paper.title, paper.abstract)).removesuffix(".")
    pages = inline("–".join(filter(None, page_range(paper.pages))))
    publisher = inline(paper.publisher or paper.venue)
    if paper.kind == "article" and paper.venue:
        issue = paper.issue and f"({inline(paper.issue)})"
        number = paper.article_number and f"Article {inline(paper.article_number)}"
        journal = _italic(title_case(paper.venue))
        source = [_list(journal, _italic(paper.volume) + issue, pages or number)]
    elif paper.kind in ("conference", "chapter") and paper.venue:
        place = f" ({'pp' if '–' in pages else 'p'}. {pages})" if pages else ""
        source = [f"In {_list(_apa_editors(paper), _italic(paper.venue))}{place}"]
        source.append(inline(paper.publisher))
    elif paper.kind == "preprint":
        number = f" (arXiv:{inline(paper.arxiv_id)})" if paper.arxiv_id else " \\[Preprint\\]"
        title, source = f"*{title}*{number}", [inline(paper.venue or paper.publisher)]
    else:
        title, source = f"*{title}*", [publisher]
    year, authors = f"({paper.year or 'n.d.'})", _apa_authors(paper)
    opening = [authors, year, title] if authors else [title, year]
    return f"{_sentences(*opening, *source)} {_address(paper)}"


def mla(paper: Paper) -> str:
    paper, role = as_cited(paper), ""
    if paper.kind == "book" and paper.editors and not paper.authors:
        role = ", editors" if paper.editors[1:] else ", editor"
        paper = replace(paper, authors=paper.editors, editors=())
    title, is_part = title_case(paper.title).removesuffix("."), paper.kind != "book"
    named = f"“{_sentences(inline(_single_quoted(title)))}”" if is_part else _italic(title)
    editors = _mla_names([str(editor) for editor in paper.editors], False, " and ")
    is_published = paper.kind not in ("article", "preprint") or not paper.venue
    container = _list(
        is_part and _italic(title_case(paper.venue)),
        editors and f"edited by {inline(editors)}",
        paper.volume and f"vol. {inline(paper.volume)}",
        paper.issue and f"no. {inline(paper.issue)}",
        is_published and inline(paper.publisher),
        paper.year and str(paper.year),
        inline(_mla_pages(paper)),
        _address(paper),
    )
    names = [*map(_inverted, paper.authors[:1]), *map(str, paper.authors[1:])]
    joint = ", " if paper.authors and paper.authors[0].given else " "
    authors = _mla_names(names, paper.more_authors, f"{joint}and ", joint)
    return _sentences(inline(authors) + role, named, container)


def _apa_authors(paper: Paper) -> str:
    if paper.kind == "book" and paper.editors and not paper.authors:
        editors = _apa_authors(replace(paper, authors=paper.editors))
        return f"{editors} ({'Eds' if paper.editors[1:] else 'Ed'}.)"
    names = [inline(_list(name.family, name.initials, name.suffix)) for name in paper.authors]
    if names and paper.more_authors:  # the last author, whom APA wants, is unknown
        return _list(*names[: APA_AUTHORS - 1], "et al.")
    if len(names) > APA_AUTHORS:
        return _list(*names[: APA_AUTHORS - 1], f". . . {names[-1]}")
    is_pair_of_groups = len(names) == 2 and not any(name.given for name in paper.authors)
    return _ampersand(names, comma=not is_pair_of_groups)


def _apa_editors(paper: Paper) -> str:
    names = [inline(f"{name.initials} {name.family}") for name in paper.editors]
    role = "Eds" if len(names) > 1 else "Ed"
    return f"{_ampersand(names, comma=len(names) > 2)} ({role}.)" if names else ""


def _ampersand(names: list[str], comma: bool) -> str:
    if len(names) < 2:
        return "".join(names)
    return f"{_list(*names[:-1])}{',' if comma else ''} & {names[-1]}"


def _mla_names(names: list[str], more: bool, conjunction: str, joint: str = " ") -> str:
    return f"{names[0]}{joint}et al." if names and (more or names[2:]) else conjunction.join(names)


def _inverted(name: Name) -> str:
    return _list(name.family, name.given, name.suffix)


def _mla_pages(paper: Paper) -> str:
    """MLA repeats only the digits that change, and at least two: 436–44."""
    first, last = page_range(paper.pages)
    if not last:
        return f"p. {first}" if first else paper.article_number
    if first.isdecimal() and len(first) == len(last):
        same = max((n for n in range(len(last) - 1) if first[:n] == last[:n]), default=0)
        last = last[same:]
    return f"pp. {first}–{last}"


def _single_quoted(title: str) -> str:
    return re.sub(r'["“]([^"“”]*)["”]', r"‘\1’", title)


def _address(paper: Paper) -> str:
    return doi_url(paper.doi) if paper.doi else href(paper.url)


def _italic(text: str) -> str:
    return text and f"*{inline(text)}*"


def _list(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part)


def _sentences(*parts: str) -> str:
    closed = (".", "?", "!", ".”", "?”", "!”")
    return " ".join(p if p.rstrip("*").endswith(closed) else f"{p}." for p in parts if p)
