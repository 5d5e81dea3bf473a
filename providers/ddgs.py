"""Keyless search through the `ddgs` package, which scrapes engines' result pages."""

from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit

import anyio

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.net.http import status_error
from researchpack.provider import Provider
from researchpack.search.filters import Filters
from researchpack.search.types import Abilities, Barred, Hit, Image, Query, Results

REQUEST_SECONDS = 5
# For each source, the package's category and its backends that honour the same filters.
_BACKENDS = {
    "web": ("text", ("duckduckgo", "startpage")),
    "news": ("news", ("duckduckgo",)),
    "images": ("images", ("duckduckgo",)),
}
_IMAGE_TYPES = {"photo": "photo", "clipart": "clipart", "lineart": "line", "animated": "gif"}
_LANGUAGES = {
    **dict.fromkeys(("us", "gb", "au", "ca", "ie", "in", "nz", "za"), "en"),
    **{country: country for country in ("de", "es", "fr", "it", "jp", "nl", "pl", "pt", "ru")},
}
_COLORS = {"color": "color", "gray": "Monochrome"}


class Ddgs(Provider):
    alias = "duckduckgo"
    sources = ("web", "news", "images")

    def policy(self, role: str) -> Policy:
        # A burst from one address is what gets it blocked.
        return Policy(18, concurrency=min(self.settings.concurrency_search, 4))

    def abilities(self, query: Query) -> Abilities:
        filters = query.filters
        locale = "language region" if _locale(filters) else ""
        # To it, transparency is one more type.
        color = "" if filters.color == "transparent" and filters.image_type else "color"
        return Abilities.of(f"recent site page size type {color} {locale}")

    async def search(self, query: Query) -> Results:
        items = await anyio.to_thread.run_sync(self._scrape, query, abandon_on_cancel=True)
        source = query.filters.source
        url = "href" if source == "web" else "url"
        hits = tuple(
            Hit.of(item, url, "body", "date", _image(item) if source == "images" else None)
            for item in items
        )
        # A page that it cannot read looks just like a page with no results.
        return Results(hits, complete=bool(hits))

    def _scrape(self, query: Query) -> list[dict[str, Any]]:
        """Backends are called one by one, since `DDGS` reports a block as "No results found"."""
        from ddgs.engines import ENGINES

        category, backends = _BACKENDS[query.filters.source]
        failures = []
        for backend in filter(ENGINES[category].__contains__, backends):
            kind = ENGINES[category][backend]
            engine = (_keeping_urls(kind) if category == "text" else kind)(timeout=REQUEST_SECONDS)
            engine.http_client = _Client(engine.http_client, self.settings.ddgs_base_url)
            try:
                return [vars(item) for item in _search(engine, query)]
            except errors.ProviderError as error:
                failures.append(error)
        raise failures[0] if failures else errors.Unavailable("this ddgs has no usable backend")


class _Client:
    """Stands between an engine and its HTTP client, the one place where statuses can be seen."""

    def __init__(self, client: Any, base_url: str | None) -> None:
        self._client = client
        self._base_url = base_url

    def request(self, method: str, url: str, **options: Any) -> Any:
        from ddgs.exceptions import DDGSException, TimeoutException

        if self._base_url:
            url = self._base_url + (urlsplit(url).path or "/")
        try:
            response = self._client.request(method, url, **options)
        except TimeoutException:
            raise errors.TimedOut("timed out") from None
        except DDGSException:
            raise errors.Unavailable("cannot connect") from None
        status = response.status_code
        if status in (202, 401, 402, 403, 418):
            raise Barred(f"blocked by the search engine's bot check (HTTP {status})")
        if status != 200:
            raise status_error(status)
        return response


def _search(engine: Any, query: Query) -> list[Any]:
    from ddgs.exceptions import DDGSException

    filters = query.filters
    recent = filters.period and filters.period.covering()
    transparent = "transparent" if filters.color == "transparent" else None
    try:
        found: list[Any] | None = engine.search(
            query.with_sites,
            region=_locale(filters) or "wt-wt",  # the latter is no region
            timelimit=recent and recent[0],
            page=filters.page,
            size=filters.size and filters.size.title(),
            color=_COLORS.get(filters.color or ""),
            type_image=_IMAGE_TYPES.get(filters.image_type or "", transparent),
        )
    except DDGSException:
        raise Barred("blocked: the search engine gave no search token") from None
    return found or []


def _locale(filters: Filters) -> str | None:
    """It takes a region and a language only as a pair."""
    language = (filters.language or "")[:2] or _LANGUAGES.get(filters.region or "")
    if not (filters.region and language):
        return None
    return f"{filters.region.replace('gb', 'uk')}-{language}"


@cache
def _keeping_urls(engine: Any) -> Any:
    """The package decodes a link before it unwraps it, which cuts the address at its first `&`."""
    from ddgs.results import TextResult

    class Result(TextResult):
        def __setattr__(self, name: str, value: str) -> None:
            if name != "href":
                return super().__setattr__(name, value)
            wrapped = value.lower().startswith(("http%3a", "https%3a"))
            return object.__setattr__(self, name, unquote(value) if wrapped else value)

    return type(engine.__name__, (engine,), {"result_type": Result})


def _image(item: dict[str, Any]) -> Image:
    return Image.of(item["image"] or "", item["thumbnail"], item["width"], item["height"])
