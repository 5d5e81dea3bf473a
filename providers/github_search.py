"""GitHub's own search of issues and pull requests, for a repository that is not indexed."""

import re
from itertools import accumulate
from typing import Any

from researchpack.flow.errors import Blocked, ProviderError, Rejected
from researchpack.github.types import Found, GithubFilters, Request, second_before
from researchpack.passages.rank_fusion import reciprocal_rank_fusion
from researchpack.text.words import FILLER

from . import github_items as items
from .github_api import Api

LONGEST_QUERY = 256
_KINDS = {"issue": "is:issue", "pull_request": "is:pull-request", "issue_comment": "in:comments"}
_THREADS = ("issue", "pull_request")
_SORTS = {"updated_desc": "updated", "created_desc": "created"}


async def search(api: Api, request: Request, anonymous: bool) -> Found:
    filters = request.filters
    if filters.type and filters.type not in _KINDS:
        raise Rejected(f"its search has no type {filters.type}, which needs an index")
    words = _words(request.query)
    fitting = sum(length <= LONGEST_QUERY for length in accumulate(len(w) + 1 for w in words))
    if request.query and not fitting:
        raise Rejected(f"its search needs a word of under {LONGEST_QUERY} characters")
    query = " ".join([*words[:fitting], *_qualifiers(filters)])
    params: dict[str, Any] = {"per_page": request.top_k}
    params |= {"sort": _SORTS[request.sort], "order": "desc"} if request.sort in _SORTS else {}

    async def ask(q: str) -> Any:
        return (await api.get("/search/issues", params | {"q": q}, anonymous=anonymous)).json()

    async def ask_for_all_kinds() -> list[Any]:
        try:
            return [await ask(query)]
        except Rejected:  # some tokens may search only one kind at a time
            if filters.type in _THREADS:
                raise
            return [await ask(f"{query} {_KINDS[kind]}") for kind in _THREADS]

    try:
        replies = await ask_for_all_kinds()
    except Rejected as error:  # it says the same of an unknown repository as of an unknown user
        if isinstance(error, Blocked) or not filters.repo:
            raise
        await api.get(f"/repos/{filters.repo}/issues", {"per_page": 1}, anonymous=anonymous)
        if not filters.assignee:
            raise
        return Found([], 0, [])
    found = reciprocal_rank_fusion(
        [items.issue(items.repo_of(data), data) for data in reply["items"]] for reply in replies
    )
    if request.sort in _SORTS:
        found.sort(key=lambda item: getattr(item, _SORTS[request.sort]) or "", reverse=True)
    notes = []
    if fitting < len(words):
        notes.append(f"GitHub took only the query's first {fitting} words.")
    if any(reply.get("incomplete_results") for reply in replies):
        notes.append("GitHub's search ran out of time, so matches may be missing.")
    return Found(found[: request.top_k], sum(reply["total_count"] for reply in replies), notes)


async def count(api: Api, filters: GithubFilters) -> int | None:
    try:
        params = {"q": " ".join(_qualifiers(filters)), "per_page": 1}
        reply = (await api.get("/search/issues", params)).json()
    except ProviderError:  # searching has a small limit of its own, and may be off
        return None
    return None if reply.get("incomplete_results") else int(reply["total_count"])


def _words(query: str) -> list[str]:
    """GitHub wants every word, so filler is left out. None may act as a qualifier or operator."""
    parts = re.findall(r'"[^"]+"|[^\s"]+', query)
    words = [part for part in parts if part.lower() not in FILLER] or parts
    return [w if w.isalnum() and w not in ("AND", "OR", "NOT") else _quoted(w) for w in words]


def _qualifiers(filters: GithubFilters) -> list[str]:
    qualifiers = [
        filters.repo and f"repo:{filters.repo}",
        filters.type and _KINDS[filters.type],
        filters.state and f"state:{filters.state}",
        filters.milestone and f"milestone:{_quoted(filters.milestone)}",
        filters.assignee and f"assignee:{_quoted(filters.assignee)}",
        *(f"label:{_quoted(label)}" for label in filters.labels),
    ]
    if filters.since and filters.until:
        qualifiers.append(f"updated:{filters.since}..{second_before(filters.until)}")
    elif filters.since:
        qualifiers.append(f"updated:>={filters.since}")
    elif filters.until:
        qualifiers.append(f"updated:<{filters.until}")
    return [qualifier for qualifier in qualifiers if qualifier]


def _quoted(text: str) -> str:
    return '"' + " ".join(re.sub(r'["\\]', " ", text).split()) + '"'
