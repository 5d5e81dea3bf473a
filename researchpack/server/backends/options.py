"""Reading another service's request. What we cannot honour is refused by name, never ignored."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from researchpack.text.escape import one_line
from researchpack.tools.base import InvalidInput
from researchpack.tools.parameters import is_given


class ApiOptions(BaseModel):
    model_config: ClassVar[ConfigDict] = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _stated(cls, given: Any) -> Any:
        """Clients send the options that their user left empty, nested ones too."""
        if not isinstance(given, Mapping):
            return given
        return {k: v for k, v in given.items() if is_given(v) and v not in ([], {})}

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InvalidInput("; ".join(map(_complaint, error.errors()[:5]))) from None


def _complaint(problem: Any) -> str:
    name = one_line(".".join(part for part in problem["loc"] if isinstance(part, str)), 100)
    match problem["type"]:
        case "extra_forbidden":
            return f"{name}: not supported"
        case "literal_error":
            value = one_line(repr(problem["input"]), 100)
            return f"{name}: {value} is not supported, only {problem['ctx']['expected']}"
    return f"{name}: {problem['msg'].removeprefix('Value error, ')}"
