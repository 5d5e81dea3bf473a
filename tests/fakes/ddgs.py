"""The engines that the `ddgs` package scrapes, behind one address. `engine_of(call)` names one.

DuckDuckGo and Yahoo put an advert first. Startpage shows its proof-of-work page, with status 200,
unless `startpage_open` is set.
"""

import json
from html import escape
from typing import Any, ClassVar
from urllib.parse import quote

from .index import Hit, SearchService
from .wire import Call, Reply

TOKEN = "4-1234567890"
CAPTCHA = (
    '<html><body><form id="challenge-form" action="//duckduckgo.com/anomaly.js">'
    '<div class="anomaly-modal__body">Select all squares with a duck.</div></form></body></html>'
)
PROOF_OF_WORK = (
    '<html><head><script id="anubis_challenge" type="application/json">{"difficulty": 4}</script>'
    "</head><body><p>Verifying your request...</p></body></html>"
)


def engine_of(call: Call) -> str:
    if call.path.startswith("/search"):
        return "yahoo"
    if call.path.startswith(("/news/", "/images/")):
        return "bing"
    return "duckduckgo" if "q" in call.params else "startpage"


class Ddgs(SearchService):
    name = "ddgs"
    median, sigma = 1.0, 0.35
    startpage_open = False
    errors: ClassVar = {
        "challenge": (202, "Unfortunately, bots use DuckDuckGo too. Complete this challenge."),
        "blocked": (403, "Forbidden"),
    }

    def block(self, *engines: str, fault: str | Reply = "challenge") -> None:
        self.fail(fault, when=lambda call: engine_of(call) in engines)

    def error(self, status: int, message: str) -> Reply:
        return _page(f"<p>{message}</p>", status)

    async def handle(self, call: Call) -> Reply:
        reply: Reply = await getattr(self, f"_{engine_of(call)}")(call)
        return reply

    async def _duckduckgo(self, call: Call) -> Reply:
        if call.path == "/":
            return Reply(f'<html><script>vqd="{TOKEN}"</script></html>')
        skipped, is_web = int(call.params.get("s", 0)), call.path.startswith("/html")
        if (skipped or not is_web) and call.params.get("vqd") != TOKEN:
            return self.refusal("blocked")
        if not is_web:
            hits = await self.search(call.params["q"])
            return Reply({"results": [_item(hit, call.path == "/i.js") for hit in hits]})
        hits = await self.search(call.params["q"], page=2 + (skipped - 10) // 15 if skipped else 1)
        if not hits:
            return _page('<div class="no-results">No results.</div>')
        advert = Hit("https://duckduckgo.com/y.js?ad_domain=shop.example&ad_type=txad", "Buy now")
        results = "".join(
            f'<div class="result__body"><h2>{escape(hit.title)}</h2><a href="//duckduckgo.com/l/'
            f'?uddg={quote(hit.url, safe="")}&amp;rut=0f3c">{escape(hit.snippet)}</a></div>'
            for hit in [advert, *hits]
        )
        return _page(f'{results}<form><input type="hidden" name="vqd" value="{TOKEN}"></form>')

    async def _yahoo(self, call: Call) -> Reply:
        if not (hits := await self.search(call.params["p"])):
            return _page('<div class="dd zrp"><p>We did not find results for that.</p></div>')
        advert = Hit("https://www.bing.com/aclick?ld=e8&u=aHR0", "Buy now")
        entry = _yahoo_news if call.path == "/search" else _yahoo_result
        return _page(f'<div id="web"><ol>{"".join(map(entry, [advert, *hits]))}</ol></div>')

    async def _startpage(self, call: Call) -> Reply:
        if call.path == "/":
            return _page('<form id="search"><input name="sc" value="abc"></form>')
        if not self.startpage_open or "abp" in call.params:
            return Reply(PROOF_OF_WORK)
        results = (
            f'<div class="result css-1"><a href="{escape(hit.url)}"><h2>{escape(hit.title)}</h2>'
            f"</a><p>{escape(hit.snippet)}</p></div>"
            for hit in await self.search(call.params["query"])
        )
        return _page("".join(results))

    async def _bing(self, call: Call) -> Reply:
        hits = await self.search(call.params["q"], page=int(call.params["first"]) // 10 + 1)
        return _page("".join(map(_bing_news if "news" in call.path else _bing_image, hits)))


def _page(body: str, status: int = 200) -> Reply:
    return Reply(f"<html><body>{body}</body></html>", status)


def _item(hit: Hit, is_image: bool) -> dict[str, Any]:
    item = {"title": hit.title, "url": hit.url, "source": "Bing"}
    if is_image:
        return item | dict(zip(("image", "thumbnail", "width", "height"), hit.picture, strict=True))
    return item | {"excerpt": hit.snippet, "date": hit.date}


def _yahoo_link(hit: Hit) -> str:
    return f"https://r.search.yahoo.com/_ylt=Aw/RV=2/RO=10/RU={quote(hit.url, safe='')}/RK=2/RS=x-"


def _yahoo_result(hit: Hit) -> str:
    return (
        f'<li><div class="algo-sr"><div class="compTitle"><a href="{_yahoo_link(hit)}">'
        f'<h3>{escape(hit.title)}</h3></a></div><div class="compText">{escape(hit.snippet)}</div>'
        "</div></li>"
    )


def _yahoo_news(hit: Hit) -> str:
    return (
        f'<li><a></a><h4><a href="{_yahoo_link(hit)}">{escape(hit.title)}</a></h4>'
        f'<span class="s-time">· {hit.date or ""}</span><p>{escape(hit.snippet)}</p></li>'
    )


def _bing_news(hit: Hit) -> str:
    return (
        f'<div class="newsitem" url="{escape(hit.url)}" data-title="{escape(hit.title)}">'
        f'<span aria-label="{hit.date or ""}"></span>'
        f'<div class="snippet">{escape(hit.snippet)}</div></div>'
    )


def _bing_image(hit: Hit) -> str:
    url, thumbnail, width, height = hit.picture
    facts = escape(json.dumps({"t": hit.title, "murl": url, "turl": thumbnail, "purl": hit.url}))
    return (
        f'<div><div class="imgpt"><a class="iusc" m="{facts}"></a><div class="img_info">'
        f'<span class="nowrap">{width} x {height} · jpeg</span></div></div>'
        '<div class="infopt"></div></div>'
    )
