"""Replays responses that were recorded from the real services through the adapters.

    python -m evals.recorded FOLDER

FOLDER has a folder for each service. A recording is a JSON file of `status`, `headers` and `body`,
which a server on loopback gives to the real adapter. A success must come through with all that it
holds, and a failure with its cause. A recording that nothing here can replay counts as a failure.
"""

import json
import os
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch
from urllib.parse import unquote

import anyio

import researchpack
from researchpack.flow.errors import Blocked, NotFound, ProviderError
from researchpack.papers.types import PaperQuery
from researchpack.search.types import Query
from tests.fakes import FakeWeb, Reply

Json = dict[str, Any]
Check = tuple[bool, str]  # whether it holds, and what came of it

FAILURES = {401: "AUTH_ERROR", 402: "QUOTA_EXCEEDED", 429: "RATE_LIMITED"}
MOST_REQUESTS = 2  # for one refused prompt


@asynccontextmanager
async def connected(*services: str, **settings: str) -> AsyncIterator[tuple[FakeWeb, Any]]:
    """The product, with the fakes' settings and no others."""
    with FakeWeb() as web, TemporaryDirectory() as home:
        own = {"DATA_DIR": home, "SCRAPE_CHAIN": "direct", "HOME": home}
        with patch.dict(os.environ, web.env(*services) | own | settings, clear=True), chdir(home):
            async with researchpack.connect() as pack:
                yield web, pack


async def replayed(name: str, recording: Json, ask: Callable[[Any], Awaitable[Any]]) -> Any:
    """What the adapter makes of the recording, be it an answer or an error."""
    async with connected(name) as (web, pack):
        fake = getattr(web, name)
        fake.fail(Reply(recording["body"], recording["status"], recording.get("headers", {})))
        try:
            return await ask(pack.engine.registry.provider(name))
        except ProviderError as error:
            if len(fake.requests) > MOST_REQUESTS:
                raise ProviderError(f"{len(fake.requests)} requests for: {error}") from None
            return error


def failed(outcome: object, recording: Json, reason: str) -> Check:
    if not isinstance(outcome, ProviderError):
        return False, "a failure passed as an answer"
    code = FAILURES.get(recording["status"])
    told = outcome.code == code if code else reason[:60] in str(outcome)
    return told and recording["status"] != 200, f"{outcome.code}: {outcome}"


async def llm(path: Path) -> dict[str, Check]:
    recording = load(path)
    body = recording["body"]
    outcome = await replayed("llm", recording, lambda m: m.complete("m", "In JSON.", "Well?", 50))
    if isinstance(outcome, ProviderError) or recording["status"] != 200:
        return {"": failed(outcome, recording, body.get("error", {}).get("message", ""))}
    content = body["choices"][0]["message"]["content"]
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    is_whole = (outcome.text, outcome.prompt_tokens) == (content, body["usage"]["prompt_tokens"])
    return {"": (is_whole, repr(outcome.text[:50]))}


async def tavily(path: Path) -> dict[str, Check]:
    recording = load(path)
    outcome = await replayed("tavily", recording, lambda searcher: searcher.search(Query("x")))
    if isinstance(outcome, ProviderError):
        return {"": failed(outcome, recording, "")}
    found = [hit.url for hit in outcome.hits if hit.title and hit.snippet]
    return {"": (found == [r["url"] for r in recording["body"]["results"]], f"{len(found)} hits")}


async def papers(path: Path) -> dict[str, Check]:
    name, recording = path.parent.name, load(path)
    body, reason = recording["body"], ""
    if name == "arxiv":
        ids = re.findall(r"<id>https?://arxiv.org/abs/(.+?)v\d+</id>", body)
        reason = "".join(re.findall("<summary>(.*?)</summary>", body))
    elif name == "crossref":
        ids = [work["DOI"] for work in body["message"]["items"]]
    else:  # one work stands for a list of one
        recording["body"] = body = body if "results" in body else {"results": [body]}
        ids = [work["doi"] for work in body["results"]]
    outcome = await replayed(name, recording, lambda source: source.search_papers(PaperQuery("x")))
    if isinstance(outcome, ProviderError) or recording["status"] != 200:
        return {"": failed(outcome, recording, reason)}
    urls = [paper.url for paper in outcome if paper.title]
    is_whole = len(urls) == len(ids) and all(map(str.endswith, urls, map(str.lower, ids)))
    return {"": (is_whole, f"{len(urls)} papers")}


