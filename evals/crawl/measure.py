"""One crawl in a new process, so that start-up counts. Linux only."""

import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

QUIET = {
    "DO_NOT_TRACK": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "CRAWL4AI_NO_CLOUD_NOTICE": "1",
    "RESEARCHPACK_ENV_FILE": os.devnull,
    "SCRAPE_CHAIN": "direct",
    "STORE_URL": "",
}


@dataclass(frozen=True)
class Cost:
    pages: int
    wall: float
    cpu: float
    largest_mb: float  # process
    total_mb: float  # all processes together, with shared memory counted once

    def __str__(self) -> str:
        return (
            f"{self.pages:,} pages, wall {self.wall:.1f} s, CPU {self.cpu:.1f} s, largest process "
            f"{self.largest_mb:.0f} MB, all {self.total_mb:.0f} MB, load {os.getloadavg()[0]:.1f}"
        )


def measure(command: Sequence[str]) -> Cost:
    ended, totals = threading.Event(), [0]

    def watch(pid: int) -> None:
        while not ended.wait(0.5):
            with suppress(OSError, IndexError):  # a process has just ended
                totals.append(_kilobytes(pid))

    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as out:
        env = os.environ | QUIET | {"DATA_DIR": home, "CRAWL4_AI_BASE_DIRECTORY": home}
        began = time.monotonic()
        child = subprocess.Popen(command, env=env, stdout=out)
        threading.Thread(target=watch, args=[child.pid], daemon=True).start()
        _, child.returncode, used = os.wait4(child.pid, 0)
        wall = time.monotonic() - began
        ended.set()
        out.seek(0)
        read = re.search(r"Read ([\d,]+) page", out.read())
    pages = int(read[1].replace(",", "")) if read else 0
    cpu = used.ru_utime + used.ru_stime
    return Cost(pages, wall, cpu, used.ru_maxrss / 1024, max(totals) / 1024)


def _kilobytes(pid: int) -> int:
    process = Path(f"/proc/{pid}")
    own = int(re.findall(r"^Pss: +(\d+)", (process / "smaps_rollup").read_text(), re.M)[0])
    children = (x for task in process.glob("task/*/children") for x in task.read_text().split())
    return own + sum(_kilobytes(int(child)) for child in children)
