"""Sending requests with a bound on the reply, and naming what went wrong."""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime

import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import ON_SENT
from researchpack.net.memory import SMALL_BYTES, Claim, holding_download

# Given the start of a large body, it may raise to spare the rest.
Screen = Callable[[httpx2.Response, bytes], None]

SCREENED_BYTES = 8192
_MITIGATIONS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")

MAX_DOWNLOAD_BYTES = 50 * 2**20  # a body, once any content encoding is undone


@contextmanager
def network_errors() -> Iterator[None]:
    """httpx2's errors as ours. Their own messages may hold the URL, and so a key."""
    try:
        yield
    except httpx2.TimeoutException:
        raise errors.TimedOut("timed out") from None
    except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, UnicodeError):
        raise errors.Refused("not a valid http:// or https:// URL") from None
    except httpx2.ProxyError:
        raise errors.Unavailable("the proxy refused the connection") from None
    except httpx2.ConnectError as error:
        if "CERTIFICATE" in str(error).upper():
            raise errors.Rejected("its TLS certificate is not valid") from None
        raise errors.Unavailable("cannot connect") from None
    except httpx2.HTTPError:
        raise errors.Unavailable("the connection broke") from None


async def send(
    client: httpx2.AsyncClient,
    request: httpx2.Request,
    limit: int,
    *,
    on_head: Callable[[httpx2.Response], None] | None = None,
    screen: Screen | None = None,
) -> httpx2.Response:
    """The response, read whole. `on_head` sees it before its body comes."""
    if on_sent := ON_SENT.get():  # a rate counts from when a request leaves, after connecting

        async def trace(event: str, _: object) -> None:
            if event.endswith("send_request_body.complete"):  # a busy loop pauses on the way
                on_sent()

        request.extensions["trace"] = trace
    with network_errors(), holding_download() as claim:
        streamed = await client.send(request, stream=True)
        try:
            if on_head:
                on_head(streamed)
            body = await _read(streamed, limit, claim, screen if streamed.is_success else None)
        finally:
            await streamed.aclose()
    streamed.headers.pop("content-encoding", None)
    response = httpx2.Response(
        streamed.status_code, headers=streamed.headers, content=body, request=request
    )
    response.next_request = streamed.next_request
    return response


async def _read(
    response: httpx2.Response, limit: int, claim: Claim, screen: Screen | None
) -> bytes:
    """Decoded bytes are counted, which stops a compression bomb."""
    length = response.headers.get("content-length", "")
    promised = int(length) if length.isdecimal() else 0
    _check_size(promised, limit)
    with io.BytesIO() as body:
        async for chunk in response.aiter_bytes():
            size = body.tell() + len(chunk)
            _check_size(size, limit)
            body.write(chunk)
            if size >= SCREENED_BYTES and max(size, promised) > SMALL_BYTES:
                if screen:
                    screen(response, body.getvalue()[:SCREENED_BYTES])
                    screen = None
                await claim.grow_to(max(size, promised))
        return body.getvalue()


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise errors.TooLarge(f"larger than the limit of {limit // 2**20} MB")


def is_challenge(headers: httpx2.Headers) -> bool:
    """Whether a site's firewall says that it has answered in the site's place."""
    return any(headers.get(name) in ("challenge", "captcha") for name in _MITIGATIONS)


def forbids_storing(headers: httpx2.Headers) -> bool:
    return "no-store" in headers.get("cache-control", "").lower()


def retry_after(headers: httpx2.Headers) -> float | None:
    """Seconds to wait, from a header in milliseconds, in seconds or as a date."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0, float(value))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None


def status_error(status: int, reason: str = "", wait: float | None = None) -> errors.ProviderError:
    """What a status usually means. Adapters handle their own service's exceptions first."""
    detail = f"HTTP {status}: {reason}" if reason else f"HTTP {status}"
    if status in (401, 403):
        return errors.BadKey(f"key refused (HTTP {status})")
    if status == 402:
        return errors.OutOfCredit("out of credit")
    if status == 429:
        return errors.Throttled("rate limited (HTTP 429)", retry_after=wait)
    if status == 413:
        return errors.TooLarge(detail)
    if status == 408 or status >= 500:
        return errors.Unavailable(f"unavailable (HTTP {status})", retry_after=wait)
    return errors.Rejected(detail)
