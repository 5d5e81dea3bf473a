"""Measuring text in any script, and sharing a budget fairly."""

import re
import sys
from collections.abc import Iterable, Sequence

from researchpack.text.words import CJK

UNLIMITED = sys.maxsize
HEAVIEST = 4  # a CJK character is about a token, as four Latin ones are

_CJK_RUN = re.compile(f"[{CJK}]+")
# Without the rarer ideographs. The HTML reader's model was trained with just these.
COMMON_CJK_RUN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")


def weigh(text: str) -> int:
    """What text costs a client. Scripts other than ASCII cost tokens roughly as they cost bytes."""
    return len(text) if text.isascii() else byte_size(text) + sum(map(len, _CJK_RUN.findall(text)))


def text_size(text: str) -> int:
    """How much text says, in letters of English: a Chinese, Japanese or Korean one is three."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum(map(len, COMMON_CJK_RUN.findall(text)))


def byte_size(*texts: str) -> int:
    return len("".join(texts).encode(errors="replace"))


def fair_shares(needs: Sequence[int], budget: int) -> list[int]:
    """Equal shares, with what the small ones leave going to the rest."""
    shares = [0] * len(needs)
    budget = max(budget, 0)
    for served, index in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        shares[index] = min(needs[index], budget // (len(needs) - served))
        budget -= shares[index]
    return shares


def head(text: str, budget: int) -> str:
    """The longest start of `text` within the budget, ending at a break if one is near."""
    part = text[: max(budget, 0)]
    while (excess := weigh(part) - budget) > 0 and part:
        part = part[: -max(excess // HEAVIEST, 1)]
    if len(part) == len(text):
        return part
    for pause in ("\n\n", "\n", ". ", "。", " "):
        if (at := part.rfind(pause, len(part) * 7 // 8)) > 0:
            return part[: at + len(pause)]
    return part


def leading(entries: Iterable[str], budget: int, separator: str = "\n\n") -> list[str]:
    """As many of the first entries as fit when joined."""
    taken = []
    for entry in entries:
        budget -= weigh(entry) + len(separator)
        if budget < 0:
            break
        taken.append(entry)
    return taken
