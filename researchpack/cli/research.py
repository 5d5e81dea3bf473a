"""`researchpack research` shows the plan, waits for the report, and can write it to a file."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anyio

from researchpack.cli.terminal import progress_line
from researchpack.cli.tools import add_options, parse_call, show, stop_on_sigterm
from researchpack.render.reply import Reply
from researchpack.render.research import ResearchReply
from researchpack.runtime import start
from researchpack.settings import Settings
from researchpack.tools.research import Research


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    add_options(parser, [Research])
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="Write the report to a .md or .html file."
    )
    settings, arguments, as_json = parse_call(parser, argv)
    output = arguments.pop("output")
    if output and (output.is_dir() or not output.parent.is_dir()):
        parser.error(f"--output: cannot make a file at {output}")
    stop_on_sigterm()
    reply = anyio.run(_run, settings, arguments)
    if not (output and isinstance(reply, ResearchReply)):
        return show(reply, as_json)
    is_html = output.suffix.lower() in (".html", ".htm")
    try:
        output.write_text(reply.html() if is_html else reply.document(), "utf-8", "replace")
    except OSError as error:
        parser.error(f"--output: {error.strerror}. The report is kept in --log {reply.log}")
    print(reply.status_line(), file=sys.stderr)
    return show(reply, as_json) if as_json else int(reply.is_error)


async def _run(settings: Settings, arguments: dict[str, Any]) -> Reply:
    told: set[str] = set()
    async with start(settings, None) as runtime:
        with progress_line(bar=30) as show_progress:

            async def on_progress(percent: float, message: str) -> None:
                status, *plan = message.split("\n")
                for line in (line for line in plan if line not in told):
                    print(f"\r\x1b[K{line}" if sys.stderr.isatty() else line, file=sys.stderr)
                told.update(plan)
                await show_progress(percent, status)

            # An endless call would also let a silent model hold it up for ever.
            while True:
                reply = await runtime.pack.reply(Research, arguments, on_progress=on_progress)
                if not (isinstance(reply, ResearchReply) and reply.status == "working"):
                    return reply
                arguments = {"log": reply.log, "max_chars": arguments["max_chars"]}
