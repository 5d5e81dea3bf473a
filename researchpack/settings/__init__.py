"""Settings, from keywords, the environment and settings files."""

import logging
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, urlsplit

from platformdirs import user_data_path
from pydantic import PrivateAttr, SecretStr, ValidationError, model_validator
from pydantic_settings import (
    BaseSettings,
    DotEnvSettingsSource,
    EnvSettingsSource,
    SettingsConfigDict,
)

from researchpack.settings.engine import EngineSettings
from researchpack.settings.files import program_files
from researchpack.settings.server import ServerSettings
from researchpack.settings.services import ServiceSettings

SHORTEST_SECRET = 8  # a placeholder such as "none" is also an ordinary word
FOR_SERVERS = frozenset({*ServerSettings.model_fields, "log_level", "tools"})
FOR_HTTP = frozenset(ServerSettings.model_fields.keys() - {"caller_rate_limit", "max_calls"})
_PLACEHOLDER = re.compile(r"[a-z-]{1,11}|sk-no-key-required")

log = logging.getLogger(__name__)


class SettingsError(ValueError):
    """One line that names the setting at fault."""


class Settings(EngineSettings, ServiceSettings, ServerSettings, BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )
    _files: dict[str, Path] = PrivateAttr(default_factory=dict)  # by the setting that each gave

    @classmethod
    def load(cls, **keywords: Any) -> Self:
        """For a program that uses the library, and whose `.env` has its own settings too."""
        return cls.read(program_files(), keywords, unused=FOR_SERVERS)

    @classmethod
    def read(
        cls, files: Sequence[Path], keywords: Mapping[str, Any], unused: Collection[str] = ()
    ) -> Self:
        """Keywords win, then the environment, then each file in turn.

        A malformed value of an `unused` setting is taken for some other program's.
        """
        values, origins = _ours(EnvSettingsSource(cls)), {}
        for file in files:
            for name, value in _read_file(file).items():
                if name not in values and name not in keywords:
                    values[name], origins[name] = value, file.absolute()
        if "store_url" in origins and values["store_url"].startswith("http"):
            log.warning("STORE_URL in %s is a website, and is ignored", origins["store_url"])
            del values["store_url"]
        return cls._checked({**values, **keywords}, origins, set(unused) - keywords.keys())

    def changed(self, **keywords: Any) -> Self:
        origins = {name: file for name, file in self._files.items() if name not in keywords}
        return self._checked(dict(self) | keywords, origins)

    @classmethod
    def _checked(
        cls, values: dict[str, Any], origins: dict[str, Path], unused: Collection[str] = ()
    ) -> Self:
        if unknown := values.keys() - cls.model_fields.keys():
            raise SettingsError(f"{min(unknown)}: no such setting")
        nothing_else: dict[str, Any] = dict.fromkeys(["_env_file", *cls.model_fields])
        try:
            settings = cls(**nothing_else | values)
        except ValidationError as error:
            first = error.errors()[0]  # its text alone: the rejected value may be a key
            name, problem = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
            if name in unused:
                return cls._checked(values | {name: None}, origins, unused)
            place = f" (in {origins[name]})" if name in origins else ""
            raise SettingsError(f"{name.upper()}: {problem}{place}") from None
        settings._files = origins
        return settings

    def path(self, name: str, value: str) -> Path:
        """A path in a settings file starts at that file, whatever the working folder."""
        folder = self._files[name].parent if name in self._files else Path()
        return folder / Path(value).expanduser()

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return _stated(values)

    @property
    def data_folder(self) -> Path:
        chosen = self.data_dir
        return self.path("data_dir", chosen) if chosen else user_data_path("researchpack")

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


def _read_file(file: Path) -> dict[str, Any]:
    try:
        return _ours(DotEnvSettingsSource(Settings, env_file=file))
    except UnicodeDecodeError:
        raise SettingsError(f"{file}: not UTF-8; save it again with that encoding") from None
    except OSError as error:
        raise SettingsError(f"{file}: {error.strerror}") from None


def _ours(source: EnvSettingsSource) -> dict[str, Any]:
    return _stated({name: source.env_vars.get(name) for name in Settings.model_fields})


def _stated(values: dict[str, Any]) -> dict[str, Any]:
    bare = {name: _unquote(value) for name, value in values.items()}
    return {name: value for name, value in bare.items() if value not in ("", None)}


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
