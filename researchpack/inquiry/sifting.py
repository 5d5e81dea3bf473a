"""Picks a sub-question's evidence from several pages at once.

All their passages are ranked together, and the model sees only the best. That takes a fraction
of the tokens of asking about each page, and lets it see where two pages disagree.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import anyio

from researchpack.inquiry.limits import reason_of
from researchpack.inquiry.sources import SourcePage
from researchpack.llm.ask import Asker, Fallback, Question, parts_of
from researchpack.passages.cut import MAX_PASSAGE_SIZE, Passage, cut_passages
from researchpack.passages.links import link_to
from researchpack.passages.rank import Refiner
from researchpack.read.types import Document, Page, Reading
from researchpack.research.evidence import quotable
from researchpack.research.pointers import Exchange, Findings
from researchpack.research.reading_order import prompt_size
from researchpack.research.selection import Excerpt, Selection, select
from researchpack.search.fusion import fuse
from researchpack.search.types import Answer, Hit, Results
from researchpack.text.escape import lines, one_line
from researchpack.text.markdown import LINK
from researchpack.text.urls import host_of
from researchpack.text.words import words

MOST_LOOKS = 2  # the second is only for a question that the first left open
CARRIED = 2  # further passages that a quote may take with it
NEAR = 3  # passages
FOCUS_SENTENCES = 40

_NUMBERED = re.compile(r"\s*\d{1,3}[.)] ")
_BARE_NUMBER = re.compile(r"\n *\d{1,3}\.\Z")
_OPERATOR = re.compile(r'(?<!\S)-\S+|\b\w+:\S+|\bOR\b|["|]')


@dataclass(frozen=True)
class Pick:
    page: SourcePage
    passage: Passage
    copies: tuple[SourcePage, ...]  # other pages with the same words
    focus: str  # its sentences that rank best
    label: str = ""
    tag: str = ""

    @cached_property
    def text(self) -> str:
        """As it is quoted: a row under its header, and with what it leads to or its list's rest."""
        last = self.passage
        text = lines(last.table_header, quotable(last))
        rest = self.page.text[last.end : last.end + (CARRIED + 1) * MAX_PASSAGE_SIZE]
        for after in cut_passages(rest)[:CARRIED]:
            if after.headings or not _runs_on(last, after):
                break
            gap = " " if _BARE_NUMBER.search(last.text) else "\n\n"
            text, last = text + gap + quotable(after), after
        return text

    @property
    def anchor(self) -> str:
        form = "pdf" if self.passage.page and self.passage.page_unit == "page" else "html"
        link = link_to(self.passage, self.page.url, form) or ""
        return link[len(self.page.url) :] if link.startswith(f"{self.page.url}#") else ""


@dataclass
class Sifted:
    picks: list[Pick] = field(default_factory=list)
    disagreements: list[tuple[str, list[Pick]]] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    unjudged: str = ""  # why the model gave no verdict


@dataclass(frozen=True)
class Shortlist:
    picks: list[Pick]  # best first, with copies of a text once
    is_weak: bool


async def shortlist(
    pages: Sequence[SourcePage], wordings: Sequence[str], refiner: Refiner | None, *, in_turns: bool
) -> Shortlist:
    asked = " | ".join(_OPERATOR.sub(" ", each) for each in wordings)
    hits = tuple(Hit(page.url, page.title, date=page.date or None) for page in pages)
    by_url = {page.url: page for page in pages}
    read = [
        (hit, Reading(hit.url, Page(hit.url, Document(by_url[hit.url].text), "log")))
        for hit in fuse([Answer(asked, Results(hits))])
    ]

    def rank() -> Selection:
        return select(read, asked, news=False, refiner=refiner, in_turns=in_turns)

    selection = await anyio.to_thread.run_sync(rank, abandon_on_cancel=True)
    sources = {source.number: by_url[source.url] for source in selection.sources}
    best = selection.closest.sentences[:FOCUS_SENTENCES]

    def focus(excerpt: Excerpt) -> str:
        start, end = excerpt.passage.start, excerpt.passage.end
        own = [s.text for s in best if s.source == excerpt.source and start <= s.start < end]
        return " ".join(own[:2])

    picks = [
        Pick(
            sources[each.source], each.passage, tuple(sources[n] for n in each.also_in), focus(each)
        )
        for each in selection.excerpts
        if not _only_names(each.passage, sources[each.source].title)
    ]
    return Shortlist(picks if selection.matched else [], selection.is_off_topic)


