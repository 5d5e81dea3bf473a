"""A bound on the long documents of one batch, each of which is held until the reply."""

from researchpack.flow.errors import Final
from researchpack.read.documents import sniff
from researchpack.read.limits import LONG_TEXT_CHARS, MAX_BATCH_CHARS
from researchpack.read.types import Fetched


class Allowance:
    def __init__(self) -> None:
        self._spent = 0

    def spend(self, chars: int) -> None:
        self._check(chars)
        self._spent += chars if chars > LONG_TEXT_CHARS else 0

    def check_unconverted(self, fetched: Fetched) -> None:
        """Plain text is about as long as its body, so it need not be converted to be refused."""
        body = fetched.body
        if self._spent and isinstance(body, bytes):
            is_markup = body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
            if not (is_markup or sniff.is_pdf(body) or sniff.is_office(body)):
                self._check(len(body))

    def _check(self, chars: int) -> None:
        if chars > LONG_TEXT_CHARS and self._spent + chars > MAX_BATCH_CHARS:
            raise Final(
                f"this call's long documents pass the limit of {MAX_BATCH_CHARS:,} characters "
                "together; ask for this one in another call"
            )
