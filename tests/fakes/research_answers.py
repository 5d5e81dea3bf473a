"""Answers to the research loop's prompts, worked out from the prompt alone.

This model plans a sub-question for each question mark, knows that "that ..." needs the answer
before it, and writes by copying its quotes' sentences until it has the words it was asked for.
"""

import re
from itertools import zip_longest

_REFERENCE = re.compile(r"\bthat (?:one|\w+)")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+)*")


def _question(prompt: str) -> str:
    return prompt.rpartition("\nQuestion: ")[2]


def _entries(prompt: str) -> dict[int, list[str]]:
    entries = re.findall(r"^\[(\d+)\] (.*(?:\n  .*)*)", prompt, re.MULTILINE)
    return {int(number): text.split("\n  ") for number, text in entries}


def plan(prompt: str) -> dict:
    parts = []
    for before, question in enumerate(re.split(r"(?<=\?) ", _question(prompt))):
        after = {"after": before} if before and _REFERENCE.search(question) else {}
        parts.append({"question": question, "queries": [question.rstrip("?")], **after})
    return {"parts": parts}


def review(prompt: str) -> dict:
    leads, found = [], ""
    for number, (question, *notes) in _entries(prompt).items():
        if notes == ["Not searched yet."] and (names := _NAME.findall(found)):
            question = _REFERENCE.sub(names[-1], question)
            leads.append({"part": number, "question": question, "queries": [question.rstrip("?")]})
        elif "Nothing found." in notes:
            longest = sorted(re.findall(r"\w+", question), key=len)[-4:]
            leads.append({"part": number, "question": question, "queries": [" ".join(longest)]})
        found = next((note for note in notes if note.startswith("Found: ")), "")
    return {"next": leads}


def write(prompt: str) -> dict:
    room = int(re.findall(r"^Write at most (\d+) words", prompt, re.MULTILINE)[-1])
    quotes = [
        [(number, each) for line in lines[1:] for each in re.split(r"(?<=[.!?])\s+", line)]
        for number, lines in _entries(prompt).items()
    ]
    written = []
    for number, sentence in filter(None, (each for turn in zip_longest(*quotes) for each in turn)):
        if (room := room - len(sentence.split())) >= 0:
            written.append(f"{sentence.rstrip('.!?')} [{number}].")
    return {"paragraphs": [" ".join(written)]}


def repair(prompt: str) -> dict:
    return {"sentences": [""] * len(prompt.rpartition("\nSentences:\n")[2].splitlines())}


WRITERS = {f"research/{each.__name__}": each for each in (plan, review, write, repair)}
