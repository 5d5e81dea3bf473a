"""Writes the references that come from the code. A test fails when they are out of date."""

import ast
import inspect
import textwrap
from itertools import pairwise
from pathlib import Path

from researchpack.catalog import TOOLS
from researchpack.settings import EngineSettings, ServerSettings, ServiceSettings
from researchpack.tools import tool_named

ROOT = Path(__file__).parent.parent
GROUPS = {"Services": ServiceSettings, "Engine": EngineSettings, "Server": ServerSettings}

SETTINGS_INTRO = """\
To set a key, copy `.env.example` to `.env` in the checkout. No setting is required, and each
comes from the first of these that has it:

1. The environment.
2. The file that `--env-file PATH` names.
3. `.env` in your config folder: `~/.config/researchpack` on Linux,
   `~/Library/Application Support/researchpack` on macOS, `%LOCALAPPDATA%\\researchpack` on Windows.
4. `.env` in the checkout, if researchpack runs from one.

`RESEARCHPACK_ENV_FILE` names one file to replace the last two. The working folder's `.env` is not
read, since a client starts the server in whatever project it has open.

Blank means unset, commas separate lists, and `DATA_DIR` and `STORE_URL` are relative to their file.
Each service also has an address, such as `BRAVE_BASE_URL`, which `.env.example` lists.
`make reference` writes both."""
TOOLS_INTRO = """\
Call a tool over MCP, as the command of the same name, or in Python as `pack.search_and_read(...)`.
`make reference` writes this page. A shared parameter is explained at its first tool."""


def settings_of(group):
    """(NAME, default, the docstring under the field) for each setting."""
    body = ast.parse(inspect.getsource(group)).body[0].body
    notes = {
        field.target.id: " ".join(after.value.value.split())
        for field, after in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }
    for name, field in group.model_fields.items():
        default = ",".join(field.default) if isinstance(field.default, tuple) else field.default
        shown = "" if default is None else str(default).lower() if default is False else default
        yield name.upper(), str(shown), notes.get(name, "")


def env_example():
    lines = ["# Copy to .env here, and uncomment what you need. No setting is required."]
    for title, group in GROUPS.items():
        lines += ["", f"# --- {title} ---"]
        for name, default, note in settings_of(group):
            comment = textwrap.wrap(note, 100, initial_indent="# ", subsequent_indent="# ")
            lines += [""] * bool(note) + [*comment, f"#{name}={default}"]
    return "\n".join(lines) + "\n"


def settings_page():
    lines = ["# Change the settings", "", SETTINGS_INTRO]
    for title, group in GROUPS.items():
        lines += ["", f"## {title}", ""]
        for name, default, note in settings_of(group):
            if note:  # the others are the services' addresses
                lines.append(f"- `{name}{default and f'={default}'}`: {note}")
    return "\n".join(lines) + "\n"


def kind_of(spec):
    """What a parameter takes, unless that is plain text."""
    if "enum" in spec:
        return ", ".join(f"`{choice}`" for choice in spec["enum"])
    if spec["type"] == "array":
        most = f"up to {spec['maxItems']}" if "maxItems" in spec else "list"
        return " of ".join(filter(None, [most, kind_of(spec["items"])]))
    if "maximum" in spec:
        return f"{spec['minimum']}-{spec['maximum']}"
    return "" if spec["type"] == "string" else spec["type"]


def parameter_line(name, spec, is_required):
    default = f"default `{spec['default']}`" if "default" in spec else ""
    facts = "; ".join(filter(None, [kind_of(spec), "required" if is_required else default]))
    meaning = spec.get("description", "").replace("*", "\\*")
    return f"- `{name}`{facts and f' ({facts})'}{meaning and f': {meaning}'}"


def tools_page():
    lines, explained = ["# Call a tool", "", TOOLS_INTRO], set()
    for name in TOOLS:
        tool, shared = tool_named(name), []
        schema = tool.schema()
        lines += ["", f"## {name}", "", tool.description().replace("<", "&lt;"), ""]
        for parameter, spec in schema["properties"].items():
            line = parameter_line(parameter, spec, parameter in schema["required"])
            if line in explained and line != f"- `{parameter}`":
                shared.append(f"`{parameter}`")
            else:
                explained.add(line)
                lines.append(line)
        if shared:
            lines.append(f"- As above: {', '.join(shared)}")
    return "\n".join(lines) + "\n"


PAGES = {
    ".env.example": env_example,
    "docs/settings.md": settings_page,
    "docs/tools.md": tools_page,
}

if __name__ == "__main__":
    for path, write in PAGES.items():
        (ROOT / path).write_text(write(), encoding="utf-8")
