"""A page's sentences that come closest to a question, and what the ranking could not find."""

from functools import cache

from researchpack.passages.packing import pack
from researchpack.passages.rank import Closest
from researchpack.read.types import Document
from researchpack.render.scrape import Body
from researchpack.text.escape import code, fence, lines
from researchpack.text.size import weigh

MOST_NAMED = 5


def closest_body(
    document: Document, closest: Closest, budget: int, where: str = "the text"
) -> Body:
    """It takes no more than `budget`, whatever room it is given. `where` is what was ranked."""
    size = f"{len(document.text):,} characters"
    status = lines(f"Closest passages, of {size}:", *cautions(closest, where))

    @cache
    def within(room: int) -> str:
        if not closest.sentences:
            return lines(f"No passage matches, in {size}.", *cautions(closest, where))
        packed = pack(closest.sentences, room - weigh(lines(status, fence(""))))
        if not packed:
            return f"{size}; max_chars is too small to show any"
        return lines(status, fence(packed[0].text))

    need = weigh(within(budget))
    return Body(need, lambda room: within(budget if room >= need else room))


def cautions(closest: Closest, where: str) -> list[str]:
    """What the agent would otherwise take for granted, a line each."""
    found = []
    if closest.absent:
        found.append(f"Nowhere in {where}: {_named(closest.absent)}.")
    if closest.weak and closest.sentences:
        is_all = closest.is_weak and not closest.missing
        which = "" if is_all else f" for {_named(closest.weak)}"
        found.append(f"Only weak matches{which}: try the words that an answer would use.")
    return found


def _named(texts: list[str]) -> str:
    more = f" and {len(texts) - MOST_NAMED} more" if len(texts) > MOST_NAMED else ""
    return ", ".join(code(text, 60) for text in texts[:MOST_NAMED]) + more