async def sift(picks: Sequence[Pick], question: str, asker: Asker, look_chars: int) -> Sifted:
    """Show the model the best passages, and further ones if those do not settle it."""
    sifted = Sifted()
    numbered = _numbered(picks)

    def about(passages: Sequence[Passage]) -> Question[Findings]:
        return Exchange([question], passages, "").question(None)

    unseen, matched = list(numbered), list[Passage]()
    for _ in range(MOST_LOOKS):
        if not unseen:
            break
        # An answer that goes on usually does so right where it stands.
        unseen.sort(key=lambda p: all(abs(p.number - each.number) > NEAR for each in matched))
        look = parts_of(unseen, prompt_size, look_chars)[0]
        unseen, is_settled = unseen[len(look) :], False
        async for found in asker.ask_in_parts(look, about):
            if isinstance(found, Fallback):
                sifted.unjudged = "" if sifted.picks else reason_of(found)
                return sifted
            _take(found, numbered, sifted)
            matched += [match.passage for match in found.matches]
            is_settled |= bool(sifted.picks) and not found.partly
        if is_settled:
            break
    return sifted


def _runs_on(passage: Passage, after: Passage) -> bool:
    """Half a list reads as the whole of it, and a lead-in alone says nothing."""
    if passage.kind != "text":
        return False
    if _BARE_NUMBER.search(passage.text):  # it was cut between an item's number and its text
        return True
    in_list = _NUMBERED.match(passage.text.rpartition("\n")[2]) and _NUMBERED.match(after.text)
    return bool(in_list) or after.kind == "code" or passage.text.endswith((":", "："))


def _only_names(passage: Passage, title: str) -> bool:
    """A heading or a list of links names a subject in the question's words, and says nothing."""
    if re.fullmatch(r"#+ .*", passage.text):
        return True
    linked = [len(words(text)) for _, text, _ in LINK.findall(passage.text)]
    in_title = set(words(title))
    others = [word for word in words(quotable(passage)) if word not in in_title]
    return len(linked) > 2 and len(others) - sum(linked) < 1.5 * len(linked)


def _numbered(picks: Sequence[Pick]) -> dict[Passage, Pick]:
    """Best first, but numbered in each page's order, and headed with their page's name."""
    pages = list(dict.fromkeys(pick.page.url for pick in picks))
    in_order = sorted(picks, key=lambda pick: (pages.index(pick.page.url), pick.passage.number))
    numbers = {id(pick): number for number, pick in enumerate(in_order, 1)}
    numbered = {}
    for pick in picks:
        name = f"{one_line(pick.page.title, 80)} ({host_of(pick.page.url)})"
        headings = tuple(filter(None, (name, " › ".join(pick.passage.headings[-2:]))))
        shown = replace(pick.passage, number=numbers[id(pick)], headings=headings)
        numbered[shown] = pick
    return numbered


def _take(found: Findings, numbered: dict[Passage, Pick], sifted: Sifted) -> None:
    sifted.picks += [
        replace(numbered[match.passage], label=match.label or "", tag=match.tag or "")
        for match in found.matches
        if match.confirmed
    ]
    sifted.disagreements += [
        (each.label or "", [numbered[passage] for passage in each.passages])
        for each in found.contradictions
    ]
    sifted.terms += found.terms
    sifted.links += found.links
