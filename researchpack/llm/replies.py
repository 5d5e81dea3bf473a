"""Find the JSON in a model's reply, and read it so that one bad field costs only that field."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from researchpack.text.markdown import LINK

Fields = dict[str, Any]

_MAX_OPENINGS = 50  # braces tried as the answer's start; more than that is not an answer
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|[{}]|,(?=\s*[\]}])|(?<=[{,])\s*\w+(?=\s*:)', re.S)
_PLACEHOLDER = re.compile(r"<[^<>]*>")  # weak models copy these from the prompt
_INTEGER = re.compile(r"(?<![\d.-])\d{1,9}(?!\.?\d)")


class JsonObject(Fields):
    whole = True  # if not, its silence about something proves nothing


def find_object(reply: str, *expected: str) -> JsonObject:
    """The last object that has an expected key, be it fenced, amid chatter or cut off.

    Raises ValueError if there is none, which sends the request on to the next model.
    """
    found = None
    start = reply.find("{")
    for _ in range(_MAX_OPENINGS):
        if start < 0:
            break
        source, end = _mended_object(reply, start)
        answer = _parse(source)
        if any(key in answer for key in expected):
            found = answer
        else:
            end = start + 1  # the answer may be wrapped in this one
        start = reply.find("{", end)
    if found is None:
        raise ValueError("the model did not answer in the form asked for")
    return found


def _parse(source: str) -> JsonObject:
    with suppress(ValueError):
        return JsonObject(fields_of(from_json(source)))
    answer = JsonObject()
    answer.whole = False
    with suppress(ValueError):
        answer.update(fields_of(from_json(source, allow_partial=True)))
    return answer


def _mended_object(reply: str, start: int) -> tuple[str, int]:
    """The object at `start` and its end, without the slips that small models make."""
    parts, copied, depth = [], start, 0
    for token in _TOKEN.finditer(reply, start):
        parts.append(reply[copied : token.start()])
        copied, text = token.end(), token[0]
        if text[0] in '{}"':
            parts.append(re.sub(r"[\x00-\x1f]", " ", text))
        elif text != ",":  # a trailing comma is dropped, and a bare key is quoted
            parts.append(f'"{text.strip()}"')
        depth += (text == "{") - (text == "}")
        if depth == 0:
            return "".join(parts), copied
    # Cut off. A number at the very end may have lost digits, and so point at the wrong thing.
    return "".join(parts) + reply[copied:].rstrip("0123456789"), len(reply)


def fields_of(value: object) -> Fields:
    """An object's fields by lower-case name; none if it is not an object."""
    if not isinstance(value, dict):
        return {}
    return {key.strip().lower(): field for key, field in value.items()}


def items_of(value: object) -> list[Any]:
    """A list, also where the model sent its only item bare."""
    return value if isinstance(value, list) else [] if value is None else [value]


def text_of(value: object, max_chars: int = 300) -> str:
    """One line, shortened between words so that no number is cut in two."""
    line = " ".join(value.split()) if isinstance(value, str) else ""
    if _PLACEHOLDER.fullmatch(line):
        return ""
    if len(line) <= max_chars:
        return line
    return (line[:max_chars].rpartition(" ")[0] or line[:max_chars].rstrip("0123456789.,")) + "…"


def texts_of(value: object, max_chars: int = 300) -> list[str]:
    """The distinct lines in a list, leaving out whatever is not one."""
    lines = (text_of(item, max_chars) for item in items_of(value))
    return list(dict.fromkeys(line for line in lines if line))


def integers_of(value: object) -> list[int]:
    """The distinct whole numbers in `3`, `"[3]"`, `"3, 4"` or a list of such."""

    def each() -> Iterator[int]:
        for item in items_of(value):
            if isinstance(item, float) and item.is_integer():
                yield int(item)
            elif isinstance(item, int | str):
                yield from map(int, _INTEGER.findall(str(item)))

    return list(dict.fromkeys(each()))


def choice_of(value: object, choices: Collection[str]) -> str | None:
    """The choice that is meant, whatever its case and separators."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text).lower()

    return next((c for c in choices if letters(c) == letters(text_of(value))), None)


def query_of(value: object) -> str:
    """A search query, bare or in an object, with no URL that could pass for a source."""
    query = text_of(fields_of(value).get("query", value), 200).rstrip("…")
    query = re.sub(r"(?i)\b(site:)\s*https?://", r"\1", query)
    query = LINK.sub(r"\g<text>", query)
    return " ".join(re.sub(r"(?i)\bhttps?://\S*", "", query).split())
