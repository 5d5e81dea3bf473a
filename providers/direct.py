"""Fetches a page from its own site."""

import re
from urllib.parse import urljoin

import httpx2

from researchpack.flow.errors import Final, TooLarge
from researchpack.flow.limits import Policy
from researchpack.net.http import is_challenge, retry_after
from researchpack.net.slots import PER_HOST
from researchpack.provider import Provider
from researchpack.read.types import Fetched
from researchpack.text.urls import without_password

# HTML ties with Markdown, since doi.org answers any other preference with a metadata record.
MARKDOWN_FIRST = "text/markdown, text/html, */*;q=0.8"
AS_A_BROWSER = "text/html, */*;q=0.8"
LONGEST_STUB = 3000  # bytes

_PROMPT_REFRESH = re.compile(r"\s*[0-5]\s*[;,]\s*url\s*=(.+)", re.IGNORECASE)


class Direct(Provider):
    def policy(self, role: str) -> Policy:
        concurrency = self.settings.concurrency_scraper
        return Policy(30, patience=5, concurrency=concurrency, per_key=PER_HOST, rests=False)

    async def read(self, url: str) -> Fetched:
        response = await self._get(url)
        if target := _refresh_target(response):
            response = await self._get(target)
        headers = response.headers
        return Fetched(
            without_password(str(response.url)),
            response.content,
            headers.get("content-type", ""),
            response.status_code,
            challenged=is_challenge(headers),
            retry_after=retry_after(headers),
        )

    async def _get(self, url: str) -> httpx2.Response:
        fetch = self.context.clients.fetch
        try:
            response = await fetch(url, {"Accept": MARKDOWN_FIRST})
            if response.status_code in (404, 406):  # some sites say so of the Markdown alone
                return await fetch(url, {"Accept": AS_A_BROWSER})
        except TooLarge as error:
            raise Final(str(error)) from None  # paid readers would bill for the same refusal
        return response


def _refresh_target(response: httpx2.Response) -> str | None:
    """Where a stub sends its visitors, as static site generators write for a moved page."""
    is_html = "html" in response.headers.get("content-type", "")
    if response.status_code != 200 or not is_html or len(response.content) > LONGEST_STUB:
        return None
    from selectolax.lexbor import LexborHTMLParser

    for meta in LexborHTMLParser(response.text).css("head > meta[http-equiv=refresh i]"):
        if found := _PROMPT_REFRESH.fullmatch(meta.attributes.get("content") or ""):
            return urljoin(str(response.url), found[1].strip("'\" "))
    return None
