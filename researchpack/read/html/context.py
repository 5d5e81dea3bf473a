"""Describe each block by the first verdicts on the blocks around it, for a second look.

A signature or a cell says little alone, but lies amid content; a comment reads like content, but
lies outside the container that holds the rest.
"""

from researchpack.read.html.columns import (
    Columns,
    capped_logs,
    nearby_means,
    shifted,
    totals,
    transposed,
)
from researchpack.read.html.features import kinship
from researchpack.read.html.outline import Outline

_GROUPS = tuple(
    f"{group}.{name}"
    for group in ("own", "parent", "grandparent", "branch")
    for name in ("chance", "content_share")
)
_FAR = 2000  # letters


def describe_context(outline: Outline, chances: bytes) -> Columns:
    content, own = totals(chances, outline.sizes), {"chance": chances}
    # Cubed, so that many doubtful blocks do not outweigh a few sure ones.
    sure = totals([x**3 >> 16 for x in chances], outline.sizes)
    core, container = outline.holder(sure, 0.55), outline.holder(sure, 0.9)
    sections = (
        bytes([(content[end] - content[start]) // outline.size(start, end)]) * (end - start)
        for start, end in outline.sections
    )
    templates = {
        template: sum(map(chances.__getitem__, members)) // len(members)
        for template, members in outline.templates.items()
    }
    box = outline.groups[container]
    density = (content[box.end] - content[box.start]) // outline.size(box.start, box.end)
    return {
        **own,
        **shifted(own, own, 1),
        **shifted(own, own, 2),
        **nearby_means("chance", content, outline.size_before),
        **_group_columns(outline, content, container),
        **kinship(outline, "core", core),
        **kinship(outline, "container", container),
        "container.chance": bytes([density]) * len(chances),
        "section.chance": b"".join(sections),
        "template.chance": bytes(map(templates.__getitem__, outline.template_of)),
        "content_before": capped_logs([x >> 8 for x in sure[:-1]], _FAR),
        "content_after": capped_logs([(sure[-1] - x) >> 8 for x in sure[1:]], _FAR),
        "page.best_chance": bytes([max(chances)]) * len(chances),
        "page.sure_share": bytes([255 * sure[-1] // (content[-1] + 1)]) * len(chances),
    }


def _group_columns(outline: Outline, content: list[int], container: int) -> Columns:
    """Each block's three innermost groups, and its outermost short of the main container."""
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
    chains = [
        rows[own] + rows[group.parent] + rows[groups[group.parent].parent] + branches[own]
        for own, group in enumerate(groups)
    ]
    return transposed("group", _GROUPS, map(chains.__getitem__, outline.group_of))
