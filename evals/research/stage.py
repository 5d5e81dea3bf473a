"""A search engine, its pages and a model on loopback, with the same delays for every contender.

A search takes 1 s, a page 0.5 s, and the model as long as `tests.fakes.llm.seconds_for` says.
"""

import asyncio
import json
import re
import sqlite3
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from tests.fakes.llm import CHARS_PER_TOKEN, seconds_for, text_of

SEARCH_SECONDS, PAGE_SECONDS = 1, 0.5


class Stage:
    def __init__(self, pages: dict[str, str], *, is_timed: bool) -> None:
        """`pages` is HTML by file name."""
        self.model: Callable[[str], str] = str
        self.counts = Counter[str]()
        self.prompts: list[str] = []
        self.url = ""
        self._pages, self._is_timed = pages, is_timed
        self._index = sqlite3.connect(":memory:")
        self._index.execute(
            "CREATE VIRTUAL TABLE page USING fts5(name UNINDEXED, text, tokenize=porter)"
        )
        texts = [(name, re.sub("<[^>]+>", " ", html)) for name, html in pages.items()]
        self._index.executemany("INSERT INTO page VALUES (?, ?)", texts)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/chat/completions", self._chat)
        app.router.add_get("/search", self._search)
        app.router.add_get("/{name}", self._page)
        await (runner := web.AppRunner(app)).setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = "http://{}:{}".format(*runner.addresses[0])
        try:
            yield
        finally:
            await runner.cleanup()

    def reset(self, model: Callable[[str], str]) -> None:
        self.model, self.counts, self.prompts = model, Counter(), []

    async def _chat(self, request: web.Request) -> web.Response:
        body = await request.json()
        self.prompts.append(prompt := text_of(body["messages"]))
        text = self.model(prompt)
        read, written = len(prompt) // CHARS_PER_TOKEN, len(text) // CHARS_PER_TOKEN
        self.counts.update({"LLM calls": 1, "tokens in": read, "tokens out": written})
        await self._pause(seconds_for(read, written))
        message = {
            "delta" if body.get("stream") else "message": {"role": "assistant", "content": text}
        }
        usage = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        }
        choice = {"index": 0, "finish_reason": "stop", **message}
        reply = {
            "id": "1",
            "model": body["model"],
            "created": 0,
            "choices": [choice],
            "usage": usage,
        }
        if body.get("stream"):
            events = f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"
            return web.Response(text=events, content_type="text/event-stream")
        return web.json_response(reply)

    async def _search(self, request: web.Request) -> web.Response:
        words = " OR ".join(re.findall(r"[a-z]{3,}", request.query["q"].lower())[:32]) or "x"
        names = "SELECT name, text FROM page(?) ORDER BY rank LIMIT 10"
        results = [
            {
                "url": f"{self.url}/{name}",
                "title": name,
                "content": " ".join(text[:900].split())[:160],
            }
            for name, text in self._index.execute(names, [words])
        ]
        self.counts["searches"] += 1
        await self._pause(SEARCH_SECONDS)
        return web.json_response({"results": results})

    async def _page(self, request: web.Request) -> web.Response:
        if (html := self._pages.get(request.match_info["name"])) is None:
            raise web.HTTPNotFound
        self.counts["pages"] += 1
        await self._pause(PAGE_SECONDS)
        return web.Response(text=html, content_type="text/html")

    async def _pause(self, seconds: float) -> None:
        await asyncio.sleep(seconds * self._is_timed)
