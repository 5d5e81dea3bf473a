"""Both generations of the official TypeScript SDK call the five core tools, over HTTP and stdio.

    python -m evals.ts_client

Needs npm, and Node 20 or later.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from evals.hosting import OUTPUT, Checks, node_packages
from evals.race.contenders import OURS, running
from tests.fakes import FakeWeb

FACT = "The plan is capped at 40 seats."
EXPECTED = {
    "start-research": "seats",
    "raw-web-search": "unique URLs",
    "smart-web-search": "LLM classified",
    "raw-scrape-links": FACT,
    "smart-scrape-links": FACT,
}


def main() -> None:
    script = shutil.copy(Path(__file__).with_name("client.mjs"), node_packages())
    check = Checks()
    with FakeWeb() as web, TemporaryDirectory() as home:
        env = web.env("serper", "llm") | {"DATA_DIR": home, "SCRAPE_CHAIN": "direct"}
        env["RESEARCHPACK_ENV_FILE"] = os.devnull
        stdio = {"command": [sys.executable, "-m", "researchpack", "serve", "--stdio"]}
        with running(OURS, env, OUTPUT / "ts-client.log") as server:
            for sdk in "12":
                for name, transport in (("HTTP", {"url": server.url}), ("stdio", stdio)):
                    plan = {"sdk": sdk, **transport, **work(web)}
                    with subprocess.Popen(
                        ["node", script, json.dumps(plan)],
                        cwd=home,
                        env={"PATH": os.environ["PATH"], "HOME": home, **env},
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                    ) as client:
                        assert client.stdout
                        seen = json.loads(client.stdout.readline())
                        judge(check, f"SDK {sdk} over {name}", seen, web, plan["stalled"])
    check.exit()


def work(web: FakeWeb) -> dict[str, Any]:
    search, read = {"keywords": ["seats in the plan"]}, {"urls": [web.site.page(fact=FACT)]}
    extract = {"extract": "seats the plan is capped at"}
    calls = {
        "start-research": {"goal": "How many seats does the plan allow?"},
        "raw-web-search": search,
        "smart-web-search": search | extract,
        "raw-scrape-links": read,
        "smart-scrape-links": read | extract,
    }
    return {"calls": calls, "stalled": web.site.page("stall")}


def judge(check: Checks, who: str, seen: dict[str, Any], web: FakeWeb, stalled: str) -> None:
    good = [
        tool
        for tool, result in seen["results"].items()
        if tool in seen["listed"]
        and EXPECTED[tool] in result["content"][0]["text"]
        and result["progress"]
        and not result.get("isError")
    ]
    check(f"{who}: tools answer, with progress", len(good) == len(EXPECTED), ", ".join(good))
    check(f"{who}: no protocol errors", not seen["errors"], seen["errors"])
    with suppress(TimeoutError):
        web.wait_until(lambda: not web.site.in_flight, timeout=2)
    stopped = web.site.visits(stalled) and not web.site.in_flight
    check(f"{who}: a cancellation reaches the site", stopped, f"{web.site.in_flight} left open")


if __name__ == "__main__":
    main()
