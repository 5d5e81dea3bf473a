"""A SearXNG instance."""

import re
from typing import Any
from urllib.parse import urljoin

import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.provider import Provider, given
from researchpack.search.types import Abilities, Barred, Hit, Image, Query, Results
from researchpack.text.escape import one_line

from .addresses import address

_CATEGORIES = {"web": "general", "news": "news", "images": "images"}
_COMMAND = re.compile(r"(?<!\S)[!:<]\S+")  # SearXNG's own syntax: `!!g` redirects, `:fr` translates


class SearXng(Provider):
    needs = ("searxng_base_url",)
    sources = ("web", "news", "images")

    def policy(self, role: str) -> Policy:
        # Each request fans out to many engines, which ban an instance that bursts.
        return Policy(20, concurrency=min(self.settings.concurrency_search, 8))

    def abilities(self, query: Query) -> Abilities:
        region = "region" if query.filters.language else ""  # only as part of a locale
        return Abilities.of(f"recent site language page {region}")

    async def search(self, query: Query) -> Results:
        filters = query.filters
        language, _, variant = (filters.language or "").partition("-")
        country = (filters.region or variant).upper()
        options = {
            "q": _COMMAND.sub(r'"\g<0>"', query.with_sites),
            "format": "json",
            "categories": _CATEGORIES[filters.source],
            "language": f"{language}-{country}" if language and len(country) == 2 else language,
            "pageno": filters.page,
            "time_range": filters.period and filters.period.covering(),
        }
        url = address(str(self.settings.searxng_base_url), "/search")
        reply = (await self.request("GET", url, params=given(options))).json()
        hits = tuple(
            Hit.of(item, "url", "content", "publishedDate", _image(item, filters.source))
            for item in reply["results"]
        )
        silent = ", ".join(
            f"{name}: {why}" for name, why in reply.get("unresponsive_engines") or ()
        )
        if silent and not hits:
            raise Barred(f"its engines did not answer: {one_line(silent, 160)}")
        return Results(hits, tuple(map(one_line, reply.get("suggestions") or ())))

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if response.status_code == 403:
            return errors.AccountProblem(
                "JSON output is off; add json to search.formats in its settings.yml"
            )
        if response.is_success and response.text.lstrip().startswith("<"):
            return Barred("it sent a web page, perhaps a bot check; check SEARXNG_BASE_URL")
        if response.status_code == 401:
            return errors.BadKey("it wants a login; put user:password@ in SEARXNG_BASE_URL")
        return super().error(response)


def _image(item: dict[str, Any], source: str) -> Image | None:
    if source != "images":
        return None
    url = item.get("img_src") or ""
    sides = re.findall(r"\d+", item.get("resolution") or "")[:2]
    return Image.of(url and urljoin("https:", url), item.get("thumbnail_src"), *sides)
