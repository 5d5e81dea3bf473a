"""What extraction finds in a page. Every passage in it is the page's own text."""

from dataclasses import dataclass, field
from typing import NamedTuple

from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import Passage, sentences
from researchpack.passages.rank import Closest
from researchpack.text.markdown import without_links


@dataclass(frozen=True)
class Match:
    facet: str
    passage: Passage
    label: str | None = None  # the model's words, checked against the passage and its other `parts`
    tag: str | None = None  # the model's judgement, such as "unsourced claim"
    confirmed: bool = True  # False if it only ranks well, or the model's label failed its check
    faint: bool = False  # nothing on the page comes close to the facet
    link: str | None = None  # opens the page at the passage
    key_sentence: int = 0  # which one to keep, if the passage must be shortened
    by_model: bool = True  # False if the ranker chose it
    part: int = 1  # of an answer that takes several passages, in page order
    parts: int = 1


class ClosestLine(NamedTuple):
    """A sentence or a row."""

    passage: Passage
    text: str


class Section(NamedTuple):
    heading: str
    size: int  # in characters, with its subsections


@dataclass(frozen=True)
class Contradiction:
    passages: tuple[Passage, ...]
    key_sentences: tuple[int, ...]  # one for each passage
    label: str | None = None


@dataclass
class Evidence:
    facets: list[str]
    matches: list[Match] = field(default_factory=list)
    contradictions: list[Contradiction] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    page_type: str | None = None
    share_read: float = 0  # by the model, from 0 to 1
    rejected: int = 0  # claims of the model that the page does not bear out
    local_reason: str | None = None  # why the model read nothing, or stopped early
    unclear: bool = False  # some of the model's pointers were unusable, so its silence proves less
    over_allowance: bool = False  # facets were still open when the page had had its share of tokens
    crowded: list[str] = field(default_factory=list)  # facets with as many matches as we ask for
    unjudged: list[str] = field(default_factory=list)  # facets on which no model gave a verdict
    doubted: list[str] = field(default_factory=list)  # those of them where it seemed to guess
    closest: Closest = field(default_factory=Closest)  # to those
    lines: dict[str, list[ClosestLine]] = field(default_factory=dict)  # a few, by such a facet
    sections: list[Section] = field(default_factory=list)  # long ones, which such a facet names

    @property
    def denied(self) -> list[str]:
        """The facets to which the model found no answer in the share that it read."""
        others = {match.facet for match in self.matches if match.confirmed} | set(self.unjudged)
        return [facet for facet in self.facets if facet not in others]

    @property
    def not_found(self) -> list[str]:
        """A ranking proves nothing absent. That takes a model, or a term that occurs nowhere."""
        absent = {*self.denied, *self.closest.missing}
        return [facet for facet in self.facets if facet in absent]


def quotable(passage: Passage) -> str:
    """Its text as it is quoted: without link targets, which can be a quarter of it."""
    return passage.text if passage.kind == "code" else without_links(passage.text)


def key_sentence(passage: Passage, query: str) -> int:
    """Which sentence of the quoted text says most about the query."""
    text = quotable(passage)
    return WordRanker([text[start:end] for start, end in sentences(text)]).best(query)
