"""What the engine needs from a language model's endpoint."""

from dataclasses import dataclass
from typing import Any, Protocol

Schema = dict[str, Any]  # a JSON Schema, with an object at the top


@dataclass(frozen=True)
class Completion:
    text: str
    prompt_tokens: int | None = None
    total_tokens: int | None = None  # reasoning included


class Completer(Protocol):
    async def complete(
        self, model: str, system: str, user: str, max_tokens: int, schema: Schema | None = None
    ) -> Completion:
        """`max_tokens` is for the answer; room for reasoning is the adapter's concern.

        An endpoint that takes no schema is asked without it, so the prompt must give the form too.
        """

    def warm_up(self) -> None:
        """Import what `complete` needs. Runs in a thread."""
