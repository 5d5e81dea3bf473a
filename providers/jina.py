"""Jina Search and Jina Reader."""

import re
from typing import Any

import httpx2

from researchpack.flow import errors
from researchpack.flow.call import current_call
from researchpack.flow.limits import Policy, Rate
from researchpack.net.http import status_error
from researchpack.provider import Provider, bearer, envelope, given, stated_wait
from researchpack.read.types import Fetched
from researchpack.search.types import Abilities, Query, Results

from .addresses import address

_TARGET_STATUS = re.compile(r"Target URL returned error (\d{3})")


class Jina(Provider):
    needs = ("jina_api_key",)
    keyless = ("read",)
    loss = "no Jina Search, and its reader is held to 20 pages a minute"
    sources = ("web", "news")

    def policy(self, role: str) -> Policy:
        settings = self.settings
        if role == "read":
            rate = Rate(500 if settings.jina_api_key else 20, 60)
            return Policy(25, patience=8, concurrency=settings.concurrency_jina_reader, rate=rate)
        return Policy(20, patience=5, concurrency=settings.concurrency_search, rate=Rate(100, 60))

    @property
    def reader_url(self) -> str:
        return self.settings.jina_reader_base_url

    def abilities(self, query: Query) -> Abilities:
        return Abilities.of("site language region page", most_results=20)

    async def search(self, query: Query) -> Results:
        # Without this header Jina reads every result's page before it answers.
        headers = {"X-Respond-With": "no-content", **bearer(self.settings.jina_api_key)}
        filters = query.filters
        options = {
            "q": query.with_sites,
            "type": filters.source == "news" and "news",
            "num": filters.count,
            "page": filters.page > 1 and filters.page,
            "hl": filters.language,
            "gl": filters.region,
        }
        url = self.settings.jina_search_base_url
        try:
            items = await self._data("GET", url, headers, params=given(options))
        except errors.Empty:
            return Results()
        self.charge()
        return Results.of(items, "url", "description", "date")

    async def read(self, url: str) -> Fetched:
        key = bearer(self.settings.jina_api_key)
        try:
            page = await self._read(url, key)
        except errors.OutOfCredit as spent:
            try:
                page = await self._read(url, {})  # the keyless allowance is still there
            except errors.ProviderError:
                raise spent from None
            current_call().troubles.setdefault(self.name, spent)
        else:
            self.charge(1 if key else 0)
        warning = page.get("warning") or ""
        target = _TARGET_STATUS.search(warning)
        return Fetched(
            page.get("url") or url,
            page.get("content") or "",
            status=int(target[1] if target else page.get("httpStatus") or 200),
            title=page.get("title") or None,
            challenged="CAPTCHA" in warning,
        )

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        body = envelope(response)
        status = body.get("code", 200) if response.is_success else response.status_code
        if status == 200:
            return None
        reason = self.explain(response)
        if status == 422 and "No search results" in reason:
            return errors.Empty("no results")
        if status in (403, 451):  # about the target's domain, not our key
            return errors.Blocked(f"it declines this site (HTTP {status})")
        if status == 401 and not self.settings.jina_api_key:
            return errors.BadKey("it refuses this network without a key; set JINA_API_KEY")
        wait = stated_wait(response)
        if status == 429 and not self.settings.jina_api_key:
            return errors.Throttled("rate limited; JINA_API_KEY raises it", retry_after=wait)
        return status_error(status, reason, wait)

    async def _read(self, url: str, key: dict[str, str]) -> Any:
        headers = {"X-Timeout": "15", "X-Retain-Images": "none", "X-Base": "final", **key}
        if current_call().fresh:
            headers["X-No-Cache"] = "true"
        return await self._data("POST", self.reader_url, headers, json={"url": url})

    async def _data(self, method: str, base: str, headers: dict[str, str], **options: Any) -> Any:
        headers = {"Accept": "application/json", **headers}
        response = await self.request(method, address(base, "/"), headers=headers, **options)
        return response.json()["data"]
