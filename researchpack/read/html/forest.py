"""Evaluate boosted trees on all of a page's blocks at once, with no numerical library.

A feature is a column of bytes, one for each block, so one question's answers for the whole page
fit a big integer, a byte to a block. A tree asks at most eight questions: shifted together, their
answers make a byte for each block, and `bytes.translate` looks up the leaf that it leads to.
"""

import math
import zlib
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property, partial

from researchpack.read.html.columns import Columns

LEAF_ZERO = 128  # leaves are stored as bytes around this
_BATCH = 2000  # blocks at a time, which bounds memory
MAX_LIMITS = 31  # for one column
_MAX_TREES = 256  # whose leaves add up to less than Adler-32's modulus


@dataclass(frozen=True)
class Forest:
    questions: list[tuple[str, int]]  # is this column above this limit?
    trees: list[tuple[list[int], bytes]]  # questions, highest bit first; the leaf for each byte
    scale: float  # log-odds in one step of a leaf

    def __post_init__(self) -> None:
        if len(self.trees) > _MAX_TREES:
            raise ValueError(f"a forest may have at most {_MAX_TREES} trees")

    def predict(self, columns: Columns) -> bytes:
        """Each block's chance of being content, from 0 to 255."""
        count = len(columns["size"])
        batches = (slice(start, start + _BATCH) for start in range(0, count, _BATCH))
        return b"".join(self._predict(columns, batch) for batch in batches)

    @cached_property
    def _ranked(self) -> tuple[dict[str, bytes], list[tuple[str, int]]]:
        """For each column, how many of its limits each value is above; and the questions so put."""
        limits: dict[str, list[int]] = {}
        for column, limit in sorted(self.questions):
            limits.setdefault(column, []).append(limit)
        tables = {
            column: bytes([bisect_left(own, value) for value in range(256)])
            for column, own in limits.items()
        }
        return tables, [(column, limits[column].index(limit)) for column, limit in self.questions]

    @cached_property
    def _steps(self) -> list[int]:
        """The least sum of leaves that gives each chance from 1 up."""
        zero = LEAF_ZERO * len(self.trees)
        odds = (2 * math.atanh(chance / 127.9 - 1) for chance in range(1, 256))
        return [math.ceil(zero + x / self.scale) for x in odds]

    def _predict(self, columns: Columns, batch: slice) -> bytes:
        count = len(columns["size"][batch])
        tables, questions = self._ranked
        packed = int.from_bytes
        ranks = {x: packed(columns[x][batch].translate(to)) for x, to in tables.items()}
        # Adding 127 - n to a byte sets its top bit just if it is above n.
        ones = int.from_bytes(b"\1" * count)
        lifts, tops = [ones * (127 - rank) for rank in range(MAX_LIMITS)], ones << 7
        answers = [(ranks[column] + lifts[rank]) & tops for column, rank in questions]
        votes = bytearray()
        for asks, leaves in self.trees:
            leaf = 0
            for question in asks:
                leaf = leaf << 1 | answers[question]
            votes += (leaf >> 7).to_bytes(count).translate(leaves)
        # Adler-32 begins with the plain sum of the bytes, and is five times as quick as `sum`.
        sums = [zlib.adler32(votes[block::count], 0) & 0xFFFF for block in range(count)]
        return bytes(map(partial(bisect_right, self._steps), sums))