async def youtube(path: Path) -> dict[str, Check]:
    """The player's answer for a video that it will not play."""
    expected = {"age": "age-restricted", "request": "blocks requests", "video": "does not exist"}
    async with connected() as (web, pack):
        url = web.youtube.add()
        web.youtube.fail(Reply(load(path)), when=lambda call: call.method == "POST")
        try:
            await pack.engine.registry.provider("youtube").read(url)
        except (Blocked, NotFound) as error:
            return {"": (expected[path.stem.partition("_")[0]] in str(error), str(error))}
    return {"": (False, "a refusal passed as a transcript")}


async def doi(path: Path) -> dict[str, Check]:
    """The DOI proxy gives this redirect to a request that ranks any type above HTML."""
    recording = load(path)
    async with connected() as (web, pack):
        record = web.site.add({"DOI": "10.1126/science"}, **recording["then"])
        paper = web.site.page()

        def proxy(call: Any) -> Reply:
            ranks = re.findall(r"([\w*/+-]+)(?:;\s*q=([\d.]+))?", call.headers["Accept"])
            quality = {kind: float(q or 1) for kind, q in ranks}
            is_browser = quality.get("text/html", quality.get("*/*")) == max(quality.values())
            return Reply("", recording["status"], {"Location": paper if is_browser else record})

        await pack.raw_scrape_links([web.site.add(proxy)])
        reached = web.site.visits(paper) and not web.site.visits(record)
    return {"": (bool(reached), "led to the paper" if reached else "led to Crossref's record")}


async def walls(path: Path) -> dict[str, Check]:
    """Pages that stand in for content: a search's advert, or walls by name."""
    if path.suffix == ".html":
        return {"": await results_page(path)}
    checks = {}
    for name, wall in load(path).items():
        page = (
            f"<html><head><title>{wall['title']}</title></head><body>{wall['html']}</body></html>"
        )
        for reader in ("direct", "jina"):
            async with connected(SCRAPE_CHAIN=reader) as (web, pack):
                url = web.site.add(page, status=wall["status"])
                copy = {"url": url, "title": wall["title"], "content": wall["markdown"]}
                web.jina_reader.fail(Reply({"code": 200, "data": copy}))
                [reading] = (await pack.raw_scrape_links([url])).readings
            checks[f" {name}, {reader}"] = bool(reading.error), str(reading.error or "passed")
    return checks


async def results_page(path: Path) -> Check:
    page = await anyio.Path(path).read_text(encoding="utf-8")
    links = dict.fromkeys(map(unquote, re.findall(r'uddg=([^&"]+)', page)))
    async with connected(SEARCH_CHAIN="ddgs") as (web, pack):
        web.ddgs.fail(Reply(page))
        urls = [result.url for result in (await pack.raw_web_search(["x"])).ranking]
    organic = [url for url in links if "/y.js" not in url]
    return urls == organic, f"{len(urls)} of {len(links)} links kept"


def load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


REPLAYS = {each.__name__: each for each in (llm, tavily, youtube, doi, walls)}
REPLAYS |= dict.fromkeys(("arxiv", "crossref", "openalex"), papers)


def main(folder: Path) -> bool:
    outcomes = []
    for path in sorted(folder.resolve().glob("*/*.*")):
        try:
            checks = anyio.run(REPLAYS[path.parent.name], path)
        except (ProviderError, LookupError) as error:
            checks = {"": (False, repr(error))}
        for part, (holds, outcome) in checks.items():
            print("ok  " if holds else "FAIL", f"{path.parent.name}/{path.name}{part}: {outcome}")
            outcomes.append(holds)
    print(f"{sum(outcomes)} of {len(outcomes)} hold")
    return bool(outcomes) and all(outcomes)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(not main(Path(sys.argv[1])))
