"""A page's Markdown as a quote shows it: paragraphs, and code or rows with their lines kept."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from researchpack.inquiry.outcome import SourceQuote
from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import sentences
from researchpack.text.escape import one_line, printable
from researchpack.text.markdown import open_ticks, without_marks
from researchpack.text.size import head, weigh

ITEM = re.compile(r"(?:[-*+] |\d{1,9}\. )?")  # always matches


class QuoteBlock(NamedTuple):
    text: str
    is_verbatim: bool  # code or a table


def blocks_of(quote: SourceQuote) -> list[QuoteBlock]:
    blocks = []
    for is_verbatim, run in groupby(_lines(quote), key=lambda line: line.is_verbatim):
        text = "\n".join(line.text for line in run)
        if is_verbatim:
            blocks.append(QuoteBlock(text.strip("\n"), True))
        else:
            paragraphs = re.split(r"\n\s*\n|\n(?= *(?:[-*+]|\d+\.) )", text)
            plain = (without_marks(one_line(each), keep_ticks=True) for each in paragraphs)
            blocks += [QuoteBlock(each, False) for each in plain]
    return [block for block in blocks if block.text.strip()]


def shortened(quote: SourceQuote, chars: int) -> list[QuoteBlock]:
    """The sentences or lines that bear most on what cites it, in order, with each cut marked."""
    blocks = blocks_of(quote)
    if weigh(quote.text) <= chars or not blocks:
        return blocks
    pieces = [(at, piece) for at, block in enumerate(blocks) for piece in _pieces(block)]
    owners, texts = [at for at, _ in pieces], [text for _, text in pieces]
    scores = WordRanker(texts).scores(quote.about.replace("|", " "))
    best, *others = sorted(range(len(texts)), key=lambda at: -scores[at])
    if weigh(texts[best]) > 2 * chars:
        texts[best] = head(texts[best], 2 * chars).rstrip() + " …"
    # A row needs its table's header.
    kept = {best, owners.index(owners[best])} if texts[best].startswith("|") else {best}
    for at in others:
        if sum(weigh(texts[each]) for each in {*kept, at}) <= chars:
            kept.add(at)
    shown: dict[int, list[str]] = {owners[at]: [] for at in sorted(kept)}
    last = owners[min(kept)]
    for is_kept, run in groupby(range(len(texts)), key=kept.__contains__):
        for at in run if is_kept else [next(run)]:
            last = owners[at] if owners[at] in shown else last
            shown[last].append(texts[at] if is_kept else "…")
    return [
        blocks[at]._replace(text=("\n" if blocks[at].is_verbatim else " ").join(parts))
        for at, parts in shown.items()
    ]


def _lines(quote: SourceQuote) -> Iterator[QuoteBlock]:
    """Without the marks around code. A long block may have been cut off from its opening."""
    text = printable(quote.text)
    is_bare_code, ticks = quote.is_code and not text.lstrip().startswith(("```", "~~~")), ""
    for line in text.split("\n"):
        before, ticks = ticks, open_ticks(line.strip(), ticks)
        if before == ticks:
            yield QuoteBlock(line, is_bare_code or bool(ticks) or line.startswith("|"))


def _pieces(block: QuoteBlock) -> list[str]:
    if block.is_verbatim:
        return block.text.split("\n")
    marker = ITEM.findall(block.text)[0]
    text = block.text.removeprefix(marker)
    first, *others = [text[start:end].strip() for start, end in sentences(text)] or [text]
    return [marker + first, *others]
