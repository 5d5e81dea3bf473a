"""What macOS and Windows would meet, as far as Linux can show it."""

import os
import resource
import subprocess
import sys

from researchpack.cli import main


def test_a_command_writes_utf8_to_a_pipe_with_a_windows_code_page(tmp_path):
    folder = tmp_path / "заметки"
    folder.mkdir()
    (folder / "a.md").write_text("Refunds take thirty days.")
    done = subprocess.run(
        [sys.executable, "-m", "researchpack", "library-add", folder],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert done.stdout.decode().startswith("заметки: 1 new")


def test_a_command_raises_the_limit_on_open_files_that_macos_starts_with():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        main(["config", "codex"])
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 256
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
