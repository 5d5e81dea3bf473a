"""Fuses the hits of many engines into one answer, and of many queries into one ranking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from math import sqrt
from typing import NamedTuple

from researchpack.flow.chain import ChainFailed
from researchpack.flow.errors import ProviderError
from researchpack.passages.rank_fusion import reciprocal_rank_fusion
from researchpack.search.links import result_key
from researchpack.search.types import Answer, Hit, Image, Results
from researchpack.text.dates import moment

# How often searchers click each position, with the first as 100.
_WEIGHTS = (100, 60, 48.89, 33.33, 28.89, 26.44, 24.44, 17.78, 13.33, 12.56)
_CONSENSUS_URLS = 5


@dataclass(frozen=True)
class Ranked:
    rank: int
    url: str
    title: str
    snippets: tuple[str, ...]  # that of its best position first
    date: str | None
    score: float  # the best URL has 100
    queries: tuple[str, ...]
    best_position: int
    spread: float  # standard deviation of its positions
    engines: tuple[tuple[str, int], ...] = ()  # in a merged search, each one's best rank for it
    image: Image | None = None


class _Sighting(NamedTuple):
    position: int
    hit: Hit


def fuse(answers: Sequence[Answer]) -> list[Ranked]:
    by_url: dict[str, dict[str, _Sighting]] = {}
    for answer in answers:
        query = answer.results.relaxed or answer.query
        for position, hit in enumerate(answer.results.hits, 1):
            by_url.setdefault(_key(hit), {}).setdefault(query, _Sighting(position, hit))
    scored = sorted(((_composite(seen), seen) for seen in by_url.values()), key=lambda s: -s[0])
    best = scored[0][0] if scored else 0
    ranking = [_ranked(n, 100 * score / best, seen) for n, (score, seen) in enumerate(scored, 1)]
    return _newest_first(ranking) if any(a.filters.newest_first for a in answers) else ranking


def merge(by_engine: dict[str, Answer]) -> Answer:
    """One query's answers from several engines as one, with each engine's rank on each hit."""
    answers = list(by_engine.values())
    errors = {name: answer.error for name, answer in by_engine.items() if answer.error}
    if len(errors) == len(answers):
        causes = {name: _cause(error) for name, error in errors.items()}
        return replace(answers[0], error=ChainFailed(causes))
    found = {name: answer.results for name, answer in by_engine.items() if answer.results.hits}
    # Hits for a relaxed query count only if no engine had any for the query as written.
    found = {name: results for name, results in found.items() if not results.relaxed} or found
    sightings: dict[str, dict[str, _Sighting]] = {}
    for name, results in found.items():
        for position, hit in enumerate(results.hits, 1):
            sightings.setdefault(_key(hit), {}).setdefault(name, _Sighting(position, hit))
    order = reciprocal_rank_fusion(map(_key, results.hits) for results in found.values())
    notes = [note for answer in answers for note in answer.results.notes]
    notes += [f"{name}: left out of the merge ({_cause(error)})" for name, error in errors.items()]
    merged = Results(
        tuple(_with_ranks(sightings[key]) for key in order),
        tuple(text for results in found.values() for text in results.related),
        ", ".join(found),
        next((results.relaxed for results in found.values()), None),
        not errors and all(answer.results.complete for answer in answers),
        tuple(notes),
    )
    age = max((answer.age for answer in answers if answer.age is not None), default=None)
    return replace(answers[0], results=merged, error=None, age=age)


def consensus_threshold(ranking: Sequence[Ranked]) -> int:
    """The number of queries, 3 or 2, that enough URLs reach for agreement to mean something."""
    for threshold in (3, 2):
        if sum(len(result.queries) >= threshold for result in ranking) >= _CONSENSUS_URLS:
            return threshold
    return 1


def _key(hit: Hit) -> str:
    return result_key(hit.image.url if hit.image else hit.url)


def _cause(error: ProviderError) -> ProviderError:
    return next(iter(error.errors.values())) if isinstance(error, ChainFailed) else error


def _with_ranks(seen: dict[str, _Sighting]) -> Hit:
    hits = [hit for _, hit in sorted(seen.values(), key=lambda sighting: sighting.position)]
    return replace(
        hits[0],
        snippet=next((hit.snippet for hit in hits if hit.snippet), ""),
        date=next((hit.date for hit in hits if hit.date), None),
        ranks=tuple((name, position) for name, (position, _) in seen.items()),
    )


def _newest_first(ranking: list[Ranked]) -> list[Ranked]:
    now, undated = datetime.now(UTC), datetime.min.replace(tzinfo=UTC)
    ordered = sorted(ranking, key=lambda result: moment(result.date, now) or undated, reverse=True)
    return [replace(result, rank=rank) for rank, result in enumerate(ordered, 1)]


def _weight(position: int) -> float:
    return _WEIGHTS[position - 1] if position <= 10 else max(0, 10 - 0.5 * (position - 10))


def _spread(seen: dict[str, _Sighting]) -> float:
    """The sample standard deviation; `statistics.stdev` works in fractions, and is slow."""
    positions = [position for position, _ in seen.values()]
    mean = sum(positions) / len(positions)
    return sqrt(sum((position - mean) ** 2 for position in positions) / max(len(positions) - 1, 1))


def _composite(seen: dict[str, _Sighting]) -> float:
    total = sum(_weight(position) for position, _ in seen.values())
    return total * (1 - 0.15 * min(_spread(seen) / 5, 1))


def _ranked(rank: int, score: float, seen: dict[str, _Sighting]) -> Ranked:
    positions, hits = zip(*sorted(seen.values(), key=lambda s: s.position), strict=True)
    engines: dict[str, int] = {}
    for name, place in sorted((pair for hit in hits for pair in hit.ranks), key=lambda p: p[1]):
        engines.setdefault(name, place)
    return Ranked(
        rank,
        next(iter(seen.values())).hit.url,
        hits[0].title,
        tuple(dict.fromkeys(hit.snippet for hit in hits if hit.snippet))[:3],
        next((hit.date for hit in hits if hit.date), None),
        score,
        tuple(seen),
        positions[0],
        _spread(seen),
        tuple(engines.items()),
        hits[0].image,
    )
