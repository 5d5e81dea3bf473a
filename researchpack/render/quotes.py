"""A passage as a quotation with its place, shortened if need be around what it is quoted for."""

from collections.abc import Collection
from dataclasses import dataclass

from researchpack.passages.cut import Passage, sentences
from researchpack.render.places import below_title
from researchpack.render.scrape import ADDRESS_CHARS
from researchpack.research.evidence import quotable
from researchpack.text.escape import code, defuse, href, inline, lines
from researchpack.text.secrets import has_secret
from researchpack.text.size import head, weigh
from researchpack.text.words import words


@dataclass(frozen=True)
class Point:
    """One thing that a passage is quoted for."""

    topic: str  # Markdown, which leads when there is no label
    label: str | None = None  # the model's words
    key_sentence: int = 0
    mark: str = ""  # Markdown, after the lead
    names_topic: bool = False  # also beside a label

    def lead(self, shown: str) -> str:
        plain = f"**{self.topic}**{self.mark}"
        if not self.label:
            return plain
        topic = f"{self.topic}: " if self.names_topic else ""
        labelled = f"{topic}**{inline(self.label)}**{self.mark}"
        repeats = "".join(words(shown)).startswith("".join(words(self.label)))
        return plain if repeats and weigh(plain) <= weigh(labelled) else labelled


@dataclass(frozen=True, eq=False)
class Quotation:
    passage: Passage
    points: list[Point]
    title: str | None  # of the page
    link: str | None = None

    def whole(self) -> str:
        return self._showing(quotable(self.passage), self.link)

    def within(self, room: int) -> str:
        """Without its link, which weighs as much as a sentence."""
        room -= weigh(self.heading()) + 1
        keys = [point.key_sentence for point in self.points]
        return self._showing(_excerpt(quotable(self.passage), keys, room))

    def heading(self, shown: str = "", link: str | None = None) -> str:
        passage = self.passage
        if link and (len(link) > ADDRESS_CHARS or has_secret(link.partition("#")[0])):
            link = None
        place = (
            inline(below_title(passage.place, self.title), 160),
            passage.table_header and f"columns {code(passage.table_header, 200)}",
            passage.kind != "byline" and f"offset={passage.start}",
            link and f"[open]({href(link)})",
        )
        leads = "; ".join(point.lead(shown) for point in self.points)
        return f"- {leads} ({'; '.join(part for part in place if part)})"

    @property
    def need(self) -> int:
        """The room in which `within` cuts nothing."""
        return weigh(lines(self.heading(), _quoted(quotable(self.passage))))

    def _showing(self, text: str, link: str | None = None) -> str:
        return lines(self.heading(text, link), _quoted(text))


def _quoted(text: str) -> str:
    return "\n".join(f"  > {line}".rstrip() for line in defuse(text).splitlines())


def _excerpt(text: str, best: list[int], room: int) -> str:
    """The text, or its `best` sentences with as much around as has room."""
    spans = sentences(text)
    if weigh(_quoted(text)) <= room or not spans:
        return text
    chosen: set[int] = set()
    nearest = sorted(range(len(spans)), key=lambda i: min(abs(i - each - 0.1) for each in best))
    for index in (*best, *nearest):
        is_wanted = index in best or not chosen.isdisjoint((index - 1, index + 1))
        if is_wanted and weigh(_quoted(_only(text, spans, {*chosen, index}))) <= room:
            chosen.add(index)
    if chosen:
        return _only(text, spans, chosen)
    start, end = spans[best[0]]
    part = head(text[start:end], room - weigh(_quoted("…  …"))).rstrip()
    return _only(text, [(start, start + len(part))], {0})


def _only(text: str, spans: list[tuple[int, int]], chosen: Collection[int]) -> str:
    """The chosen spans of the text, with an ellipsis for each stretch that is left out."""
    starts = [spans[index][0] for index in sorted(chosen) if index - 1 not in chosen]
    ends = [spans[index][1] for index in sorted(chosen) if index + 1 not in chosen]
    runs = " … ".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return ("… " if starts[0] else "") + runs + (" …" if ends[-1] < len(text) else "")
