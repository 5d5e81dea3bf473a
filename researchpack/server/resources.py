"""Resources that show what the server has been doing, and how it is set up."""

import logging
from collections.abc import Callable
from typing import Any

from fastmcp import FastMCP
from fastmcp.exceptions import ResourceError
from pydantic import SecretStr
from pydantic_core import to_json

from researchpack.pack import Pack
from researchpack.server.access import ADMIN_READ, current_caller
from researchpack.server.health import Health
from researchpack.text.secrets import mask_urls
from researchpack.text.urls import without_password
from researchpack.tools.diagnosis import diagnose


def add_resources(server: FastMCP, pack: Pack, health: Health) -> None:
    engine, settings = pack.engine, pack.engine.settings

    def resource(uri: str, name: str | None = None) -> Callable[[Callable[[], Any]], Any]:
        return server.resource(uri, name=name, mime_type="application/json")

    def as_json(value: object) -> str:
        return mask_urls(settings.redact(to_json(value).decode()))

    @resource("health://status", "server-health")
    async def status() -> str:
        """Uptime, and the state of the providers and models."""
        return as_json(health(reasons=current_caller().may(ADMIN_READ)))

    @resource("stats://tools")
    async def tool_statistics() -> str:
        """Calls, errors and total seconds of each tool."""
        _require_admin()
        return as_json(pack.stats.tools)

    @resource("stats://cache")
    async def cache_statistics() -> str:
        """Hits, misses and size of the cache."""
        _require_admin()
        return as_json(await engine.cache.statistics())

    @resource("stats://providers")
    async def provider_statistics() -> str:
        """Each chain's health, latency and credits, and what is not configured."""
        _require_admin()
        return as_json({**vars(await diagnose(engine)), "requests": engine.registry.statuses()})

    @resource("search://recent")
    async def recent_searches() -> str:
        """Your latest searches on this server, newest first."""
        return as_json(pack.stats.recent_searches(current_caller().id))

    @resource("config://server")
    async def configuration() -> str:
        """The settings in force. Of a secret it says only that it is set."""
        _require_admin()
        in_force = {
            "search_chain": engine.registry.search_chain,
            "scrape_chain": engine.registry.scrape_chain,
            "site_readers": engine.registry.site_readers,
        }
        return as_json({name: _shown(value) for name, value in settings} | in_force)


def _require_admin() -> None:
    """What tells of other callers' work, or of the operator's network, is not for every member."""
    if not current_caller().may(ADMIN_READ):
        raise ResourceError(f"your token lacks the scope {ADMIN_READ}", log_level=logging.INFO)


def _shown(value: object) -> object:
    if isinstance(value, SecretStr):
        return "set"
    return without_password(value) if isinstance(value, str) else value
