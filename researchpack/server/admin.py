"""Routes for the operator: metrics, and the cache's statistics and invalidation."""

from collections.abc import Awaitable, Callable

from fastmcp import FastMCP
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from researchpack.flow.errors import ProviderError
from researchpack.read.service import PAGES
from researchpack.runtime import Runtime
from researchpack.search.service import SEARCHES
from researchpack.server.access import ADMIN_READ, ADMIN_WRITE, is_admin
from researchpack.server.admission import Admission
from researchpack.store.cache import Cache
from researchpack.store.types import StoreError
from researchpack.text.urls import clean_url, page_name

Handler = Callable[[Request], Awaitable[Response]]


def add_admin_routes(server: FastMCP, runtime: Runtime, admission: Admission) -> None:
    settings, cache = runtime.pack.engine.settings, runtime.pack.engine.cache
    runtime.replicas.handlers["forget"] = cache.forget

    def route(method: str, path: str, scope: str) -> Callable[[Handler], None]:
        def add(handler: Handler) -> None:
            @server.custom_route(path, [method])
            async def guarded(request: Request) -> Response:
                if is_admin(request, scope, settings):
                    return await handler(request)
                known = "user" in request.scope and request.user.is_authenticated
                error = {"error": f"needs ADMIN_TOKEN, or a token with the scope {scope}"}
                return JSONResponse(error, 403 if known else 401, {"WWW-Authenticate": "Bearer"})

        return add

    @route("GET", "/metrics", ADMIN_READ)
    async def metrics(request: Request) -> Response:
        from researchpack.server.metrics import exposition

        return await exposition(runtime.pack, admission)

    @route("GET", "/admin/cache", ADMIN_READ)
    async def statistics(request: Request) -> Response:
        return JSONResponse(await cache.statistics())

    @route("DELETE", "/admin/cache", ADMIN_WRITE)
    async def invalidate(request: Request) -> Response:
        try:
            prefix = _chosen(cache, request.query_params.multi_items())
            dropped = await cache.clear(prefix)
            await runtime.replicas.tell("forget", prefix)
        except (ValueError, ProviderError) as error:
            return JSONResponse({"error": str(error)}, 400)
        except StoreError as error:
            return JSONResponse({"error": f"cleared in this replica's memory only: {error}"}, 503)
        return JSONResponse({"dropped": dropped})


def _chosen(cache: Cache, query: list[tuple[str, str]]) -> str:
    """A mistyped filter must not clear everything."""
    kinds = {PAGES.name: cache.prefix(PAGES), SEARCHES.name: cache.prefix(SEARCHES)}
    match query:
        case []:
            return cache.prefix()
        case [("url", url)]:
            return cache.prefix(PAGES, page_name(clean_url(url)))
        case [("kind", kind)] if kind.lower() in kinds:
            return kinds[kind.lower()]
    raise ValueError("give nothing, kind=page, kind=search or one percent-encoded url=")
