"""A page's HTML, packed small and kept with it, so that other views are made only when wanted."""

from base64 import b64decode, b64encode
from typing import TYPE_CHECKING, Self

import brotli  # type: ignore[import-untyped]

if TYPE_CHECKING:
    from pydantic_core import CoreSchema


class PackedHtml:
    """Not a dataclass, so that a reply's JSON can leave it out."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    @classmethod
    def of(cls, html: str) -> Self:
        return cls(brotli.compress(html.encode(errors="replace"), quality=1))

    def unpack(self) -> str:
        return str(brotli.decompress(self._packed), "utf-8")

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> "CoreSchema":
        """How the cache stores it. A worker has no cache, and starts sooner without pydantic."""
        from pydantic_core import core_schema

        return core_schema.no_info_after_validator_function(
            lambda text: cls(b64decode(text)),
            core_schema.str_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda html: b64encode(html._packed).decode()
            ),
        )
