"""`researchpack check-citations FILE`: the draft is any document that we can read."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

import anyio

from researchpack.cli.settings import load_settings
from researchpack.cli.system import typed_path
from researchpack.cli.terminal import progress_line
from researchpack.cli.tools import show, stop_on_sigterm
from researchpack.flow.errors import ProviderError
from researchpack.read.attempts import make_page
from researchpack.read.convert import convert
from researchpack.read.files import MOST_BYTES, read_path
from researchpack.read.types import Fetched
from researchpack.read.views import full_text
from researchpack.runtime import start
from researchpack.settings import Settings
from researchpack.text.decoding import decode
from researchpack.text.escape import one_line
from researchpack.tools.check_citations import CheckCitations

_PDF_LINKS = "A PDF's links are checked only where the address is printed."


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.add_argument("file", metavar="FILE", nargs="?", help="Default, or -: standard input.")
    about = CheckCitations.schema()["properties"]
    parser.add_argument("--max-chars", help=about["max_chars"]["description"])
    parser.add_argument("--fresh", action="store_true", help=about["fresh"]["description"])
    parser.add_argument("--log", help=about["log"]["description"])
    parser.add_argument("--json", action="store_true", help="Print the typed result.")
    options = parser.parse_args(argv)
    if not options.file and sys.stdin.isatty():
        parser.error("name a FILE, or send the draft to standard input")
    settings, name = load_settings(options), options.file or "-"
    arguments = {key: getattr(options, key) for key in ("max_chars", "fresh", "log")}
    stop_on_sigterm()
    try:
        return anyio.run(_run, settings, _read(name), arguments, options.json)
    except ProviderError as error:
        parser.error(f"{one_line(name)}: {error}")


def _read(name: str) -> Fetched:
    if name == "-":
        return Fetched("file:///draft", sys.stdin.buffer.read(MOST_BYTES), content_type="")
    return read_path(typed_path(name))


async def _run(settings: Settings, file: Fetched, arguments: dict[str, Any], as_json: bool) -> int:
    """A draft may be anyone's, so its links get no access to local files or private hosts."""
    document = await convert(file)
    if document.format in ("markdown", "text") and isinstance(file.body, bytes):
        draft = decode(file.body)  # as it is, so that lines keep their numbers
    else:
        draft = await full_text(make_page(file, document, "file", settings))
    for note in (*document.notes, *([_PDF_LINKS] if document.format == "pdf" else [])):
        print(one_line(note), file=sys.stderr)
    settings.straggler_grace = settings.call_timeout  # nothing goes on loading after we exit
    async with start(settings) as runtime:
        with progress_line() as on_progress:
            arguments = {**arguments, "draft": draft}
            reply = await runtime.pack.reply(CheckCitations, arguments, on_progress=on_progress)
        return show(reply, as_json)
