"""The one place where services are built and closed."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import anyio

from researchpack import __version__, chains
from researchpack.github.library import Library
from researchpack.llm.models import Models
from researchpack.logs.book import open_logbook
from researchpack.net.clients import Clients
from researchpack.net.guard import Guard
from researchpack.pack import Pack
from researchpack.provider import Context
from researchpack.read.service import Readers
from researchpack.registry import Registry
from researchpack.search.service import Searchers
from researchpack.settings import Settings, SettingsError
from researchpack.store.cache import Cache
from researchpack.store.location import store_location
from researchpack.store.replicas import Replicas
from researchpack.store.sqlite import SqliteCache
from researchpack.store.types import CacheStore
from researchpack.tools.engine import Engine


@dataclass(frozen=True)
class Runtime:
    """A running engine, with what only a server needs beside it."""

    pack: Pack
    replicas: Replicas
    clients: Clients


@asynccontextmanager
async def connect(settings: Settings | None = None, **overrides: Any) -> AsyncIterator[Pack]:
    """A running engine. Settings come from keywords, then the environment, then `.env`."""
    async with start(settings or Settings.load(**overrides)) as runtime:
        yield runtime.pack


@asynccontextmanager
async def start(settings: Settings) -> AsyncIterator[Runtime]:
    failure: Exception | None = None
    # Closing must outlast a cancellation: browsers are deleted and the cache is written.
    with anyio.CancelScope() as closing:
        async with AsyncExitStack() as resources, anyio.create_task_group() as background:
            try:
                yield await _build(settings, background, resources)
            except Exception as error:  # the task group would wrap it in an ExceptionGroup
                failure = error
            finally:
                closing.shield = True
                background.cancel_scope.cancel()
    if failure:
        raise failure


async def _build(
    settings: Settings, background: anyio.abc.TaskGroup, resources: AsyncExitStack
) -> Runtime:
    guard = Guard(settings.fetch_allow_hosts)
    clients = Clients(guard)
    resources.push_async_callback(clients.aclose)
    store, replicas = _open_store(settings, background, resources)
    context = Context(settings, clients, guard, background)
    registry = Registry(context, replicas.gate)
    resources.push_async_callback(registry.aclose)
    cache = Cache(store, background, _cache_namespace(settings), settings.redact_content)
    github = Library(context, registry)
    resources.push_async_callback(github.aclose)
    models = [registry.link("llm", name, label=name) for name in chains.model_chain(settings)]
    engine = Engine(
        settings,
        background,
        registry,
        cache,
        Searchers(context, registry, cache),
        Readers(context, registry, cache),
        Models(models, settings.llm_max_input_chars, background),
        await resources.enter_async_context(open_logbook(settings)),
        github,
    )
    return Runtime(Pack(engine), replicas, clients)


def _open_store(
    settings: Settings, background: anyio.abc.TaskGroup, resources: AsyncExitStack
) -> tuple[CacheStore, Replicas]:
    location = store_location(settings)
    if isinstance(location, Path):
        store = SqliteCache(location, settings.cache_max_mb * 2**20)
        resources.callback(store.close)
        return store, Replicas()
    if not find_spec("redis"):
        raise SettingsError("STORE_URL: Redis needs the redis extra")

    from researchpack.store.redis import Connection, RedisCache, RedisReplicas

    connection = Connection(location, background)
    resources.push_async_callback(connection.aclose)
    return RedisCache(connection), RedisReplicas(connection)


def _cache_namespace(settings: Settings) -> str:
    """What one process was allowed to read, or read elsewhere, must not reach another."""
    addresses = [value for name, value in settings if name.endswith("_base_url")]
    access = (sorted(settings.fetch_allow_hosts), bool(settings.github_token))
    return repr((__version__, chains.search_chain(settings), addresses, access))
