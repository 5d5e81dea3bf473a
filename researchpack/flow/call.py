"""One call's deadline, progress and account. Work started for a call sees it as `current_call`."""

import math
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

import anyio

from researchpack.flow.errors import ProviderError

Progress = Callable[[float, str], Awaitable[None]]  # percent, message

PROGRESS_INTERVAL = 0.2  # seconds; each report costs the client a message


@dataclass(frozen=True)
class Caller:
    id: str = "local"
    scopes: frozenset[str] | None = None  # None: unrestricted

    def may(self, scope: str) -> bool:
        return self.scopes is None or scope in self.scopes


@dataclass
class Call:
    timeout: float = math.inf
    grace: float = math.inf  # how long the last few items of a batch may hold up the reply
    max_chars: int = 0
    fresh: bool = False  # bypass caches, ours and the providers'
    caller: Caller = field(default_factory=Caller)
    on_progress: Progress | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    started: float = field(default_factory=anyio.current_time)
    credits: Counter[str] = field(default_factory=Counter)  # by provider
    troubles: dict[str, ProviderError] = field(default_factory=dict)  # each provider's first fault
    moved: float = -math.inf  # when an item last finished, or went on to a fallback
    lookups: int = 0  # its items that are still being sought in the store
    _percent: float = 0
    _reported: float = -math.inf

    @property
    def deadline(self) -> float:
        return self.started + self.timeout

    @property
    def elapsed(self) -> float:
        return anyio.current_time() - self.started

    async def advance(self, percent: float, message: str) -> None:
        """Report progress, which only ever grows."""
        due = percent == 100 or anyio.current_time() - self._reported >= PROGRESS_INTERVAL
        if self.on_progress and due and percent > self._percent:
            self._percent, self._reported = percent, anyio.current_time()
            await self.on_progress(percent, message)


CALL: ContextVar[Call] = ContextVar("call")


def current_call() -> Call:
    """The call being served. Background work gets one without limits."""
    return CALL.get(None) or Call()
