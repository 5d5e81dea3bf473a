"""The socket to serve on, opened only if the settings make that safe."""

import socket

from researchpack.settings import Settings, SettingsError
from researchpack.settings.server import is_loopback


def listen(settings: Settings) -> socket.socket:
    _check_access(settings)
    host, port = settings.host, settings.port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, ValueError) as error:
        # Not by its number, which means something else on each system.
        reason = (getattr(error, "strerror", None) or "no such address").partition(" (")[0].lower()
        raise SettingsError(
            f"cannot listen on {host} port {port}: {reason}; choose another with --port or --host"
        ) from None
    # asyncio sets this only on sockets of its own making. Without it each event waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "127.0.0.1" if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _check_access(settings: Settings) -> None:
    if settings.oauth_audience and not settings.oauth_issuer_url:
        raise SettingsError("OAUTH_AUDIENCE: needs OAUTH_ISSUER_URL")
    if settings.oauth_issuer_url and not (settings.oauth_audience or settings.mcp_url):
        raise SettingsError("OAUTH_ISSUER_URL: needs MCP_URL or OAUTH_AUDIENCE")
    if settings.auth and settings.needs_token:
        raise SettingsError("AUTH: none contradicts AUTH_TOKEN and OAUTH_ISSUER_URL; unset one")
    if not (is_loopback(settings.host) or settings.needs_token or settings.auth):
        raise SettingsError(
            f"HOST: on {settings.host} others could spend your keys; "
            "set AUTH_TOKEN or OAUTH_ISSUER_URL, or AUTH=none to let everyone in"
        )
