"""SearXNG's `GET /search?format=json`."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from starlette.requests import Request

from researchpack.render.search import SearchReply
from researchpack.search.fusion import Ranked
from researchpack.server.backends.caller import CallersTools, search_notes
from researchpack.server.backends.options import ApiOptions
from researchpack.text.dates import moment
from researchpack.tools.base import InvalidInput, Tool
from researchpack.tools.image_search import ImageSearch
from researchpack.tools.parameters import AnyCase, Text
from researchpack.tools.raw_web_search import RawWebSearch
from researchpack.tools.searching import PageNumber

# LibreChat sends these with every search, to mean whatever engines the server has.
USUAL_ENGINES = {"google", "bing", "duckduckgo"}
ANY_LANGUAGE = ("all", "auto")


class SearxngQuery(ApiOptions):
    q: Text
    format: Annotated[Literal["json"], AnyCase]
    categories: Annotated[Literal["general", "news", "images"], AnyCase] = "general"
    engines: str = ""
    language: Annotated[str, AnyCase] = "all"
    pageno: PageNumber = 1
    time_range: str | None = None
    safesearch: Literal["0", "1"] = "1"  # each provider keeps its default, so 2 cannot be promised
    # These shape SearXNG's own web page.
    theme: str = ""
    image_proxy: str = ""

    def tool(self) -> Tool[SearchReply]:
        named = re.findall(r"[\w-]+", self.engines.lower())
        engines = [] if set(named) == USUAL_ENGINES else named
        route = {"engines": engines, "strategy": "merge" if len(engines) > 1 else "fallback"}
        if self.categories == "images":
            if self.time_range or self.pageno > 1:
                raise InvalidInput("time_range and pageno: not supported with categories=images")
            return ImageSearch.parse({"query": self.q, **route})
        return RawWebSearch.parse(
            {
                "keywords": [self.q],
                "source": "news" if self.categories == "news" else "web",
                "language": None if self.language in ANY_LANGUAGE else self.language,
                "time_range": self.time_range,
                "page": self.pageno,
                **route,
            }
        )


async def search(request: Request, tools: CallersTools) -> dict[str, Any]:
    query = SearxngQuery.of(request.query_params)
    reply = await tools.search(query.tool())
    results = reply.answers[0].results
    return {
        "query": query.q,
        "number_of_results": len(reply.ranking),
        "results": [_result(each, results.provider, query.categories) for each in reply.ranking],
        "suggestions": list(results.related),
        "answers": [],
        "corrections": [],
        "infoboxes": [],
        "unresponsive_engines": [],
        "notes": search_notes(reply),
    }


def _result(ranked: Ranked, provider: str, category: str) -> dict[str, Any]:
    engines = dict(ranked.engines) or {provider: ranked.best_position}
    published = moment(ranked.date, datetime.now(UTC))
    result = {
        "url": ranked.url,
        "title": ranked.title,
        "content": "".join(ranked.snippets[:1]),
        "publishedDate": published and published.isoformat(timespec="seconds"),
        "score": 1 / ranked.rank,  # clients sort by it
        "category": category,
        "engine": next(iter(engines)),
        "engines": list(engines),
        "positions": list(engines.values()),
    }
    if image := ranked.image:
        result |= {"img_src": image.url, "thumbnail_src": image.thumbnail or image.url}
    return result
