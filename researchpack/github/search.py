"""Answers a request from the index: by relevance or by time, one hit for each topic."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from sqlite3 import Connection

from researchpack.github import rows
from researchpack.github.scope import RepoScope
from researchpack.github.types import GithubHit, GithubResults, Related, Request
from researchpack.index.file import Index
from researchpack.index.search import IndexSearch
from researchpack.index.store import PASSAGE_BITS, load_passage

MOST_FOLDED = 50
MOST_RELATED = 20
MOST_GAPS = 5


async def search_index(
    index: Index, request: Request, repos: Sequence[str], visible: Sequence[str]
) -> GithubResults:
    """Mentions may lead out of the searched repositories, into any that is `visible`."""
    scope = RepoScope(repos, request.filters)
    if request.query:
        results = await _find(index, request, scope)
    else:
        results = await index.reader.run(lambda db: _list(db, request, scope))

    def annotate(db: Connection) -> GithubResults:
        db.execute("BEGIN")
        kind, notes = request.filters.type, list(results.notes)
        if kind or not results.hits:
            notes += [f"{r}: {gap}." for r in repos for gap in rows.gaps(db, r, kind)][:MOST_GAPS]
        related = list(islice(_related(db, results.hits, request.hops, visible), MOST_RELATED + 1))
        if len(related) > MOST_RELATED:
            notes.append(f"Only the nearest {MOST_RELATED} mentions are listed.")
        mistakes = () if results.hits else scope.mistakes(db)
        return replace(
            results, related=tuple(related[:MOST_RELATED]), mistakes=mistakes, notes=tuple(notes)
        )

    return await index.reader.run(annotate)


async def _find(index: Index, request: Request, scope: RepoScope) -> GithubResults:
    by_time = request.sort != "relevance"
    rerank = request.rerank and not by_time
    search = IndexSearch(index, request.query, scope, request.fusion, rerank, _fold)
    wanted = request.top_k * (5 if by_time else 1)
    hits = await search.run(wanted, _hit, lambda hit: f"{hit.title}\n{hit.excerpt}")
    method, more = search.method, len(hits) > request.top_k
    if by_time:
        time = _time_field(request)
        hits = sorted(hits[:wanted], key=lambda hit: getattr(hit.item, time) or "", reverse=True)
        method += ", newest first"
    return GithubResults(tuple(hits[: request.top_k]), method, more=more, notes=tuple(search.notes))


def _list(db: Connection, request: Request, scope: RepoScope) -> GithubResults:
    db.execute("BEGIN")  # one view of the index, whatever an update does meanwhile
    time = _time_field(request)
    newest = db.execute(
        f"SELECT topic, count(*) OVER () FROM items WHERE {scope.where} "
        f"GROUP BY +topic ORDER BY max({time}) DESC, topic LIMIT ?",
        (*scope.values, request.top_k),
    ).fetchall()
    query = f"""
        SELECT id << {PASSAGE_BITS} FROM items WHERE topic = ? AND {scope.where}
        ORDER BY {time} DESC, id LIMIT {MOST_FOLDED}
    """
    hits = tuple(
        _hit(db, [row[0] for row in db.execute(query, (topic, *scope.values))])
        for topic, _ in newest
    )
    return GithubResults(hits, f"newest {time} first", total=newest[0][1] if newest else 0)


def _time_field(request: Request) -> str:
    return "created" if request.sort == "created_desc" else "updated"


def _fold(db: Connection, passages: list[int]) -> list[list[int]]:
    """For each topic, the best passage of each of its matching items."""
    best: dict[int, int] = {}
    for passage in passages:
        best.setdefault(passage >> PASSAGE_BITS, passage)
    query = "SELECT id, topic FROM items WHERE id IN (SELECT value FROM json_each(?))"
    topic_by_item = dict(db.execute(query, (json.dumps(list(best)),)))
    topics: dict[str, list[int]] = {}
    for item, passage in best.items():
        topics.setdefault(topic_by_item[item], []).append(passage)
    return list(topics.values())


def _hit(db: Connection, passages: list[int]) -> GithubHit:
    item, *folded = (rows.load(db, passage >> PASSAGE_BITS) for passage in passages[:MOST_FOLDED])
    head = rows.head_of(db, item.topic) or item
    others = tuple(replace(each, text="", url=each.url or head.url) for each in folded)
    _, excerpt = load_passage(db, passages[0])
    item = replace(item, url=item.url or head.url)
    return GithubHit(item, excerpt, head.title, head.issue, others)


def _related(
    db: Connection, hits: Sequence[GithubHit], most_hops: int, visible: Sequence[str]
) -> Iterator[Related]:
    """Topics that the hits mention or are mentioned by, nearest first."""
    query = """
        SELECT mentions.topic FROM items JOIN mentions ON item = id WHERE items.topic = :topic
        UNION
        SELECT items.topic FROM items JOIN mentions ON item = id WHERE mentions.topic = :topic
    """
    frontier = {hit.item.topic: hit.title for hit in hits}
    seen = set(frontier)
    for hops in range(1, most_hops + 1):
        sources, frontier = frontier, {}
        for source, title in sources.items():
            for (topic,) in db.execute(query, {"topic": source}).fetchall():
                if topic not in seen and (item := rows.head_of(db, topic)) and item.repo in visible:
                    seen.add(topic)
                    frontier[topic] = item.title
                    yield Related(item, title, hops)
