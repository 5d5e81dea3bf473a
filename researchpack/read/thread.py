"""Discussions as Markdown, in the one layout from which passages learn each comment's author.

- **u/name** **[OP]** _(+12)_
  The comment.
  - **u/other** _(+3)_
    A reply.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from researchpack.text.escape import defuse, inline
from researchpack.text.markdown import open_ticks

MAX_DEPTH = 10  # deeper replies are indented no further, and name whom they answer
MAX_THREAD_CHARS = 1_000_000

# A bullet with a bold name and then a role, a score or a date. "- **Speed**: good" is no threat.
_POSING = re.compile(
    r"^([^\w\n*+\\-]*+(?:\d+\. +)?)(?=[-*+]?[^\w\n*]*+(?:\*\*[^*\n]{1,100}\*\*|__[^\n]{1,100}?__)"
    r"[^\w\n*]{0,9}(?:\*\*\[|[_*]\())"
)
# Conversion puts an embedded image's description in its place, and that could be a header too.
_EMBEDDED = re.compile(r"\](?=\(<?data:)")


@dataclass(frozen=True)
class Comment:
    author: str  # as the site writes it: "u/name" on Reddit
    body: str  # Markdown
    roles: tuple[str, ...] = ()  # such as "OP", "maintainer" or "accepted"
    details: tuple[str, ...] = ()  # such as "+12" or "2024-05-01"
    replies: Sequence["Comment"] = ()


class Rendered(NamedTuple):
    text: str
    shown: int  # comments in `text`
    notes: tuple[str, ...]  # on what was left out, for `Fetched.notes`


def render_comments(comments: Sequence[Comment], max_chars: int = MAX_THREAD_CHARS) -> Rendered:
    """The comments in the order given, each followed by its replies."""
    blocks: list[str] = []
    size = left_out = 0
    for comment, parent, depth in _walk(comments):
        if size >= max_chars:
            left_out += 1
            continue
        blocks.append(_block(comment, parent, depth))
        size += len(blocks[-1])
    note = f"{left_out:,} more comments were left out: the thread is over {max_chars:,} characters"
    return Rendered("\n".join(blocks), len(blocks), (note,) if left_out else ())


def contained(body: str) -> str:
    """Someone's Markdown, unable to pose as another comment or to swallow what follows it."""
    visible = _EMBEDDED.sub("] ", defuse(body.replace("\ufeff", ""))).strip("\r\n").rstrip()
    lines = [_POSING.sub(r"\1\\", line) for line in visible.splitlines()]
    ticks = ""
    for line in lines:
        ticks = open_ticks(line.strip(), ticks)
    return "\n".join([*lines, ticks] if ticks else lines)


def day(timestamp: float | None) -> str:
    """Empty if it is not stated."""
    return datetime.fromtimestamp(timestamp, UTC).date().isoformat() if timestamp else ""


def _walk(comments: Sequence[Comment]) -> Iterator[tuple[Comment, Comment | None, int]]:
    pending: list[tuple[Comment, Comment | None, int]] = [(c, None, 0) for c in reversed(comments)]
    while pending:
        comment, _, depth = entry = pending.pop()
        yield entry
        pending += [(reply, comment, depth + 1) for reply in reversed(comment.replies)]


def _block(comment: Comment, parent: Comment | None, depth: int) -> str:
    details = comment.details
    if parent and depth > MAX_DEPTH:
        details = (*details, f"reply to {parent.author}")
    author = inline(comment.author.replace("*", ""), 48) or "unknown"
    roles = "".join(f" **[{role}]**" for role in comment.roles)
    indent = "  " * min(depth, MAX_DEPTH)
    header = f"{indent}- **{author}**{roles} _({inline(', '.join(details)) or 'undated'})_"
    body = (line and f"{indent}  {line}" for line in contained(comment.body).splitlines())
    return "\n".join([header, *body])
