"""The Python API: one method for each tool. The CLI and the server call tools through it too."""

import inspect
import logging
import math
from collections.abc import Callable, Coroutine, Mapping
from functools import cached_property
from typing import Any, Generic, ParamSpec, TypeVar, cast, get_type_hints

import anyio
from pydantic import TypeAdapter, ValidationError

from researchpack import tools
from researchpack.flow.call import CALL, Call, Caller, Progress
from researchpack.flow.errors import ProviderError, TimedOut
from researchpack.flow.timeout import OVERTIME, with_overtime
from researchpack.render.reply import Failure, Reply, Report
from researchpack.text.secrets import mask_urls
from researchpack.tools.base import Fetching, Tool
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import Natural
from researchpack.tools.stats import Stats
from researchpack.tools.store_errors import store_errors

P = ParamSpec("P")
R = TypeVar("R", bound=Reply)


log = logging.getLogger(__name__)


def _method(tool: Callable[..., Tool[R]]) -> Callable[..., Coroutine[Any, Any, R]]:
    kind, signature = cast(type[Tool[R]], tool), inspect.signature(tool)

    async def method(pack: "Pack", /, *args: Any, **kwargs: Any) -> R:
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


class _Method(Generic[P, R]):
    """A tool's method, made on first use, so that a program imports only the tools it calls."""

    def __init__(self, tool: Callable[[], Callable[P, Tool[R]]]) -> None:
        self._tool = tool

    @cached_property
    def _function(self) -> Any:
        return _method(self._tool())

    def __get__(self, pack: "Pack | None", owner: type) -> Callable[P, Coroutine[Any, Any, R]]:
        method: Callable[P, Coroutine[Any, Any, R]] = self._function.__get__(pack, owner)
        return method


class Pack:
    """Methods raise `InvalidInput` for bad arguments. An item that fails is part of the reply."""

    start_research = _Method(lambda: tools.StartResearch)
    raw_web_search = _Method(lambda: tools.RawWebSearch)
    smart_web_search = _Method(lambda: tools.SmartWebSearch)
    raw_scrape_links = _Method(lambda: tools.RawScrapeLinks)
    smart_scrape_links = _Method(lambda: tools.SmartScrapeLinks)
    search_and_read = _Method(lambda: tools.SearchAndRead)
    paper_search = _Method(lambda: tools.PaperSearch)
    patent_search = _Method(lambda: tools.PatentSearch)
    image_search = _Method(lambda: tools.ImageSearch)
    github_search = _Method(lambda: tools.GithubSearch)
    research_log = _Method(lambda: tools.ResearchLog)
    crawl_site = _Method(lambda: tools.CrawlSite)
    library_search = _Method(lambda: tools.LibrarySearch)
    research = _Method(lambda: tools.Research)
    check_citations = _Method(lambda: tools.CheckCitations)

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
        overtime = with_overtime(self.engine.background, call.deadline, OVERTIME)
        with overtime, store_errors(tool.name, self.engine):
            await call.advance(1, "started")
            if isinstance(tool, Fetching) and tool.log:
                from researchpack.tools.recording import run_recorded

                reply: R = await run_recorded(tool, self.engine, call)
            else:
                reply = await tool.run(self.engine, call)
            await call.advance(100, "done")
            return reply
        raise TimedOut(f"not finished within {call.timeout:g}s")
