"""One provider in one role, with its limits, breaker and history. Lives as long as the process."""

import logging
import math
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import anyio
from opentelemetry import trace

from researchpack.flow.breaker import Breaker
from researchpack.flow.errors import (
    AccountProblem,
    Malformed,
    ProviderError,
    Throttled,
    TimedOut,
    Unavailable,
)
from researchpack.flow.hedging import HedgeBudget
from researchpack.flow.limits import Gate, Policy
from researchpack.flow.timeout import timeout

P_co = TypeVar("P_co", covariant=True)
T = TypeVar("T")
OnStart = Callable[[], None]  # called when a request leaves the queue

HISTORY = 50  # latencies kept
DEFAULT_HOLD = 0.25  # seconds, when a provider throttles us without saying for how long

log = logging.getLogger(__name__)
tracer = trace.get_tracer("researchpack")


@dataclass(frozen=True)
class Step(Generic[T]):
    """One way for a chain to get its answer. A weak answer is raised as `Rejected`."""

    link: "Link[object]"
    run: Callable[[OnStart], Awaitable[T]]
    # If it has become likely to fail: the seconds for which it runs alone before a hedge.
    head_start: Callable[[], float | None] = lambda: None
    favoured: bool = False  # the steps after it are likely to fail, so it is given twice as long


class Link(Generic[P_co]):
    def __init__(
        self, name: str, provider: P_co, policy: Policy, gate: Gate, redact: Callable[[str], str]
    ) -> None:
        self.name = name
        self.provider = provider
        self.policy = policy
        self.gate = gate
        self.breaker = Breaker()
        self.outcomes: Counter[str] = Counter()  # "ok", or the error's code
        self.open_steps = 0
        self.hedges_when_slow = HedgeBudget(1)
        self.hedges_when_doubtful = HedgeBudget(3)
        self._redact = redact
        self._latencies: deque[float] = deque(maxlen=HISTORY)
        self._answered = -math.inf

    def step(self, work: Callable[[P_co], Awaitable[T]], key: str = "") -> Step[T]:
        return Step(self, lambda on_start: self.run(work, on_start, key))

    async def run(
        self, work: Callable[[P_co], Awaitable[T]], on_start: OnStart | None = None, key: str = ""
    ) -> T:
        """Make one request inside the limits and the timeout. Raises only `ProviderError`."""
        async with self.gate.slot(key):
            if on_start:
                on_start()
            started = anyio.current_time()
            with tracer.start_as_current_span(f"provider {self.name}") as span:
                try:
                    answer = await self._attempt(work)
                except ProviderError as error:
                    error.args = (self._redact(str(error)),)
                    span.set_attribute("error.type", error.code)
                    self._record_failure(error)
                    raise error from None  # a cause may hold a URL with a key in it
            self._latencies.append(anyio.current_time() - started)
            self._record_answer("ok")
            return answer

    async def _attempt(self, work: Callable[[P_co], Awaitable[T]]) -> T:
        try:
            with timeout(self.policy.timeout):
                return await work(self.provider)
        except TimeoutError:
            raise TimedOut(f"no answer in {self.policy.timeout:.3g}s") from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            # Adapters read replies as their contracts describe them, and leave surprises to us.
            problem = f"unexpected reply, or a bug in its adapter ({type(error).__name__})"
            log.warning("%s: %s", self.name, problem)  # the exception's text may hold a key
            log.debug("%s: the traceback", self.name, exc_info=True)
            raise Malformed(problem) from error

    def _record_answer(self, outcome: str) -> None:
        self.outcomes[outcome] += 1
        self._answered = anyio.current_time()
        self.breaker.succeed()

    def _record_failure(self, error: ProviderError) -> None:
        log.debug("%s: %s", self.name, error.code)
        if not self.is_at_fault(error):
            self._record_answer(error.code)
            return
        self.outcomes[error.code] += 1
        if isinstance(error, Throttled):
            self.gate.hold(error.retry_after or DEFAULT_HOLD)
        else:
            self.breaker.fail(error)

    def is_at_fault(self, error: ProviderError) -> bool:
        faults = Unavailable | Malformed | Throttled | AccountProblem
        return self.policy.rests and isinstance(error, faults)

    def latency(self, quantile: float = 0.5) -> float | None:
        ordered = sorted(self._latencies)
        return ordered[int(quantile * len(ordered))] if ordered else None

    @property
    def patience(self) -> float:
        """Seconds after which a request is slow by this provider's own recent history."""
        # The first answers are the fastest ones, so a short history cannot lower the prior.
        floor = self.policy.patience / (2 if len(self._latencies) == HISTORY else 1)
        return max(floor, 2 * (self.latency(0.9) or 0))

    def overtaken(self, started: float) -> None:
        """A later link answered a request that this one has held since `started`."""
        if self.policy.rests and self._answered < started:
            # Silent all that time: everything that waits on it is as good as failed.
            self.breaker.fail(TimedOut("not answering"), weight=self.open_steps)
