"""What extraction finds in a page. Every passage in it is the page's own text."""

from dataclasses import dataclass, field

from researchpack.passages.cut import Passage


@dataclass(frozen=True)
class Match:
    facet: str
    passage: Passage
    label: str | None = None  # the model's words, checked against the passage
    tag: str | None = None  # the model's judgement, such as "unsourced claim"
    confirmed: bool = True  # False if it only shares words with the facet
    faint: bool = False  # it shares no more than half of them
    link: str | None = None  # opens the page at the passage
    key_sentence: int = 0  # which one to keep, if the passage must be shortened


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

    @property
    def not_found(self) -> list[str]:
        """A local match counts as found only where no model has read, and not if it is faint."""
        found = {m.facet for m in self.matches if m.confirmed or not (self.share_read or m.faint)}
        return [facet for facet in self.facets if facet not in found]
