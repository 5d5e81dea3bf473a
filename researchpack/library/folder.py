"""A local folder of documents as a collection. Only the CLI may call this."""

import os
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from researchpack.flow.call import Progress
from researchpack.flow.errors import ProviderError
from researchpack.library.collections import Collections
from researchpack.library.types import Collection, KeptPage
from researchpack.read.convert import convert
from researchpack.read.files import read_path

KIND = "folder"
# Not source code or settings, which may hold keys.
SUFFIXES = frozenset(
    """.adoc .csv .doc .docx .epub .htm .html .ipynb .markdown .md .mdx .odp .ods .odt .pdf .ppt
    .pptx .rst .rtf .tsv .txt .xhtml .xls .xlsx""".split()  # noqa: SIM905
)
READ_AT_ONCE = 4


@dataclass
class FolderUpdate:
    """A file that cannot be read keeps the copy that it had."""

    counts: Counter[str] = field(default_factory=Counter)  # new, changed, unchanged and gone
    skipped: Counter[str] = field(default_factory=Counter)  # other files, by suffix
    problems: dict[Path, str] = field(default_factory=dict)


async def update_folder(
    collections: Collections, collection: Collection, on_progress: Progress | None = None
) -> FolderUpdate:
    """Only files whose size or time has changed are read. If cut short, what it read is kept."""
    update = FolderUpdate()
    files = await run_sync(_list_files, Path(collection.source), update)
    known = await collections.state(collection)
    unlisted = tuple(path.as_uri() + "/" for path in update.problems)
    gone = [url for url in known if url not in files and not f"{url}/".startswith(unlisted)]
    same = [url for url, (_, version) in files.items() if known.get(url) == version]
    await collections.write(collection, removed=gone, unchanged=same, state=dict.fromkeys(gone))
    update.counts.update(new=0, changed=0, unchanged=len(same), gone=len(gone))

    async def read(url: str) -> KeptPage | None:
        path = files[url][0]
        try:
            document = await convert(await run_sync(read_path, path))
        except ProviderError as error:
            update.problems[path] = str(error)
            return None
        update.counts["changed" if url in known else "new"] += 1
        return KeptPage(url, document.title, document.text, time.time())

    todo = sorted(files.keys() - same)
    for at in range(0, len(todo), READ_AT_ONCE):
        pages = [page for page in await anyio.amap(read, todo[at : at + READ_AT_ONCE]) if page]
        await collections.write(collection, pages, state={p.url: files[p.url][1] for p in pages})
        if on_progress:
            await on_progress(100 * at / len(todo), f"reading: {at:,} of {len(todo):,} files")
    return update


def _list_files(folder: Path, update: FolderUpdate) -> dict[str, tuple[Path, list[int]]]:
    """Each document's path and version, by URL. A link may lead anywhere, so none is followed."""

    def note(error: OSError) -> None:
        update.problems[Path(error.filename)] = str(error.strerror)

    files = {}
    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        for link in [name for name in folders if _leads_elsewhere(Path(parent, name))]:
            folders.remove(link)
            update.skipped["links"] += 1
        for path in (Path(parent, name) for name in names if not _is_hidden(name)):
            try:
                if path.is_symlink():
                    update.skipped["links"] += 1
                elif path.suffix.lower() not in SUFFIXES or not path.is_file():
                    update.skipped[path.suffix.lower() or "no suffix"] += 1
                else:
                    status = path.stat()
                    files[path.as_uri()] = path, [status.st_mtime_ns, status.st_size]
            except OSError as error:
                note(error)
    return files


def _leads_elsewhere(folder: Path) -> bool:
    """Windows' junctions are not symbolic links, and `os.walk` would enter them."""
    return folder.resolve() != folder.parent.resolve() / folder.name


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "node_modules"
