"""The worker process: runs each pickled call that arrives on stdin, and answers on stdout."""

import faulthandler
import gc
import os
import pickle
import struct
import sys
from contextlib import suppress

from researchpack.flow.errors import ProviderError, TooLarge
from researchpack.read.limits import MAX_PARSE_MEMORY, MAX_PARSE_SECONDS, MB

LENGTH = struct.Struct("!Q")  # precedes each reply


def main() -> None:
    requests = os.fdopen(0, "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a parser prints goes to stderr
    _limit_resources()
    # A parsed page is many objects and no cycles, so collect between calls and seldom during one.
    gc.set_threshold(100_000)
    while requests.peek(1):
        function, argument = pickle.load(requests)
        # The parent enforces the time limit; this ends a hung worker whose parent was killed.
        faulthandler.dump_traceback_later(MAX_PARSE_SECONDS + 5, exit=True)
        try:
            outcome = function(argument)
        except ProviderError as error:
            outcome = error
        except MemoryError:
            outcome = TooLarge(f"needs more than the limit of {MAX_PARSE_MEMORY // MB} MB to parse")
        reply = pickle.dumps(outcome)
        replies.write(LENGTH.pack(len(reply)) + reply)
        replies.flush()
        faulthandler.cancel_dump_traceback_later()  # after the reply, as it waits for a thread
        gc.collect(1)


def _limit_resources() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_PARSE_MEMORY, MAX_PARSE_MEMORY))


if __name__ == "__main__":
    main()
