"""Chooses a sub-question's quotes where no model does."""

import re
from collections.abc import Container, Mapping, Sequence
from itertools import zip_longest

from researchpack.inquiry.sifting import Pick
from researchpack.inquiry.sources import SourcePage
from researchpack.text.words import fold, keywords

CLOSEST, CLOSEST_A_PAGE = 6, 4
FEWEST = 3  # quotes that are shown however far they fall behind, and all that weak matches get
LEAST_MERIT = 0.3  # of the best quote on the same subject
CANDIDATES = 60
STEM = 5  # letters that a word's other forms are taken to share
SMOOTHING = 5  # of reciprocal ranks
ASIDE = 0.5  # what is left of the merit of a piece of a listing, or of an entry in a change log

_CHANGE_LOG = re.compile(r"release notes|change ?log|what['’]s new", re.I)
_ASKS_FOR_CHANGES = re.compile(r"\d|version|releas|changed|changes|\bnew|since|added|removed", re.I)


def closest(
    picks: Sequence[Pick],
    question: str,
    *,
    subjects: Sequence[str],
    search_ranks: Mapping[str, int],
    told: Container[str],
    is_weak: bool,
) -> list[Pick]:
    """`picks` are best first. The subjects take turns, and one page does not get every place.

    The texts in `told` stand under the part that this one leans on. They rank well for the
    subject that it took over, so they are repeated only if they have this part's own words.
    """
    named = keywords(" ".join(subjects))
    stems = {word[:STEM] for word in keywords(question) if word not in named}

    def coverage(pick: Pick) -> float:
        text = fold(" ".join([*pick.passage.headings, pick.passage.text]))
        return sum(stem in text for stem in stems) / max(len(stems), 1)

    # Shared words alone favour an aside on some page over the page that is about the subject.
    def merit(rank: int, pick: Pick) -> float:
        page_rank = search_ranks.get(pick.page.url, 0)
        worth = (0.2 + coverage(pick)) ** 2 * (ASIDE if _is_aside(pick, question) else 1)
        return worth / (SMOOTHING + rank) / (SMOOTHING + page_rank)

    fresh = [pick for pick in picks[:CANDIDATES] if coverage(pick) > 0.5 or pick.text not in told]
    merits = {pick: merit(rank, pick) for rank, pick in enumerate(fresh)}
    subject_of = {page: _main_subject(page, subjects) for page in {pick.page for pick in fresh}}
    queues: dict[str, list[Pick]] = {}
    for pick in sorted(fresh, key=merits.__getitem__, reverse=True):
        queues.setdefault(subject_of[pick.page], []).append(pick)
    chosen: list[Pick] = []
    for pick in (pick for turn in zip_longest(*queues.values()) for pick in turn if pick):
        best = queues[subject_of[pick.page]][0]
        if len(chosen) >= FEWEST and (is_weak or merits[pick] < LEAST_MERIT * merits[best]):
            continue
        own = [each.text for each in chosen if each.page is pick.page]
        if len(own) < CLOSEST_A_PAGE and not any(t in pick.text or pick.text in t for t in own):
            chosen.append(pick)
    return sorted(chosen[:CLOSEST], key=lambda pick: pick.text in told)


def _is_aside(pick: Pick, question: str) -> bool:
    is_piece = pick.passage.kind == "code" and pick.passage.text.count("```") < 2
    is_history = _CHANGE_LOG.search(pick.page.title) and not _ASKS_FOR_CHANGES.search(question)
    return is_piece or bool(is_history)


def _main_subject(page: SourcePage, subjects: Sequence[str]) -> str:
    return max(subjects, key=lambda name: (name in page.title, page.text.count(name)), default="")
