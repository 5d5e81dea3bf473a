"""A YouTube video's transcript, with timestamps."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

import anyio
import httpx2

from researchpack.flow.limits import Policy
from researchpack.provider import Provider
from researchpack.read.thread import contained
from researchpack.read.types import Fetched
from researchpack.text.escape import blocks, inline
from researchpack.text.urls import host_of, on_site

if TYPE_CHECKING:
    from .youtube_api import Video

SITE = "https://www.youtube.com"
PARAGRAPH_SECONDS = 30  # then it ends with the sentence, or at twice this

_VIDEO_ID = re.compile(r"(?!videoseries|live_stream)[\w-]{11}", re.ASCII)


def video_id(url: str) -> str | None:
    parts = urlsplit(url)
    is_youtube = on_site(url, "youtube.com") or on_site(url, "youtube-nocookie.com")
    match parts.path.strip("/").split("/"):
        case [found] if host_of(url) in ("youtu.be", "www.youtu.be"):
            pass
        case ["watch"] if is_youtube:
            found = parse_qs(parts.query).get("v", [""])[0]
        case ["shorts" | "embed" | "live" | "v" | "watch", found] if is_youtube:
            pass
        case _:
            return None
    return found if _VIDEO_ID.fullmatch(found) else None


class YouTube(Provider):
    def policy(self, role: str) -> Policy:
        return Policy(25, patience=12, concurrency=8)

    def handles(self, url: str) -> bool:
        return video_id(url) is not None

    async def read(self, url: str) -> Fetched:
        return await anyio.to_thread.run_sync(self._read, str(video_id(url)))

    def _read(self, id: str) -> Fetched:
        from .youtube_api import fetch_video

        wanted = self.settings.youtube_languages
        video = fetch_video(id, wanted, self._send)
        kind = "automatic captions" if video.transcript.is_generated else "captions"
        text = blocks(
            video.title and f"# {inline(video.title)}",
            video.description and f"## Description\n\n{contained(video.description)}",
            f"## Transcript ({inline(video.transcript.language_code)}, {kind})",
            *_paragraphs(video),
        )
        note = f"no captions in {', '.join(wanted)}, so these are in {video.transcript.language}"
        return Fetched(
            f"{SITE}/watch?v={id}",
            text,
            title=video.title,
            author=video.channel,
            published=video.published,
            notes=() if video.is_preferred else (note,),
        )

    async def _send(
        self, method: str, url: str, headers: dict[str, str], body: bytes | None
    ) -> httpx2.Response:
        if not url.startswith(f"{SITE}/"):  # an address out of a reply
            request = httpx2.Request(method, url, headers=headers, content=body)
            return await self.context.clients.send_guarded(request)
        url = self.settings.youtube_base_url + url.removeprefix(SITE)
        return await self.context.send(method, url, headers=headers, content=body)


def _paragraphs(video: "Video") -> Iterator[str]:
    start, said = 0.0, list[str]()
    for snippet in video.transcript:
        if not snippet.text.strip():
            continue
        if said:
            ends_sentence = said[-1].endswith(tuple(".!?。！？"))
            if snippet.start - start >= PARAGRAPH_SECONDS * (1 if ends_sentence else 2):
                yield _paragraph(start, said)
                said = []
        if not said:
            start = snippet.start
        said.append(snippet.text.strip())
    yield _paragraph(start, said)


def _paragraph(start: float, said: list[str]) -> str:
    minutes, seconds = divmod(int(start), 60)
    hours, minutes = divmod(minutes, 60)
    clock = f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
    return f"[{clock}] {inline(' '.join(said))}"
