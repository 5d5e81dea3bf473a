"""Lay the bundle out in a folder that holds our wheel, for `mcpb pack`.

The dependencies are compiled for each system, so uv installs them on the user's machine.
"""

import json
import shutil
import sys
from importlib.metadata import metadata
from pathlib import Path

from researchpack import __version__

HERE = Path(__file__).parent


def manifest() -> dict[str, object]:
    """Each user setting is named after one of ours, and is optional."""
    about, manifest = metadata("researchpack"), json.loads((HERE / "manifest.json").read_bytes())
    settings = manifest["user_config"]
    for setting in settings.values():
        setting.update(type="string", required=False, default="")
    environment = {name.upper(): f"${{user_config.{name}}}" for name in settings}
    manifest["server"]["mcp_config"]["env"] = environment
    return {**manifest, "version": __version__, "description": about["Summary"]}


def project(wheel: Path) -> str:
    lines = (HERE.parent / "constraints.txt").read_text("utf-8").splitlines()
    pins = [line for line in lines if line and not line.startswith("#")]
    return f"""\
[project]
name = "researchpack-bundle"
version = "{__version__}"
requires-python = "{metadata("researchpack")["Requires-Python"]}"
dependencies = ["researchpack"]

[tool.uv]
sources.researchpack = {{ path = "{wheel.name}" }}
constraint-dependencies = {json.dumps(pins, indent=2)}
"""


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (wheel,) = folder.glob("*.whl")
    (folder / "manifest.json").write_text(json.dumps(manifest(), indent=2), "utf-8")
    (folder / "pyproject.toml").write_text(project(wheel), "utf-8")
    shutil.copy(HERE / "server.py", folder)
    shutil.copy(HERE.parent / "LICENSE", folder)
