"""What a chat endpoint's error means. Statuses say little: a 400 may be a bad key or a field."""

import re
from collections.abc import Iterator
from functools import partial

from researchpack.flow import errors
from researchpack.net.http import status_error

_pattern = partial(re.compile, flags=re.IGNORECASE)

_NO_CREDIT = _pattern(
    r"insufficient.(quota|balance|credits?|funds)|balance is (too low|insufficient|not enough)"
    r"|(out of|available|purchase|enough) credits|billing.(hard.limit|not.active)|arrearage"
    r"|(spend|spending|API usage).(limit|cap)|budget (has been )?exceeded"
)
_DAILY = _pattern(r"per.?day")
_BAD_KEY = _pattern(
    r"(invalid|incorrect|wrong|missing|expired|pass a valid).(x.)?(api.?key|authori[sz]ation)"
    r"|api.?key.((is|was|has) )?(not valid|not found|invalid|expired|missing|reported as leaked)"
    r"|authentication.(error|fail)"
)
_NO_ACCESS = _pattern(
    r"location is not supported|unsupported.country|not available in your (country|region)"
    r"|(organization|account) (has been|is) (restricted|disabled|suspended|deactivated)"
)
_OVERFLOW = _pattern(
    r"context[ _](length|window|size)|tokens exceed|exceeds the maximum number of tokens"
    r"|reduce the length|request too large|(prompt|input) is too long|maximum (prompt|model) length"
)
_THIS_REQUEST = _pattern(
    r"content.(filter|policy|management|exists risk)|flagged|inappropriate content"
    r"|not a valid model|(invalid|unknown).model|model.not.(found|exist)|decommissioned"
)
_CAP_REACHED = _pattern(r"output limit was reached")
_BAD_JSON = _pattern(r"json_validate_failed|failed to (generate|validate) json")
_VAGUE = _pattern(
    r"^(bad request|invalid request)?\W*$|invalid argument|extra (inputs|fields)"
    r"|(invalid|unknown|unsupported|unrecognized) (request )?(param|field|argument)"
)
# What a request may do without, and the words in which servers refuse it.
_FEATURES = {
    "reasoning_effort": _pattern(r"reasoning.?effort|\b(reasoning|thinking)\b"),
    "response_format": _pattern(
        r"response.?(format|schema|mime)|json.(schema|object|mode)|grammar"
    ),
    "cap": _pattern(r"max.?(completion|output|new)?.?tokens"),
    "system": _pattern(
        r"not support '?system|system (role|message|prompt)|developer instruction|must alternate"
    ),
}
# These repeat the prompt or the answer, so a page's words could pass for the server's.
_ECHOES = ("input", "failed_generation", "flagged_input")


class BadRequest(errors.Rejected):
    """A request without some of its options might succeed."""


class FeatureRefused(BadRequest):
    """`features` is empty if the server does not say which one it means."""

    def __init__(self, message: str, features: list[str]) -> None:
        super().__init__(message)
        self.features = features


class CapReached(BadRequest):
    """The model thought until its cap was used up."""


class InvalidJson(BadRequest):
    """The server takes the format, but this one answer did not keep to it."""


def classify(status: int, body: object, reason: str, wait: float | None) -> errors.ProviderError:
    """`reason` is the server's message, fit to be shown."""
    said = " ".join(_statements(body))
    if _NO_CREDIT.search(said):
        return errors.OutOfCredit("out of credit")
    if status == 413 or _OVERFLOW.search(said):
        return errors.TooLarge("the prompt is too long for it")
    if status == 429 and _DAILY.search(said):
        return errors.OutOfCredit("its daily allowance is used up", retry_after=wait)
    if status == 401 or (status in (400, 403) and _BAD_KEY.search(said)):
        return errors.BadKey(f"key refused (HTTP {status}); check LLM_API_KEY")
    if status in (400, 403) and _NO_ACCESS.search(said):
        return errors.BadKey(f"access refused (HTTP {status}: {reason})")
    if status == 403:  # gateways say so of input that their moderation flags
        return errors.Rejected(f"refused (HTTP 403): {reason}")
    named = [feature for feature, words in _FEATURES.items() if words.search(said)]
    if status == 500 and "response_format" in named:  # some local servers' validation errors
        return FeatureRefused(reason, named)
    if status not in (400, 422) or _THIS_REQUEST.search(said):
        return status_error(status, reason, wait)
    message = reason or "request refused"
    if _CAP_REACHED.search(said):
        return CapReached(message)
    if _BAD_JSON.search(said):
        return InvalidJson(message)
    return FeatureRefused(message, named) if named or _VAGUE.search(reason) else BadRequest(message)


def _statements(body: object) -> Iterator[str]:
    if isinstance(body, str):
        yield body.partition("'input':")[0]  # a validation error, printed by Python
    elif isinstance(body, list):
        for item in body:
            yield from _statements(item)
    elif isinstance(body, dict):
        yield from _statements([value for key, value in body.items() if key not in _ECHOES])
