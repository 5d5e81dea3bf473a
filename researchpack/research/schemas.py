"""Builders of the JSON Schemas that hold a small model to the form of its answer.

Every list and text is bounded, since such a model otherwise repeats itself until it is cut off.
"""

from collections.abc import Iterable

from researchpack.llm.types import Schema


def record(required: dict[str, Schema], **optional: Schema) -> Schema:
    return {
        "type": "object",
        "properties": required | optional,
        "required": list(required),
        "additionalProperties": False,
    }


def array(items: Schema, most: int, least: int = 0) -> Schema:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def text(most: int) -> Schema:
    return {"type": "string", "maxLength": most}


def word_among(choices: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}


def number_among(choices: Iterable[int]) -> Schema:
    return {"type": "integer", "enum": list(choices)}
