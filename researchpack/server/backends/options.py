"""Reading another service's request. What we cannot honour is refused by name, never ignored."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from researchpack.text.escape import one_line
from researchpack.tools.base import InvalidInput
from researchpack.tools.parameters import is_given


class ApiOptions(BaseModel):
    model_config: ClassVar[ConfigDict] = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        stated = {k: v for k, v in given.items() if is_given(v) and v not in ([], {})}
        try:
            return cls.model_validate(stated)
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
