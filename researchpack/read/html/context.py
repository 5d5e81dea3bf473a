"""Describe each block by the first verdicts on the blocks around it, for a second look.

A signature or a cell says little alone, but lies amid content; a comment reads like content, but
lies outside the container that holds the rest.
"""

from itertools import accumulate
from operator import sub

from researchpack.read.html.columns import (
    Columns,
    capped_logs,
    log,
    nearby_means,
    shifted,
    totals,
    transposed,
)
from researchpack.read.html.features import kinship
from researchpack.read.html.outline import Outline

_GROUPS = tuple(
    f"{group}.{name}"
    for group in ("own", "parent", "branch")
    for name in ("chance", "content_share")
)
_FAR = 2000  # letters
_MANY = 100  # blocks
_PARAGRAPH_SIZE = 100
# Chances, from 0 to 255.
_UNLIKELY = 100
_EVEN = 150
_SURE = 200


def describe_context(outline: Outline, columns: Columns, chances: bytes) -> Columns:
    content, own = totals(chances, outline.sizes), {"chance": chances}
    # Cubed, so that many doubtful blocks do not outweigh a few sure ones.
    weights = [x**3 * size >> 24 for x, size in zip(chances, outline.sizes, strict=True)]
    sure = [0, *accumulate(weights)]
    core, container = outline.holder(sure, 0.55), outline.holder(sure, 0.9)
    sections = (
        bytes([(content[end] - content[start]) // outline.size(start, end)]) * (end - start)
        for start, end in outline.sections
    )
    box = outline.groups[container]
    density = (content[box.end] - content[box.start]) // outline.size(box.start, box.end)
    page = {
        "container.chance": density,
        "page.best_chance": max(chances),
        "page.sure_share": 255 * sure[-1] // (content[-1] // 255 + 1),
    }
    headline = columns["headline.blocks_since"].count(0)
    return {
        **own,
        **shifted(own, own, 1),
        **nearby_means("chance", content, outline.size_before),
        **_group_columns(outline, content, container),
        **_template_columns(outline, chances, weights, headline),
        **_run_columns(outline, chances, sure),
        **kinship(outline, "core", core),
        **kinship(outline, "container", container),
        **kinship(outline, "lead", outline.group_of[_lead(outline, chances, headline)]),
        "section.chance": b"".join(sections),
        "content_after": capped_logs([sure[-1] - x for x in sure[1:]], _FAR),
        **_throughout(page, len(chances)),
    }


def _lead(outline: Outline, chances: bytes, headline: int) -> int:
    """The first sure paragraph under the headline."""
    below = range(headline + 1, len(chances))
    return next(
        (x for x in below if chances[x] > _SURE and outline.sizes[x] > _PARAGRAPH_SIZE), headline
    )


def _template_columns(
    outline: Outline, chances: bytes, weights: list[int], headline: int
) -> Columns:
    """Each block's template, and what the one with the most content is like."""
    rows, total = {}, sum(weights) + 1
    for template, members in outline.templates.items():
        share = 255 * sum(map(weights.__getitem__, members)) // total
        rows[template] = bytes((share, sum(map(chances.__getitem__, members)) // len(members)))
    chief = max(rows, key=rows.__getitem__)
    members, count = outline.templates[chief], len(chances)
    first, last = members[0], members[-1]
    page = {
        "chief.share": rows[chief][0],
        "chief.chance": rows[chief][1],
        "chief.count": log(len(members)),
        "chief.groups": log(len({outline.group_of[x] for x in members})),
        "chief.block_size": log(sum(map(outline.sizes.__getitem__, members)) // len(members)),
        "chief.stride": log(4 * (last + 1 - first) // len(members)),
        "chief.from_headline": log(abs(first - headline)),
    }
    names = ("content_share", "chance")
    return {
        **transposed("template", names, map(rows.__getitem__, outline.template_of)),
        "chief.side": (bytes(first) + b"\1" * (last - first) + b"\2").ljust(count, b"\3"),
        **_throughout(page, count),
    }


def _run_columns(outline: Outline, chances: bytes, sure: list[int]) -> Columns:
    """What parts each block from the best unbroken run of content, as a story ends at clutter."""
    pairs = zip(chances, outline.sizes, strict=True)
    gains = [0, *accumulate([(x - _EVEN) * (min(size, 400) + 20) >> 8 for x, size in pairs])]
    rises = list(map(sub, gains, accumulate(gains, min)))
    end = rises.index(max(rises))
    start = gains.index(gains[end] - rises[end])
    clutter = [0, *accumulate(map(_UNLIKELY.__gt__, chances))]
    columns = {}
    for name, running, cap in (("cost", gains, _FAR), ("clutter", clutter, _MANY)):
        before = [abs(running[start] - x) for x in running[1 : start + 1]]
        after = [abs(running[end] - x) for x in running[end:-1]]
        columns[f"run.{name}"] = (
            capped_logs(before, cap) + bytes(end - start) + capped_logs(after, cap)
        )
    held = sure[end] - sure[start]
    page = {"run.size": log(held), "run.share": 255 * held // (sure[-1] + 1)}
    return columns | _throughout(page, len(chances))


def _throughout(values: dict[str, int], count: int) -> Columns:
    return {name: bytes([value]) * count for name, value in values.items()}


def _group_columns(outline: Outline, content: list[int], container: int) -> Columns:
    """Each block's two innermost groups, and its outermost short of the main container."""
    groups, box = outline.groups, outline.groups[container]
    rows: list[bytes] = []
    branches: list[bytes] = []
    for group in groups:
        held = content[group.end] - content[group.start]
        mean = held // outline.size(group.start, group.end)
        rows.append(bytes((mean, 255 * held // (content[-1] + 1))))
        parent = groups[group.parent]
        is_branch = parent.start <= box.start and box.end <= parent.end
        branches.append(rows[-1] if is_branch else branches[group.parent])
    chains = [rows[own] + rows[group.parent] + branches[own] for own, group in enumerate(groups)]
    return transposed("group", _GROUPS, map(chains.__getitem__, outline.group_of))
