"""One exchange with the extractor: show it numbered passages, and check where it points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from researchpack.llm import replies
from researchpack.llm.ask import Question, fenced
from researchpack.llm.types import Schema
from researchpack.passages.cut import Passage
from researchpack.passages.links import links_named
from researchpack.research.evidence import Contradiction, Match, key_sentence
from researchpack.research.schemas import array, number_among, record, text, word_among
from researchpack.text.markdown import without_targets
from researchpack.text.words import keywords, words
from researchpack.verify.claims import is_about, is_supported, occurs
from researchpack.verify.numbers import stated_scales
from researchpack.verify.quotes import has_quote

PAGE_TYPES = (
    *("docs", "changelog", "release-notes", "github-readme", "github-thread", "qa", "forum"),
    *("reddit", "hackernews", "blog", "marketing", "announcement", "cve", "paper", "other"),
)
STANCES = ("for", "against", "mixed")
TAGS = (*STANCES, "unsourced claim", "announced, not shipped")
MAX_LABEL_CHARS = 120
MATCHES_ASKED_FOR = 5  # on each question, by the prompt
MAX_SIGNALS = 3  # terms, links and contradictions, each, in one answer


@dataclass
class Findings:
    """What survives of one answer."""

    read: set[int]  # the passages that were shown, unless the answer was cut off
    page_type: str | None
    unclear: bool = False  # a pointer was unusable
    stutters: bool = False  # it repeats itself, as a model does that is out of its depth
    matches: list[Match] = field(default_factory=list)
    partly: list[str] = field(default_factory=list)  # facets whose answer goes on elsewhere
    contradictions: list[Contradiction] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


class Exchange:
    def __init__(self, facets: Sequence[str], passages: Sequence[Passage], url: str) -> None:
        self._facets = dict(enumerate(facets, 1))
        self._passages = {p.number: p for p in sorted(passages, key=lambda p: p.number)}
        self._url = url
        self._scales = stated_scales("\n".join(passage.in_context for passage in passages))
        self.rejected = 0  # over all the models that answer

    def question(self, title: str | None) -> Question[Findings]:
        asked = "\n".join(f"{number}. {facet}" for number, facet in self._facets.items())
        opening = [f"Title: {replies.text_of(title, 150)}"] if title else []
        page = fenced([*opening, *self._entries()])
        # The questions come last, where small models heed them and no server cuts them off.
        prompt = f"{page}\n\nQuestions:\n{asked}"
        tokens = min(400 + 200 * len(self._facets), 2000)
        return Question("extract", prompt, self.parse, tokens, self._schema())

    def _schema(self) -> Schema:
        facet, passage = number_among(self._facets), number_among(self._passages)
        label = text(MAX_LABEL_CHARS)
        pointer = {"q": facet, "p": array(passage, len(self._passages), 1), "label": label}
        match = record(pointer, tag=word_among(TAGS))
        return record(
            {"matches": array(match, MATCHES_ASKED_FOR * len(self._facets))},
            type=word_among(PAGE_TYPES),
            partly=array(facet, len(self._facets)),
            contradictions=array(record({"p": array(passage, 2, 2), "label": label}), MAX_SIGNALS),
            terms=array(text(80), MAX_SIGNALS),
            links=array(text(120), MAX_SIGNALS),
        )

    def parse(self, reply: str) -> Findings:
        """Raises ValueError for an answer that shows neither evidence nor its absence."""
        answer = replies.find_object(reply, "matches")
        pointers = [replies.fields_of(item) for item in replies.items_of(answer["matches"])]
        read = set(self._passages) if answer.whole else set()
        found = Findings(read, replies.choice_of(answer.get("type"), PAGE_TYPES))
        found.stutters = _stutters(pointers)
        from_zero = any(0 in replies.integers_of(_question_of(each)) for each in pointers)
        for pointer in pointers:
            facets = self._facets_named(_question_of(pointer), from_zero)
            matches = self._matches(pointer, facets, answer.whole)
            found.matches += matches
            found.unclear |= not any(match.confirmed for match in matches)
        if not found.matches and (pointers or not answer.whole):
            raise ValueError("the model pointed at no passage of the page")
        if partly := answer.get("partly"):
            found.partly = self._facets_named(partly, from_zero)
        for item in replies.items_of(answer.get("contradictions"))[:MAX_SIGNALS]:
            found.contradictions += self._contradiction(replies.fields_of(item))
        self._add_signals(found, answer)
        return found

    def _entries(self) -> Iterator[str]:
        place = ""
        for passage in self._passages.values():
            if passage.place != place:
                place = passage.place
                yield f"# {place}"
            header = f"{passage.table_header}\n" if passage.table_header else ""
            yield f"[{passage.number}] {without_targets(header + passage.text)}"

    def _facets_named(self, question: object, from_zero: bool) -> list[str]:
        """By number, as asked, or by the question's own words."""
        facets = list(self._facets.values())
        texts = [words(each) for each in replies.texts_of(question)]
        if named := [facet for facet in facets if len(facets) == 1 or words(facet) in texts]:
            return named
        numbers = (number + from_zero for number in replies.integers_of(question))
        return [self._facets[number] for number in numbers if number in self._facets]

    def _matches(self, pointer: replies.Fields, facets: list[str], whole: bool) -> list[Match]:
        passages = sorted(self._cited(pointer), key=lambda passage: passage.number)
        if not (passages and facets):
            self.rejected += whole or "p" in pointer  # not if the reply merely ends here
            return []
        label = replies.text_of(pointer.get("label"), MAX_LABEL_CHARS)
        source = "\n".join(passage.in_context for passage in passages)
        # We ask for no quote. If one comes, it is not printed, but a false one tells on the match.
        if not (
            is_supported(label, f"{source}\n{self._scales}")
            and is_about(label, " ".join([source, *facets]))
            and has_quote(replies.text_of(pointer.get("quote"), 2000).rstrip("…"), source)
        ):
            self.rejected += 1
            return [Match(f, passage, confirmed=False) for f in facets for passage in passages]
        tag = replies.choice_of(pointer.get("tag"), TAGS)
        return [
            Match(facet, passage, label or None, tag, part=part, parts=len(passages))
            for facet in facets
            for part, passage in enumerate(passages, 1)
        ]

    def _contradiction(self, item: replies.Fields) -> list[Contradiction]:
        passages = self._cited(item)[:2]
        label = replies.text_of(item.get("label"), MAX_LABEL_CHARS)
        if len(passages) == 2 and is_supported(label, "\n".join(p.in_context for p in passages)):
            keys = tuple(key_sentence(passage, label) for passage in passages)
            return [Contradiction(tuple(passages), keys, label or None)]
        self.rejected += 1
        return []

    def _add_signals(self, found: Findings, answer: replies.Fields) -> None:
        terms = replies.texts_of(answer.get("terms"), 80)[:MAX_SIGNALS]
        names = replies.texts_of(answer.get("links"), 2000)[:MAX_SIGNALS]
        if terms or names:
            shown = "\n".join(passage.in_context for passage in self._passages.values())
            found.terms = [term for term in terms if keywords(term) and occurs(term, shown)]
            found.links = [url for url in links_named(names, shown, self._url) if url]
            self.rejected += len(terms) + len(names) - len(found.terms) - len(found.links)

    def _cited(self, item: replies.Fields) -> list[Passage]:
        numbers = replies.integers_of(item.get("p", item.get("passage")))
        return [self._passages[number] for number in numbers if number in self._passages]


def _stutters(pointers: list[replies.Fields]) -> bool:
    lists = [pointers, *(replies.items_of(pointer.get("p")) for pointer in pointers)]
    return any(len(set(map(repr, each))) < len(each) for each in lists)


def _question_of(pointer: replies.Fields) -> object:
    return pointer.get("q", pointer.get("question"))
