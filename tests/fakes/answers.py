"""What a good model would answer to researchpack's prompts, worked out from the prompt alone.

It finds a sentence by the rule that answers the baseline (more than half of the question's
words), and also knows the few `SYNONYMS`, so that a fact can be worded unlike its question.
"""

import json
import re

from researchpack.llm import templates

from . import research_answers

SYNONYMS = [
    {"price", "cost", "fee", "charge", "pay"},
    {"limit", "cap", "maximum", "ceiling"},
    {"seat", "user", "people", "member"},
    {"retention", "kept", "keep", "retain", "stored"},
    {"refund", "reimburse", "money back"},
    {"deadline", "due", "cutoff"},
    {"founder", "founded", "started by"},
]
FILLER = {"what", "which", "when", "where", "does", "many", "much", "that", "this", "with", "from"}


def answer(messages: list[dict]) -> str:
    prompt = "\n\n".join(message["content"] for message in messages)
    for name, write in WRITERS.items():
        if prompt.startswith(templates.load(name)):
            return json.dumps(write(prompt.removeprefix(templates.load(name))), ensure_ascii=False)
    return "OK"


def coverage(question: str, text: str) -> float:
    """The share of the question's words that the text has, in any form or as a synonym."""
    words = re.findall(r"\w{4,}", question.lower()) or question.lower().split()
    wanted = [word for word in words if word not in FILLER] or words
    text = text.lower()

    def has(word: str) -> bool:
        alike = next((group for group in SYNONYMS if word.removesuffix("s") in group), ())
        return word[:4] in text or any(re.search(rf"\b{other}(s|d|ed)?\b", text) for other in alike)

    return sum(map(has, wanted)) / len(wanted)


def numbered(prompt: str) -> dict[int, str]:
    """The passages or results of a prompt."""
    entries = re.findall(r"^\[(\d+)\] (.*(?:\n  .*)*)", prompt, re.MULTILINE)
    return {int(number): text for number, text in entries}


def _field(prompt: str, name: str) -> str:
    return re.findall(rf"^{name}: (.*)", prompt, re.MULTILINE)[-1]


def _first_words(text: str, count: int) -> str:
    return " ".join(text.split()[:count]).strip(".,")


def _extraction(prompt: str) -> dict:
    page, _, asked = prompt.rpartition("\nQuestions:\n")
    sentences = [
        (number, sentence)
        for number, text in numbered(page).items()
        for sentence in re.split(r"(?<=[.!?])\s+|\n", text)
    ]
    matches = []
    for question, text in re.findall(r"^(\d+)\. (.*)", asked, re.MULTILINE):
        scores = [coverage(text, sentence) for _, sentence in sentences]
        if scores and max(scores) > 0.5:
            number, sentence = sentences[scores.index(max(scores))]
            matches.append({"q": int(question), "p": number, "label": _first_words(sentence, 10)})
    return {"type": "docs", "matches": matches} if matches else {"matches": []}


def _closest_first(prompt: str) -> list[tuple[int, str, float]]:
    facets = [facet for facet in _field(prompt, "Need").split("|") if facet.strip()]
    scored = [
        (number, text, max(coverage(facet, text) for facet in facets))
        for number, text in numbered(prompt).items()
    ]
    return sorted(scored, key=lambda result: -result[2])


def _tiers(prompt: str) -> dict:
    tiers = {"high": {}, "maybe": {}, "other": []}
    for number, _, score in _closest_first(prompt):
        if score > 0.5:
            tiers["high"][number] = "Describes the exact behaviour asked about"
        elif score > 0:
            tiers["maybe"][number] = "Covers a related part"
        else:
            tiers["other"].append(number)
    return tiers


def _summary(prompt: str) -> dict:
    statements = [
        f"One result reports that {_first_words(text.rpartition(' | ')[2], 16)} [{number}]."
        for number, text, _ in _closest_first(prompt)[:3]
    ]
    return {
        "title": _first_words(_field(prompt, "Need").replace("|", "and"), 6).capitalize(),
        "summary": " ".join(statements),
        "confidence": "medium" if len(statements) > 1 else "low",
        "reason": "Pages on separate sites agree, but only in their snippets",
    }


def _gaps(prompt: str) -> dict:
    topic = _first_words(_field(prompt, "Need").partition("|")[0], 6)
    gaps = ["No result gives figures for the latest release", "No result reports a failure"]
    probes = ["site:github.com", "changelog latest release", "known issues", "benchmark", "review"]
    return {
        "gaps": [{"id": number, "text": gap} for number, gap in enumerate(gaps, 1)],
        "queries": [
            {"query": f"{topic} {probe}", "gap": n % 2 + 1, "why": "Tries another source"}
            for n, probe in enumerate(probes)
        ],
    }


def _plan(prompt: str) -> dict:
    tools = re.findall(r"^- `([a-z-]+)`", prompt, re.MULTILINE)
    reasons = {"raw-web-search": "Find the primary sources.", "smart-scrape-links": "Quote them."}
    return {
        "class": "spec",
        "class_reason": "The goal asks how something is meant to behave.",
        "branch": "web",
        "branch_reason": "The maker's own pages settle such questions.",
        "freshness": "months",
        "calls": [{"tool": tool, "reason": why} for tool, why in reasons.items() if tool in tools],
        "hints": ["Follow version numbers.", "Search for exact error text."],
        "gaps": ["Which release changed it?", "What are the known limits?"],
        "stop": ["Each gap has a quoted source.", "A pass adds no new terms."],
    }


def _seeds(prompt: str) -> dict:
    topic = _first_words(_field(prompt, "Goal"), 5)
    angles = ["documentation", "changelog", "known issues", "benchmark", "migration", "pricing"]
    sites = ["", "site:github.com", "site:stackoverflow.com", "site:reddit.com", "site:arxiv.org"]
    return {"seeds": [f"{topic} {angle} {site}".strip() for angle in angles for site in sites]}


WRITERS = {
    "extract": _extraction,
    "classify": _tiers,
    "summarise": _summary,
    "gaps": _gaps,
    "brief": _plan,
    "seeds": _seeds,
    **research_answers.WRITERS,
}
