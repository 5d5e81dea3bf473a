"""Which settings files are read. In each list, an earlier file wins."""

import os
from pathlib import Path

from platformdirs import user_config_path

# Names one file to read in place of the user's and the checkout's, as tests and benchmarks must.
INSTEAD = "RESEARCHPACK_ENV_FILE"
CHECKOUT = Path(__file__).parents[2]


def user_file() -> Path:
    return user_config_path("researchpack", appauthor=False) / ".env"


def command_files() -> list[Path]:
    """Never the working folder's `.env`: a client starts us in whatever project it has open."""
    if instead := os.environ.get(INSTEAD):
        return [Path(instead).expanduser()]
    is_checkout = (CHECKOUT / "providers" / "direct.py").is_file()  # an install moves that folder
    return [user_file(), CHECKOUT / ".env"] if is_checkout else [user_file()]


def program_files() -> list[Path]:
    return [Path(".env"), command_files()[0]]
