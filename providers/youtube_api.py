"""Captions by youtube-transcript-api, which blocks: import and call this in a worker thread."""

import io
import re
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import ParseError

import anyio
import httpx2
import requests
import youtube_transcript_api as library
from requests.adapters import BaseAdapter

from researchpack.flow import errors
from researchpack.net.http import status_error
from researchpack.text.escape import one_line

Send = Callable[[str, str, dict[str, str], bytes | None], Coroutine[Any, Any, httpx2.Response]]

_PUBLISHED = re.compile(rb'"publishDate":"(\d{4}-\d\d-\d\d)')
_BLOCKED = "YouTube blocks requests from this network; HTTPS_PROXY can send them another way"
_REASONS: dict[type[Exception], tuple[type[errors.ProviderError], str]] = {
    library.VideoUnavailable: (errors.NotFound, "the video does not exist or was removed"),
    library.TranscriptsDisabled: (errors.Empty, "the video has no captions"),
    library.AgeRestricted: (errors.Blocked, "the video is age-restricted, and needs a login"),
    library.RequestBlocked: (errors.Blocked, _BLOCKED),
    library.IpBlocked: (errors.Blocked, _BLOCKED),
    library.PoTokenRequired: (errors.Blocked, "only YouTube's own player gets these captions"),
    library.FailedToCreateConsentCookie: (errors.Blocked, "stuck at YouTube's consent page"),
    ParseError: (errors.Rejected, "the captions came back empty or damaged"),
}


@dataclass(frozen=True)
class Video:
    transcript: library.FetchedTranscript
    is_preferred: bool  # in one of the languages asked for
    title: str | None
    channel: str | None
    description: str | None
    published: str | None


def fetch_video(id: str, languages: Sequence[str], send: Send) -> Video:
    session, adapter = requests.Session(), _Adapter(send)
    session.trust_env = False
    for scheme in ("http://", "https://"):
        session.mount(scheme, adapter)
    try:
        tracks = list(library.YouTubeTranscriptApi(http_client=session).list(id))
        if not tracks:
            raise library.TranscriptsDisabled(id)
        # Written tracks are listed before automatic ones, and so win a tie.
        track = min(tracks, key=lambda track: _preference(track.language_code, languages))
        transcript = track.fetch()
    except library.VideoUnplayable as error:
        raise errors.Rejected(f"cannot be played: {one_line(str(error.reason), 120)}") from None
    except (library.CouldNotRetrieveTranscript, ParseError, requests.RequestException) as error:
        kind, reason = _REASONS.get(type(error), (errors.Malformed, "unexpected reply"))
        raise kind(reason) from None
    if not any(snippet.text.strip() for snippet in transcript):
        raise errors.Empty("the captions are empty")
    return Video(
        transcript,
        _preference(track.language_code, languages) < len(languages),
        adapter.details.get("title"),
        adapter.details.get("author"),
        adapter.details.get("shortDescription"),
        adapter.published,
    )


def _preference(code: str, languages: Sequence[str]) -> float:
    """Lowest is best. `en` stands for `en-GB` too, and `pt-br` settles for `pt`."""
    code = code.lower()
    for place, wanted in enumerate(languages):
        if code.partition("-")[0] == wanted.partition("-")[0]:
            return place if "-" not in wanted or code == wanted else place + 0.5
    return len(languages)


class _Adapter(BaseAdapter):
    """Hands each request to the event loop, where it can be timed out and cancelled, and keeps
    what the replies say of the video, which the library drops."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self.details: dict[str, str] = {}
        self.published: str | None = None

    def send(self, request: Any, *args: Any, **kwargs: Any) -> requests.Response:
        answer = anyio.from_thread.run(
            self._send, request.method, request.url, dict(request.headers), request.body
        )
        if answer.status_code in (403, 429):
            raise errors.Blocked(_BLOCKED)
        if answer.is_server_error:
            raise status_error(answer.status_code)
        if answer.is_error:
            raise errors.Rejected(f"HTTP {answer.status_code}")
        if request.method == "POST":
            self.details = answer.json().get("videoDetails") or {}
        elif stated := _PUBLISHED.search(answer.content):
            self.published = stated[1].decode()
        response = requests.Response()
        response.request, response.url = request, request.url
        response.status_code, response.encoding = answer.status_code, "utf-8"
        response.headers.update(answer.headers)
        response.raw = io.BytesIO(answer.content)
        return response
