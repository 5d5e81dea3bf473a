"""What one source has to say to each statement that cites it, as far as code can tell."""

import re
from dataclasses import dataclass, field, replace
from difflib import Match, SequenceMatcher
from functools import cached_property
from itertools import islice

from researchpack.drafts.cuts import Cut, cut_of, has_negation
from researchpack.drafts.quotations import word_count
from researchpack.drafts.types import DraftStatement, QuotedText
from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import Passage, sentences
from researchpack.passages.rank import Ranker
from researchpack.passages.sentences import Sentence
from researchpack.read.types import Page
from researchpack.text.markdown import without_links
from researchpack.text.words import CJK, fold
from researchpack.verify.claims import occurs
from researchpack.verify.matching import pieces
from researchpack.verify.numbers import Figures, figures_in, stated_scales
from researchpack.verify.quotes import Quote, QuoteFinder

CLOSEST_PASSAGES, CLOSEST_SENTENCES = 4, 12
SHORTEST_COPY = 6  # words, for a statement with no quotation marks to count as a quote
LEAD_IN_WORDS = 5  # "As the manual puts it" claims nothing of its own
PLACES_TRIED = 5  # of a quote that the page has several times
ALIKE = 0.6  # of a quote's words, in their order, make a sentence the one that was meant
COMPARED_WORDS = 300

_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_INSERTION = re.compile(r"\[[^\[\]\d]{1,40}\](?![a-z])|\((?:sic|emphasis \w+)\)")


@dataclass(frozen=True)
class QuoteMatch:
    found: Quote | None = None
    cut: Cut = ""
    closest: str = ""  # if it was not found
    is_alike: bool = False
    parts_at: str = ""  # then the quote's words around the first difference
    is_title: bool = False
    is_hidden: bool = False  # only the page's markup has it


@dataclass
class Examined:
    quotes: dict[QuotedText, QuoteMatch]
    missing_figures: list[str] = field(default_factory=list)  # in all of the source
    distant_figures: list[str] = field(default_factory=list)  # in its closest passages
    copied: Quote | None = None  # the statement itself, though it has no quotation marks
    closest: list[Quote] = field(default_factory=list)  # its quotes, or a few sentences or rows
    passages: list[Passage] = field(default_factory=list)  # for a model to judge by
    judgement: str = ""  # the model's
    pointed_at: list[Passage] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        """Its quotes are whole sentences, rightly quoted, which leave a model nothing to judge."""
        matches = [match for quote, match in self.quotes.items() if not quote.is_name]
        return bool(matches) and all(m.found and not m.found.sentence for m in matches)

    @property
    def real_quotes(self) -> dict[QuotedText, QuoteMatch]:
        """Not terms or titles."""
        return {q: match for q, match in self.quotes.items() if not (q.is_name or match.is_title)}

    @property
    def is_settled(self) -> bool:
        """Every quote and figure is there, so more of the source could change nothing."""
        return not self.distant_figures and all(m.found and not m.cut for m in self.quotes.values())


