"""The fallback chain that search, reading and models all use.

A round tries the steps in order, moving on when one fails and starting the next early when one
is slow. Only when a whole round has failed does the chain sleep and retry what may yet work.
"""

import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import anyio
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    wait_exponential,
    wait_random,
)

from researchpack.flow.call import current_call
from researchpack.flow.errors import (
    AccountProblem,
    Empty,
    Final,
    ProviderError,
    Skipped,
    Throttled,
    TimedOut,
    Unavailable,
)
from researchpack.flow.hedging import HedgeBudget
from researchpack.flow.limits import LONGEST_WAIT
from researchpack.flow.link import Link, Step

P = TypeVar("P")
T = TypeVar("T")

ROUNDS = 3
THROTTLED_ROUNDS = 6  # a provider that only asks us to wait is likely to answer in the end
BACKOFF = wait_exponential(0.25, max=1) + wait_random(0, 0.1)
HEDGE_POLL = 0.1  # seconds between looks at a slow step

log = logging.getLogger(__name__)


class ChainFailed(ProviderError):
    """No link gave a good answer. `errors` holds each one's last, in the chain's order."""

    def __init__(self, errors: dict[str, ProviderError]) -> None:
        reasons = "; ".join(f"{name}: {error}" for name, error in errors.items())
        super().__init__(reasons or "no provider is configured")
        self.errors = errors
        telling = (error for error in errors.values() if not isinstance(error, Skipped | Empty))
        self.code = next(telling, next(iter(errors.values()), self)).code


async def run_chain(steps: Sequence[Step[T]], errors: dict[str, ProviderError] | None = None) -> T:
    """The first good answer. Raises a `Final` error as it came, else `ChainFailed`.

    Pass `errors` to learn what failed on the way to an answer.
    """
    run = _Run(list(steps), {} if errors is None else errors)
    await AsyncRetrying(
        retry=lambda state: not (state.outcome and state.outcome.failed) and bool(run.steps),
        wait=run.pause,
        stop=lambda state: state.attempt_number >= run.most_rounds,
        retry_error_callback=lambda _: None,
        sleep=anyio.sleep,
    )(run.round)
    if run.answers:
        return run.answers[0]
    names = [step.link.name for step in steps]
    raise run.final or ChainFailed({name: run.errors[name] for name in names})


async def run_alone(link: Link[P], work: Callable[[P], Awaitable[T]]) -> T:
    """One link with the chain's retries, raising the provider's own error."""
    try:
        return await run_chain([link.step(work)])
    except ChainFailed as failure:
        raise failure.errors[link.name] from None


@dataclass
class _Attempt(Generic[T]):
    step: Step[T]
    started_at: float | None = None
    hedged_from: HedgeBudget | None = None
    started: anyio.Event = field(default_factory=anyio.Event)
    ended: anyio.Event = field(default_factory=anyio.Event)

    def start(self) -> None:
        self.started_at = anyio.current_time()
        self.started.set()

    async def failed_or_slow(self) -> None:
        """Return when it is time for the next step."""
        link = self.step.link
        await self.started.wait()
        since = anyio.current_time()
        if head_start := self.step.head_start():
            await self._wait(head_start)
            if not self.ended.is_set() and self._hedge(link.hedges_when_doubtful):
                return
        while not self.ended.is_set():
            patience = link.patience * (2 if self.step.favoured else 1)
            remaining = since + patience - anyio.current_time()
            if remaining <= 0 and (link.breaker.resting or self._hedge(link.hedges_when_slow)):
                return
            await self._wait(max(remaining, HEDGE_POLL))

    def justify_hedge(self) -> None:
        """This attempt failed or was overtaken, so a hedge against it was no waste."""
        if self.hedged_from:
            self.hedged_from.refund()

    def _hedge(self, budget: HedgeBudget) -> bool:
        self.hedged_from = budget if budget.spend() else None
        return self.hedged_from is not None

    async def _wait(self, seconds: float) -> None:
        with anyio.move_on_after(seconds):
            await self.ended.wait()


