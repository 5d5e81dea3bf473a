"""Writes the references that come from the code. A test fails when they are out of date."""

import ast
import inspect
import textwrap
from itertools import pairwise
from pathlib import Path

from researchpack.catalog import TOOLS
from researchpack.cli.tools import VARIANTS
from researchpack.settings import EngineSettings, ServerSettings, ServiceSettings
from researchpack.tools import tool_named

ROOT = Path(__file__).parent.parent
GROUPS = {"Services": ServiceSettings, "Engine": EngineSettings, "Server": ServerSettings}

SETTINGS_INTRO = """\
None is required. The commands and the server take each setting from the first of these that has it:

1. The environment.
2. The file that `--env-file PATH` names.
3. `.env` in your config folder: `~/.config/researchpack` on Linux,
   `~/Library/Application Support/researchpack` on macOS, `%LOCALAPPDATA%\\researchpack` on Windows.
4. `.env` in the checkout, if they run from one, as with `make run`.

The working folder's `.env` is not read, since a client starts the server in whatever project it
has open. The variable `RESEARCHPACK_ENV_FILE` names one file to read in place of the last two.
In Python, `connect()` takes its keywords, then the environment, the working folder's `.env` and
the config folder's.

Blank means unset, lists are separated by commas, and `DATA_DIR` and `STORE_URL` are relative to
the file that sets them. A malformed value of a setting in use stops start-up with one line that
names it."""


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
    lines = ["# Settings", "", SETTINGS_INTRO, "", "`make reference` writes this page."]
    for title, group in GROUPS.items():
        lines += ["", f"## {title}", "", "| Name | Default | Meaning |", "|---|---|---|"]
        for name, default, note in settings_of(group):
            lines.append(f"| `{name}` | {default and f'`{default}`'} | {note} |")
    return "\n".join(lines) + "\n"


def kind_of(spec):
    if "enum" in spec:
        return ", ".join(f"`{choice}`" for choice in spec["enum"])
    if spec["type"] == "array":
        most = f"up to {spec['maxItems']} " if "maxItems" in spec else ""
        return f"list of {most}{kind_of(spec['items'])}".replace("string", "strings")
    return spec["type"] + (f", {spec['minimum']}-{spec['maximum']}" if "maximum" in spec else "")


def tools_page():
    commands = {
        name: command + " --extract" * index
        for command, names in VARIANTS.items()
        for index, name in enumerate(names)
    }
    lines = [
        "# Tools",
        "",
        "`make reference` writes this page. [Replies](replies.md) explains what",
    ]
    lines += ["comes back. `TOOLS=core` lists only the first five."]
    for name in TOOLS:
        tool = tool_named(name)
        schema = tool.schema()
        description = tool.description().replace("<", "&lt;")
        calls = f"`researchpack {commands.get(name, name)}` · `pack.{name.replace('-', '_')}()`"
        lines += ["", f"## {name}", "", calls, "", description, ""]
        lines += ["| Parameter | Type | Default | Meaning |", "|---|---|---|---|"]
        for parameter, spec in schema["properties"].items():
            default = f"`{spec['default']}`" if "default" in spec else ""
            default = "required" if parameter in schema["required"] else default
            meaning = spec.get("description", "").replace("|", "\\|")
            lines.append(f"| `{parameter}` | {kind_of(spec)} | {default} | {meaning} |")
    return "\n".join(lines) + "\n"


PAGES = {
    ".env.example": env_example,
    "docs/settings.md": settings_page,
    "docs/tools.md": tools_page,
}

if __name__ == "__main__":
    for path, write in PAGES.items():
        (ROOT / path).write_text(write(), encoding="utf-8")
