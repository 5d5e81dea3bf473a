"""Messages and progress, which go to stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from researchpack.flow.call import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_line(bar: int = 0) -> Iterator[Progress]:
    """One line on stderr, rewritten in place and then erased. Silent when stderr is piped.

    It starts with a bar of that many characters.
    """

    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        if sys.stderr.isatty():  # erased with spaces, as Windows' console prints escape codes
            print(f"\r{' ' * len(shown)}\r{text}", end="", file=sys.stderr, flush=True)
            shown = text

    async def on_progress(percent: float, message: str) -> None:
        drawn = ("#" * round(bar * percent / 100)).ljust(bar, "-")
        show(f"{drawn}{percent:{4 if bar else 3}.0f}% {message}")

    try:
        yield on_progress
    finally:
        show("")
