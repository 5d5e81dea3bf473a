"""The server's log on stderr: JSON lines, or plain ones on a terminal."""

import json
import logging
import sys
import traceback
from collections.abc import Callable
from datetime import UTC, datetime

from researchpack.flow.call import CALL
from researchpack.settings import Settings
from researchpack.text.escape import printable
from researchpack.text.secrets import mask_urls


def configure_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(LineFormatter(settings.redact, plain=sys.stderr.isatty()))
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    # Below warnings, libraries log whole URLs and messages, with keys and page text in them.
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("researchpack").setLevel(level)
    fastmcp = logging.getLogger("fastmcp")  # it gives itself a handler and a level
    fastmcp.handlers.clear()
    fastmcp.setLevel(logging.NOTSET)
    fastmcp.propagate = True


class LineFormatter(logging.Formatter):
    def __init__(self, redact: Callable[[str], str], *, plain: bool = False) -> None:
        super().__init__()
        self._redact = redact
        self._plain = plain

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        if call := CALL.get(None):
            line |= {"call": call.id, "caller": call.caller.id}
        line["message"] = printable(mask_urls(self._redact(record.getMessage())))
        if record.exc_info and record.exc_info[1]:
            line["error"] = self._redact(_trace(record.exc_info[1]))
        if self._plain:
            shown = ("level", "call", "message", "error")
            return " ".join([line["time"][11:19], *(line[name] for name in shown if name in line)])
        return json.dumps(line)


def _trace(error: BaseException) -> str:
    """Its kind and where it came from. Its message may quote a page."""
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else (error.__cause__,)
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{type(error).__name__}\n{frames}" + "".join(_trace(each) for each in inner if each)
