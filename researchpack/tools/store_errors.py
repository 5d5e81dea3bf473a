"""A store's failure as one that a reply can show."""

from collections.abc import Iterator
from contextlib import contextmanager

from researchpack.flow.errors import Final, Refused, Unavailable
from researchpack.logs.entries import Unreadable
from researchpack.store.types import BrokenStore, StoreError
from researchpack.tools.engine import Engine


@contextmanager
def store_errors(action: str, engine: Engine) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise Refused(str(error)) from None
    except BrokenStore as error:
        raise Final(f"{action} failed: {error}") from None
    except StoreError as error:
        raise Unavailable(f"{action} failed: {engine.settings.redact(str(error))}") from None
