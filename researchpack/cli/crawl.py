"""`researchpack crawl`: crawl-site, which here waits for the end and can write the pages out."""

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anyio

from researchpack.cli.system import typed_path
from researchpack.cli.terminal import progress_line
from researchpack.cli.tools import add_options, parse_call, private_hosts, show, stop_on_sigterm
from researchpack.crawl.export import export
from researchpack.flow.call import Caller
from researchpack.render.crawl import CrawlReply
from researchpack.runtime import start
from researchpack.settings import Settings
from researchpack.tools.crawl_site import CrawlSite


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    add_options(parser, [CrawlSite])
    parser.add_argument("--out", metavar="DIR", help="Also write each page as a Markdown file.")
    settings, arguments, as_json = parse_call(parser, argv)
    out = arguments.pop("out")
    folder = typed_path(out) if out else None
    stop_on_sigterm()
    try:
        if folder:  # now, rather than after a long crawl
            folder.mkdir(parents=True, exist_ok=True)
        return anyio.run(_run, settings, arguments, as_json, folder)
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        print(f"researchpack: cannot write to {out}: {error.strerror or error}", file=sys.stderr)
        return 1


async def _run(
    settings: Settings, arguments: dict[str, Any], as_json: bool, folder: Path | None
) -> int:
    settings.call_timeout = math.inf
    settings.fetch_allow_hosts += await private_hosts([arguments["url"] or ""], settings)
    async with start(settings) as runtime:
        with progress_line(bar=30) as on_progress:
            reply = await runtime.pack.reply(CrawlSite, arguments, on_progress=on_progress)
        status = show(reply, as_json)
        if folder and isinstance(reply, CrawlReply) and reply.crawl:
            collections = runtime.pack.engine.collections
            if collection := await collections.get(Caller().id, reply.crawl.collection):
                count = await export(collections, collection, folder)
                print(f"Wrote {count:,} files to {folder}", file=sys.stderr)
    return status
