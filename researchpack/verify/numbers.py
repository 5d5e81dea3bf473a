"""The quantities in a text, by value and unit, however they are spelled."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from researchpack.text.words import fold

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = (
    {word: n for n, word in enumerate(f"{_ONES} {_TEENS}".split(), 1)}
    | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
    | {"a": 1}
)
_CJK_VALUES = {c: n for n, c in enumerate("零一二三四五六七八九十")} | {
    "〇": 0,
    "两": 2,
    "百": 100,
    "千": 1000,
}

# By power of ten. A lone letter may as well be a unit, so "5 m" is both 5 and five million.
_SCALES = {
    2: "hundred|百(?!万)",
    3: "thousand|tausend|тыс[а-я]*|k|千",
    4: "万|萬|만",
    6: "mill?i?on[a-z]*|mio|mn|млн|миллион[а-я]*|m|百万",
    8: "亿|億|억",
    9: "billions?|mill?iard[a-z]*|mrd|bn|млрд|миллиард[а-я]*|b",
    12: "trillions?",
}
# Each unit's spellings, among the units that it could be mistaken for.
_UNITS = {
    "data": (r"ki?b|kilobytes?", "mi?b|megabytes?", "gi?b|gigabytes?", "ti?b|terabytes?"),
    "time": (
        *("ms|milliseconds?", "s|secs?|seconds?", "mins?|minutes?", "h|hrs?|hours?"),
        *("days?", "weeks?", "mo|months?", "yrs?|years?"),
    ),
    "money": (r"\$|usd|dollars?", "€|eur|euros?", "£|gbp"),
}

_SCALE = rf"(?:{'|'.join(_SCALES.values())})(?![a-z])"
_UNIT = rf"(?:{'|'.join(unit for units in _UNITS.values() for unit in units)})(?![a-z])"
_QUANTITY = re.compile(
    rf"([$€£] ?)?(\d+(?:[.,'’٫٬]\d+)*)(?: ?({_SCALE}))?(?:(?: a | per | ?/ ?|[ -])?({_UNIT}))?"
)
_SPELLED = re.compile(
    rf"\b(?:({_TENS.replace(' ', '|')})[ -])?({'|'.join(_WORD_VALUES)})\b(?=( {_SCALE})?)"
)
# "Third party" and "very" are written with numerals, and are no quantities.
_CJK_NUMERAL = re.compile(
    r"(?<!第)(?!十分(?!钟))[一二两三四五六七八九十][零〇一二两三四五六七八九十百千]{0,12}+(?=([万萬亿億])?)"
)
_HEADER_SCALE = re.compile(rf"(?:\bin |\([$€£]? ?)({_SCALE}|thousands)")
_SPACED_THOUSANDS = re.compile(r"(?<!\d)\d{1,3}(?: \d{3}){1,6}(?!\d)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’٬])\d{3}(?:\1\d{3})*(?:(?!\1)[.,٫]\d+)?")


class _Quantity(NamedTuple):
    written: str
    values: set[str]  # what it may mean
    units: set[tuple[str, str]]  # the kind, and the unit


def has_numbers_of(claim: str, source: str) -> bool:
    """Whether each number of the claim is in the source, and not only with another unit."""
    if not (claimed := list(_quantities(fold(claim)))):
        return True
    source = fold(source)
    given = list(_quantities(source))
    known = {number.replace(" ", "") for number in _SPACED_THOUSANDS.findall(source)}
    table_scales = {scale.removesuffix("s") for scale in _HEADER_SCALE.findall(source)}
    for number, values, _ in given:
        known |= {number, *values, *(_scaled(number, scale) for scale in table_scales)}
        if number.count(".") > 1:  # version 3.11.7 is also a 3.11
            known.add(number.rpartition(".")[0])
    return all(each.values & known and _units_agree(each, given) for each in claimed)


def _units_agree(claimed: _Quantity, given: list[_Quantity]) -> bool:
    units = {unit for each in given if each.values & claimed.values for unit in each.units}
    kinds = {kind for kind, _ in units}
    return not any(kind in kinds for kind, _ in claimed.units - units)


def _quantities(folded: str) -> Iterator[_Quantity]:
    in_digits = _CJK_NUMERAL.sub(_cjk_digits, _SPELLED.sub(_english_digits, folded))
    for sign, digits, scale, unit in _QUANTITY.findall(in_digits):
        number = _canonical(digits)
        values = {_scaled(number, scale)} | ({number} if scale in ("k", "m", "b") else set())
        yield _Quantity(number, values, _units(unit) | _units(sign.strip()))


@cache
def _units(written: str) -> set[tuple[str, str]]:
    units = ((kind, spellings) for kind, units in _UNITS.items() for spellings in units)
    return {(kind, spellings) for kind, spellings in units if re.fullmatch(spellings, written)}


def _english_digits(found: re.Match[str]) -> str:
    value = _WORD_VALUES.get(found[1], 0) + _WORD_VALUES[found[2]]
    # Alone, "one" and "two" are as often mere grammar.
    return str(value) if value > 2 or found[3] else found[0]


def _cjk_digits(found: re.Match[str]) -> str:
    total = digits = 0
    for value in map(_CJK_VALUES.__getitem__, found[0]):
        total, digits = (
            (total + (digits or 1) * value, 0) if value > 9 else (total, 10 * digits + value)
        )
    return f" {total + digits}" if total + digits > 2 or found[1] else found[0]


def _scaled(number: str, scale: str) -> str:
    if not (scale and re.fullmatch(r"\d{1,15}(\.\d{1,9})?", number)):
        return number
    power = next((power for power, words in _SCALES.items() if re.fullmatch(words, scale)), 0)
    return f"{Decimal(number).scaleb(power).normalize():f}"


def _canonical(number: str) -> str:
    """One spelling for 1,200.5 and 1.200,5, and for the 05 and 5 of dates."""
    if grouped := _GROUPED.fullmatch(number):
        number = number.replace(grouped[1], "")
    number = re.sub("[,٫]", ".", number).removesuffix(".00")
    return re.sub(r"^0+(?=\d)", "", number)
