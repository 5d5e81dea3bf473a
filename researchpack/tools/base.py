"""What makes a tool: its fields are its parameters, and its docstring is its description."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from researchpack.flow.call import Call
from researchpack.flow.errors import Rejected
from researchpack.render.reply import Reply
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import Natural, Text, is_given

R_co = TypeVar("R_co", bound=Reply, covariant=True)
_UNKNOWN = "unexpected_keyword_argument"


class InvalidInput(Rejected, ValueError):
    """Arguments that a tool cannot take. The message names each one and what is wrong with it."""


@dataclass(frozen=True, kw_only=True)
class Tool(ABC, Generic[R_co]):
    name: ClassVar[str]
    title: ClassVar[str]
    read_only: ClassVar[bool] = True
    open_world: ClassVar[bool] = True
    __pydantic_config__ = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    max_chars: Annotated[Natural | None, Field(description="Reply budget; 0 is no limit.")] = None

    @abstractmethod
    async def run(self, engine: Engine, call: Call) -> R_co:
        """Items fail inside the reply. Raise `ProviderError` only if there is no reply to give."""

    def searched_for(self) -> list[str]:
        """The queries of a tool that searches, for the list of recent searches."""
        fields = vars(self)
        single = fields.get("query") or fields.get("question")
        return [single] if single else fields.get("keywords", [])

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> Self:
        given = {name: value for name, value in arguments.items() if is_given(value)}
        try:
            tool: Self = _adapter(cls).validate_python(given)
        except ValidationError as error:
            raise InvalidInput(cls._complaint(error)) from None
        return tool

    @classmethod
    def _complaint(cls, error: ValidationError) -> str:
        """Says enough for the next try to be right."""
        parameters, problems = cls.schema()["properties"], []
        for each in error.errors()[:5]:
            name, problem = ".".join(map(str, each["loc"])), each["msg"]
            if each["type"] == "missing":
                about = parameters[name].get("description", "").rstrip(".")
                problem = "required" + (about and f" ({about})")
            elif each["type"] == _UNKNOWN:
                problem = f"not a parameter of {cls.name}"
            problem = problem.removeprefix("Value error, ")
            problems.append(f"{name}: {problem}" if name else problem)
        if any(each["type"] == _UNKNOWN for each in error.errors()):
            problems.append(f"it takes {', '.join(parameters)}")
        return "; ".join(problems)

    @classmethod
    def description(cls) -> str:
        return " ".join((cls.__doc__ or "").split())

    @classmethod
    def schema(cls) -> dict[str, Any]:
        """Flat, as the strictest clients need it, with required parameters first."""
        schema = _adapter(cls).json_schema()
        required = schema.get("required", [])
        own_first = sorted(
            schema["properties"], key=lambda n: (n not in required, n not in cls.__annotations__)
        )
        properties = {name: _flat(schema["properties"][name]) for name in own_first}
        return {
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": False,
        }


@dataclass(frozen=True, kw_only=True)
class Fetching(Tool[R_co]):
    """A tool that searches or reads."""

    fresh: Annotated[bool, Field(description="Bypass the cache.")] = False
    log: Annotated[Text | None, Field(description="Research log to record in.")] = None


@cache
def _adapter(tool: type) -> TypeAdapter[Any]:
    return TypeAdapter(tool)


def _flat(schema: dict[str, Any]) -> dict[str, Any]:
    """Optional is said by `required` alone, and what every client assumes is left out."""
    flat = {**schema.get("anyOf", [{}])[0], **schema}
    if "items" in flat:
        flat["items"] = _flat(flat["items"])
    if not flat.get("default"):
        flat.pop("default", None)
    return {k: v for k, v in flat.items() if k not in ("anyOf", "title", "minLength", "maxLength")}
