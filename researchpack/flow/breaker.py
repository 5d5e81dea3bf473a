"""Rests a provider or a model that is down or out of credit."""

import anyio

from researchpack.flow.errors import AccountProblem, ProviderError

FAILURES_TO_REST = 3
FIRST_REST = 30.0  # seconds; doubled after each probe
LONGEST_REST = 300.0


class Breaker:
    def __init__(self, threshold: int = FAILURES_TO_REST, rest: float = FIRST_REST) -> None:
        self.reason: ProviderError | None = None  # set until the provider answers again
        self.failures = 0  # in a row
        self._threshold = threshold
        self._rest = self._first_rest = rest
        self._until = 0.0

    @property
    def resting(self) -> bool:
        return self.reason is not None and anyio.current_time() < self._until

    def admit(self) -> bool:
        """Whether a request may go. After each rest, one goes as a probe."""
        if self.resting:
            return False
        if self.reason:
            self._rest = min(2 * self._rest, LONGEST_REST)
            self._until = anyio.current_time() + self._rest
        return True

    def succeed(self) -> None:
        self.reason, self.failures, self._rest = None, 0, self._first_rest

    def fail(self, error: ProviderError, weight: int = 1) -> None:
        self.failures += weight
        if isinstance(error, AccountProblem):
            self._rest = error.retry_after or LONGEST_REST
        elif self.failures < self._threshold:
            return
        self.reason, self._until = error, anyio.current_time() + self._rest
