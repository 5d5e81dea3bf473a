"""A command's settings, which come only from places that the user chose."""

import argparse
import re
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from researchpack.cli.system import typed_path
from researchpack.settings import FOR_SERVERS, Settings, SettingsError
from researchpack.settings.files import command_files, user_file

# Other projects use these names too, so they are no sign that a file was meant for us.
_COMMON = {
    *("host", "port", "auth", "allowed_origins", "admin_token", "github_token"),
    *("tools", "log_level", "store_url", "data_dir"),
}
_ASSIGNED = re.compile(r"""^(?:export)?[ \t]*+(\w++)[ \t]*+=[ \t"']*+[^\s#]""", re.M)
_SCANNED = 100_000  # characters


def settings_files(options: argparse.Namespace) -> list[Path]:
    if options.env_file is None:
        return command_files()
    named = typed_path(options.env_file.strip(" \"'"))
    if not named.exists() or named.is_dir():
        raise SettingsError(f"--env-file: there is no file {named}")
    return [named, *command_files()]


def load_settings(
    options: argparse.Namespace, unused: Collection[str] = FOR_SERVERS, **given: Any
) -> Settings:
    files = settings_files(options)
    settings = Settings.read(files, given, unused)
    if names := _passed_over(files) - settings.model_fields_set - set(unused):
        print(
            f"researchpack: this folder's .env sets {min(names).upper()}, but is not read. If it "
            f"is yours, add --env-file .env, or move its settings to {user_file()}",
            file=sys.stderr,
        )
    return settings


def _passed_over(files: list[Path]) -> set[str]:
    """The names in the working folder's `.env` that are plainly ours."""
    local = Path(".env")
    with suppress(OSError):
        if local.is_file() and local.resolve() not in map(Path.resolve, files):
            with local.open(encoding="utf-8-sig", errors="replace") as file:
                names = set(_ASSIGNED.findall(file.read(_SCANNED).lower()))
            return names & Settings.model_fields.keys() - _COMMON
    return set()
