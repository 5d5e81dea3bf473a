"""The base of every adapter to an outside service.

An adapter builds the request, parses the reply and names the error. Limits, timeouts, retries and
caching are the engine's. Its roles are the protocols that it meets, such as `Searcher` or `Reader`.
Every adapter is imported for its facts, so it imports a heavy library on first use.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx2
from anyio.abc import TaskGroup
from pydantic import SecretStr

from researchpack.flow.call import current_call
from researchpack.flow.errors import Blocked, ProviderError
from researchpack.flow.limits import Policy
from researchpack.net.clients import Clients
from researchpack.net.guard import Guard
from researchpack.net.http import MAX_DOWNLOAD_BYTES, retry_after, send, status_error
from researchpack.settings import Settings
from researchpack.text.escape import one_line

Json = dict[str, Any]

_MESSAGE_KEYS = ("message", "Message", "error_message", "detail", "error", "Error")
_WAIT = re.compile(
    r'retry_?(?:after|delay)(?:_seconds)?\\?": ?\\?"?(?P<seconds>\d+(?:\.\d+)?)'
    r"|(?:retry|try again) (?:in|after) (?P<span>(?:\d+(?:\.\d+)? ?[hms][a-z]*)+)",
    re.IGNORECASE,
)
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "mil": 0.001}


@dataclass(frozen=True)
class Context:
    """What the runtime lends to providers, for as long as it runs."""

    settings: Settings
    clients: Clients
    guard: Guard
    background: TaskGroup

    async def send(self, method: str, url: str, **options: Any) -> httpx2.Response:
        """Call a service at its configured address, with httpx's options."""
        client, target = self.clients.services, httpx2.URL(url)
        if params := options.pop("params", None):  # httpx would drop a base URL's own query
            target = target.copy_merge_params(params)
        request = client.build_request(method, target, **options)
        return await send(client, request, MAX_DOWNLOAD_BYTES)


class Provider:
    needs: tuple[str, ...] = ()  # the settings that set it up, of which any one is enough
    keyless: tuple[str, ...] = ()  # the roles in which it works without them
    is_open = False  # it asks for no key, so a refusal is a block
    solves_challenges = False  # a reader whose browser passes a site's test of its visitors
    loss = ""  # what `doctor` says is lost without it
    probe_url: str | None = None  # what `doctor` asks a site reader for
    sources: tuple[str, ...] = ("web",)  # that it searches
    engines: tuple[str, ...] = ()  # that it fronts, and can ask one by one
    alias: str | None = None  # the one search engine whose results it gives

    def __init__(self, name: str, context: Context) -> None:
        self.name = name
        self.context = context
        self.settings = context.settings
        self.credits_used = 0

    @property
    def is_configured(self) -> bool:
        return not self.needs or any(getattr(self.settings, name) for name in self.needs)

    @property
    def remedy(self) -> str:
        """How to set it up."""
        return "set " + " or ".join(name.upper() for name in self.needs)

    def policy(self, role: str) -> Policy:
        """Limits for one role: "search", "read", or whatever else its link is asked for."""
        return Policy(concurrency=self.settings.concurrency_search)

    @property
    def reader_url(self) -> str | None:
        """The service that `read` hands URLs to, if any. Private URLs are kept from it."""
        return None

    @property
    def is_hosted(self) -> bool:
        """Whether it reads through a service, which may charge, rather than from this machine."""
        return bool(self.reader_url)

    async def credits_left(self) -> int | None:
        """The balance, where the service tells it for free."""
        return None

    async def aclose(self) -> None:
        """Release what the adapter opened."""

    async def request(self, method: str, url: str, **options: Any) -> httpx2.Response:
        """Send a request, and raise what `error` finds in the response."""
        response = await self.context.send(method, url, **options)
        if error := self.error(response):
            raise error
        return response

    def error(self, response: httpx2.Response) -> ProviderError | None:
        """Override for a service whose statuses mean something unusual."""
        if response.is_success:
            return None
        if self.is_open and response.status_code in (401, 403):
            return Blocked(f"refused (HTTP {response.status_code})")
        return status_error(response.status_code, self.explain(response), stated_wait(response))

    def explain(self, response: httpx2.Response) -> str:
        """The start of the message in a JSON error body, however it is wrapped."""
        found: Any = None
        with suppress(ValueError):
            found = response.json()
        while found and isinstance(found, dict | list):
            if isinstance(found, list):
                found = found[0]
            else:
                found = next((found[key] for key in _MESSAGE_KEYS if found.get(key)), None)
        return one_line(self.settings.redact(found), 160) if isinstance(found, str) else ""

    def charge(self, credits: int = 1) -> None:
        self.credits_used += credits
        current_call().credits[self.name] += credits


def given(options: Json) -> Json:
    """Without the options that are empty, which a service should not be sent."""
    return {name: value for name, value in options.items() if value}


def envelope(response: httpx2.Response) -> Json:
    """The JSON object in a response that may hold none, such as an error."""
    with suppress(ValueError, TypeError):
        return dict(response.json())
    return {}


def stated_wait(response: httpx2.Response) -> float | None:
    """Seconds that a service asks us to wait: in a header, a JSON field or its message."""
    if (wait := retry_after(response.headers)) is not None:
        return wait
    if not (found := _WAIT.search(response.text)):
        return None
    parts = re.findall(r"([\d.]+) ?(ms|mil|h|m|s)", (found["span"] or f"{found[1]}s").lower())
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)


def reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


def bearer(secret: SecretStr | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {reveal(secret)}"} if secret else {}
