"""What a research report says in the same words, whether as Markdown or as HTML."""

import re
from collections.abc import Iterable, Iterator

from researchpack.inquiry.outcome import ResearchOutcome, SourceQuote
from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import sentences
from researchpack.render.log_text import count
from researchpack.render.reply import duration
from researchpack.text.escape import one_line
from researchpack.text.markdown import URL
from researchpack.text.size import head, weigh

NOTHING = "No evidence was found, so nothing was written."

_CODE_OR_ADDRESS = re.compile(rf"`([^`\n]+)`|({URL.pattern}(?<![.,;:!?]))", re.I)
# Code, then an escaped mark, a code block's fence, and the marks of bold and italic text.
_MARKED_UP = re.compile(
    r"^(?:```|~~~).*|(`[^`\n]+`)|\\([^\w\s]|_)|(?<![\w*])\*{1,3}(?=[\w`])([^*\n]+)\*{1,3}(?![\w*])",
    re.M,
)


def caveat(outcome: ResearchOutcome) -> str:
    if any(not part.is_confirmed for part in outcome.sections):
        return (
            "The quotes below are the closest passages. No model has checked that they answer "
            f"the question, as {outcome.unwritten}."
        )
    if outcome.unwritten and any(part.quotes for part in outcome.sections):
        return f"Some sections have only their quotes, as {outcome.unwritten}."
    return ""


def cost_line(outcome: ResearchOutcome) -> str:
    cost = outcome.cost
    facts = [
        f"{outcome.passes} pass{'es' * (outcome.passes != 1)}",
        f"{cost.searches} search{'es' * (cost.searches != 1)}",
        f"{count(outcome.pages_read, 'page')} read",
        f"{cost.tokens:,} LLM tokens",
        *(count(spent, f"{name} credit") for name, spent in sorted(cost.credits.items())),
        duration(cost.seconds),
    ]
    line = f"{', '.join(facts)}."
    if outcome.stopped:
        line += f" Searching stopped because {outcome.stopped}."
    if outcome.answer or outcome.removed or any(part.paragraphs for part in outcome.sections):
        line += (
            f" Sentences that failed the check against their quotes: {outcome.repaired} repaired, "
            f"{outcome.removed} removed."
        )
    return line


def by_source(quotes: Iterable[SourceQuote]) -> list[list[SourceQuote]]:
    grouped: dict[str, list[SourceQuote]] = {}
    for quote in quotes:
        grouped.setdefault(quote.url, []).append(quote)
    return list(grouped.values())


def prose_pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Each stretch, and whether it is code or an address."""
    end = 0
    for found in _CODE_OR_ADDRESS.finditer(text):
        yield text[end : found.start()], False
        yield found[1] or found[2], True
        end = found.end()
    yield text[end:], False


def plain(markdown: str) -> str:
    """A page's text without Markdown's marks, but for those of code spans."""
    return _MARKED_UP.sub(lambda found: found[1] or found[2] or found[3] or "", markdown)


def shortened(quote: SourceQuote, chars: int) -> str:
    """The sentences or rows that bear most on what cites it, in order, with each cut marked."""
    if weigh(quote.text) <= chars:
        return quote.text
    is_rows = quote.is_code or quote.text.startswith("|")
    spans = sentences(quote.text)
    pieces = quote.text.split("\n") if is_rows else [quote.text[a:b].strip() for a, b in spans]
    scores = WordRanker(pieces).scores(one_line(quote.about.replace("|", " ")))
    best, *others = sorted(range(len(pieces)), key=lambda at: -scores[at])
    if weigh(pieces[best]) > 2 * chars:
        pieces[best] = head(pieces[best], 2 * chars).rstrip() + " …"
    kept = {best, 0} if quote.text.startswith("|") else {best}  # a row needs its header
    for at in others:
        if sum(weigh(pieces[each]) for each in {*kept, at}) <= chars:
            kept.add(at)
    shown = [piece if at in kept else "…" for at, piece in enumerate(pieces)]
    marked = [each for at, each in enumerate(shown) if at in kept or not at or at - 1 in kept]
    return ("\n" if is_rows else " ").join(marked)
