"""Records a search or a read in the research log that it names."""

from dataclasses import replace
from typing import TypeVar

import anyio

from researchpack.flow.call import Call
from researchpack.flow.errors import Rejected
from researchpack.flow.timeout import OVERTIME
from researchpack.logs.book import Logbook, log_name
from researchpack.logs.entries import Entry, Mention
from researchpack.logs.findings import mention
from researchpack.logs.log import Log
from researchpack.logs.parts import sections_of, shown_parts
from researchpack.logs.types import Address
from researchpack.read.sections import anchor_in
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
        place = Address(call.caller.id, log_name(tool.log or ""))
    except ValueError as error:
        raise InvalidInput(f"log: {error}") from None
    reply = await tool.run(engine, call)
    latest = min(call.deadline + OVERTIME, anyio.current_effective_deadline()) - REPLY_MARGIN
    try:
        with anyio.fail_after(min(STORE_WAIT, latest - anyio.current_time())):
            return await _record(tool, reply, engine.logs, await engine.logs.open(place))
    except (StoreError, Rejected) as error:
        problem = engine.settings.redact(str(error))
    except TimeoutError:
        problem = "the store did not confirm it in time"
    return _marked(reply, f"⚠️ Not recorded in log {code(place.name)}: {inline(problem)}.")


async def _record(tool: Fetching[R], reply: R, logbook: Logbook, log: Log) -> R:
    sources = {url_key(source.url): source for source in reply.sources()}
    seen = frozenset(key for key, source in sources.items() if _was_seen(source, log))
    # A result that the budget cuts has not been seen, and is still new on the reply's next page.
    draft = _marked(reply, novelty(log, len(sources), len(sources) - len(seen)), seen)
    shown = {key: sources[key] for key in map(url_key, draft.shown_urls())}
    texts = draft.shown_texts()
    noted = await anyio.to_thread.run_sync(
        lambda: {key: _mention(tool, s, texts.get(s.url, "")) for key, s in shown.items()}
    )
    # A page is news again when another version or another part of it is shown.
    seen -= {key for key, each in noted.items() if log.lacks(each)}
    mentions = [each for key, each in noted.items() if key not in seen]
    pages = {
        noted[key].page: s.text
        for key, s in shown.items()
        if key not in seen and s.text is not None
    }
    results, new = len(shown), len(mentions)
    entry = Entry("call", _request(tool), tool=tool.name, results=results, new=new)
    notice = novelty(log, results, new)
    await logbook.add(log, replace(entry, sources=tuple(mentions)), pages)
    return _marked(reply, notice, seen)


def _mention(tool: Fetching[R], source: Source, shown: str) -> Mention:
    noted = mention(source.url, source.title, source.text)
    if source.text is None:
        return noted
    parts = shown_parts(source.text, shown, getattr(tool, "offset", 0))
    asked = getattr(tool, "section", None) or (
        anchor_in(source.url) if "urls" in vars(tool) else ""
    )
    return replace(
        noted,
        section=one_line(asked or "", 100),
        size=len(source.text),
        parts=tuple(parts),
        sections=sections_of(source.text, parts),
    )


def _was_seen(source: Source, log: Log) -> bool:
    """A page that was only a search result so far is new when it is read."""
    if source.text is None:
        return bool(log.mentions(source.url))
    return bool(log.copies(source.url))


def _request(tool: Fetching[R]) -> str:
    asked = tool.searched_for() or map(without_password, getattr(tool, "urls", ()))
    return one_line("; ".join(asked), LONGEST_REQUEST)


def _marked(reply: R, notice: str, seen: frozenset[str] = frozenset()) -> R:
    notices = (notice, *reply.report.notices)
    return replace(reply, report=replace(reply.report, notices=notices, seen=seen))
