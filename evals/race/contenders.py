"""How each server is started, and what it costs the machine. Linux only: it reads /proc."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
PEERS = ROOT / "test-results/peers"
BASELINE_SCRIPT = PEERS / "node_modules/mcp-researchpowerpack/dist/index.js"
FREE_SEARCH_ENV = PEERS / "free-search"
FREE_SEARCH_SCRIPT = FREE_SEARCH_ENV / "bin/free-search-mcp"

OURS, BASELINE, FREE_SEARCH = CONTENDERS = ("researchpack", "powerpack", "free-search")
START_SECONDS = 60
STOP_SECONDS = 12


def installed(contender: str) -> bool:
    script = {BASELINE: BASELINE_SCRIPT, FREE_SEARCH: FREE_SEARCH_SCRIPT}.get(contender)
    return script is None or script.exists()


def launch(contender: str, port: int, home: str) -> tuple[list[str], dict[str, str]]:
    """The command, and the settings it needs beside keys and base URLs."""
    if contender == OURS:
        command = [sys.executable, "-m", "researchpack", "serve", "--port", str(port)]
        return command, {
            "STORE_URL": f"sqlite:///{home}/store.db",
            # The base install's default. A development install has Playwright, which adds a reader.
            "SCRAPE_CHAIN": "direct,jina,scrapedo,kernel",
        }
    if contender == BASELINE:
        return ["node", "--import", str(HERE / "preload.mjs"), str(BASELINE_SCRIPT)], {
            "HOST": "127.0.0.1",
            "PORT": str(port),
            "NODE_ENV": "production",
            "ALLOWED_ORIGINS": f"http://127.0.0.1:{port}",
            "MCP_USE_ANONYMIZED_TELEMETRY": "false",
        }
    # It has no base URLs to redirect, so only a network namespace can keep it on loopback.
    if {name for _, name in socket.if_nameindex()} != {"lo"}:
        raise RuntimeError("free-search-mcp runs only in a loopback-only network namespace")
    return [str(FREE_SEARCH_SCRIPT), "--transport", "streamable-http", "--port", str(port)], {
        "SEARCH_MCP_PREWARM": "false",
        "SEARCH_MCP_ALLOW_PRIVATE_HOSTS": "true",
        "SEARCH_MCP_FETCH_RATE_LIMIT_PER_MINUTE": "100000",
    }


@dataclass
class Server:
    url: str
    pid: int
    start_seconds: float

    def cpu_seconds(self) -> float:
        stats = [_read(folder / "stat").rpartition(")")[2] for folder in _family(self.pid)]
        ticks = sum(int(field) for stat in stats for field in stat.split()[11:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def megabytes(self, *, workers: bool = True) -> float:
        """PSS, which counts a share of the pages that other processes also use."""
        folders = _family(self.pid) if workers else [Path(f"/proc/{self.pid}")]
        rollups = "".join(_read(folder / "smaps_rollup") for folder in folders)
        return sum(map(int, re.findall(r"^Pss: +(\d+)", rollups, re.MULTILINE))) / 1024


@contextmanager
def running(contender: str, env: dict[str, str], log: Path) -> Iterator[Server]:
    """A new process with an empty home, so no cache and no settings of the user's."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as home, log.open("w") as output:
        command, settings = launch(contender, port, home)
        env = {"PATH": os.environ["PATH"], "HOME": home, **settings, **env}
        env["RESEARCHPACK_ENV_FILE"] = os.devnull
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=home, env=env, stdout=output, stderr=output)
        try:
            while not _is_up(port, has_health=contender != FREE_SEARCH):
                if process.poll() is not None or time.perf_counter() - started > START_SECONDS:
                    raise RuntimeError(f"{contender} did not start: see {log}")
                time.sleep(0.01)
            yield Server(f"http://127.0.0.1:{port}/mcp", process.pid, time.perf_counter() - started)
        finally:
            process.terminate()
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


def _is_up(port: int, *, has_health: bool) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=START_SECONDS)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200 or not has_health
    except OSError:
        return False
    finally:
        connection.close()


def _read(file: Path) -> str:
    """Workers and threads may end while we look at them."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return file.read_text()
    return ""


def _family(pid: int) -> Iterator[Path]:
    """The /proc folders of a process and of its descendants."""
    folder = Path(f"/proc/{pid}")
    yield folder
    threads: list[Path] = []
    with suppress(OSError):
        threads = list((folder / "task").iterdir())
    for children in (thread / "children" for thread in threads):
        for child in _read(children).split():
            yield from _family(int(child))
