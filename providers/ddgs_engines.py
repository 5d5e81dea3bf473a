"""One engine of the `ddgs` package, asked directly. It blocks, so call it in a worker thread.

The package's own front reports a block as "No results found", and its clean-up of results damages
addresses and dates. So only its requests and its selectors are used.
"""

import json
import re
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit

from researchpack.flow import errors
from researchpack.net.http import status_error
from researchpack.search.filters import Filters
from researchpack.search.links import is_advert
from researchpack.search.types import Barred, Hit, Image, Query

REQUEST_SECONDS = 5

_IMAGE_TYPES = {"photo": "photo", "clipart": "clipart", "lineart": "line", "animated": "gif"}
_COLORS = {"color": "color", "gray": "Monochrome"}
# DuckDuckGo ignores any other. A country's usual language comes first.
_LOCALES = (  # noqa: SIM905
    "ar-es at-de au-en be-nl be-fr bg-bg br-pt ca-en ca-fr ch-de ch-fr cl-es cn-zh co-es cz-cs "
    "de-de dk-da ee-et es-es es-ca fi-fi fr-fr gr-el hk-tzh hr-hr hu-hu id-en ie-en il-en in-en "
    "it-it jp-jp kr-kr lt-lt lv-lv mx-es my-en nl-nl no-no nz-en pe-es ph-en pk-en pl-pl pt-pt "
    "ro-ro ru-ru se-sv sg-en sk-sk th-en tr-tr tw-tzh ua-uk uk-en us-en us-es vn-en za-en"
).split()
_LANGUAGES = {"jp": "ja", "kr": "ko", "tzh": "zh"}  # its own codes, as the standard has them

_COMMAND = re.compile(r"(?<!\S)[!\\]\w\S*")  # `!g` and `\word` redirect to another site
_WRAPPED = re.compile(
    r"(?:https?:)?//(?:duckduckgo\.com/l/\?(?:.*&)?uddg=([^&]+)"
    r"|[\w.]+\.yahoo\.com/(?!cbclk).*?/RU=(.+?)(?:/R[KS]=|$))"
)
_TOKEN = re.compile(r"""<input(?=[^>]*name=["']vqd["'])[^>]*value=["']([^"']+)""")
_CHALLENGE = re.compile(r"""<[^<>]*(challenge|captcha|anomaly|anubis)|bots use DuckDuckGo""", re.I)
_NOTHING = re.compile(
    r"""class=["'][^"']*\b(no-?results|zrp)\b|did not find results for|"results": ?\[""", re.I
)


def scrape(name: str, query: Query, base_url: str | None) -> tuple[Hit, ...]:
    """No hits only if the engine says that it has none."""
    filters = query.filters
    engine = _engine(filters.source, name)(timeout=REQUEST_SECONDS)
    engine.http_client = client = _Client(engine.http_client, base_url)
    if (name, filters.source) == ("duckduckgo", "web") and filters.page > 1:
        # Asking for a later page without the first one's token gets the address blocked.
        _hits(engine, client, query, page=1)
        if not (token := _TOKEN.search(client.page)):
            return ()
        client.params = {"vqd": token[1]}
    skips_first_page = (name, filters.source) == ("bing", "news")
    return _hits(engine, client, query, filters.page - skips_first_page)


def locale(filters: Filters) -> str | None:
    """A region and a language go only as a pair."""
    region, language = (filters.region or "").replace("gb", "uk"), (filters.language or "")[:2]
    for pair in _LOCALES:
        country, code = pair.split("-")
        if country == region and language in ("", _LANGUAGES.get(code, code)):
            return pair
    return None


