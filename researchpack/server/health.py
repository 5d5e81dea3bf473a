"""The object behind /health and health://status."""

import time
from datetime import UTC, datetime
from typing import Any, Protocol

from researchpack import __version__
from researchpack.runtime import Runtime
from researchpack.tools.engine import Engine

WITHHELD = "failed; the reason is shown to admins"
_STARTED = time.monotonic()


class Health(Protocol):
    """`health`, for one running server."""

    def __call__(self, *, reasons: bool) -> dict[str, Any]: ...


def health(runtime: Runtime, transport: str, sessions: int, *, reasons: bool) -> dict[str, Any]:
    """A server that is "degraded" still answers, so probes pass.

    `reasons` shows the providers' errors, which may quote what any caller has asked.
    """

    def shown(error: str | None) -> str | None:
        return error and (error[:1000] if reasons else WITHHELD)

    engine, store_reachable = runtime.pack.engine, runtime.replicas.store_reachable
    statuses = engine.registry.statuses()
    resting = {f"{each.name}:{each.role}": shown(each.resting) for each in statuses if each.resting}
    report: dict[str, Any] = {
        "status": "ok" if store_reachable and not resting else "degraded",
        "name": "researchpack",
        "version": __version__,
        "transport": transport,
        "uptime_seconds": round(time.monotonic() - _STARTED),
        "active_sessions": sessions,
        "timestamp": _iso(time.time()),
        "resting_providers": resting,
        "store_reachable": store_reachable,
    }
    for role, state in engine.models.health.items():
        report |= {
            f"llm_{role}_ok": state.ok,
            f"llm_{role}_checked_at": state.checked_at and _iso(state.checked_at),
            f"llm_{role}_error": shown(state.error),
            f"{role}_configured": engine.models.available,
            f"consecutive_{role}_failures": state.failures,
        }
    return report


def capabilities(engine: Engine) -> dict[str, dict[str, Any]]:
    """Under the name that clients of mcp-researchpowerpack look for."""
    model = next(iter(engine.registry.model_chain), None)
    return {
        "research_powerpack": {
            "planner_available": engine.models.available,
            "extractor_available": engine.models.available,
            **({"planner_model": model, "extractor_model": model} if model else {}),
        }
    }


def _iso(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="seconds")
