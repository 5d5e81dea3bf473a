"""Records a search or a read in the research log that it names."""

from dataclasses import replace
from typing import TypeVar

import anyio

from researchpack.flow.call import Call
from researchpack.flow.errors import Rejected
from researchpack.logs.book import Logbook, log_name
from researchpack.logs.entries import Entry
from researchpack.logs.findings import mention
from researchpack.logs.log import Log
from researchpack.logs.types import Address
from researchpack.render.log import novelty
from researchpack.render.reply import Reply, Source
from researchpack.store.types import StoreError
from researchpack.text.escape import code, inline, one_line
from researchpack.text.urls import url_key, without_password
from researchpack.tools.base import Fetching, InvalidInput
from researchpack.tools.engine import Engine

R = TypeVar("R", bound=Reply)

STORE_WAIT = 5.0  # seconds for which results are held back to be recorded
REPLY_MARGIN = 0.1  # of the call's time, kept to return them
LONGEST_REQUEST = 4000


async def run_recorded(tool: Fetching[R], engine: Engine, call: Call) -> R:
    """Run a tool, record it and mark its reply. A store that fails costs only the record."""
    try:
        address = Address(call.caller.id, log_name(tool.log or ""))
    except ValueError as error:
        raise InvalidInput(f"log: {error}") from None
    reply = await tool.run(engine, call)
    latest = anyio.current_effective_deadline() - REPLY_MARGIN
    try:
        with anyio.fail_after(min(STORE_WAIT, latest - anyio.current_time())):
            return await _record(tool, reply, engine.logs, await engine.logs.open(address))
    except (StoreError, Rejected) as error:
        problem = engine.settings.redact(str(error))
    except TimeoutError:
        problem = "the store did not confirm it in time"
    return _marked(reply, f"⚠️ Not recorded in log {code(address.name)}: {inline(problem)}.")


async def _record(tool: Fetching[R], reply: R, logbook: Logbook, log: Log) -> R:
    sources = {url_key(source.url): source for source in reply.sources()}
    seen = frozenset(key for key, source in sources.items() if _was_seen(source, log))
    # A result that the budget cuts has not been seen, and is still new on the reply's next page.
    draft = _marked(reply, novelty(log, len(sources), len(sources) - len(seen)), seen)
    shown = {key: sources[key] for key in map(url_key, draft.shown_urls())}
    mentions = []
    pages: dict[str, str] = {}
    for key, source in shown.items():
        noted = mention(source.url, source.title, source.text)
        if key not in seen or (noted.page and noted not in log.copies(source.url)):
            mentions.append(noted)
            pages |= {} if source.text is None else {noted.page: source.text}
    results, new = len(shown), len(shown.keys() - seen)
    entry = Entry("call", _request(tool), tool=tool.name, results=results, new=new)
    await logbook.add(log, replace(entry, sources=tuple(mentions)), pages)
    return _marked(reply, novelty(log, results, new), seen)


def _was_seen(source: Source, log: Log) -> bool:
    """A page that was only a search result so far is new when it is read."""
    if source.text is None:
        return url_key(source.url) in log.sources
    return bool(log.copies(source.url))


def _request(tool: Fetching[R]) -> str:
    asked = tool.searched_for() or map(without_password, getattr(tool, "urls", ()))
    return one_line("; ".join(asked), LONGEST_REQUEST)


def _marked(reply: R, notice: str, seen: frozenset[str] = frozenset()) -> R:
    notices = (notice, *reply.report.notices)
    return replace(reply, report=replace(reply.report, notices=notices, seen=seen))
