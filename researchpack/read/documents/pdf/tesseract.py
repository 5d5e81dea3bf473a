"""The Tesseract program, where it is installed."""

import os
import shutil
import subprocess
from functools import cache

from researchpack.read.limits import MAX_OCR_SECONDS

_BOOKLET = 10  # pages, from which the first is a cover
_MOST_LANGUAGES = 4  # each adds to the time that a page takes


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def plan(unread: list[int], pages: int) -> tuple[list[int], float]:
    """The indexes of the pages to read, and the seconds to spend on them.

    Where most pages have text, the others are more often pictures than scans, and get less time.
    """
    if not unread or not is_installed():
        return [], 0
    if 2 * len(unread) >= pages:
        return unread, MAX_OCR_SECONDS
    return [index for index in unread if index or pages < _BOOKLET], MAX_OCR_SECONDS / 3


def run(picture: bytes, dpi: int, timeout: float) -> str:
    """The words in a picture, as Tesseract's tab-separated table; empty if it fails or is late."""
    options = ["--dpi", str(dpi), "-l", _languages(), "-c", "tessedit_create_tsv=1"]
    return _call(["stdin", "stdout", *options], picture, timeout)


@cache
def _languages() -> str:
    installed = [
        name for name in _call(["--list-langs"], b"", 10).splitlines()[1:] if name != "osd"
    ]
    return "+".join(installed) if 0 < len(installed) <= _MOST_LANGUAGES else "eng"


def _call(arguments: list[str], given: bytes, timeout: float) -> str:
    try:
        done = subprocess.run(
            ["tesseract", *arguments],
            input=given,
            capture_output=True,
            check=True,
            timeout=timeout,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # pages run side by side instead
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace")
