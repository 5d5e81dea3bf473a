"""The reply of start-research: the playbook, and a brief if there is a goal."""

from collections.abc import Iterable
from dataclasses import dataclass

from researchpack.render.reply import Reply
from researchpack.research.brief.types import Brief
from researchpack.text.escape import blocks, code, inline, lines
from researchpack.text.size import weigh


@dataclass(frozen=True, kw_only=True)
class BriefReply(Reply):
    playbook: str
    goal: str | None = None
    brief: Brief | None = None

    def render(self) -> str:
        focus = self.goal and f"> Focus: {inline(self.goal, 500)}"
        reason = self.brief.local_reason if self.brief else None
        extent = "Part of the brief is" if self.brief and self.brief.tailored else "The brief is"
        local = (
            reason and f"> {extent} local, made by rules from the goal's words: {inline(reason)}."
        )
        opening = blocks("# Research session started", lines(focus, local))
        if not self.brief:
            return blocks(opening, self.playbook, "Pass a `goal` for a brief with search seeds.")
        whole = blocks(opening, self.playbook, _brief(self.brief))
        if weigh(whole) <= self.report.budget:
            return whole
        return blocks(opening, "> The playbook did not fit in max_chars.", _brief(self.brief))


def _brief(brief: Brief) -> str:
    def choice(name: str, value: str, reason: str = "") -> str:
        return f"**{name}**: `{value}`" + (reason and f" — {inline(reason)}")

    calls = (
        f"{number}. `{step.tool}`" + (step.reason and f" — {inline(step.reason)}")
        for number, step in enumerate(brief.first_calls, 1)
    )
    return blocks(
        f"## Your research brief ({'goal-tailored' if brief.tailored else 'local'})",
        lines(
            choice("Goal class", brief.goal_class, brief.class_reason),
            choice("Primary branch", brief.branch, brief.branch_reason),
            choice("Freshness", brief.freshness),
        ),
        lines("### First-call sequence", *calls),
        _bullets(f"Keyword seeds ({len(brief.seeds)})", map(code, brief.seeds)),
        _bullets("Iteration hints", map(inline, brief.hints)),
        _bullets("Gaps to watch", map(inline, brief.gaps)),
        _bullets("Stop criteria", map(inline, brief.stop_criteria)),
    )


def _bullets(heading: str, items: Iterable[str]) -> str:
    return lines(f"### {heading}", *(f"- {item}" for item in items))
