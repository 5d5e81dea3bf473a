"""Settings, from the environment and from `.env` in the working folder."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, urlsplit

from platformdirs import user_data_path
from pydantic import SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from researchpack.settings.engine import EngineSettings
from researchpack.settings.server import ServerSettings
from researchpack.settings.services import ServiceSettings

SHORTEST_SECRET = 8  # a placeholder such as "none" is also an ordinary word
_PLACEHOLDER = re.compile(r"[a-z-]{1,11}|sk-no-key-required")


class SettingsError(ValueError):
    """One line that names the setting at fault."""


class Settings(EngineSettings, ServiceSettings, ServerSettings, BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        if unknown := overrides.keys() - cls.model_fields.keys():
            raise SettingsError(f"{min(unknown)}: no such setting")
        outside = {*overrides, *(name.lower() for name, text in os.environ.items() if text.strip())}
        try:
            settings = cls(**overrides)
        except UnicodeDecodeError:
            raise SettingsError(".env: not UTF-8; save it again with that encoding") from None
        except ValidationError as error:
            first = error.errors()[0]  # its text alone: the rejected value may be a key
            name, problem = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
            place = "" if name in outside else " (in .env)"
            raise SettingsError(f"{name.upper()}: {problem}{place}") from None
        settings._distrust(settings.model_fields_set - outside)
        return settings

    def _distrust(self, from_file: set[str]) -> None:
        """The working folder may be anyone's project, so its `.env` gets no hold on our keys."""
        if "browser_path" in from_file:
            raise SettingsError(
                "BROWSER_PATH: set it in the environment; .env may not run programs"
            )
        keys = [name for name, value in self if isinstance(value, SecretStr)]
        ours = [name for name in keys if name not in from_file]
        if self.google_docs_adc:
            ours.append("google_docs_adc")
        for address in sorted(name for name in from_file if name.endswith("_base_url")):
            moved = getattr(self, address) != type(self).model_fields[address].default
            for key in ours:
                if moved and key.split("_")[0] == address.split("_")[0]:
                    raise SettingsError(
                        f"{address.upper()}: .env may not redirect the credentials of "
                        f"{key.upper()}, which come from outside it; set both in the environment"
                    )

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        bare = {name: _unquote(value) for name, value in values.items()}
        return {name: value for name, value in bare.items() if value not in ("", None)}

    @property
    def data_folder(self) -> Path:
        return Path(self.data_dir).expanduser() if self.data_dir else user_data_path("researchpack")

    @cached_property
    def secrets(self) -> tuple[str, ...]:
        """Every configured key and password, longest first, also as a URL would spell it."""
        found = set()
        for name, value in self:
            text = value.get_secret_value() if isinstance(value, SecretStr) else value
            if name.endswith("_url"):
                found.add(urlsplit(text or "").password or "")
            elif isinstance(value, SecretStr):
                found |= {text, quote(text, safe="")}
        return tuple(sorted((s for s in found if len(s) >= SHORTEST_SECRET), key=len, reverse=True))

    def redact(self, text: str) -> str:
        return _without(self.secrets, text)

    def redact_content(self, text: str) -> str:
        """For pages, which may well mention a placeholder key such as lm-studio."""
        return _without([s for s in self.secrets if not _PLACEHOLDER.fullmatch(s)], text)


def _without(secrets: Iterable[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, "[redacted]")
    return text


def _unquote(value: Any) -> Any:
    """Shells and `.env` drop quotes, but `docker --env-file` and JSON client configs keep them."""
    if not isinstance(value, str):
        return value
    value = value.strip()
    return value[1:-1].strip() if len(value) > 1 and value[0] == value[-1] in "\"'" else value
