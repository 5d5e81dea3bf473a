"""Kernel: one hosted browser for each page, always deleted."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_fixed

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.provider import Provider, bearer
from researchpack.read.types import Fetched

SHIELD_SECONDS = 10  # for creating and for deleting, neither of which may be cut short
DELETE_SECONDS = 2.0  # for each try

_BROWSER = {
    "headless": True,
    "stealth": True,
    "timeout_seconds": 60,  # after which Kernel deletes one that we could not
    "viewport": {"width": 1280, "height": 800},
}
_SCRIPT = """
const response = await page.goto(%s, {waitUntil: "domcontentloaded", timeout: 15000});
let status = response ? response.status() : 200;
page.on("response", (next) => {  // a solved challenge navigates again
  if (next.request().isNavigationRequest() && next.frame() === page.mainFrame()) {
    status = next.status();
  }
});
await page.waitForLoadState("networkidle", {timeout: 5000}).catch(() => {});
return {url: page.url(), status, html: await page.content()};
"""


class Kernel(Provider):
    needs = ("kernel_api_key",)
    loss = "pages behind a browser challenge stay unread"
    solves_challenges = True

    def policy(self, role: str) -> Policy:
        return Policy(30, patience=15, concurrency=self.settings.concurrency_kernel)

    @property
    def reader_url(self) -> str:
        return self.settings.kernel_base_url

    async def read(self, url: str) -> Fetched:
        async with self._browser() as path:
            script = {"code": _SCRIPT % json.dumps(url), "timeout_sec": 25}
            run = await self._call("POST", f"{path}/playwright/execute", script)
        if not run["success"]:
            raise errors.Rejected("its browser could not load the page")
        page = run["result"]
        return Fetched(page["url"], page["html"], "text/html", page["status"])

    @asynccontextmanager
    async def _browser(self) -> AsyncIterator[str]:
        # A cancelled create would leave a browser whose id we never learn.
        with anyio.fail_after(SHIELD_SECONDS, shield=True):
            path = f"/browsers/{(await self._call('POST', '/browsers', _BROWSER))['session_id']}"
        try:
            self.charge()
            yield path
        finally:
            with anyio.move_on_after(SHIELD_SECONDS, shield=True):
                await self._delete(path)

    async def _delete(self, path: str) -> None:
        with suppress(errors.ProviderError, TimeoutError):
            async for attempt in AsyncRetrying(
                retry=retry_if_exception_type((errors.Unavailable, errors.Throttled, TimeoutError)),
                stop=stop_after_attempt(6),
                wait=wait_fixed(0.2),
                reraise=True,
            ):
                with attempt, anyio.fail_after(DELETE_SECONDS):
                    await self._call("DELETE", path)

    async def _call(self, method: str, path: str, body: object = None) -> Any:
        headers = bearer(self.settings.kernel_api_key)
        if project := self.settings.kernel_project:
            headers["X-Kernel-Project-Id"] = project
        response = await self.request(method, self.reader_url + path, json=body, headers=headers)
        return None if method == "DELETE" else response.json()
