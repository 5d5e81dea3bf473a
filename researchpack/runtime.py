"""The one place where services are built and closed."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import anyio

from researchpack import __version__
from researchpack.library.collections import Collections
from researchpack.library.sqlite import SqliteCollections
from researchpack.library.types import CollectionStore
from researchpack.llm.models import Models
from researchpack.llm.types import Completer
from researchpack.logs.book import Logbook
from researchpack.logs.sqlite import SqliteLogs
from researchpack.logs.types import LogStore
from researchpack.net.clients import Clients
from researchpack.net.guard import Guard
from researchpack.pack import Pack
from researchpack.papers.full_text import PaperGuide
from researchpack.papers.patents import PatentSources
from researchpack.papers.records import Catalogues
from researchpack.papers.service import PaperSources
from researchpack.papers.types import PaperSource
from researchpack.provider import Context, Provider
from researchpack.read.service import FileReader, Readers
from researchpack.read.types import Reader, SiteReader
from researchpack.registry import Registry
from researchpack.search.service import Searchers
from researchpack.search.types import Searcher
from researchpack.settings import Settings, SettingsError
from researchpack.store.cache import Cache
from researchpack.store.location import store_location
from researchpack.store.long_work import LongWork
from researchpack.store.published import Published
from researchpack.store.replicas import Replicas
from researchpack.store.sqlite import SqliteCache, SqliteLeases
from researchpack.store.types import CacheStore, Leases
from researchpack.tools.engine import Engine


@dataclass(frozen=True)
class Runtime:
    """A running engine, with what only a server needs beside it."""

    pack: Pack
    replicas: Replicas
    clients: Clients


@asynccontextmanager
async def connect(settings: Settings | None = None, **overrides: Any) -> AsyncIterator[Pack]:
    """A running engine. Keywords win over `settings`, or over the environment and `.env`."""
    settings = settings.changed(**overrides) if settings else Settings.load(**overrides)
    async with start(settings) as runtime:
        yield runtime.pack


@asynccontextmanager
async def start(settings: Settings, read_file: FileReader | None = None) -> AsyncIterator[Runtime]:
    """Local files can be read only with `read_file`, which only the CLI gives."""
    failure: Exception | None = None
    # Closing must outlast a cancellation: browsers are deleted and the cache is written.
    with anyio.CancelScope() as closing:
        async with AsyncExitStack() as resources, anyio.create_task_group() as background:
            try:
                yield await _build(settings, background, resources, read_file)
            except Exception as error:  # the task group would wrap it in an ExceptionGroup
                failure = error
            finally:
                closing.shield = True
                background.cancel_scope.cancel()
    if failure:
        raise failure


async def _build(
    settings: Settings,
    background: anyio.abc.TaskGroup,
    resources: AsyncExitStack,
    read_file: FileReader | None,
) -> Runtime:
    guard = Guard(settings.fetch_allow_hosts)
    store, logs, kept, leases, replicas = _open_store(settings, background, resources)
    clients = Clients(guard, replicas.gate, settings.fetch_contact)
    resources.push_async_callback(clients.aclose)
    context = Context(settings, clients, guard, background)
    registry = Registry(context, replicas.gate)
    resources.push_async_callback(registry.aclose)
    _check_roles(registry)
    cache = Cache(store, background, _cache_namespace(settings, registry), settings.redact_content)
    published = Published(cache)
    searchers = Searchers(context, registry, cache, published)
    models = [registry.link("llm", name, Completer, name) for name in registry.model_chain]
    guide = PaperGuide(Catalogues(registry, background), published, settings)
    engine = Engine(
        context,
        resources,
        registry,
        cache,
        searchers,
        Readers(context, registry, cache, published, read_file, guide),
        PaperSources(registry, cache, background, published),
        PatentSources(registry, cache, background, searchers),
        Models(models, settings.llm_max_input_chars, background),
        Logbook(logs, settings.redact_content),
        Collections(kept, settings.library_max_mb, settings.redact_content),
        LongWork(leases, background),
    )
    return Runtime(Pack(engine), replicas, clients)


def _check_roles(registry: Registry) -> None:
    def reads_any_page(provider: Provider) -> bool:
        one_site = isinstance(provider, SiteReader) and not provider.is_hosted
        return isinstance(provider, Reader) and not one_site

    registry.check("search_chain", "search provider", lambda p: isinstance(p, Searcher))
    registry.check("scrape_chain", "reader of any page", reads_any_page)
    registry.check("site_readers", "site reader", lambda p: isinstance(p, SiteReader))
    registry.check("paper_sources", "paper source", lambda p: isinstance(p, PaperSource))


def _open_store(
    settings: Settings, background: anyio.abc.TaskGroup, resources: AsyncExitStack
) -> tuple[CacheStore, LogStore, CollectionStore, Leases, Replicas]:
    location = store_location(settings)
    if isinstance(location, Path):
        store, logs = SqliteCache(location, settings.cache_max_mb * 2**20), SqliteLogs(location)
        kept, leases = SqliteCollections(location), SqliteLeases(location)
        for each in (store, logs, kept, leases):
            resources.callback(each.close)
        return store, logs, kept, leases, Replicas()
    if not find_spec("redis"):
        raise SettingsError("STORE_URL: Redis needs the redis extra")

    from researchpack.library.redis import RedisCollections
    from researchpack.logs.redis import RedisLogs
    from researchpack.store.redis.cache import RedisCache
    from researchpack.store.redis.connection import Connection
    from researchpack.store.redis.leases import RedisLeases
    from researchpack.store.redis.replicas import RedisReplicas

    connection = Connection(location, background)
    resources.push_async_callback(connection.aclose)
    return (
        RedisCache(connection),
        RedisLogs(connection),
        RedisCollections(connection),
        RedisLeases(connection),
        RedisReplicas(connection),
    )


def _cache_namespace(settings: Settings, registry: Registry) -> str:
    """What one process was allowed to read, or read elsewhere, must not reach another."""
    addresses = [value for name, value in settings if name.endswith("_base_url")]
    access = (sorted(settings.fetch_allow_hosts), bool(settings.github_token))
    return repr((__version__, registry.search_chain, addresses, access))
