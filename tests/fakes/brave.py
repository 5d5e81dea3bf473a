"""Brave Search: web, news and images, with its paired rate-limit headers."""

from html import escape
from typing import Any, ClassVar

from .index import Hit, SearchService
from .wire import Call, Reply

MOST_RESULTS = {"web": 20, "news": 50, "images": 200}
# A few of the codes that it does not have.
UNKNOWN = {"country": ("IE", "IL", "SG", "UK"), "search_lang": ("fa", "ja", "no", "pt", "zh")}
CODES = {400: "OPTION_NOT_IN_PLAN", 422: "VALIDATION", 429: "RATE_LIMITED"}


class Brave(SearchService):
    name = "brave"
    key_setting = "BRAVE_API_KEY"
    median, sigma = 0.7, 0.35
    max_query_chars = 400
    monthly = 2000  # 0 is unlimited
    errors: ClassVar = {
        "bad_key": (422, "The provided subscription token is invalid."),
        "no_credit": (429, "Request quota limit exceeded for plan."),
        "throttled": (429, "Request rate limit exceeded for plan."),
    }

    def authorized(self, call: Call) -> bool:
        return call.headers.get("X-Subscription-Token") == self.key

    def error(self, status: int, message: str) -> Reply:
        error = {"status": status, "code": CODES.get(status, "INTERNAL"), "detail": message}
        return Reply({"type": "ErrorResponse", "error": error}, status, self._limits())

    def refusal(self, name: str, retry_after: float | None = 1) -> Reply:
        reply = super().refusal(name, None)  # the wait is in X-RateLimit-Reset
        codes = {"bad_key": "SUBSCRIPTION_TOKEN_INVALID", "no_credit": "QUOTA_LIMITED"}
        reply.body["error"]["code"] = codes.get(name, reply.body["error"]["code"])
        reply.headers["X-RateLimit-Reset"] = f"{int(retry_after or 0)}, 1419704"
        return reply

    async def handle(self, call: Call) -> Reply:
        kind = call.path.removeprefix("/res/v1/").removesuffix("/search")
        if kind not in MOST_RESULTS:
            return self.error(404, "Not found")
        query, count = call.params.get("q", ""), int(call.params.get("count", 20))
        offset = int(call.params.get("offset", 0))
        too_much = len(query.split()) > 50 or count > MOST_RESULTS[kind] or offset > 9
        unknown = any(call.params.get(name) in codes for name, codes in UNKNOWN.items())
        if self.complaint(query) or too_much or unknown:
            return self.error(422, "Unable to validate request parameter(s)")
        decorated = kind == "web" and call.params.get("text_decorations") != "false"
        items = [_item(kind, hit, decorated) for hit in await self.search(query, count, offset + 1)]
        if kind != "web":
            return Reply({"type": kind, "results": items}, headers=self._limits())
        found = {"web": {"results": items}} if items else {}
        return Reply({"type": "search", "query": {"original": query}} | found, 200, self._limits())

    def _limits(self) -> dict[str, str]:
        return {
            "X-RateLimit-Limit": f"{self.per_second or 50}, {self.monthly}",
            "X-RateLimit-Remaining": f"0, {max(self.monthly - len(self.queries), 0)}",
            "X-RateLimit-Reset": "1, 1419704",
        }


def _item(kind: str, hit: Hit, decorated: bool) -> dict[str, Any]:
    item = {"title": escape(hit.title), "url": hit.url}
    if kind == "images":
        url, thumbnail, width, height = hit.picture
        picture = {"url": url, "width": width, "height": height}
        return item | {"properties": picture, "thumbnail": {"src": thumbnail}}
    text = f"<strong>{escape(hit.snippet)}</strong>" if decorated else escape(hit.snippet)
    return item | {"description": text} | ({"page_age": hit.date} if hit.date else {})
