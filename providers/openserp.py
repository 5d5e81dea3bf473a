"""OpenSERP, self-hosted or Cloud: six engines' results, and a page extractor."""

from datetime import UTC, date, datetime
from typing import Any

import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy, Rate
from researchpack.net.http import status_error
from researchpack.provider import Provider, bearer, envelope, given, stated_wait
from researchpack.read.types import Fetched
from researchpack.search.filters import PAGE_SIZE
from researchpack.search.types import Abilities, Barred, Hit, Image, Query, Results
from researchpack.text.escape import one_line

from .addresses import address

CLOUD_URL = "https://api.openserp.org/v1"
CLOUD_DATES = ("google", "ecosia")  # the engines on which Cloud takes a date


class OpenSerp(Provider):
    needs = ("openserp_api_key", "openserp_base_url")
    sources = ("web", "images")
    engines = ("google", "bing", "duckduckgo", "ecosia", "yandex", "baidu")

    def policy(self, role: str) -> Policy:
        most = self.settings.concurrency_search
        if self._is_cloud:
            return Policy(30, patience=6, concurrency=min(most, 10))
        # A self-hosted one drives a browser, and as shipped allows each engine this much.
        rate = None if role == "read" else Rate(60, 60)
        return Policy(30, patience=8, concurrency=min(most, 3), rate=rate)

    @property
    def reader_url(self) -> str:
        return self.settings.openserp_base_url or CLOUD_URL

    def abilities(self, query: Query) -> Abilities:
        always = "site language region"
        if not self._is_cloud:
            return Abilities.of(f"{always} recent dates page", most_results=100)
        dates = "recent dates" if query.engine in CLOUD_DATES else ""
        # Cloud pages in tens, and DuckDuckGo not at all.
        pages = query.engine != "duckduckgo" and query.filters.count in (None, PAGE_SIZE)
        return Abilities.of(f"{always} {dates} {'page' if pages else ''}", most_results=100)

    async def credits_left(self) -> int | None:
        return int((await self._get("/me"))["credits_remaining"]) if self._is_cloud else None

    async def search(self, query: Query) -> Results:
        filters = query.filters
        count, is_image = filters.count or PAGE_SIZE, filters.source == "images"
        options = {
            "text": query.with_sites,
            "mode": not query.engine and "any",  # one engine after another until one answers
            "lang": filters.language,
            "region": filters.region and filters.region.upper(),
            "limit": count,
            "start": (filters.page - 1) * count,
            "features": "false",
        }
        if (period := filters.period) and "dates" in self.abilities(query).filters:
            since, until = period.since or date(1970, 1, 1), period.until or datetime.now(UTC)
            options["date"] = f"{since:%Y%m%d}..{until:%Y%m%d}"
        engine = {None: "mega", "duckduckgo": "duck"}.get(query.engine, query.engine)
        reply = await self._get(f"/{engine}/{'image' if is_image else 'search'}", given(options))
        items = [item for item in reply["results"] if item.get("type") != "ad"]
        if not items and (failed := (reply.get("meta") or {}).get("engines_failed")):
            raise Barred(f"its engines failed: {one_line(', '.join(failed), 100)}")
        if is_image:
            return Results(tuple(map(_image_hit, items)))
        return Results.of(items, "url", "snippet", "date")

    async def read(self, url: str) -> Fetched:
        page = await self._get("/extract", {"url": url})
        text = page.get("markdown") or page.get("text") or ""
        return Fetched(page["url"] or url, text, title=page.get("title") or None)

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if response.is_success:
            return None
        name, status = envelope(response).get("error"), response.status_code
        if name in ("blocked", "captcha_detected"):  # by the engine, whatever the status
            return Barred(f"blocked by the search engine ({name})")
        if name == "extract_failed":  # the site's failure, not the service's
            return errors.Rejected("it could not read the page")
        if status == 401 and not self._is_cloud:
            return errors.BadKey("it wants a key; set OPENSERP_API_KEY")
        return status_error(status, self.explain(response), stated_wait(response))

    @property
    def _is_cloud(self) -> bool:
        return self.settings.openserp_api_key is not None

    async def _get(self, path: str, params: dict[str, Any] | None = None) -> Any:
        headers = {"Accept": "application/json", **bearer(self.settings.openserp_api_key)}
        url = address(self.reader_url, path)
        response = await self.request("GET", url, params=params, headers=headers)
        if (used := response.headers.get("x-credits-used", "")).isdecimal():
            self.charge(int(used))
        return response.json()


def _image_hit(item: dict[str, Any]) -> Hit:
    picture, page = item.get("image") or {}, item.get("source") or {}
    image = Image.of(picture.get("url") or "", *map(picture.get, ("thumbnail", "width", "height")))
    return Hit.of(item | page, "page_url", "snippet", "date", image)
