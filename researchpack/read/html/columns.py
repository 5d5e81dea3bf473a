"""Numbers as bytes, and named columns of them with a byte for each block."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from operator import mul

Columns = dict[str, bytes]

_RAMP = bytes(128) + bytes(range(256)) + b"\xff" * 128  # `signed` of -256 to 255
_NEARBY = 6  # blocks


@lru_cache(maxsize=4096)
def log(count: int) -> int:
    return min(255, int(12 * math.log2(count + 1)))


def capped_logs(counts: Iterable[int], cap: int) -> bytes:
    """Past the cap all counts look alike, so no part of a long page differs by its position."""
    table = _logs(cap)
    return bytes([table[cap if x > cap else x if x > 0 else 0] for x in counts])


@cache
def _logs(cap: int) -> bytes:
    return bytes(map(log, range(cap + 1)))


def signed(score: float) -> int:
    return 0 if score < -128 else 255 if score > 127 else int(score + 128)


def relative_to(column: bytes, centre: int) -> bytes:
    return column.translate(_RAMP[256 - centre : 512 - centre])


def shifted(columns: Columns, names: Iterable[str], by: int) -> Columns:
    """Each block's neighbour's value, and on the other side."""
    pad, neighbours = bytes(by), {}
    for name in names:
        neighbours[f"{name}+{by}"] = (columns[name] + pad)[by:]
        neighbours[f"{name}-{by}"] = (pad + columns[name])[:-by]
    return neighbours


def transposed(prefix: str, names: tuple[str, ...], rows: Iterable[bytes]) -> Columns:
    """Columns from a row for each block."""
    table, width = b"".join(rows), len(names)
    return {name: table[at::width] for at, name in enumerate(_prefixed(prefix, names))}


@cache
def _prefixed(prefix: str, names: tuple[str, ...]) -> list[str]:
    return [f"{prefix}.{name}" if prefix else name for name in names]


def totals(column: Iterable[int], sizes: Sequence[int]) -> list[int]:
    """Running totals weighted by size, from which any span's mean comes in one step."""
    return [0, *accumulate(map(mul, column, sizes))]


def nearby_means(name: str, running: list[int], size_before: list[int]) -> Columns:
    """Means over the few blocks before each one, and over it and the next few."""
    count = len(running) - 1
    sums, sizes = (x[:1] * _NEARBY + x + x[-1:] * _NEARBY for x in (running, size_before))
    windows = zip(sums, sums[_NEARBY:], sizes, sizes[_NEARBY:], strict=False)
    means = bytes([(b - a) // (end - start or 1) for a, b, start, end in windows])
    return {f"before.{name}": means[:count], f"after.{name}": means[_NEARBY : _NEARBY + count]}
