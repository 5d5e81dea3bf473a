"""Answers a request through GitHub's own search."""

from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import partial

from researchpack.flow.chain import run_alone
from researchpack.flow.errors import NotFound, ProviderError, Rejected
from researchpack.flow.link import Link
from researchpack.github.remote import Host
from researchpack.github.scope import mistake
from researchpack.github.types import (
    GithubFilters,
    GithubHit,
    GithubResults,
    Item,
    Mistake,
    Request,
)
from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import cut_passages


async def search_live(
    link: Link[Host], request: Request, indexed: Sequence[str], anonymous: bool
) -> GithubResults:
    """An `anonymous` search is sent without the token, so that GitHub keeps its own secrets."""
    if not (request.query or request.filters.repo):
        raise Rejected("nothing is indexed, so give a query or a repo")
    try:
        found, total, notes = await run_alone(
            link, lambda host: host.search_issues(request, anonymous)
        )
    except NotFound as error:
        repo = request.filters.repo or ""
        hints = [f"; did you mean {name}?" for name in get_close_matches(repo, indexed, 1)]
        raise NotFound(f"repository {repo}: {error}{''.join(hints)}") from None
    hits = tuple(_hit(item, request.query) for item in found)
    mistakes = () if hits else await _mistakes(link, request.filters, anonymous)
    if request.hops:
        notes.append("Following mentions needs an index.")
    return GithubResults(
        hits, "GitHub's issue search", total, mistakes=mistakes, notes=tuple(notes)
    )


def _hit(item: Item, query: str) -> GithubHit:
    passages = cut_passages(item.text)
    best = passages[WordRanker.of_passages(passages).best(query)].text if passages else ""
    return GithubHit(item, best, item.title, item.issue)


async def _mistakes(
    link: Link[Host], filters: GithubFilters, anonymous: bool
) -> tuple[Mistake, ...]:
    found = []
    if repo := filters.repo:
        choices: dict[str, list[str] | None] = {}
        for name, value in filters.named:
            with suppress(ProviderError):  # the search's own answer stands
                if name not in choices:
                    choices[name] = await link.run(partial(_choices, repo, name, anonymous))
                if (known := choices[name]) is not None:
                    found.append(mistake(name, value, known))
    return tuple(filter(None, found))


async def _choices(repo: str, name: str, anonymous: bool, host: Host) -> list[str] | None:
    return await host.choices(repo, name, anonymous)
