"""A collection as Markdown files."""

import hashlib
import json
import re
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

import anyio

from researchpack.library.collections import Collections
from researchpack.library.types import Collection, KeptPage
from researchpack.text.escape import one_line

BATCH = 50
LONGEST_PART = 60  # characters, of up to four bytes each
MOST_FOLDERS = 6
_UNSAFE = re.compile(r"[^\w.,+@=-]+")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.I)


async def export(collections: Collections, collection: Collection, folder: Path) -> int:
    """Writes a file for each page, and counts them. Raises `OSError`."""
    urls = sorted(stamp.url for stamp in await collections.stamps(collection))
    names = file_names(urls, collection.about.get("folder", ""))
    for at in range(0, len(urls), BATCH):
        for page in await collections.pages(collection, urls[at : at + BATCH]):
            await anyio.to_thread.run_sync(_write, folder, names[page.url], page)
    return len(urls)


def file_names(urls: list[str], base: str) -> dict[str, str]:
    """Paths below `base` are kept. No two names differ only in case, as many disks ignore it."""
    names, taken = {}, set()
    for url in urls:
        name = _name(url, base)
        if name.casefold() in taken:
            name += "-" + _digest(url)
        taken.add(name.casefold())
        names[url] = f"{name}.md"
    return names


def _name(url: str, base: str) -> str:
    parts = urlsplit(url)
    path = url[len(base) :] if base and url.startswith(base) else f"{parts.netloc}{parts.path}"
    *folders, last = re.split("[?#]", path)[0].split("/")
    last = re.sub(r"\.(s?html?|md)$", "", last) or "index"
    if parts.query or parts.fragment or len(folders) > MOST_FOLDERS:
        last = f"{_safe(last)[:40]}-{_digest(url)}"
    # No folder ends in .md, so none takes a file's name.
    kept = [re.sub(r"(?i)\.md$", "_md", _safe(each)) for each in folders[:MOST_FOLDERS] if each]
    return "/".join([*kept, _safe(last)])


def _safe(segment: str) -> str:
    name = _UNSAFE.sub("_", unquote(segment))[:LONGEST_PART].strip(".-") or "_"
    return f"_{name}" if _DEVICE.match(name) else name


def _digest(url: str) -> str:
    return hashlib.sha256(url.encode(errors="replace")).hexdigest()[:8]


def _write(folder: Path, name: str, page: KeptPage) -> None:
    path = folder / name
    opening = f"---\nurl: {json.dumps(page.url)}\n"
    if path.exists() and not path.read_bytes().startswith(opening.encode()):
        # The site chose the name, and the file is the user's own or another page's.
        path = path.with_stem(f"{path.stem}-{_digest(page.url)}")
    if not path.resolve().is_relative_to(folder.resolve()):
        raise OSError(f"{path} is a link to somewhere outside the folder")
    title = json.dumps(one_line(page.title or ""), ensure_ascii=False)
    fetched = datetime.fromtimestamp(page.fetched, UTC).isoformat(timespec="seconds")
    path.parent.mkdir(parents=True, exist_ok=True)
    text = f"{opening}title: {title}\nfetched: {fetched}\n---\n\n{page.text}\n"
    path.write_bytes(text.encode(errors="replace"))