class _Client:
    """Stands between an engine and its HTTP client, the one place where replies can be seen."""

    def __init__(self, client: Any, base_url: str | None) -> None:
        self.page = ""  # the latest
        self.params: dict[str, str] = {}
        self._client = client
        self._base_url = base_url

    def request(self, method: str, url: str, **options: Any) -> Any:
        from ddgs.exceptions import DDGSException, TimeoutException

        if self._base_url:
            url = self._base_url + (urlsplit(url).path or "/")
        options.get("params", {}).update(self.params)
        options.get("data", {}).pop("abp", None)  # Startpage blocks whoever sends it
        try:
            response = self._client.request(method, url, **options)
        except TimeoutException:
            raise errors.TimedOut("timed out") from None
        except DDGSException:
            raise errors.Unavailable("cannot connect") from None
        status, self.page = response.status_code, response.text
        if status in (202, 401, 402, 403, 406, 418, 999):
            raise Barred("blocked by a bot check")
        if status != 200:
            raise status_error(status)
        return response


def _hits(engine: Any, client: _Client, query: Query, page: int) -> tuple[Hit, ...]:
    from ddgs.exceptions import DDGSException

    filters = query.filters
    recent = filters.period and filters.period.covering()
    transparent = "transparent" if filters.color == "transparent" else None
    try:
        items = engine.search(
            _COMMAND.sub(r'"\g<0>"', query.with_sites),
            region=locale(filters) or "wt-wt",  # the latter is no region
            timelimit=recent and recent[0],
            page=page,
            size=filters.size and filters.size.title(),
            color=_COLORS.get(filters.color or ""),
            type_image=_IMAGE_TYPES.get(filters.image_type or "", transparent),
        )
    except DDGSException:  # it gave no search token
        raise Barred("blocked by a bot check") from None
    except (ValueError, SyntaxError):  # not the JSON or HTML that was expected
        items = None
    fields = [vars(item) for item in items or ()]
    if fields:
        for item, addresses in zip(fields, _json_addresses(engine, client.page), strict=False):
            item.update(addresses)
    hits = [_hit(item, filters.source) for item in fields]
    hits = [hit for hit in hits if hit.url.startswith("http") and (hit.title or hit.image)]
    if hits or _NOTHING.search(client.page):
        return tuple(hit for hit in hits if not is_advert(hit.url))
    if _CHALLENGE.search(client.page):
        raise Barred("blocked by a bot check")
    raise errors.Malformed("no list of results (perhaps a bot check)")


@cache
def _engine(source: str, name: str) -> Any:
    from ddgs.engines import ENGINES

    if not (engine := ENGINES["text" if source == "web" else source].get(name)):
        raise errors.Skipped("not in this version of ddgs")
    # Left alone, the package decodes every address, which cuts a wrapped one at its first `&`.
    for_addresses = dict.fromkeys(("href", "url", "image", "thumbnail"), str)
    result = engine().result_type
    kept = type("Result", (result,), {"_normalizers": {**result._normalizers, **for_addresses}})
    return type(name, (engine,), {"result_type": kept, "post_extract_results": list})


def _json_addresses(engine: Any, page: str) -> list[dict[str, Any]]:
    """As they were sent, for the engines that read JSON and decode addresses regardless."""
    if engine.name == "duckduckgo" and engine.category != "text":
        items, keys = json.loads(page)["results"], ("url", "image", "thumbnail")
    elif engine.category == "images":
        facts = engine.extract_tree(page).xpath(f"{engine.items_xpath}//a[@class='iusc']/@m")
        items, keys = map(json.loads, facts), ("purl", "murl", "turl")
    else:
        return []
    names = ("url", "image", "thumbnail")
    return [dict(zip(names, map(item.get, keys), strict=True)) for item in items]


def _hit(item: dict[str, Any], source: str) -> Hit:
    image = None
    if source == "images":
        image = Image.of(item["image"] or "", item["thumbnail"], item["width"], item["height"])
    hit = Hit.of(item, "href" if source == "web" else "url", "body", "date", image)
    wrapped = _WRAPPED.match(hit.url)
    date = hit.date and hit.date.strip("· ")
    return replace(hit, url=unquote(wrapped[1] or wrapped[2]) if wrapped else hit.url, date=date)
