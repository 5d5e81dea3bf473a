"""`researchpack index`."""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import anyio

from researchpack.cli.settings import load_settings
from researchpack.cli.terminal import progress_line, say
from researchpack.flow.call import Progress
from researchpack.flow.errors import BadKey, NotFound, ProviderError, Skipped, Throttled
from researchpack.github.index import GithubIndex
from researchpack.github.types import repo_name
from researchpack.github.update import COMMITS
from researchpack.passages.models import LocalModels, has_extra
from researchpack.render.github import freshness
from researchpack.runtime import connect

LOG_INTERVAL = 5  # seconds between lines of progress when stderr is not a terminal


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.add_argument("repos", nargs="*", metavar="OWNER/REPO", help="Default: all indexed.")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--list", action="store_true", help="Show what is indexed.")
    action.add_argument("--remove", action="store_true", help="Delete these from the index.")
    action.add_argument("--full", action="store_true", help="List everything again.")
    action.add_argument("--models", action="store_true", help="Only fetch the optional models.")
    parser.add_argument("--wait", action="store_true", help="Sleep through a spent rate limit.")
    parser.add_argument(
        "--commits", type=int, metavar="N", help=f"Keep the newest N commits. Default: {COMMITS}."
    )
    options = parser.parse_intermixed_args(argv)
    try:
        options.repos = list(dict.fromkeys(map(repo_name, options.repos)))
    except ValueError as error:
        parser.error(f"a repository {error}")
    if options.remove and not options.repos:
        parser.error("--remove needs a repository")
    if (options.commits or 0) < 0:
        parser.error("--commits must be 0 or more")
    return anyio.run(_run, options)


async def _run(options: argparse.Namespace) -> int:
    async with connect(load_settings(options)) as pack:
        github = pack.engine.github
        if options.models:
            return await _fetch_models(github.models)
        if options.remove:
            return max([await _remove(github, repo) for repo in options.repos])
        indexed = await github.repos()
        if not indexed and (options.list or not options.repos):
            say("Nothing is indexed yet. Run: researchpack index OWNER/REPO")
            return 0 if options.list else 2
        if options.list:
            for index in indexed:
                print(f"{index.name}{' (private)' if index.private else ''}: {freshness(index)}")
            return 0
        repos = options.repos or [index.name for index in indexed]
        status = max([await _update(github, repo, options) for repo in repos])
        if await github.repos():
            with _progress() as on_progress:
                problems = await github.embed(on_progress)
            for problem in problems:
                say(f"note: {problem}")
        return status


async def _fetch_models(models: LocalModels) -> int:
    if not has_extra():
        say("The models need an extra: pip install 'researchpack[embeddings]'")
        return 2
    problems = await anyio.to_thread.run_sync(models.download)
    say("\n".join(problems) or "The models are ready.")
    return int(bool(problems))


async def _update(github: GithubIndex, repo: str, options: argparse.Namespace) -> int:
    full = options.full
    while True:
        try:
            with _progress() as on_progress:
                updated = await github.update(repo, on_progress, full=full, commits=options.commits)
            break
        except NotFound as error:
            say(f"{repo}: {error}. A private repository needs a GITHUB_TOKEN that can read it.")
            return 1
        except (BadKey, Skipped) as error:
            say(f"{repo}: {error}.")
            return 1
        except ProviderError as error:
            if not (options.wait and isinstance(error, Throttled)):
                advice = ", or add --wait" if isinstance(error, Throttled) else ""
                say(f"{repo}: {error}. What was read is kept: run this again to go on{advice}.")
                return 1
            say(f"{repo}: {error}. Waiting.")
            await anyio.sleep(error.retry_after or 60)
            full = False  # what it began goes on by itself
    counts = ", ".join(f"{count:,} {kind}" for kind, count in updated.counts.items())
    print(f"{repo} is up to date: {counts or 'it is empty'}")
    for note in updated.notes:
        say(f"note: {note}")
    return 0


async def _remove(github: GithubIndex, repo: str) -> int:
    if await github.remove(repo):
        print(f"{repo} is removed")
        return 0
    say(f"{repo} is not indexed")
    return 1


@contextmanager
def _progress() -> Iterator[Progress]:
    """Indexing can take an hour, so a log file gets progress too."""
    last_said: dict[str, float] = {}

    async def log(_: float, message: str) -> None:
        stage, now = message.partition(":")[0], time.monotonic()
        if stage not in last_said or now - last_said[stage] >= LOG_INTERVAL:
            last_said[stage] = now
            say(message)

    with progress_line() as on_terminal:
        yield on_terminal if sys.stderr.isatty() else log
