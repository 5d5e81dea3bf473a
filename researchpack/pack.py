"""The Python API: one method for each tool. The CLI and the server call tools through it too."""

import inspect
import logging
import math
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Concatenate, ParamSpec, TypeVar, cast, get_type_hints

import anyio
from pydantic import TypeAdapter, ValidationError

from researchpack.flow.call import CALL, Call, Caller, Progress
from researchpack.flow.errors import ProviderError, TimedOut
from researchpack.render.reply import Failure, Reply, Report
from researchpack.text.secrets import mask_urls
from researchpack.tools.base import Fetching, Tool
from researchpack.tools.check_citations import CheckCitations
from researchpack.tools.crawl_site import CrawlSite
from researchpack.tools.engine import Engine
from researchpack.tools.github_search import GithubSearch
from researchpack.tools.image_search import ImageSearch
from researchpack.tools.library_search import LibrarySearch
from researchpack.tools.paper_search import PaperSearch
from researchpack.tools.parameters import Natural
from researchpack.tools.patent_search import PatentSearch
from researchpack.tools.raw_scrape_links import RawScrapeLinks
from researchpack.tools.raw_web_search import RawWebSearch
from researchpack.tools.recording import run_recorded
from researchpack.tools.research import Research
from researchpack.tools.research_log import ResearchLog
from researchpack.tools.search_and_read import SearchAndRead
from researchpack.tools.smart_scrape_links import SmartScrapeLinks
from researchpack.tools.smart_web_search import SmartWebSearch
from researchpack.tools.start_research import StartResearch
from researchpack.tools.stats import Stats
from researchpack.tools.store_errors import store_errors

P = ParamSpec("P")
R = TypeVar("R", bound=Reply)

OVERTIME = 0.9  # seconds past the deadline in which a tool may finish its reply

log = logging.getLogger(__name__)


def _method(tool: Callable[P, Tool[R]]) -> Callable[Concatenate["Pack", P], Coroutine[Any, Any, R]]:
    kind, signature = cast(type[Tool[R]], tool), inspect.signature(tool)

    async def method(pack: "Pack", /, *args: P.args, **kwargs: P.kwargs) -> R:
        positional = signature.bind_partial(*args).arguments
        return await pack.run(kind.parse({**positional, **kwargs}))

    # What `help` and `inspect.signature` show: the tool's parameters, without their validators.
    types = get_type_hints(tool)
    parameters = [
        each.replace(annotation=types[each.name]) for each in signature.parameters.values()
    ]
    self = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    reply = get_type_hints(kind.run)["return"]
    shown = inspect.Signature([self, *parameters], return_annotation=reply)
    name = kind.name.replace("-", "_")
    vars(method)["__signature__"] = shown
    method.__name__, method.__qualname__, method.__doc__ = name, f"Pack.{name}", tool.__doc__
    return method


class Pack:
    """Methods raise `InvalidInput` for bad arguments. An item that fails is part of the reply."""

    start_research = _method(StartResearch)
    raw_web_search = _method(RawWebSearch)
    smart_web_search = _method(SmartWebSearch)
    raw_scrape_links = _method(RawScrapeLinks)
    smart_scrape_links = _method(SmartScrapeLinks)
    search_and_read = _method(SearchAndRead)
    paper_search = _method(PaperSearch)
    patent_search = _method(PatentSearch)
    image_search = _method(ImageSearch)
    github_search = _method(GithubSearch)
    research_log = _method(ResearchLog)
    crawl_site = _method(CrawlSite)
    library_search = _method(LibrarySearch)
    research = _method(Research)
    check_citations = _method(CheckCitations)

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.stats = Stats()

    async def run(
        self,
        tool: Tool[R],
        caller: Caller | None = None,
        on_progress: Progress | None = None,
        *,
        timeout: float = math.inf,
    ) -> R:
        """Run a tool inside its deadline, which `timeout` can only shorten."""
        settings = self.engine.settings
        call = Call(
            timeout=min(timeout, settings.call_timeout),
            grace=settings.straggler_grace,
            max_chars=settings.max_output_chars if tool.max_chars is None else tool.max_chars,
            fresh=isinstance(tool, Fetching) and tool.fresh,
            caller=caller or Caller(),
            on_progress=on_progress,
        )
        if queries := tool.searched_for():
            self.stats.record_search(call.caller.id, tool.name, queries)
        token, failed = CALL.set(call), True
        try:
            reply = await self._in_time(tool, call)
            failed = reply.is_error
            return reply
        finally:
            self.stats.record_call(tool.name, call.elapsed, failed=failed)
            log.info("%s %s in %.2fs", tool.name, "failed" if failed else "done", call.elapsed)
            CALL.reset(token)

    async def reply(
        self,
        tool: type[Tool[Any]],
        arguments: Mapping[str, Any],
        caller: Caller | None = None,
        on_progress: Progress | None = None,
    ) -> Reply:
        """For interfaces that must not throw: whatever goes wrong becomes the reply."""
        started = anyio.current_time()
        try:
            reply: Reply = await self.run(tool.parse(arguments), caller, on_progress)
            return reply
        except ProviderError as expected:
            error = expected
        except Exception:
            log.exception("%s failed unexpectedly", tool.name)
            error = ProviderError("internal error; the server's log has the details")
        return self.failure(tool, arguments, error, anyio.current_time() - started)

    def failure(
        self,
        tool: type[Tool[Any]],
        arguments: Mapping[str, Any],
        error: ProviderError,
        seconds: float = 0,
    ) -> Failure:
        """Within the call's own budget, even if its other arguments make no sense."""
        try:
            max_chars = TypeAdapter(Natural).validate_python(arguments.get("max_chars"))
        except ValidationError:
            max_chars = self.engine.settings.max_output_chars
        error.args = (mask_urls(self.engine.settings.redact_content(str(error))),)
        return Failure(report=Report(seconds, max_chars), tool=tool.name, error=error)

    async def _in_time(self, tool: Tool[R], call: Call) -> R:
        with anyio.move_on_at(call.deadline + OVERTIME), store_errors(tool.name, self.engine):
            await call.advance(1, "started")
            if isinstance(tool, Fetching) and tool.log:
                reply: R = await run_recorded(tool, self.engine, call)
            else:
                reply = await tool.run(self.engine, call)
            await call.advance(100, "done")
            return reply
        raise TimedOut(f"not finished within {call.timeout:g}s")
