"""What a research report says in the same words, whether as Markdown or as HTML."""

import re
from collections.abc import Iterable, Iterator

from researchpack.inquiry.outcome import ResearchOutcome, SourceQuote
from researchpack.render.reply import duration
from researchpack.text.counts import counted
from researchpack.text.markdown import URL

NOTHING = "No evidence was found, so nothing was written."

_CODE_OR_ADDRESS = re.compile(rf"`([^`\n]+)`|({URL.pattern}(?<![.,;:!?]))", re.I)


def caveat(outcome: ResearchOutcome) -> str:
    if any(not part.is_confirmed for part in outcome.sections):
        return (
            "Quotes that stand alone are the closest passages. No model has checked that they "
            f"answer the question, as {outcome.unwritten}."
        )
    if any(part.quotes for part in outcome.sections):
        why = f", as {outcome.unwritten}" if outcome.unwritten else ""
        return f"Where no checked text was written, the quotes stand alone{why}."
    return ""


def cost_line(outcome: ResearchOutcome) -> str:
    cost = outcome.cost
    facts = [
        counted(outcome.passes, "pass"),
        counted(cost.searches, "search"),
        f"{counted(outcome.pages_read, 'page')} read",
        f"{cost.tokens:,} LLM tokens",
        *(counted(spent, f"{name} credit") for name, spent in sorted(cost.credits.items())),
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
