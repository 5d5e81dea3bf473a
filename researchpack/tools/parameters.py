"""Kinds of parameter, each forgiving of how clients and people send it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

MOST_ITEMS = 50
LONGEST_TEXT = 4000

_WRAPPING = "\ufeff\u200b\"'“” \t\r\n\xa0"


def is_given(value: object) -> bool:
    """Models fill in null or "" for a parameter that they do not need."""
    return bool(value.strip()) if isinstance(value, str) else value is not None


def choice(default: str | None = None, **spellings: str) -> BeforeValidator:
    """One of a `Literal`, in any case or in another spelling."""

    def respell(value: Any) -> Any:
        if not isinstance(value := _any_case(value), str):
            return default if value is None else value
        word = re.sub(r"[\s_-]+", "_", value.lstrip("."))
        return spellings.get(word, word.replace("_", "-"))

    return BeforeValidator(respell)


def readable_by(parse: Callable[[str], object]) -> AfterValidator:
    """Keeps the text as it was typed, once `parse` has not raised `ValueError` on it."""

    def check(typed: str | None) -> str | None:
        if typed:
            parse(typed)
        return typed

    return AfterValidator(check)


def _bare(value: Any) -> Any:
    """One string without padding or quotes, or None if nothing else is left."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    return (value.strip(_WRAPPING) or None) if isinstance(value, str) else value


def _any_case(value: Any) -> Any:
    return value.lower() if isinstance(value := _bare(value), str) else value


def _as_list(value: Any) -> Any:
    """Clients send a list as a JSON string, or one bare value. `[solved] timeout` is the latter."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(value)
            if isinstance(parsed, list) and all(isinstance(item, str) for item in parsed):
                return parsed
        return [value]
    return value


def _without_blanks(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [item for item in value if is_given(item)]
    return value


def _as_facets(value: Any) -> Any:
    """Models send several things to find as a list."""
    items = _without_blanks(_as_list(value))
    is_texts = isinstance(items, list) and all(isinstance(item, str) for item in items)
    return " | ".join(items) if is_texts else value


def _split_urls(value: Any) -> Any:
    """Several URLs in one string, as a pasted list or in Python's own spelling of one."""
    if not isinstance(value, list):
        return value
    urls = []
    for item in value:
        if isinstance(item, str) and re.fullmatch(r"\['.*'\]", item):
            urls += re.split("', ?'", item[2:-2])
        elif isinstance(item, str):  # inside a query, a comma may well precede a URL
            comma = "" if "?" in item else "|,"
            urls += re.split(rf"(?:[,;]?\s{{1,99}}{comma})(?=https?://)", item.strip())
        else:
            urls.append(item)
    return urls


# Validators run last to first, and must follow the constraints for those to reach the schema.
AsList = BeforeValidator(lambda value: _without_blanks(_as_list(value)))
AsFacets = BeforeValidator(_as_facets)
AnyCase = BeforeValidator(_any_case)
Bare = BeforeValidator(_bare)
Natural = Annotated[int, Field(ge=0)]
Offset = Annotated[Natural, Field(description="To continue a reply.")]
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TEXT)
]
Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_TEXT)]  # or ""
Term = Annotated[Text | None, Bare]  # an optional name or code
Texts = Annotated[list[Text], Field(min_length=1, max_length=MOST_ITEMS), AsList]
# A URL is checked when it is read, so that a bad one fails alone.
Urls = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True)]],
    Field(min_length=1, max_length=MOST_ITEMS),
    BeforeValidator(_split_urls),
    AsList,
]
