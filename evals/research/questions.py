"""Questions of several parts, joined from the labelled sets, and the pages that answer them.

A plain one has three unrelated parts. A chained one first asks which service an invented team
uses, which only one added page tells, and then asks a real question about "that service".
"""

import html
import random
import re
from dataclasses import dataclass
from pathlib import Path

from evals.evidence.labels import load

PLAIN, CHAINED = 24, 12
TEAMS = "Halden Orvik Brisco Quenby Tarnow Velden Maroda Yelland Zunder Corvane Pellam Ruskow"

_SERVICE = re.compile(r"(?:Amazon|AWS) [A-Z]\w+(?: [A-Z]\w+)*")

Evidence = list[list[str]]


@dataclass(frozen=True)
class Joined:
    parts: list[str]
    evidence: list[Evidence]  # for the parts that count: the added page's does not
    is_chained: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.parts)


def build(folder: Path) -> tuple[dict[str, str], list[Joined]]:
    texts, pools = [], {}
    for name in ("aws", "nq", "xquad-en"):
        docs, questions = load(folder / f"{name}.jsonl.gz")
        # XQuAD's articles come as one page.
        texts += re.split(r"(?m)^(?=## )", *docs.values()) if len(docs) == 1 else docs.values()
        pools[name] = [q for q in questions if q.evidence and "?" not in q.question.strip()[:-1]]
        random.Random(0).shuffle(pools[name])
    named = [q for q in pools["aws"] if len(_SERVICE.findall(q.question)) == 1][:CHAINED]
    joined = []
    for team, asked in zip(TEAMS.split(), named, strict=True):
        service = _SERVICE.findall(asked.question)[0]
        texts.append(f"# Team notes\n\nThe product chosen by the {team} team is {service}.")
        second = _asking(asked.question.replace(service, "that service"))
        parts = [f"Which product was chosen by the {team} team?", second]
        joined.append(Joined(parts, [asked.evidence], is_chained=True))
    aws = [q for q in pools["aws"] if q not in named]
    others = pools["nq"] + pools["xquad-en"][PLAIN:]
    for three in zip(aws, pools["xquad-en"][:PLAIN], others, strict=False):
        joined.append(Joined([_asking(q.question) for q in three], [q.evidence for q in three]))
    return {f"{n}.html": _as_html(text) for n, text in enumerate(texts) if text}, joined


def _asking(question: str) -> str:
    return f"{question[0].upper()}{question[1:].rstrip('?. ')}?"


def _as_html(markdown: str) -> str:
    from markdown_it import MarkdownIt

    title = html.escape(markdown.partition("\n")[0].lstrip("# "))
    body = MarkdownIt(options_update={"html": False}).enable("table").render(markdown)
    return f"<html><head><title>{title}</title></head><body><main>{body}</main></body></html>"
