"""Settings of the MCP server. Each field's docstring is its entry in the reference."""

import re
from ipaddress import ip_address
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator

from researchpack.settings.fields import AnyCase, BaseUrl, Count, Secret, Words


class ServerSettings(BaseModel, defer_build=True):
    host: str = "127.0.0.1"
    """Address to listen on. Beyond loopback it needs AUTH_TOKEN, OAUTH_ISSUER_URL or AUTH=none."""
    port: Annotated[int, Field(ge=0, le=65535)] = 3000
    """Port to listen on."""
    mcp_url: BaseUrl | None = None
    """The server's public URL. Its host and origin are allowed."""
    allowed_origins: Words = ()
    """Origins that browsers may call from. Their hosts are also allowed in the Host header."""
    csp_urls: Words = ()
    """More of the same."""
    fly_app_name: str | None = None
    """Set by Fly.io; allows https://NAME.fly.dev."""
    auth_token: Secret | None = None
    """A bearer token that every client must send. With --remote, the token to send."""
    admin_token: Secret | None = None
    """A bearer token for /metrics and /admin, and for nothing else."""
    oauth_issuer_url: str | None = None
    """Accept JWTs that this OAuth issuer signed."""
    oauth_audience: str | None = None
    """The audience that those JWTs must name. Default: the public URL of /mcp."""
    oauth_scopes: Words = ()
    """Scopes that clients are told to ask for. Default: tool:NAME for each tool."""
    auth: Annotated[Literal["none"] | None, AnyCase] = None
    """none lets a server beyond loopback start without a token or an issuer."""
    github_share_private: bool = False
    """On a hosted server, let callers with AUTH_TOKEN, or everyone under AUTH=none, read the
    private repositories that GITHUB_TOKEN opens or that are indexed."""
    caller_rate_limit: Annotated[Count, Field(ge=0)] | None = None
    """Tool calls a minute for one caller; 0 is no limit. Default: 1,200 on a hosted server, no
    limit on a local one."""
    max_calls: Annotated[Count, Field(ge=1)] = 256
    """Tool calls that one process runs or queues at once. One caller gets at most half."""

    @field_validator("host")
    @classmethod
    def _without_brackets(cls, host: str) -> str:
        return host.lower().strip("[]")

    @field_validator("allowed_origins", "csp_urls")
    @classmethod
    def _origins(cls, urls: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(origin_of, urls))

    @field_validator("oauth_issuer_url")
    @classmethod
    def _trusted_channel(cls, url: str | None) -> str | None:
        if url and not is_confidential(url):
            raise ValueError("must be a URL that starts with https://, or http:// on loopback")
        return url

    @property
    def public_origins(self) -> list[str]:
        fly = self.fly_app_name and f"https://{self.fly_app_name}.fly.dev"
        urls = filter(None, (self.mcp_url, fly, *self.allowed_origins, *self.csp_urls))
        origins = list(map(origin_of, urls))
        # mcp-use.com also serves each deployment under its main branch's name.
        branches = (
            re.sub(r"(?<!--br-main)(?=\.run\.mcp-use\.com$)", "--br-main", o) for o in origins
        )
        return list(dict.fromkeys([*origins, *branches]))

    @property
    def needs_token(self) -> bool:
        return bool(self.auth_token or self.oauth_issuer_url)

    @property
    def hosted(self) -> bool:
        """Whether anyone but this machine's user is expected."""
        hosts = (self.host, *(urlsplit(origin).hostname for origin in self.public_origins))
        return self.needs_token or self.auth == "none" or not all(map(is_loopback, hosts))


def is_loopback(host: str | None) -> bool:
    try:
        return ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def is_confidential(url: str) -> bool:
    """Whether what is sent there is safe from others on the network."""
    parts = urlsplit(url)
    encrypted = parts.scheme == "https" and bool(parts.hostname)
    return encrypted or (parts.scheme == "http" and is_loopback(parts.hostname))


def origin_of(url: str) -> str:
    """As a browser would send it."""
    parts = urlsplit(url.lower())
    if not parts.scheme or not parts.hostname or "*" in parts.netloc:
        raise ValueError("must hold whole URLs such as https://example.com, with no wildcard")
    usual_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].removesuffix(usual_port)}"
