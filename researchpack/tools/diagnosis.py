"""The state of each chain, for `doctor` and for the stats://providers resource."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import anyio

from researchpack.flow.errors import Final, ProviderError
from researchpack.flow.link import Link
from researchpack.llm.types import Completer
from researchpack.read.documents.pdf import tesseract
from researchpack.read.types import Reader
from researchpack.registry import READERS, SEARCHERS
from researchpack.search.types import Query, Searcher
from researchpack.tools.engine import Engine

P = TypeVar("P")

PROBE_SECONDS = 15
PROBE_URL = "https://example.com/"  # for a hosted reader


@dataclass(frozen=True)
class Member:
    name: str
    provider: str
    problem: str | None
    requests: int
    median_seconds: float | None
    credits_used: int
    credits_left: int | None
    cost: str  # of its failing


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

    registry = engine.registry

    async def examine(
        name: str, link: Link[P], request: Callable[[P], Awaitable[object]] | None
    ) -> Member:
        provider = registry.provider(name)
        problem = link.breaker.reason if link.breaker.resting else None
        credits_left = None
        with anyio.move_on_after(PROBE_SECONDS) as waiting:
            if probe and request:
                problem = await _probe(link, request)
            if balances and not problem:
                with suppress(ProviderError, ValueError, LookupError):
                    credits_left = await provider.credits_left()
        return Member(
            link.name,
            name,
            "no answer" if waiting.cancelled_caught else str(problem) if problem else None,
            link.outcomes.total(),
            link.latency(),
            provider.credits_used,
            credits_left,
            provider.loss or "the chain is shorter",
        )

    async def searcher(name: str) -> Member:
        link = registry.link(name, "search", Searcher)
        return await examine(name, link, lambda provider: provider.search(Query("example")))

    async def reader(name: str) -> Member:
        link = registry.link(name, "read", Reader)
        url = PROBE_URL if link.provider.is_hosted else registry.provider(name).probe_url
        return await examine(name, link, (lambda provider: provider.read(url)) if url else None)

    async def model(name: str) -> Member:
        link = registry.link("llm", name, Completer, name)
        return await examine(
            "llm", link, lambda llm: llm.complete(name, "Be brief.", "Say OK.", 16)
        )

    sites = [name for name in registry.site_readers if registry.provider(name).is_configured]
    chains = {
        "search": (searcher, registry.search_chain),
        "read": (reader, registry.scrape_chain),
        "sites": (reader, sites),
        "llm": (model, registry.model_chain),
    }
    members = await anyio.amap(lambda chain: anyio.amap(*chain), chains.values())
    optional = dict.fromkeys([*SEARCHERS, *READERS, "reddit", "google-docs", "llm"])
    absent = [
        Absent(each.name, each.remedy, each.loss)
        for each in map(registry.provider, optional)
        if each.loss and not each.is_configured
    ]
    if not tesseract.is_installed():
        absent.append(Absent("OCR", "install Tesseract", "scanned PDFs need a hosted reader"))
    return Diagnosis(dict(zip(chains, members, strict=True)), absent)


async def _probe(link: Link[P], request: Callable[[P], Awaitable[object]]) -> ProviderError | None:
    try:
        with suppress(Final):  # about the page that we asked for: the service itself answered
            await link.run(request)
    except ProviderError as error:
        return error
    return None
