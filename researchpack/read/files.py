"""A local file as something to convert. Only the CLI may lead here."""

from pathlib import Path

from researchpack.flow.errors import Final
from researchpack.net.http import MAX_DOWNLOAD_BYTES
from researchpack.read.types import Fetched

MOST_BYTES = MAX_DOWNLOAD_BYTES + 1  # one more, so that the limit is noticed


def read_path(path: Path) -> Fetched:
    try:
        with path.open("rb") as file:
            return Fetched(path.resolve().as_uri(), file.read(MOST_BYTES), content_type="")
    except OSError as error:
        raise Final(f"cannot read the file: {error.strerror}") from None
