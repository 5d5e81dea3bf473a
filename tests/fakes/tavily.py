"""Tavily search, with a key or in keyless mode. The fault "keyless_cap" has its own shape."""

from typing import ClassVar

from .index import SearchService
from .wire import Call, Reply


class Tavily(SearchService):
    name = "tavily"
    key_setting = "TAVILY_API_KEY"
    median, sigma = 1.5, 0.35
    max_query_chars = 400
    errors: ClassVar = {
        "bad_key": (401, "Unauthorized: missing or invalid API key."),
        "no_credit": (432, "This request exceeds your plan's set usage limit."),
        "spending_cap": (433, "This request exceeds the pay-as-you-go limit."),
        "keyless_cap": (429, "The keyless allowance is used up."),
    }

    def authorized(self, call: Call) -> bool:
        if call.bearer:
            return call.bearer == self.key
        return call.headers.get("X-Tavily-Access-Mode") == "keyless"

    def error(self, status: int, message: str) -> Reply:
        return Reply({"detail": {"error": message}}, status)

    def refusal(self, name: str, retry_after: float | None = 1) -> Reply:
        if name != "keyless_cap":
            return super().refusal(name, retry_after)
        status, message = self.errors[name]
        error = {"code": "keyless_limit_reached", "message": message, "window": "hour"}
        advice = {"retry_after_seconds": retry_after, "next_actions": ["Sign up for a key."]}
        return Reply({"error": error | advice}, status)

    async def handle(self, call: Call) -> Reply:
        if (call.method, call.path) != ("POST", "/search"):
            return self.error(404, "Not found")
        query = call.params.get("query", "")
        if complaint := self.complaint(query):
            return self.error(400, complaint)
        if (start := call.params.get("start_date")) and start == call.params.get("end_date"):
            return self.error(400, "start_date and end_date cannot be the same")
        hits = await self.search(query, min(call.params.get("max_results", 5), 20))
        results = [
            {"title": hit.title, "url": hit.url, "content": hit.snippet, "score": 1 / position}
            | {"raw_content": None}
            | ({"published_date": hit.date} if hit.date else {})
            for position, hit in enumerate(hits, 1)
        ]
        return Reply(
            {"query": query, "results": results, "answer": None, "images": [], "response_time": 1.5}
        )
