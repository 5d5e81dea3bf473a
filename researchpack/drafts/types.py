"""What a draft claims, and what its sources make of that."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

CitationVerdict = Literal["confirmed", "misquoted", "contradicted", "unconfirmed", "unreadable"]


class CitedSource(NamedTuple):
    url: str  # "" if the draft gives none
    label: str = ""  # what the draft calls it, if not by a link: "[3]" or "Berg 2020"
    is_listed: bool = True  # not if the reference list lacks it


class QuotedText(NamedTuple):
    """Quotation marks also go around titles, terms and other people's words."""

    text: str
    is_firm: bool = True  # the draft plainly gives it as the source's own words
    is_name: bool = False  # it looks like a term or a title, so finding it proves nothing


@dataclass(eq=False)
class DraftStatement:
    """A sentence, a clause or a row, with the sources that answer for it together."""

    text: str  # "" for a source that is only listed
    line: int
    sources: list[CitedSource]
    quotes: list[QuotedText] = field(default_factory=list)
    is_cited_entry: bool = False  # it stands in the reference list, and the text cites it too


@dataclass
class ParsedDraft:
    statements: list[DraftStatement] = field(default_factory=list)
    uncited_quotes: list[str] = field(default_factory=list)
    code_lines: list[int] = field(default_factory=list)  # where code that seems to cite starts

    @property
    def urls(self) -> list[str]:
        return list(dict.fromkeys(s.url for each in self.statements for s in each.sources if s.url))


@dataclass(frozen=True, kw_only=True)
class CheckedCitation:
    """One source's answer for one statement. `passage` and `place` are the page's own text."""

    verdict: CitationVerdict
    reason: str
    url: str
    label: str = ""
    claim: str = ""
    line: int = 0  # of the draft, from 1
    quotes: tuple[str, ...] = ()
    passage: str = ""  # that bears the claim out, or the closest
    place: str = ""
    missing_figures: tuple[str, ...] = ()
    judged_by_model: bool = False
    dead: bool = False
    retracted: bool | None = None  # None if it is no paper, or nobody could say
    needs_a_look: bool = False  # whatever its verdict, for the reason given

    @property
    def is_problem(self) -> bool:
        is_wrong = self.verdict not in ("confirmed", "unconfirmed")
        return is_wrong or self.needs_a_look or bool(self.missing_figures or self.retracted)
