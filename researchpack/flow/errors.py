"""Why a provider gave no usable answer. Adapters raise these; the chain acts on their class.

ProviderError
├── Unavailable       the service is down or unreachable: retried, and counts against its breaker
│   └── TimedOut      not retried: a second wait would use up the call
├── Malformed         the reply is not what the service documents: counts against its breaker
├── Throttled         too many requests: paced, then retried
├── AccountProblem    rests the provider at once
│   ├── BadKey
│   └── OutOfCredit
├── Rejected          the service works but cannot do this one request: the next link is tried
│   ├── Blocked       a wall, a captcha or a ban stands in the way
│   ├── Empty         it found nothing
│   ├── TooLarge
│   └── Skipped       never sent
├── StillLoading      the reply went out first; the work goes on into the cache
└── Final             no other provider would do better: ends the chain
    ├── NotFound
    └── Refused       by our own rules, such as the address guard
"""

from typing import Self


class ProviderError(Exception):
    """The message is shown to users: keep it to one short clause, with no key or whole body."""

    code = "UNKNOWN_ERROR"

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after

    def bare(self) -> Self:
        """For keeping until the reply: a traceback would keep a whole download with it."""
        self.__traceback__ = self.__context__ = self.__cause__ = None
        return self


class Unavailable(ProviderError):
    code = "SERVICE_UNAVAILABLE"


class TimedOut(Unavailable):
    code = "TIMEOUT"


class Malformed(ProviderError):
    code = "PARSE_ERROR"


class Throttled(ProviderError):
    code = "RATE_LIMITED"


class AccountProblem(ProviderError):
    pass


class BadKey(AccountProblem):
    code = "AUTH_ERROR"


class OutOfCredit(AccountProblem):
    code = "QUOTA_EXCEEDED"


class Rejected(ProviderError):
    code = "INVALID_INPUT"


class Blocked(Rejected):
    code = "BLOCKED"


class Empty(Rejected):
    code = "EMPTY"


class TooLarge(Rejected):
    code = "TOO_LARGE"


class Skipped(Rejected):
    code = "SKIPPED"


class StillLoading(ProviderError):
    code = "STILL_LOADING"


class Final(ProviderError):
    code = "UNREADABLE"


class NotFound(Final):
    code = "NOT_FOUND"


class Refused(Final):
    code = "REFUSED"