@dataclass
class _Run(Generic[T]):
    steps: list[Step[T]]  # for the next round
    errors: dict[str, ProviderError]
    answers: list[T] = field(default_factory=list)
    final: Final | None = None

    async def round(self) -> None:
        steps, self.steps = self.steps, []
        attempts: list[_Attempt[T]] = []
        async with anyio.create_task_group() as group:
            for index, step in enumerate(steps):
                later = steps[index + 1 :]
                if self._passes_over(step, steps, later):
                    continue
                attempts.append(attempt := _Attempt(step))
                group.start_soon(self._try, attempt, attempts[:-1], group.cancel_scope)
                if _any_healthy(later):
                    await attempt.failed_or_slow()
                else:
                    await attempt.ended.wait()
                if group.cancel_scope.cancel_called:
                    break
        if self.answers or self.final:
            self.steps = []
        else:
            self.steps.sort(key=steps.index)

    @property
    def most_rounds(self) -> int:
        errors = [self.errors[step.link.name] for step in self.steps if step.link.policy.rests]
        only_throttled = len(errors) == len(self.steps) and all(
            type(e) is Throttled for e in errors
        )
        return THROTTLED_ROUNDS if only_throttled else ROUNDS

    def pause(self, state: RetryCallState) -> float:
        asked = min(self.errors[step.link.name].retry_after or 0 for step in self.steps)
        return max(asked, BACKOFF(state))

    def _passes_over(self, step: Step[T], steps: list[Step[T]], later: list[Step[T]]) -> bool:
        link = step.link
        reason = None if link.breaker.admit() else link.breaker.reason
        # With nothing else to ask, even a provider that was down is worth a try.
        if reason and (isinstance(reason, AccountProblem) or _any_healthy(steps)):
            self._fail(step, reason)  # and so gets its turn if all the others fail
            return True
        delay = link.gate.delay()
        if delay > link.patience and _any_healthy(later):
            self._fail(step, Throttled("at its rate limit"))
            return True
        return False

    async def _try(
        self, attempt: _Attempt[T], earlier: list[_Attempt[T]], race: anyio.CancelScope
    ) -> None:
        link = attempt.step.link
        link.hedges_when_slow.earn()
        link.hedges_when_doubtful.earn()
        link.open_steps += 1

        def on_start() -> None:
            attempt.start()
            if self.errors:  # a fallback is progress, where a hedge is a sign of being stuck
                current_call().moved = anyio.current_time()

        try:
            self.answers.append(await attempt.step.run(on_start))
        except Final as error:
            self.final = error.bare()
            race.cancel()
        except ProviderError as error:
            attempt.justify_hedge()
            self._fail(attempt.step, error.bare())
        except Exception:  # a bug costs this step, not the chain
            log.exception("%s failed unexpectedly", link.name)
            self._fail(attempt.step, ProviderError("internal error"))
        else:
            for other in earlier:
                self._overtake(other)
            race.cancel()
        finally:
            link.open_steps -= 1
            attempt.started.set()
            attempt.ended.set()

    def _overtake(self, attempt: _Attempt[T]) -> None:
        if attempt.started_at is None or attempt.ended.is_set():
            return
        link = attempt.step.link
        if anyio.current_time() - attempt.started_at > link.patience:
            attempt.justify_hedge()
            link.overtaken(attempt.started_at)
            self._record(attempt.step, TimedOut("slower than usual"))

    def _fail(self, step: Step[T], error: ProviderError) -> None:
        self._record(step, error)
        passing = isinstance(error, Unavailable | Throttled) and not isinstance(error, TimedOut)
        if passing and (error.retry_after or 0) <= LONGEST_WAIT:
            self.steps.append(step)

    def _record(self, step: Step[T], error: ProviderError) -> None:
        self.errors[step.link.name] = error
        if step.link.is_at_fault(error):
            current_call().troubles.setdefault(step.link.name, error)


def _any_healthy(steps: Sequence[Step[T]]) -> bool:
    return any(not step.link.breaker.resting for step in steps)
