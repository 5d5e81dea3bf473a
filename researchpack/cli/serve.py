"""`researchpack serve`."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import anyio
from pydantic import BaseModel

from researchpack.catalog import listed_tools
from researchpack.cli import importing_for_good
from researchpack.cli.settings import load_settings
from researchpack.cli.system import share_one_heap
from researchpack.server.listening import listen
from researchpack.server.logs import configure_logging
from researchpack.settings import FOR_HTTP
from researchpack.tools import tool_named


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.add_argument("--stdio", action="store_true", help="Speak MCP on stdin and stdout.")
    parser.add_argument("--remote", metavar="URL", help="With --stdio: bridge to a hosted server.")
    parser.add_argument("--host", help="Address to listen on. Default: HOST, else 127.0.0.1.")
    parser.add_argument("--port", help="Port to listen on. Default: PORT, else 3000.")
    options = parser.parse_args(argv)
    if options.remote is not None and not options.stdio:
        parser.error("--remote needs --stdio")
    given = {name: value for name in ("host", "port") if (value := getattr(options, name))}
    listener = None
    if options.remote is not None:
        settings = load_settings(options, FOR_HTTP - {"auth_token"})
    elif options.stdio:  # its one caller is this machine's user, whatever HOST or AUTH says
        settings = load_settings(options, FOR_HTTP).changed(**dict.fromkeys(FOR_HTTP))
    else:
        settings = load_settings(options, (), **given)
        listener = listen(settings)

    # After the checks, so that they fail at once.
    with importing_for_good(), _validators_on_first_use():
        from researchpack.server import run

        for name in listed_tools(settings.tools) if options.remote is None else ():
            tool_named(name)
    configure_logging(settings)
    share_one_heap()
    if options.remote is None:
        anyio.run(run.serve, settings, listener)
    else:
        anyio.run(run.bridge, settings, options.remote)
    return 0


@contextmanager
def _validators_on_first_use() -> Iterator[None]:
    """The MCP SDK defines hundreds of models, of which a server validates a few."""
    BaseModel.model_config["defer_build"] = True  # a class takes its bases' when it is defined
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]
