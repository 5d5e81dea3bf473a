"""The state of each chain, for `doctor` and for the stats://providers resource."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import anyio

from researchpack import chains
from researchpack.flow.errors import Final, ProviderError
from researchpack.flow.link import Link
from researchpack.search.types import Query
from researchpack.tools.engine import Engine

PROBE_SECONDS = 15

# What is lost without each provider, whether its key is missing or refused.
COSTS = {
    "serper": "no Google results, Scholar or patent data; search is slower",
    "jina": "no Jina Search, and its reader is held to 20 pages a minute",
    "scrapedo": "sites that block ordinary readers stay unread",
    "kernel": "pages behind a browser challenge stay unread",
    "browser": "pages that need script go to a hosted reader",
    "reddit": "threads take the ordinary chain, which Reddit often blocks",
    "google-docs": "source=google-docs is not served by Google's own index",
    "llm": "briefs, tiers and matches come from the local ranker",
}


@dataclass(frozen=True)
class Member:
    name: str
    provider: str
    problem: str | None
    requests: int
    median_seconds: float | None
    credits_used: int
    credits_left: int | None


@dataclass(frozen=True)
class Absent:
    name: str
    remedy: str
    cost: str


@dataclass(frozen=True)
class Diagnosis:
    chains: dict[str, list[Member]]
    absent: list[Absent]


async def diagnose(engine: Engine, *, probe: bool = False, balances: bool = True) -> Diagnosis:
    """With `probe`, each service is sent one small request, which may cost a credit."""

    async def examine(
        link: Link[Any], request: Callable[[Any], Awaitable[object]] | None
    ) -> Member:
        problem = link.breaker.reason if link.breaker.resting else None
        credits_left = None
        with anyio.move_on_after(PROBE_SECONDS) as waiting:
            if probe and request:
                problem = await _probe(link, request)
            if balances and not problem:
                with suppress(ProviderError, ValueError, LookupError):
                    credits_left = await link.provider.credits_left()
        return Member(
            link.name,
            link.provider.name,
            "no answer" if waiting.cancelled_caught else str(problem) if problem else None,
            link.outcomes.total(),
            link.latency(),
            link.provider.credits_used,
            credits_left,
        )

    async def examine_chain(links: list[tuple[Link[Any], Any]]) -> list[Member]:
        return await anyio.amap(lambda pair: examine(*pair), links)

    probes = _probes(engine)
    members = await anyio.amap(examine_chain, probes.values())
    return Diagnosis(dict(zip(probes, members, strict=True)), _absent(engine))


def _probes(engine: Engine) -> dict[str, list[tuple[Link[Any], Any]]]:
    """Each chain's links, with a request that proves the link works, if one is needed."""
    settings, link = engine.settings, engine.registry.link

    def reading(name: str, url: str | None) -> tuple[Link[Any], Any]:
        return link(name, "read"), url and (lambda reader: reader.read(url))

    def asking(model: str) -> tuple[Link[Any], Any]:
        return link("llm", model), lambda llm: llm.complete(model, "Be brief.", "Say OK.", 16)

    hosted = [n for n in chains.scrape_chain(settings) if link(n, "read").provider.reader_url]
    keyed_reddit = chains.is_configured("reddit", settings)
    return {
        "search": [
            (link(name, "search"), lambda searcher: searcher.search(Query("example")))
            for name in chains.search_chain(settings)
        ],
        "read": [
            reading(name, "https://example.com/" if name in hosted else None)
            for name in chains.scrape_chain(settings)
        ],
        "sites": [
            reading(name, "https://redd.it/1" if name == "reddit" else None)
            for name in chains.site_readers(settings)
            if name != "reddit" or keyed_reddit
        ],
        "llm": [asking(model) for model in chains.model_chain(settings)],
    }


async def _probe(link: Link[Any], request: Any) -> ProviderError | None:
    try:
        await link.run(request)
    except Final:  # about the page that we asked for: the service itself answered
        return None
    except ProviderError as error:
        return error
    return None


def _absent(engine: Engine) -> list[Absent]:
    remedies = {name: f"set {fields[0].upper()}" for name, fields in chains.NEEDS.items()} | {
        "reddit": "set REDDIT_CLIENT_ID and REDDIT_CLIENT_SECRET",
        "browser": "install the browser extra",
        "llm": "set LLM_BASE_URL, LLM_MODEL and LLM_API_KEY",
    }
    return [
        Absent(name, remedies[name], cost)
        for name, cost in COSTS.items()
        if not (
            engine.models.available
            if name == "llm"
            else chains.is_configured(name, engine.settings)
        )
    ]
