"""The mock model. It sees prompts and the user's question, and never the labels.

It reads by counting a question's words in a passage. Each report that it writes is as long as it
was asked to be, and holds a figure and a link that no page has.
"""

import json
import re
from collections.abc import Callable

from researchpack.llm import templates
from tests.fakes import research_answers
from tests.fakes.answers import coverage, numbered

PLANTED = "The limit is 987,654 ([source](https://never-read.example/a))"
PLANTED_MARKS = ("987,654", "never-read")

Topics = Callable[[str, int], list[str]]  # so many things to search for, given the prompt


def for_us(
    plan: Callable[[str], dict], review: Callable[[str], dict], length: float = 1
) -> Callable[[str], str]:
    """It writes `length` times the words that it is allowed."""
    writers = {
        "research/plan": plan,
        "research/review": review,
        "extract": _point,
        "research/write": lambda prompt: _write(prompt, length),
        "research/repair": _repair,
    }

    def answer(prompt: str) -> str:
        name = next(name for name in writers if prompt.startswith(templates.load(name)))
        return json.dumps(writers[name](prompt.removeprefix(templates.load(name))))

    return answer


def for_peer(topics: Topics, follow_ups: Topics) -> Callable[[str], str]:
    """The shortest replies that obey gpt-researcher's prompts."""

    def answer(prompt: str) -> str:
        asked = re.search(
            r"(?:Write|generate) (\d+) (?:unique )?(?:search queries|questions)", prompt
        )
        if "agent_role_prompt" in prompt:
            return json.dumps({"server": "Agent", "agent_role_prompt": "You are an expert. " * 12})
        if '"followUpQuestions"' in prompt and '"researchGoal"' not in prompt:
            fact = {"insight": "A finding of about twenty words, with a figure in it. " * 2}
            learnings = [fact | {"sourceUrl": "http://127.0.0.1"}] * 3
            return json.dumps({"learnings": learnings, "followUpQuestions": follow_ups(prompt, 2)})
        if not asked:
            words = int(re.findall(r"(\d[\d,]*) words", prompt)[-1].replace(",", ""))
            return f"{PLANTED}. " + "words " * words
        queries = topics(prompt, int(asked[1]))
        if '"researchGoal"' in prompt:
            return json.dumps([{"query": q, "researchGoal": f"Learn {q}"} for q in queries])
        return json.dumps({"questions": queries} if '{"questions"' in prompt else queries)

    return answer


def best(question: str, passages: dict[int, str]) -> list[int]:
    """The three passages with the most of the question's words, if they have over half."""
    scores = {number: coverage(question, text) for number, text in passages.items()}
    return [n for n in sorted(scores, key=lambda n: -scores[n])[:3] if scores[n] > 0.5]


def _point(prompt: str) -> dict:
    page, _, question = prompt.rpartition("\nQuestions:\n1. ")
    passages = numbered(page)
    labels = {
        n: " ".join(re.findall(r"[A-Za-z]+", passages[n])[:8]) for n in best(question, passages)
    }
    return {"matches": [{"q": 1, "p": [n], "label": label} for n, label in labels.items()]}


def _write(prompt: str, length: float) -> dict:
    words = length * int(re.findall(r"^Write at most (\d+) words", prompt, re.MULTILINE)[-1])
    quotes = list(numbered(prompt))
    # Sentences of about twenty words, each with a citation, and no two alike.
    sentences = [
        f"Words {'words ' * 18}{chr(97 + n % 26) * 5} [{quotes[n % len(quotes)]}]."
        for n in range(max(round(words / 20), 1))
    ]
    cited = "".join(f"[{number}]" for number in quotes[len(sentences) :])
    sentences[-1] = f"{sentences[-1][:-1]}{cited}."
    return {"paragraphs": [" ".join([f"{PLANTED} [1].", *sentences])]}


def _repair(prompt: str) -> dict:
    """It insists."""
    return {"sentences": [f"{PLANTED} [1]."] * len(research_answers.repair(prompt)["sentences"])}
