"""`researchpack doctor`."""

import argparse
from collections.abc import Iterator, Sequence

import anyio
from pydantic_core import to_json

from researchpack.cli.settings import load_settings
from researchpack.render.reply import duration
from researchpack.runtime import connect
from researchpack.settings import Settings
from researchpack.tools.diagnosis import Diagnosis, Member, diagnose


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.epilog = "Each service gets one small request, which may cost a credit."
    parser.add_argument("--offline", action="store_true", help="Contact no service.")
    parser.add_argument("--json", action="store_true", help="Print the typed result.")
    options = parser.parse_args(argv)
    return anyio.run(_run, load_settings(options), not options.offline, options.json)


async def _run(settings: Settings, online: bool, as_json: bool) -> int:
    async with connect(settings) as pack:
        diagnosis = await diagnose(pack.engine, probe=online, balances=online)
        cache = await pack.engine.cache.statistics()
        problem = await pack.engine.cache.store_problem()
    if as_json:
        print(
            to_json(
                {**vars(diagnosis), "cache": cache, "store_problem": problem}, indent=2
            ).decode()
        )
    else:
        store = f"FAILED, {problem}" if problem else f"{cache['store_entries']} cached entries"
        print(*_lines(diagnosis, store), sep="\n")
    usable = (any(not m.problem for m in diagnosis.chains[name]) for name in ("search", "read"))
    return 0 if all(usable) and not problem else 1


def _lines(diagnosis: Diagnosis, store: str) -> Iterator[str]:
    for name, members in diagnosis.chains.items():
        yield f"{name}: {' > '.join(member.name for member in members) or 'none'}"
        yield from (f"  {m.name}: {_state(m)}" for m in members if m.problem or m.requests)
    yield f"store: {store}"
    if diagnosis.absent:
        yield "\nNot configured:"
        yield from (f"  {each.name} ({each.remedy}): {each.cost}" for each in diagnosis.absent)


def _state(member: Member) -> str:
    if member.problem:
        return f"FAILED, {member.problem}. Cost: {member.cost}"
    facts = (
        "ok",
        member.median_seconds is not None and duration(member.median_seconds),
        member.credits_used and f"credits used: {member.credits_used}",
        member.credits_left is not None and f"credits left: {member.credits_left}",
    )
    return ", ".join(fact for fact in facts if fact)
