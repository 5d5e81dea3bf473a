"""Kinds of setting, each forgiving of how people type it."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, SecretStr
from pydantic_settings import NoDecode


def _split(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    words = re.findall(r"""[^\s,;"']+""", value)
    return [word for word in words if word not in ("[", "]")]  # as in a JSON list


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _ungroup(value: Any) -> Any:
    grouped = isinstance(value, str) and re.fullmatch(r"\d{1,3}(,\d{3})+", value)
    return value.replace(",", "") if grouped else value


def _base_url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a URL that starts with http:// or https://")
    return value.rstrip("/")


def _header_safe(value: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[ -~]+", value.get_secret_value()):
        raise ValueError("holds a character that no key has, such as a curly quote or a line break")
    return value


def clamped(low: int, high: int) -> AfterValidator:
    return AfterValidator(lambda value: max(low, min(value, high)))


AnyCase = BeforeValidator(_lower)
Count = Annotated[int, BeforeValidator(_ungroup)]
Concurrency = Annotated[int, clamped(1, 200)]
BaseUrl = Annotated[str, AfterValidator(_base_url)]
Secret = Annotated[SecretStr, AfterValidator(_header_safe)]
Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
Names = Annotated[Words, AnyCase]
