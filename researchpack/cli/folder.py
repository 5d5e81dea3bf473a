"""`researchpack library-add`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import anyio

from researchpack.cli.settings import load_settings
from researchpack.cli.system import typed_path
from researchpack.cli.terminal import progress_line, say
from researchpack.flow.call import Caller
from researchpack.flow.errors import Rejected
from researchpack.library.collections import collection_name
from researchpack.library.folder import KIND, update_folder
from researchpack.runtime import connect
from researchpack.settings import Settings
from researchpack.text.escape import one_line


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.add_argument("folder", metavar="FOLDER")
    parser.add_argument("--collection", metavar="NAME", help="Default: the folder's name.")
    options = parser.parse_args(argv)
    folder = typed_path(options.folder).resolve()
    if not (options.folder and folder.is_dir()):
        parser.error(f"there is no folder {one_line(options.folder)}")
    try:
        name = collection_name(options.collection or folder.name)
    except ValueError as error:
        parser.error(f"--collection: {error}")
    return anyio.run(_run, load_settings(options), folder, name)


async def _run(settings: Settings, folder: Path, name: str) -> int:
    owner = Caller().id
    async with connect(settings) as pack:
        collections = pack.engine.collections
        collection = await collections.create(owner, name, KIND, str(folder))
        if (collection.kind, collection.source) != (KIND, str(folder)):
            held = one_line(collection.source)
            raise Rejected(f'"{name}" holds {held}: choose another with --collection')
        with progress_line() as on_progress:
            update = await update_folder(collections, collection, on_progress)
            await pack.engine.library.refresh(owner, name, on_progress)
    for path, problem in update.problems.items():
        say(one_line(f"not read: {path}: {problem}"))
    if skipped := ", ".join(f"{n:,} {kind}" for kind, n in update.skipped.most_common(10)):
        say(one_line(f"skipped {update.skipped.total():,} that are not documents: {skipped}"))
    print(f"{name}: " + ", ".join(f"{n:,} {kind}" for kind, n in update.counts.items()))
    return int(not update.counts.total())
