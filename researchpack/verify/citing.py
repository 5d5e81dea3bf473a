"""What drafts and models' reports have in common in how they cite by number."""

import re

LONGEST_RANGE = 30

# Its full stop ends no sentence.
ABBREVIATION = (
    r"\b(?:et al|e\.g|i\.e|vs|cf|pp?|Fig|No|Dr|Prof|Mrs?|Ms|St|Inc|approx|ca|z\. ?B|[A-Z])\."
)
_LATE_CITATIONS = re.compile(r"([.!?。！？][\"”)]?)((?:\s*\[\^?\d[\d,; –-]{0,60}\])+)")


def with_citations_inside(text: str) -> str:
    """ "So. [1]" as "So [1].", so that each sentence keeps its own."""
    return _LATE_CITATIONS.sub(r"\2\1", text)


def cited_numbers(marks: str) -> list[int]:
    """Each once: "1, 3-5" is 1, 3, 4 and 5. Of a range that is too long, only the ends count."""
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:\s*[−–—-]\s*\^?(\d+))?", marks):
        low, high = int(first), int(last or first)
        numbers += range(low, high + 1) if 0 < high - low <= LONGEST_RANGE else (low, high)
    return list(dict.fromkeys(numbers))
