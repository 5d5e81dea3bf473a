"""Reads a draft into statements, each with its quotes and its sources."""

import re
from collections import deque
from itertools import groupby

from researchpack.drafts.addresses import addresses_in
from researchpack.drafts.markup import NO_BREAK, as_markdown
from researchpack.drafts.prose import Prose, paragraphs
from researchpack.drafts.quotations import is_announced, quoted_spans
from researchpack.drafts.references import ListedSource, References, split_references
from researchpack.drafts.sentences import CitingText
from researchpack.drafts.types import CitedSource, DraftStatement, ParsedDraft, QuotedText
from researchpack.text.escape import FENCE_CLOSE, FENCE_OPEN, one_line, printable

LONGEST_CREDIT = 300  # characters

_CREDIT_OPENING = r"(?:[—–―~]|--?\s|--|(?:source|from|quelle|fuente|来源|出典)\s?[:：])"
_CREDIT_LINE = re.compile(rf"(?:^|\n){_CREDIT_OPENING}.*+$", re.IGNORECASE)
_PAGE_BREAK = re.compile(r"(?<=[\w,;])\n\n\[page \d+\]\n\n(?=[a-zà-ÿ])")
_CITED_QUOTE = re.compile(r"""["”»][.,]? ?\[\^?\d+\]""")
_CALLOUT = re.compile(r"\[!\w+\]|\W*(?:note|tip|warning|important|summary|tl;dr)\s?:", re.I)


def parse_draft(draft: str) -> ParsedDraft:
    text = printable(draft).lstrip("\ufeff").replace(FENCE_OPEN, "").replace(FENCE_CLOSE, "")
    body, references = split_references(as_markdown(text))
    # A PDF's sentence goes on over the page. Lines that look blank keep the others' numbers.
    found = paragraphs(_PAGE_BREAK.sub(f"\n{NO_BREAK}" * 3 + "\n", body))
    prose = (each for each in found if not each.is_code_block)
    blocks = deque(
        list(run) for _, run in groupby(prose, lambda p: p.block_quote or p.row or id(p))
    )
    reader = _DraftReader(references)
    while blocks:
        block = blocks.popleft()
        has_credit = blocks and reader.credits(block[0], blocks[0][0])
        reader.read(block, blocks.popleft()[0] if has_credit else None)
    parsed = reader.draft
    cited = set(parsed.urls)
    for entry in references.entries:
        reader.read_entry(entry, cited)
    parsed.statements.sort(key=lambda statement: statement.line)
    parsed.code_lines = [p.line for p in found if p.is_code_block and _seems_to_cite(p.text)]
    return parsed


