"""The bodies of Firecrawl's v2 requests. A `Literal` lists the values that we can honour."""

import math
import re
from codecs import BOM_UTF8
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel
from pydantic_core import from_json
from starlette.requests import Request

from researchpack.read.service import PAGES
from researchpack.server.backends.options import ApiOptions
from researchpack.tools.base import InvalidInput
from researchpack.tools.parameters import Natural, Text
from researchpack.tools.searching import Region

LARGEST_BODY = 100_000  # bytes
_SPANS = {"h": "hour", "d": "day", "w": "week", "m": "month", "y": "year"}
_RECENT = re.compile(r"qdr:([hdwmy])(\d{0,3})")
_DATES = re.compile(r"cdr:1,cd_min:(\d\d?)/(\d\d?)/(\d{4}),cd_max:(\d\d?)/(\d\d?)/(\d{4})")


def _time_range(tbs: str) -> str:
    if recent := _RECENT.fullmatch(tbs):
        return f"{recent[2] or 1} {_SPANS[recent[1]]}"
    if dates := _DATES.fullmatch(tbs):  # the month comes first
        return "{2}-{0:0>2}-{1:0>2}..{5}-{3:0>2}-{4:0>2}".format(*dates.groups())
    raise ValueError("give qdr:h, d, w, m or y, or cdr:1,cd_min:M/D/YYYY,cd_max:M/D/YYYY")


def _name(value: Any) -> Any:
    """A name may come as `{"type": name}`, and we take none of the options that go beside it."""
    if isinstance(value, dict) and (others := value.keys() - {"type"}):
        raise ValueError(f"{value.get('type')} with {min(others)} is not supported")
    return value.get("type") if isinstance(value, dict) else value


_Named = BeforeValidator(_name)
FirecrawlSource = Literal["web", "news", "images"]


class FirecrawlOptions(ApiOptions):
    model_config = ConfigDict(alias_generator=to_camel)

    timeout: Annotated[float, Field(gt=0)] = math.inf  # milliseconds
    # Clients name themselves with these.
    origin: str = ""
    integration: str = ""

    @classmethod
    async def read(cls, request: Request) -> Self:
        received = bytearray()
        async for chunk in request.stream():
            received += chunk
            if len(received) > LARGEST_BODY:
                raise InvalidInput(f"the body is over the limit of {LARGEST_BODY:,} bytes")
        try:
            body = from_json(received.removeprefix(BOM_UTF8))
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise InvalidInput("the body must be a JSON object")
        return cls.of(body)

    @property
    def seconds(self) -> float:
        return self.timeout / 1000


class FirecrawlScrapeOptions(FirecrawlOptions):
    formats: tuple[Annotated[Literal["markdown", "rawHtml", "links"], _Named], ...] = ("markdown",)
    only_main_content: bool = True
    max_age: Natural | None = None  # milliseconds
    skip_tls_verification: bool = False  # a permission that we never use
    block_ads: Literal[True] = True
    fast_mode: Literal[False] = False
    mobile: Literal[False] = False
    parsers: tuple[Annotated[Literal["pdf"], _Named], ...] = ()
    proxy: Literal["auto"] = "auto"
    remove_base64_images: Literal[True] = True
    store_in_cache: Literal[True] = True
    wait_for: Literal[0] = 0
    zero_data_retention: Literal[False] = False

    @property
    def is_fresh(self) -> bool:
        return self.max_age is not None and self.max_age < 1000 * PAGES.ttl


class FirecrawlScrape(FirecrawlScrapeOptions):
    url: Text


class FirecrawlSearch(FirecrawlOptions):
    query: Text
    limit: Annotated[int, Field(ge=1, le=100)] = 5
    sources: tuple[Annotated[FirecrawlSource, _Named], ...] = ("web",)
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    time_range: Annotated[str, AfterValidator(_time_range), Field(alias="tbs")] = ""
    country: Region = None
    scrape_options: FirecrawlScrapeOptions | None = None
    ignore_invalid_urls: Annotated[bool, Field(alias="ignoreInvalidURLs")] = False  # we give none

    @property
    def sites(self) -> str:
        return " ".join([*self.include_domains, *(f"-{site}" for site in self.exclude_domains)])


class FirecrawlMap(FirecrawlOptions):
    url: Text
    search: Text | None = None
    limit: Annotated[int, Field(ge=1)] = 5000
    ignore_query_parameters: bool = False
    include_subdomains: Literal[False] = False
    sitemap: Literal["include"] = "include"
