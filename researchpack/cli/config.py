"""`researchpack config`: the entry that makes an MCP client start this installation."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Sequence
from importlib.metadata import distribution
from pathlib import Path
from shutil import which

from platformdirs import user_config_path

from researchpack.cli.settings import settings_files

NAME = "researchpack"


def _claude_code(command: list[str]) -> str:
    words = ["claude", "mcp", "add", "--transport", "stdio", "--scope", "user", NAME, "--"]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([*words, *command])


def _codex(command: list[str]) -> str:
    return f"""\
[mcp_servers.{NAME}]
command = {json.dumps(command[0], ensure_ascii=False)}
args = {json.dumps(command[1:], ensure_ascii=False)}
required = true  # Codex waits only 1 s for an optional server's tools
startup_timeout_sec = 30"""


def _json(key: str, **fields: str) -> Callable[[list[str]], str]:
    def entry(command: list[str]) -> str:
        server = {**fields, "command": command[0], "args": command[1:]}
        return json.dumps({key: {NAME: server}}, indent=2)

    return entry


_DESKTOP = user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json"
# client: (what to do with the entry, how to write it)
CLIENTS: dict[str, tuple[str, Callable[[list[str]], str]]] = {
    "claude-code": ("Run this", _claude_code),
    "claude-desktop": (f"Merge this into {_DESKTOP}", _json("mcpServers")),
    "codex": ("Add this to ~/.codex/config.toml", _codex),
    "cursor": ("Merge this into ~/.cursor/mcp.json", _json("mcpServers", type="stdio")),
    "vscode": (
        'Merge this into the file that "MCP: Open User Configuration" opens',
        _json("servers", type="stdio"),
    ),
    "gemini": ("Merge this into ~/.gemini/settings.json", _json("mcpServers")),
}


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.add_argument("client", type=_client, choices=CLIENTS)
    options = parser.parse_args(argv)
    files = [file.absolute() for file in settings_files(options)]
    present = [file for file in files if file.is_file()]
    named = ["--env-file", str(present[0])] if present else []
    advice, write = CLIENTS[options.client]
    print(f"{advice}:", file=sys.stderr, flush=True)  # stdout holds the entry alone
    print(write([*_program(), "serve", "--stdio", *named]), flush=True)
    keys = (present or files)[0]
    print(f"Put your keys in {keys}: a client may not pass on your shell's.", file=sys.stderr)
    return 0


def _program() -> list[str]:
    # uvx runs us from its cache, where a path lasts only until that is next cleaned or pruned.
    is_cached = (Path(sys.prefix).parent.parent / "CACHEDIR.TAG").is_file()
    if is_cached and (uv := os.environ.get("UV")):
        return [uv, "tool", "run", "--from", _installed_from(), NAME]
    script = which(NAME, path=sysconfig.get_path("scripts"))
    # -P keeps the folder that the client has open off the import path.
    return [script] if script else [sys.executable, "-P", "-m", NAME]


def _installed_from() -> str:
    """Installers record a folder or a URL as PEP 610 says, and nothing for an index."""
    origin = json.loads(distribution(NAME).read_text("direct_url.json") or "{}")
    source: str = origin.get("url", NAME)
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision")
        return f"{vcs['vcs']}+{source}" + (f"@{revision}" if revision else "")
    return source


def _client(typed: str) -> str:
    """Takes "Claude Code", "VS Code" and "gemini-cli" too."""
    letters = "".join(filter(str.isalpha, typed.lower())).removesuffix("cli")
    return next((name for name in CLIENTS if name.replace("-", "") == letters), typed)