class _DraftReader:
    def __init__(self, references: References) -> None:
        self.draft = ParsedDraft()
        self._references = references
        self._lead: DraftStatement | None = None  # the last of the paragraph before
        self._is_announced = False

    def credits(self, prose: Prose, following: Prose) -> bool:
        """Whether the second paragraph only says where the first is from."""
        if following.row or following.block_quote or following.is_heading:
            return False
        if prose.row or prose.is_heading or len(following.text) > LONGEST_CREDIT:
            return False
        text = CitingText(following, self._references)
        if text.markers and re.match(_CREDIT_OPENING, following.text, re.IGNORECASE):
            return True
        is_open = prose.block_quote or prose.text.endswith(tuple('"”“»」'))
        return bool(is_open) and text.is_credit(0, len(following.text))

    def read(self, block: list[Prose], credit: Prose | None) -> None:
        if block[0].row:
            self._read_row(block)
        elif block[0].block_quote and (credit or not _is_callout(block)):
            self._read_block_quote(block, credit)
        else:
            if credit:
                block[-1].extend(" ", credit)
            for prose in block:
                self._read_paragraph(prose)

    def read_entry(self, entry: ListedSource, cited: set[str]) -> None:
        """A note may quote its source, and what passed for an entry may be a finding."""
        is_used, label = entry.line in self._references.used, entry.label and f"[{entry.label}]"
        urls = self._references.urls[entry.line]
        if entry.quotes and urls:
            text = " ".join(f"“{quote.text}”" for quote in entry.quotes)
            sources = [CitedSource(url, label) for url in urls]
            is_cited = is_used or cited.issuperset(urls)
            self.draft.statements.append(
                DraftStatement(text, entry.line, sources, entry.quotes, is_cited)
            )
        elif not is_used:
            uncited = (CitedSource(url, label) for url in entry.urls if url not in cited)
            self.draft.statements += [DraftStatement("", entry.line, [each]) for each in uncited]
            self.draft.uncited_quotes += [quote.text for quote in entry.quotes]

    def _read_paragraph(self, prose: Prose, *, whole: bool = False) -> None:
        text = CitingText(prose, self._references)
        statements, uncited = text.statements(whole=whole)
        # "The manual [1] says:", then a list of quotes.
        if self._lead and self._is_announced and uncited and not text.quotes[0][0]:
            self._lead.quotes += map(QuotedText, uncited)
            return
        self.draft.statements += statements
        self.draft.uncited_quotes += uncited
        self._lead = statements[-1] if statements else None
        self._is_announced = is_announced(prose.text)

    def _read_row(self, cells: list[Prose]) -> None:
        """A column of sources answers for the whole row. Otherwise each cell cites for itself."""
        texts = [CitingText(cell, self._references) for cell in cells]
        citing = [text for text in texts if text.markers]
        if len(citing) > 1 and not any(t.is_credit(0, len(t.prose.text)) for t in citing):
            for cell in cells:
                self._read_paragraph(cell, whole=True)
            return
        for cell in cells[1:]:
            cells[0].extend(" | ", cell)
        self._read_paragraph(cells[0], whole=True)

    def _read_block_quote(self, block: list[Prose], credit: Prose | None) -> None:
        """It may hold several quotes, each with its source after it."""
        quotes: list[str] = []
        line = block[0].line
        texts = [CitingText(prose, self._references) for prose in [*block, credit] if prose]
        ends = [0 if text.prose is credit else _end_of_quote(text) for text in texts]
        is_credited = bool(texts[-1].markers_between(ends[-1], len(texts[-1].prose.text)))
        for text, end in zip(texts, ends, strict=True):
            prose = text.prose
            if is_credited:  # so any address or number among the quoted words is the source's own
                quote, sources = one_line(prose.text[:end]), text.sources(end, len(prose.text))
            else:
                quote = text.words(0, end)
                sources = [s for m in text.markers if not m.is_worded for s in m.sources]
                sources = text.sources(end, len(prose.text)) or sources
            quotes += filter(None, [_unwrapped(quote)])
            if sources:
                self._add_quotes(quotes, sources, line)
                quotes, line = [], prose.line
        linked = [CitedSource(link.url) for prose in block for link in prose.links if quotes]
        if quotes and self._lead:
            self._lead.quotes += [QuotedText(quote, self._is_announced) for quote in quotes]
            if not self._is_announced:  # it may be the author's own aside
                self.draft.statements += [DraftStatement("", line, [each]) for each in linked]
        elif linked:
            self._add_quotes(quotes, linked, line)
        else:
            self.draft.uncited_quotes += quotes

    def _add_quotes(self, quotes: list[str], sources: list[CitedSource], line: int) -> None:
        lead = self._lead
        # A claim and the quote beneath it, as in a log's export, are one citation.
        is_same = lead and lead.sources == sources and (self._is_announced or sources[0].label)
        if not lead or not is_same or any(quote.is_firm for quote in lead.quotes):
            lead = DraftStatement(" ".join(f"“{quote}”" for quote in quotes), line, sources)
            self.draft.statements.append(lead)
            self._lead = None
        lead.quotes += map(QuotedText, quotes)


def _seems_to_cite(code: str) -> bool:
    return any(addresses_in(code)) or _CITED_QUOTE.search(code) is not None


def _is_callout(block: list[Prose]) -> bool:
    """The author's own words, set off as a block quote."""
    return bool(_CALLOUT.match(block[0].text)) and not _CREDIT_LINE.search(block[-1].text)


def _end_of_quote(text: CitingText) -> int:
    """Where the credit starts in a paragraph of a block quote."""
    whole = text.prose.outside_code
    if found := _CREDIT_LINE.search(whole):
        return found.start()
    if not text.markers:
        return len(whole)
    last = text.markers[-1].start
    if (
        text.quotes
        and not text.quotes[0][0]
        and len(text.quotes) == 1
        and text.quotes[0][1] <= last
    ):
        return text.quotes[0][1]
    dashes = [found.start() for found in re.finditer(r"\s(?:[—–―]|--?\s)", whole[:last])]
    if dashes and re.search(r"[.!?。\"”]$", whole[: dashes[-1]]):
        return dashes[-1]
    for marker in text.markers:
        before = whole[: marker.start].rstrip(" (")
        is_apart = not marker.is_worded or not before or before[-1] in "\n.!?。—–"
        if is_apart and text.is_credit(marker.start, len(whole)):
            return len(before.rstrip("—–- "))
    return len(whole)


def _unwrapped(quote: str) -> str:
    return quote[1:-1].strip() if quoted_spans(quote) == [(0, len(quote))] else quote