class SourceText:
    """A page's main content and, once it is widened, all of its visible text."""

    def __init__(self, page: Page, *, for_model: bool) -> None:
        document = page.document
        self._finders = [QuoteFinder(document.text)]
        self._markup = QuoteFinder("")  # all the text of its HTML, shown or not
        self._for_model = for_model
        self._title = document.title or ""
        self._published = document.published or ""

    def widen(self, visible: str, markup: str) -> None:
        self._markup = QuoteFinder(markup)
        if visible != self._finders[0].page:
            self._finders.append(QuoteFinder(visible))
        for stale in ("_about", "_figures"):
            vars(self).pop(stale, None)

    def examine(self, statement: DraftStatement) -> Examined:
        examined = Examined({q: self._match(q, statement.text) for q in statement.quotes})
        quoted = [match.found for match in examined.real_quotes.values() if match.found]
        claim, query = own_words(statement), statement.text.replace("|", " ").strip()
        if not quoted and word_count(statement.text) >= SHORTEST_COPY:
            examined.copied = self._copied(statement.text)
        examined.closest = quoted or self._closest(query, claim)
        found = (match.found for match in examined.quotes.values() if match.found)
        near = [line.in_sentence for line in (*found, *examined.closest[:1])]
        distant = self._lacking(claim, near)
        missing = self._figures.lacking(claim) if distant else []
        # Ranking costs the most, so it is left out where it could change nothing.
        if query and (self._for_model or distant != missing):
            examined.passages = self._ranker.best_passages(query)[:CLOSEST_PASSAGES]
            distant = self._lacking(claim, [*near, *(p.in_context for p in examined.passages)])
        examined.missing_figures, examined.distant_figures = missing, distant
        return examined

    def _copied(self, text: str) -> Quote | None:
        """Whole sentences with no gap. A part of one may be what the source goes on to deny."""
        places = (q for finder in self._finders for q in islice(finder.find(text), PLACES_TRIED))
        return next((q for q in places if not q.sentence), None) if pieces(text) == [text] else None

    def _lacking(self, claim: str, texts: list[str]) -> list[str]:
        return Figures(without_links("\n".join([self._about, *texts]))).lacking(claim)

    @cached_property
    def _about(self) -> str:
        """What holds for every passage: a draft may date its source, or name its version."""
        return "\n".join([self._title, self._published, stated_scales(self._finders[-1].page)])

    @cached_property
    def _figures(self) -> Figures:
        return Figures("\n".join([self._about, *(without_links(f.page) for f in self._finders)]))

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._finders[0].passages)

    def _closest(self, query: str, claim: str) -> list[Quote]:
        """The best line, and the best with the claim's figures.

        A sentence of the same passage comes first if it has such a figure, right or wrong. A row
        does not, as it is about something else.
        """
        ranked = self._ranker.closest(query).sentences[:CLOSEST_SENTENCES] if query else []
        lines = [line for sentence in ranked for line in _lines(sentence, query)]
        if not (lines and (claimed := figures_in(claim))):
            return lines[:2]
        having = [line for line in lines if Figures(line.text).lacking(claim) != claimed]
        own = (s for s in ranked if s.passage == ranked[0].passage and not s.text.startswith("|"))
        telling = (
            line
            for line in (_lines(sentence, query)[0] for sentence in own)
            if line in having or Figures(line.text).in_place_of(claim)
        )
        return list(dict.fromkeys([*islice(telling, 1), lines[0], *having[:1]]))

    def _match(self, quote: QuotedText, claim: str) -> QuoteMatch:
        is_title = not quote.is_firm and occurs(quote.text, self._title)
        if match := self._found(quote, claim):
            return replace(match, is_title=is_title)
        if quote.is_name or is_title:
            return QuoteMatch(is_title=is_title)
        # If the shown text has its letters too, it differs in a sign or a number's point.
        if self._markup.has_letters(quote.text) and not any(
            finder.has_letters(quote.text) for finder in self._finders
        ):
            return QuoteMatch(is_hidden=True)
        likeness, closest = max(_most_alike(quote.text, finder) for finder in self._finders)
        if likeness < ALIKE:
            return QuoteMatch(closest=closest)
        return QuoteMatch(closest=closest, is_alike=True, parts_at=_parting(quote.text, closest))

    def _found(self, quote: QuotedText, claim: str) -> QuoteMatch | None:
        """Of its places, the one where it is least out of context."""
        for typed in dict.fromkeys([quote.text, _without_insertions(quote.text)]):
            for finder in [*self._finders, QuoteFinder(self._title)]:
                matches = []
                for found in islice(finder.find(typed), PLACES_TRIED):
                    cut = "" if quote.is_name else cut_of(quote.text, found, claim)
                    if not cut:
                        return QuoteMatch(found)
                    matches.append(QuoteMatch(found, cut))
                if matches:
                    return min(matches, key=lambda match: match.cut == "reversed")
        return None


def own_words(statement: DraftStatement) -> str:
    """The statement without its quotes, whose figures stand or fall with them."""
    text = statement.text
    for quote in statement.quotes:
        text = text if quote.is_name else text.replace(quote.text, " ")
    return text


def is_bare(statement: DraftStatement) -> bool:
    """Whether it only leads in to its quotes."""
    return word_count(own_words(statement)) <= LEAD_IN_WORDS


def _lines(sentence: Sentence, query: str) -> list[Quote]:
    """Each under its term or its table's header. The ranker joins short rows, so those part."""
    texts = [sentence.text]
    if sentence.text.startswith("|"):
        rows = [row for row in sentence.text.splitlines() if row not in sentence.leads]
        texts = [rows[at] for at in WordRanker(rows).ranked(query)] or texts
    leads = [lead for lead in sentence.leads if lead not in texts[0]]
    return [Quote("\n".join([*leads, text]), sentence.place) for text in texts]


def _without_insertions(quote: str) -> str:
    """An editor's "[the file]" or "[sic]" may stand for other words, but may deny nothing."""
    return _INSERTION.sub(lambda found: found[0] if has_negation(found[0]) else " … ", quote)


def _most_alike(typed: str, finder: QuoteFinder) -> tuple[float, str]:
    """The share of the quote's words that the closest sentences have, and those sentences."""
    passage = without_links(finder.closest_passage(typed) or "")
    spans, best = sentences(passage), (0.0, "")
    reach = len(sentences(typed)) + 1
    for count in range(1, reach + 1):  # the fewest sentences that hold the most
        for (start, _), (_, end) in zip(spans, spans[count - 1 :], strict=False):
            blocks = _shared_runs(typed, passage[start:end])
            share = sum(block.size for block in blocks) / max(blocks[-1].a, 1)
            if share > best[0] + 0.1 * (count > 1):
                best = share, passage[start:end]
    return best


def _parting(typed: str, closest: str) -> str:
    first, words = _shared_runs(typed, closest)[0], list(_WORD.finditer(typed))
    at = 0 if first.a else first.size
    if at >= len(words):  # only marks differ
        return ""
    return typed[words[max(at - 2, 0)].start() : words[min(at + 2, len(words) - 1)].end()]


def _shared_runs(typed: str, given: str) -> list[Match]:
    """Of words. The last is empty, and stands at the end of both."""
    wanted = [fold(word) for word in _WORD.findall(typed)[:COMPARED_WORDS]]
    others = [fold(word) for word in _WORD.findall(given)]
    return SequenceMatcher(None, wanted, others, autojunk=False).get_matching_blocks()
