"""Defaults of Python and of each system that do not suit a command or a server."""

import io
import os
import sys
from pathlib import Path

OPEN_FILES = 10_240  # the most that every macOS grants
M_ARENA_MAX = -8


def typed_path(name: str) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for "~$lock.docx")


def write_utf8() -> None:
    """On Windows a pipe gets the local code page, which lacks most of what we print."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def favour_requests() -> None:
    """After each socket or SQLite call, a thread waits this long behind one that is computing."""
    sys.setswitchinterval(0.001)


def allow_many_sockets() -> None:
    """macOS starts a process with room for 256 open files, which a few batches fill."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            most = hard if 0 <= hard < OPEN_FILES else OPEN_FILES
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def share_one_heap() -> None:
    """glibc gives each thread a heap, and a busy server's then hold 70 MB that none is using."""
    if sys.platform == "linux":
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # musl has none
            mallopt(M_ARENA_MAX, 1)
