"""Serper: Google's results, in batches."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy, Rate
from researchpack.papers.types import Paper, PaperQuery, Patent
from researchpack.provider import Json, Provider, given, reveal
from researchpack.search.filters import PAGE_SIZE
from researchpack.search.types import Abilities, AskAgain, Hit, Image, Query, Results

from .addresses import address
from .serper_scholar import paper, patent

_PATHS = {"web": "/search", "news": "/news", "images": "/images"}
_LISTS = {"web": "organic", "news": "news", "images": "images"}
_OPERATOR = re.compile(r'["“”]|\b\w+:\S')
_IMAGE_TOOLS = {  # Google's own codes, which `tbs` hands on
    "small": "isz:i",
    "medium": "isz:m",
    "large": "isz:l",
    "photo": "itp:photo",
    "clipart": "itp:clipart",
    "lineart": "itp:lineart",
    "animated": "itp:animated",
    "color": "ic:color",
    "gray": "ic:gray",
    "transparent": "ic:trans",
}


class _PatternRefused(errors.Rejected):
    """A free key may not ask for more than ten results of a query with operators."""


class Serper(Provider):
    needs = ("serper_api_key",)
    loss = "no Google results, Scholar or patent data; search is slower"
    alias = "google"
    sources = ("web", "news", "images")
    paper_abilities = frozenset[str]()
    _free_key = False

    @property
    def batch_sizes(self) -> tuple[int, int]:
        """A paid plan's rate lets each query go alone, so that none waits for a slower one."""
        return (8 if self.settings.serper_rate < 30 else 1, 100)

    def policy(self, role: str) -> Policy:
        rate = Rate(self.settings.serper_rate, 1)
        return Policy(20, patience=1.7, concurrency=self.settings.concurrency_search, rate=rate)

    def abilities(self, query: Query) -> Abilities:
        filters = "hour recent dates site language region page size type color file_type"
        return Abilities.of(filters, most_results=100)

    async def search(self, query: Query) -> Results:
        [results] = await self.search_batch([query])
        if isinstance(results, errors.ProviderError):
            raise results
        return results

    async def search_batch(self, queries: Sequence[Query]) -> list[Results | errors.ProviderError]:
        bodies = [self._body(query) for query in queries]
        single = len(bodies) == 1
        try:
            reply = await self._post(
                _PATHS[queries[0].filters.source], bodies[0] if single else bodies
            )
        except _PatternRefused as refusal:
            if not any(b.get("num", 0) > PAGE_SIZE and _OPERATOR.search(b["q"]) for b in bodies):
                raise errors.Rejected(str(refusal)) from None
            self._free_key = True
            raise AskAgain(str(refusal)) from None
        answers = [reply] if single else reply
        if not isinstance(answers, list) or len(answers) != len(queries):
            raise errors.Malformed("the batch's answers do not match its queries")
        return [
            _results(answer, query, body)
            if _succeeded(answer)
            else errors.Unavailable("this query failed inside its batch")
            for answer, query, body in zip(answers, queries, bodies, strict=True)
        ]

    async def search_papers(self, query: PaperQuery) -> tuple[Paper, ...]:
        return tuple(map(paper, await self._linked("/scholar", {"q": query.text})))

    async def search_patents(self, text: str, page: int) -> tuple[Patent, ...]:
        return tuple(map(patent, await self._linked("/patents", {"q": text, "page": page})))

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if response.status_code == 400:
            reason = self.explain(response)
            if "credits" in reason.lower():
                return errors.OutOfCredit("out of credit")
            if "pattern" in reason.lower():
                return _PatternRefused(reason)
        return super().error(response)

    async def _post(self, path: str, body: object) -> Any:
        """The answer to one query, or a list for a list, with its credits charged."""
        url = address(self.settings.serper_base_url, path)
        headers = {"X-API-KEY": reveal(self.settings.serper_api_key)}
        reply = (await self.request("POST", url, json=body, headers=headers)).json()
        answers = reply if isinstance(reply, list) else [reply]
        if not any(map(_succeeded, answers)):
            raise errors.Malformed("unexpected reply")
        self.charge(sum(_cost(answer) for answer in answers if _succeeded(answer)))
        return reply

    async def _linked(self, path: str, body: Json) -> list[Json]:
        answer = await self._post(path, body)
        return [item for item in answer.get("organic") or () if item.get("link")]

    def _body(self, query: Query) -> Json:
        filters, period = query.filters, query.filters.period
        terms = [query.with_sites]
        chosen = (filters.size, filters.image_type, filters.color)
        tools = [_IMAGE_TOOLS[value] for value in chosen if value]
        if filters.file_type:
            tools.append(f"ift:{filters.file_type}")
        if period and period.recent:
            tools.append(f"qdr:{period.recent[0]}")
        elif period:
            terms += [f"after:{period.since}"] if period.since else []
            terms += [f"before:{period.until + timedelta(days=1)}"] if period.until else []
        text, count = " ".join(terms), filters.count or PAGE_SIZE
        if self._free_key and _OPERATOR.search(text):
            count = min(count, PAGE_SIZE)
        body = {
            "q": text,
            "num": count != PAGE_SIZE and count,
            "page": filters.page > 1 and filters.page,
            "hl": filters.language,
            "gl": filters.region,
            "tbs": ",".join(tools),
        }
        return given(body)


def _succeeded(answer: object) -> bool:
    return isinstance(answer, dict) and bool(answer.keys() & {"searchParameters", *_LISTS.values()})


def _cost(answer: Json) -> int:
    cost = answer.get("credits")
    return cost if isinstance(cost, int) else 1


def _results(answer: Json, query: Query, body: Json) -> Results:
    items = answer.get(_LISTS[query.filters.source]) or ()
    is_image = query.filters.source == "images"
    hits = (Hit.of(i, "link", "snippet", "date", _image(i) if is_image else None) for i in items)
    related = (item.get("query") for item in answer.get("relatedSearches") or ())
    capped = (query.filters.count or 0) > body.get("num", PAGE_SIZE)
    note = "a free key gives 10 results a page for a query with operators; use page for more"
    return Results(tuple(hits), tuple(filter(None, related)), notes=(note,) if capped else ())


def _image(item: Json) -> Image:
    details = map(item.get, ("thumbnailUrl", "imageWidth", "imageHeight"))
    return Image.of(item.get("imageUrl") or "", *details)
