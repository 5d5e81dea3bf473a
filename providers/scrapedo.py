"""scrape.do in API mode: the page comes back as its site sent it, fetched through their proxies."""

import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.net.http import forbids_storing
from researchpack.provider import Provider, reveal
from researchpack.read.types import Fetched

GATEWAY_SECONDS = 20  # we wait a little longer, since a request that we abandon is still billed


class ScrapeDo(Provider):
    needs = ("scrapedo_api_key",)
    loss = "sites that block ordinary readers stay unread"

    def policy(self, role: str) -> Policy:
        concurrency = min(self.settings.concurrency_scrapedo, self.settings.concurrency_scraper)
        return Policy(GATEWAY_SECONDS + 5, patience=8, concurrency=concurrency)

    @property
    def reader_url(self) -> str:
        return self.settings.scrapedo_base_url

    async def read(self, url: str) -> Fetched:
        return await self._fetch(url)

    async def render(self, url: str) -> Fetched:
        return await self._fetch(url, render="true")

    async def credits_left(self) -> int:
        return int((await self._get("/info")).json()["RemainingMonthlyRequest"])

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if _cost(response) or response.status_code in (404, 410):
            return None  # the target's answer, whatever its status
        if response.status_code == 401:
            if "credit" in self.explain(response).lower():
                return errors.OutOfCredit("out of credit")
        elif response.status_code == 502:
            return errors.Blocked("its proxies could not fetch the page")
        return super().error(response)

    async def _fetch(self, url: str, **options: str) -> Fetched:
        response = await self._get("/", url=url, timeout=f"{GATEWAY_SECONDS}000", **options)
        self.charge(_cost(response))
        return Fetched(
            response.headers.get("Scrape.do-Resolved-Url", url),
            response.content,
            response.headers.get("content-type", ""),
            response.status_code,
            no_store=forbids_storing(response.headers),
        )

    async def _get(self, path: str, **params: str) -> httpx2.Response:
        params = {"token": reveal(self.settings.scrapedo_api_key), **params}
        return await self.request("GET", self.reader_url + path, params=params)


def _cost(response: httpx2.Response) -> int:
    return int(float(response.headers.get("Scrape.do-Request-Cost", 0)))
