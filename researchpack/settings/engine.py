"""Settings of the engine. Each field's docstring is its entry in the reference."""

import re
from ipaddress import ip_network
from typing import Annotated, Literal

from pydantic import BaseModel, Field, SecretStr, field_validator

from researchpack.catalog import TOOLS
from researchpack.settings.fields import AnyCase, Concurrency, Count, Names, clamped
from researchpack.text.urls import host_of

Seconds = Annotated[float, Field(gt=0, le=3600)]


class EngineSettings(BaseModel, defer_build=True):
    search_chain: Names = ()
    """Order of search providers. Default: those configured, from serper, jina, brave, tavily, exa,
    openserp, searxng; with none, tavily (keyless) then ddgs."""
    scrape_chain: Names = ()
    """Order of readers. Default: direct, browser, jina, scrapedo, kernel, openserp, as far as
    installed and configured. Leave out direct to never contact sites from this machine."""
    site_readers: Names = ()
    """Readers for particular sites, tried before the chain, or none. Default: reddit, google-docs
    and, when the chain has direct, youtube, github, hackernews, stackexchange."""
    paper_sources: Names = ()
    """Sources of papers and their full text. Default: crossref, arxiv, europepmc, openalex
    and, with a key, serper."""
    fetch_allow_hosts: Names = ()
    """Private hosts or CIDR ranges that may be read."""
    fetch_contact: Annotated[str, Field(max_length=200)] | None = None
    """Your e-mail address or URL, which sites see in the User-Agent. Wikipedia asks for one."""
    reader_allow_hosts: Names = ()
    """Public sites whose URLs may go to hosted readers even if they seem to hold a secret."""
    crawl_hosted_readers: bool = False
    """Let a crawl spend hosted readers on pages that need script or are behind a wall."""
    tools: Names = ("all",)
    """The tools that the server lists: all, core (start-research and the four search and scrape
    tools), or their names, as in core,search-and-read."""
    call_timeout: Seconds = 50
    """Seconds after which a call returns what it has. Common clients give up at 60."""
    straggler_grace: Seconds = 10
    """Seconds that the last third of a batch may go without progress before the reply is sent."""
    max_output_chars: Annotated[Count, Field(ge=0)] = 32_000
    """Default budget for a reply, in characters; 0 is no limit. Beyond ASCII a character
    counts as two to four, as it costs more tokens."""
    store_url: SecretStr | None = None
    """Where the cache, research logs and collections live: sqlite:///PATH or redis://HOST.
    Default: SQLite in the data folder."""
    data_dir: str | None = None
    """Folder for the default store and GitHub indexes. Default: the user's data folder."""
    cache_max_mb: Annotated[Count, Field(ge=1)] = 256
    """Size of the SQLite cache, past which the oldest entries go."""
    library_max_mb: Annotated[Count, Field(ge=1)] = 1024
    """Text that each caller may keep in crawls and folders. A crawl stops when it is full."""
    log_level: Annotated[Literal["debug", "info", "warn", "warning", "error"], AnyCase] = "info"
    """Least severity that the server logs, on stderr."""
    concurrency_search: Concurrency = 50
    """Requests at once to each search provider (1-200)."""
    concurrency_scraper: Concurrency = 100
    """Direct fetches at once (1-200); at most 8 go to one host."""
    concurrency_jina_reader: Concurrency = 50
    """Requests at once to Jina Reader (1-200)."""
    concurrency_scrapedo: Concurrency = 10
    """Requests at once to scrape.do (1-200), and no more than CONCURRENCY_SCRAPER."""
    concurrency_kernel: Annotated[int, clamped(1, 20)] = 3
    """Kernel browsers at once (1-20)."""
    concurrency_reddit: Concurrency = 50
    """Reddit threads at once (1-200)."""
    llm_concurrency: Concurrency = 50
    """Requests at once to each model (1-200)."""

    @field_validator("fetch_allow_hosts")
    @classmethod
    def _hosts_or_ranges(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(_host_or_range, entries))

    @field_validator("reader_allow_hosts")
    @classmethod
    def _hosts(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_host_or_range(entry).removesuffix("/32") for entry in entries)

    @field_validator("fetch_contact")
    @classmethod
    def _fits_a_header(cls, contact: str | None) -> str | None:
        if contact and not re.fullmatch(r"[ -~]*(@|://)[ -~]*", contact):
            raise ValueError("must be an e-mail address or a URL, in ASCII")
        return contact

    @field_validator("tools")
    @classmethod
    def _known_tools(cls, typed: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(name.replace("_", "-") for name in typed)
        if not names or set(names) - {"all", "core", *TOOLS}:
            raise ValueError(f"must be all, core, or names from {', '.join(TOOLS)}")
        return names

    @field_validator("store_url")
    @classmethod
    def _known_store(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not re.match(r"(?i)sqlite:///.|rediss?://.", url.get_secret_value()):
            raise ValueError("must start with sqlite:///, redis:// or rediss://")
        return url


def _host_or_range(entry: str) -> str:
    try:
        return str(ip_network(entry, strict=False))
    except ValueError:
        host = host_of(entry if "://" in entry else f"//{entry}")
        if re.fullmatch(r"[\w.:-]+", host) and ("://" in entry or "/" not in entry):
            return host
        raise ValueError(f"{entry} is neither a host nor a CIDR range") from None
