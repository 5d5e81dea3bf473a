"""Chooses a sub-question's quotes where no model does."""

from collections.abc import Container, Mapping, Sequence
from itertools import zip_longest

from researchpack.inquiry.sifting import Pick
from researchpack.inquiry.sources import SourcePage
from researchpack.text.words import fold, keywords

CLOSEST, CLOSEST_A_PAGE = 6, 4
CANDIDATES = 60
STEM = 5  # letters that a word's other forms are taken to share
SMOOTHING = 5  # of reciprocal ranks


def closest(
    picks: Sequence[Pick],
    question: str,
    *,
    subjects: Sequence[str],
    search_ranks: Mapping[str, int],
    told: Container[str],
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
    def merit(ranked: tuple[int, Pick]) -> float:
        rank, pick = ranked
        page_rank = search_ranks.get(pick.page.url, 0)
        return (0.2 + coverage(pick)) ** 2 / (SMOOTHING + rank) / (SMOOTHING + page_rank)

    fresh = [pick for pick in picks[:CANDIDATES] if coverage(pick) > 0.5 or pick.text not in told]
    by_merit = [pick for _, pick in sorted(enumerate(fresh), key=merit, reverse=True)]
    subject_of = {page.url: _main_subject(page, subjects) for page in {p.page for p in fresh}}
    queues: dict[str, list[Pick]] = {}
    for pick in by_merit:
        queues.setdefault(subject_of[pick.page.url], []).append(pick)
    chosen: list[Pick] = []
    for pick in (pick for turn in zip_longest(*queues.values()) for pick in turn if pick):
        own = [each.text for each in chosen if each.page is pick.page]
        if len(own) < CLOSEST_A_PAGE and not any(t in pick.text or pick.text in t for t in own):
            chosen.append(pick)
        if len(chosen) == CLOSEST:
            break
    return sorted(chosen, key=lambda pick: pick.text in told)


def _main_subject(page: SourcePage, subjects: Sequence[str]) -> str:
    return max(subjects, key=lambda name: (name in page.title, page.text.count(name)), default="")
