"""One record for each paper, however many sources found it."""

from collections.abc import Sequence
from dataclasses import replace

from researchpack.papers.types import Paper
from researchpack.passages.rank_fusion import reciprocal_rank_fusion
from researchpack.text.words import words

# Whose record is cited, best first: publishers' own data, down to Scholar's abbreviations.
_TRUST = {"crossref": 0, "europepmc": 1, "openalex": 2, "arxiv": 3, "serper": 9}
_OTHER_SOURCE = 5


def merge(rankings: Sequence[Sequence[Paper]]) -> list[Paper]:
    """Best first. Papers are one if they share a DOI or an arXiv id, even through a third."""
    papers = [paper for ranking in rankings for paper in ranking]
    leaders = list(range(len(papers)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            index = leaders[index]
        return index

    holders: dict[str, int] = {}
    for index, paper in enumerate(papers):
        for id in filter(None, (paper.doi, paper.arxiv_id.lower())):
            leaders[leader(index)] = leader(holders.setdefault(id, index))
        if paper.doi or paper.arxiv_id:
            holders.setdefault(_likeness(paper), index)
    for index, paper in enumerate(papers):
        if not (paper.doi or paper.arxiv_id):  # as with most of Scholar's
            leaders[index] = leader(holders.setdefault(_likeness(paper), index))

    groups: dict[int, list[Paper]] = {}
    for index, paper in enumerate(papers):
        groups.setdefault(leader(index), []).append(paper)
    places = map(leader, range(len(papers)))
    order = reciprocal_rank_fusion([next(places) for _ in ranking] for ranking in rankings)
    return [combine(groups[group]) for group in order]


def combine(records: Sequence[Paper]) -> Paper:
    """The best record whole, so that no citation mixes a preprint's year with a journal's pages."""
    records = sorted(records, key=_distrust)
    best = records[0]
    named = next((record for record in records if record.authors), best)
    return replace(
        best,
        authors=named.authors,
        more_authors=named.more_authors,
        doi=next((r.doi for r in records if r.doi), ""),
        arxiv_id=next((r.arxiv_id for r in records if r.arxiv_id), ""),
        abstract=next((r.abstract for r in records if r.abstract), ""),
        pdf_url=next((r.pdf_url for r in records if r.pdf_url), ""),
        cited_by=max((r.cited_by for r in records if r.cited_by is not None), default=None),
        retracted=any(record.retracted for record in records),
        sources=tuple(dict.fromkeys(source for record in records for source in record.sources)),
    )


def _distrust(paper: Paper) -> tuple[bool, bool, int]:
    rank = _TRUST.get(paper.sources[0], _OTHER_SOURCE)
    return rank > _OTHER_SOURCE, paper.kind == "preprint", rank


def _likeness(paper: Paper) -> str:
    """Title, first author and year: titles such as "Editorial" are common."""
    author = words(paper.authors[0].family)[-1:] if paper.authors else [paper.url]
    return " ".join([*words(paper.title), *author, str(paper.year)])
