"""The commands that run a tool. Their options are the tool's parameters."""

import argparse
import dataclasses
import signal
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio

from researchpack.cli import importing_for_good
from researchpack.cli.settings import load_settings
from researchpack.cli.system import typed_path
from researchpack.cli.terminal import progress_line
from researchpack.flow.errors import Refused
from researchpack.net.guard import Guard
from researchpack.read.files import read_path
from researchpack.read.types import Fetched, PageImage
from researchpack.render.reply import Failure, Reply
from researchpack.runtime import start
from researchpack.settings import Settings
from researchpack.text.urls import clean_url, host_of
from researchpack.tools import tool_named
from researchpack.tools.base import InvalidInput, Tool

# A command runs the tool of its own name, or the first of these, or with --extract the last.
VARIANTS = {
    "search": ("raw-web-search", "smart-web-search"),
    "scrape": ("raw-scrape-links", "smart-scrape-links"),
    "brief": ("start-research",),
}
# A bare name with such an ending is a file's, even if it is missing. (.md is also a country.)
_DOCUMENTS = frozenset(
    """.csv .doc .docx .epub .html .ipynb .json .odp .ods .odt .pdf .ppt .pptx .rtf .txt .xls
    .xlsx""".split()  # noqa: SIM905
)


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    command = parser.get_default("command")
    with importing_for_good():
        tools = [tool_named(name) for name in VARIANTS.get(command, (command,))]
    add_options(parser, tools)
    settings, arguments, as_json = parse_call(parser, argv)
    tool = tools[-1] if arguments.get("extract") is not None else tools[0]
    stop_on_sigterm()
    return anyio.run(_run, settings, tool, arguments, as_json)


def parse_call(
    parser: argparse.ArgumentParser, argv: Sequence[str]
) -> tuple[Settings, dict[str, Any], bool]:
    """The settings, the other options by name, and whether to print JSON."""
    options = parser.parse_intermixed_args(argv)
    settings, arguments = load_settings(options), vars(options)
    del arguments["command"], arguments["env_file"]
    return settings, arguments, arguments.pop("json")


def stop_on_sigterm() -> None:
    """Like Ctrl-C, so that `timeout` or an agent's shell leaves no hosted browser open."""
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))


def add_options(parser: argparse.ArgumentParser, tools: list[type[Tool[Any]]]) -> None:
    positional = [field.name for field in dataclasses.fields(tools[0]) if not field.kw_only]
    schemas = [tool.schema() for tool in tools]
    parameters = {name: spec for each in schemas for name, spec in each["properties"].items()}
    for name, spec in parameters.items():
        choices = spec.get("items", spec).get("enum")
        options: dict[str, Any] = {"help": spec.get("description", "").replace("%", "%%")}
        if choices:
            options["metavar"] = "|".join(choices)
        if name in positional and name != "extract":
            required = name in schemas[0]["required"]
            nargs = "+" if spec["type"] == "array" else None if required else "?"
            parser.add_argument(name, nargs=nargs, **options)
            continue
        if spec["type"] == "boolean":
            on_by_default = spec.get("default")
            options["action"] = argparse.BooleanOptionalAction if on_by_default else "store_true"
        elif spec["type"] == "array":
            options["action"] = "append"
        parser.add_argument(f"--{name.replace('_', '-')}", default=None, **options)
    parser.add_argument("--json", action="store_true", help="Print the typed result.")


async def _run(
    settings: Settings, tool: type[Tool[Any]], arguments: dict[str, Any], as_json: bool
) -> int:
    settings.straggler_grace = settings.call_timeout  # nothing goes on loading after we exit
    settings.fetch_allow_hosts += await private_hosts(arguments.get("urls", ()), settings)
    async with start(settings, _read_file if "urls" in arguments else None) as runtime:
        with progress_line() as on_progress:
            reply = await runtime.pack.reply(tool, arguments, on_progress=on_progress)
        return show(reply, as_json)


def show(reply: Reply, as_json: bool) -> int:
    """Print the reply, and give the exit status."""
    stream = sys.stderr if isinstance(reply, Failure) and not as_json else sys.stdout
    print(reply.json() if as_json else reply.markdown(), file=stream, flush=True)
    if not as_json and (pictures := reply.pictures()):
        _save(pictures)
    if isinstance(reply, Failure) and isinstance(reply.error, InvalidInput):
        return 2
    return int(reply.is_error)


def _save(pictures: list[PageImage]) -> None:
    """A terminal cannot show them, and an agent can open a file."""
    folder = Path(tempfile.mkdtemp(prefix="researchpack-"))
    print()
    for number, picture in enumerate(pictures, 1):
        path = folder / f"picture-{number}.{picture.mime_type.removeprefix('image/')}"
        path.write_bytes(picture.data)
        print(f"Picture {number} is saved as {path}")


async def private_hosts(urls: Sequence[str], settings: Settings) -> tuple[str, ...]:
    """Hosts typed on the command line may be read. Only the private ones need saying."""
    guard, typed, private = Guard(settings.fetch_allow_hosts), set(), []
    for url in urls:
        with suppress(Refused):
            if not _as_file(url):
                typed.add(host_of(clean_url(url)))

    async def note(host: str) -> None:
        try:
            await guard.check(host)
        except Refused:
            private.append(host)

    await anyio.amap(note, typed)
    return tuple(private)


def _as_file(name: str) -> Path | None:
    if name.lower().startswith("file://"):
        from urllib.request import url2pathname

        return Path(url2pathname(name[len("file://") :]))
    if "://" in name:
        return None
    path = typed_path(name)
    is_rooted = name.startswith((".", "/", "~")) or path.is_absolute()  # with a drive letter
    looks_local = is_rooted or ("/" not in name and path.suffix.lower() in _DOCUMENTS)
    with suppress(OSError):
        return path if looks_local or path.exists() else None
    return None


def _read_file(name: str) -> Fetched | None:
    path = _as_file(name)
    return read_path(path) if path else None
