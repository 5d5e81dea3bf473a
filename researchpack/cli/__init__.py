"""The command line. A command's module is imported only when it runs."""

import argparse
import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from researchpack import __version__
from researchpack.cli.system import allow_many_sockets, favour_requests, write_utf8

# command: (its module here, which has `main(parser, arguments) -> int`; its summary)
COMMANDS = {
    "serve": ("serve", "run the MCP server, over HTTP or stdio"),
    "search": ("tools", "search the web; --extract classifies the results"),
    "scrape": ("tools", "read URLs or local files; --extract finds the evidence in them"),
    "brief": ("tools", "plan a piece of research"),
    "search-and-read": ("tools", "answer a question with cited passages"),
    "research": ("research", "research a question, and write a report with checked citations"),
    "paper-search": ("tools", "find scholarly papers, with citations"),
    "patent-search": ("tools", "find patents"),
    "image-search": ("tools", "find images"),
    "github-search": ("tools", "search a repository's issues, pull requests, docs and commits"),
    "index": ("index", "build or update the local index of a GitHub repository"),
    "research-log": ("tools", "keep, export, list or delete research logs"),
    "crawl": ("crawl", "read a site into the library; --out also writes Markdown files"),
    "library-search": ("tools", "search your crawls, research logs and folders, offline"),
    "library-add": ("folder", "add a folder of documents to the library, or update it"),
    "check-citations": ("citations", "check a draft's quotes, figures and links"),
    "config": ("config", "print the entry that adds this server to an MCP client"),
    "doctor": ("doctor", "show each chain, and what a missing or refused key costs"),
}
# The tools' own names work too, though the help lists only the short commands.
TOOL_COMMANDS = {
    "raw-web-search": ("tools", "search the web"),
    "smart-web-search": ("tools", "search the web, and classify the results"),
    "raw-scrape-links": ("tools", "read URLs or local files"),
    "smart-scrape-links": ("tools", "find the evidence in URLs or local files"),
    "start-research": COMMANDS["brief"],
    "crawl-site": COMMANDS["crawl"],
}
ENV_FILE_HELP = "A file of settings, such as keys."


def main(argv: Sequence[str] | None = None) -> int:
    """Exits with 0, with 1 if the call gave nothing, or with 2 for bad arguments or settings."""
    write_utf8()
    allow_many_sockets()
    favour_requests()
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser("researchpack", description="Web research for agents.")
    parser.add_argument("--version", action="version", version=f"researchpack {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary, add_help=False)
    for name in TOOL_COMMANDS:
        commands.add_parser(name, add_help=False)
    parser.add_argument("--env-file", metavar="PATH", help=ENV_FILE_HELP)
    first = argv[0] if argv else ""
    start = 3 if first == "--env-file" else 2 if first.startswith("--env-file=") else 1
    options = parser.parse_args(argv[:start] or ["--help"])
    command = options.command
    module, summary = (COMMANDS | TOOL_COMMANDS)[command]

    from researchpack.flow.errors import ProviderError
    from researchpack.settings import SettingsError
    from researchpack.store.types import StoreError

    try:
        own = argparse.ArgumentParser(f"researchpack {command}", description=summary)
        own.add_argument("--env-file", metavar="PATH", help=ENV_FILE_HELP)
        own.set_defaults(**vars(options))
        with importing_for_good():
            run = import_module(f"{__name__}.{module}").main
        status: int = run(own, argv[start:])
        sys.stdout.flush()
        gc.freeze()  # or exiting would go through all that the command imported meanwhile
    except SettingsError as error:
        print(f"researchpack: {error}", file=sys.stderr)
        return 2
    except (StoreError, ProviderError) as error:
        print(f"researchpack: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`; Python would complain again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status


@contextmanager
def importing_for_good() -> Iterator[None]:
    """What imports make lives as long as the process, so no collection need ever look at it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
