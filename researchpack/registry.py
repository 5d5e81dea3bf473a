"""Finds providers by entry point, orders them into chains, and keeps a link for each role."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import entry_points
from typing import TypeVar, cast

from researchpack.flow.limits import GateFactory
from researchpack.flow.link import Link
from researchpack.provider import Context, Provider
from researchpack.settings import SettingsError

P = TypeVar("P")

# The default order of each chain.
SEARCHERS = ("serper", "jina", "brave", "tavily", "exa", "openserp", "searxng")
KEYLESS_SEARCHERS = ("tavily", "ddgs")
READERS = ("direct", "browser", "jina", "scrapedo", "kernel", "openserp")
DIRECT_SITE_READERS = ("youtube", "github", "hackernews", "stackexchange")
PAPER_SOURCES = ("crossref", "arxiv", "europepmc", "openalex", "serper")


@dataclass(frozen=True)
class ProviderStatus:
    name: str
    role: str
    resting: str | None  # why, if it is
    outcomes: dict[str, int]
    median_seconds: float | None
    credits_used: int


class Registry:
    def __init__(self, context: Context, gates: GateFactory) -> None:
        self._context = context
        self._settings = context.settings
        self._gates = gates
        self._entries = {e.name: e for e in entry_points(group="researchpack.providers")}
        self._providers: dict[str, Provider] = {}
        self._links: dict[tuple[str, str], Link[Provider]] = {}

    def provider(self, name: str) -> Provider:
        """The one instance of a provider, imported on first use."""
        if name not in self._providers:
            self._providers[name] = self._entries[name].load()(name, self._context)
        return self._providers[name]

    def link(self, name: str, role: str, protocol: type[P], label: str | None = None) -> Link[P]:
        """Requests in one role share limits, a breaker and a history."""
        if (name, role) not in self._links:
            provider = self.provider(name)
            policy = provider.policy(role)
            gate = self._gates(f"{name}:{role}", policy)
            redact = self._settings.redact
            self._links[name, role] = Link(label or name, provider, policy, gate, redact)
        return cast(Link[P], self._links[name, role])  # users' choices have passed `check`

    def check(self, setting: str, role: str, fits: Callable[[Provider], bool]) -> None:
        """Stop start-up if a chain's setting names a provider that cannot serve in it."""
        for name in _named(getattr(self._settings, setting)):
            if name not in self._entries:
                known = ", ".join(sorted(self._entries))
                raise SettingsError(f"{setting.upper()}: no provider {name}; try {known}")
            if not fits(self.provider(name)):
                raise SettingsError(f"{setting.upper()}: {name} is not a {role}")

    @cached_property
    def search_chain(self) -> list[str]:
        if self._settings.search_chain:
            return self._chosen("search_chain", "search")
        return self._usable(SEARCHERS) or list(KEYLESS_SEARCHERS)

    @cached_property
    def scrape_chain(self) -> list[str]:
        if self._settings.scrape_chain:
            return self._chosen("scrape_chain", "read")
        return self._usable(READERS, "read")

    @cached_property
    def site_readers(self) -> list[str]:
        if self._settings.site_readers:
            return _named(self._settings.site_readers)
        # These contact their sites from this machine, as the direct reader does.
        direct = DIRECT_SITE_READERS if "direct" in self.scrape_chain else ()
        return ["reddit", *self._usable(["google-docs"]), *direct]

    @cached_property
    def paper_sources(self) -> list[str]:
        return self._usable(_named(self._settings.paper_sources or PAPER_SOURCES))

    @cached_property
    def model_chain(self) -> list[str]:
        names = (self._settings.llm_model, self._settings.llm_fallback_model)
        return [name for name in dict.fromkeys(names) if name and self._settings.llm_base_url]

    def _usable(self, names: Sequence[str], role: str | None = None) -> list[str]:
        """Those that are set up or, given a role, need no setting up for it."""
        providers = map(self.provider, names)
        return [each.name for each in providers if each.is_configured or role in each.keyless]

    def _chosen(self, setting: str, role: str) -> list[str]:
        names = _named(getattr(self._settings, setting))
        usable = self._usable(names, role)
        if names and not usable:
            remedy = self.provider(names[0]).remedy
            raise SettingsError(f"{setting.upper()}: none of its providers is set up; {remedy}")
        return usable

    def statuses(self) -> list[ProviderStatus]:
        """Of the links that have been asked for."""
        return [
            ProviderStatus(
                name,
                role,
                str(link.breaker.reason) if link.breaker.resting else None,
                dict(link.outcomes),
                link.latency(),
                link.provider.credits_used,
            )
            for (name, role), link in self._links.items()
        ]

    async def aclose(self) -> None:
        for provider in self._providers.values():
            await provider.aclose()


def _named(names: Sequence[str]) -> list[str]:
    """An empty setting means the default, so an empty chain is written as "none"."""
    return [name for name in dict.fromkeys(names) if name != "none"]
