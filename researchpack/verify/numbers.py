"""The quantities in a text, by value, sign and unit, however they are spelled."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache, cached_property
from typing import NamedTuple

from researchpack.text.patterns import lazy_pattern
from researchpack.text.words import CJK, fold

# Not the dash in 10-20, 5%-8%, 3月-5月, COVID-19 or +/-5.
MINUS = rf"(?<![^\W{CJK}])(?<!\d\w)(?<![-.%)/])[-−–‐‑‒]"
SPACED_THOUSANDS = r"(?<![\d.,])\d{1,3}(?:[ \u00a0\u2009\u202f]\d{3}){1,6}(?!\d)"

NEAR = 25  # characters between a number and a word that qualifies it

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
    "data": (
        *("bits?", "bytes?", "ki?b|kilobytes?", "mi?b|megabytes?", "gi?b|gigabytes?"),
        *("ti?b|terabytes?", "pi?b|petabytes?"),
    ),
    "length": (
        *("nm|nanomet(?:er|re)s?", "mm|millimet(?:er|re)s?", "cm|centimet(?:er|re)s?"),
        *("km|kilomet(?:er|re)s?", "mi|miles?", "ft|foot|feet"),
    ),
    "mass": ("mcg|[uμ]g|micrograms?", "mg|milligrams?", "g|grams?", "kg|kilo(?:gram)?s?", "lbs?"),
    "frequency": ("hz|hertz", "khz|kilohertz", "mhz|megahertz", "ghz|gigahertz"),
    "time": (
        *("ms|milliseconds?", "s|secs?|seconds?", "mins?|minutes?", "h|hrs?|hours?"),
        *("days?", "weeks?", "mo|months?", "yrs?|years?"),
    ),
    "money": (r"\$|usd|dollars?", "€|eur|euros?", "£|gbp"),
}

_SCALE = rf"(?:{'|'.join(_SCALES.values())})(?![a-z])"
_UNIT = rf"(?:{'|'.join(unit for units in _UNITS.values() for unit in units)})(?![a-z])"
_PERCENT = r"%(?![0-9a-f]{2})|per ?cent|pct|pro[cz]ent|pour ?cent|por ?ci?ento|процент|百分"
_QUANTITY = lazy_pattern(
    rf"""
    (?:(?<![-=<>])(?P<bound>[<>≤≥])=?[ ]?)?
    (?P<minus>{MINUS})? (?P<currency>[$€£][ ]?)? (?P<late_minus>(?<=[$€£])[-−–])?
    (?P<digits>\d\^-?\d+|\d+(?:[.,'’٫٬]\d+)*)
    (?:[ ]?(?P<scale>{_SCALE}))? (?:(?:[ ]a[ ]|[ ]per[ ]|[ ]?/[ ]?|[ -])?(?P<unit>{_UNIT}))?
    """,
    re.VERBOSE,
)
# What makes a number a percentage: a mark after it, after the range that it opens, or in a header.
_PERCENT_AFTER = lazy_pattern(rf"[*_]*[ -]?(?:{_PERCENT})")
_PERCENT_RANGE = lazy_pattern(rf" ?(?:[-–~]|to|and|or) ?[\d.,]+ ?(?:{_PERCENT})")
_PERCENT_HEADER = lazy_pattern(rf"(?<![\d*_])(?<!\d[ -])(?:{_PERCENT})")
# Words that say what a minus sign does: "fell 12%" is "-12%".
_FALL = lazy_pattern(
    r"\b(?:minus|negative|below|down|fell|fall|drop|declin|decreas|reduc|shr[aiu]nk|los[st]|lower)"
)
# Words that say what < and > do: "under 5 ms" is "<5 ms".
_BOUNDS = {
    "<": lazy_pattern(
        r"\b(?:under|below|less|fewer|lower|smaller|shorter|faster|younger|most|max|up to|within|"
        r"limit|cap|before|until|earlier|older|sub|not? (?:more|exceed)|unter|weniger|bis|moins|"
        r"menos|менее|меньше|до)|以下|以内|未満|小于|低于|不到"
    ),
    ">": lazy_pattern(
        r"\b(?:over|above|more|greater|higher|larger|longer|older|exceed|least|min|requir|need|"
        r"since|from|after|later|newer|and up|uber|mehr|ab\b|plus|mas\b|более|больше|от\b)|\d%?\+|"
        r"以上|大于|超过|至少"
    ),
}
_SCALED_RANGE = lazy_pattern(rf" ?(?:[-–~]|to|and|or) ?[$€£]?[\d.,]+ ?({_SCALE})")
_SUPERSCRIPT = lazy_pattern(r"(?<=\d)⁻?[⁰¹²³⁴-⁹]+")
_POWER_OF_TEN = lazy_pattern(
    r"(?<![\w.])(?:(\d{1,9}(?:\.\d{1,9})?)(?:e| ?[×x*·] ?10\^)|10\^)[({]?([-−–+]?\d\d?)\b[)}]?"
)
_SPELLED = lazy_pattern(
    rf"\b(?:({_TENS.replace(' ', '|')})[ -])?({'|'.join(_WORD_VALUES)})\b(?=( {_SCALE})?)"
)
# "Third party" and "very" are written with numerals, and are no quantities.
_CJK_NUMERAL = lazy_pattern(
    r"(?<!第)(?!十分(?!钟))[一二两三四五六七八九十][零〇一二两三四五六七八九十百千]{0,12}+(?=([万萬亿億])?)"
)
_HEADER_SCALE = lazy_pattern(rf"(?:\bin |\([$€£]? ?)({_SCALE}|thousands)")
_SCALE_REMARK = lazy_pattern(r"\bin (?:thousands|millions|billions)\b", re.I)
_GROUPED = lazy_pattern(r"[1-9]\d{0,2}([.,'’٬])\d{3}(?:\1\d{3})*(?:(?!\1)[.,٫]\d+)?")


class _Quantity(NamedTuple):
    written: str
    shown: str  # with its sign and unit
    values: set[str]  # what it may mean
    units: set[tuple[str, str]]  # the kind, and the unit
    negative: set[bool]  # both, if it may be either
    percent: set[bool]
    bounds: set[str]  # <, > or "" for neither, as far as it may mean them

    @property
    def kinds(self) -> set[str]:
        return {kind for kind, _ in self.units}

    def may_be(self, other: "_Quantity") -> bool:
        return bool(
            self.values & other.values
            and self.negative & other.negative
            and self.percent & other.percent
            and self.bounds & other.bounds
        )


class Figures:
    """The numbers of a source, which are read once, and only if a claim has any."""

    def __init__(self, source: str) -> None:
        self._source = source

    def lacking(self, claim: str) -> list[str]:
        """The claim's numbers that the source has not, or only with another sign or unit."""
        claimed = _quantities(_in_digits(claim))
        return _as_written((q for q in claimed if not _is_among(q, self._given)), claim)

    def in_place_of(self, claim: str) -> list[str]:
        """Its own figures that measure the same kind of thing as those that it lacks."""
        claimed = _quantities(_in_digits(claim))
        kinds = {kind for q in claimed if not _is_among(q, self._given) for kind in q.kinds}
        return _as_written((q for q in self._given if q.kinds & kinds), self._source)

    @cached_property
    def _given(self) -> list[_Quantity]:
        source = _in_digits(self._source, least_spelled=1)
        given = list(_quantities(source))
        table_scales = {scale.removesuffix("s") for scale in _HEADER_SCALE.findall(source)}
        for each in given:
            number = each.written
            each.values.update({number}, (_scaled(number, scale) for scale in table_scales))
            if number.count(".") > 1:  # version 3.11.7 is also a 3.11
                each.values.add(number.rpartition(".")[0])
        return given


def has_numbers_of(claim: str, source: str) -> bool:
    return not Figures(source).lacking(claim)


def figures_in(text: str) -> list[str]:
    return Figures("").lacking(text)


def stated_scales(text: str) -> str:
    """Its remarks such as "in millions", which hold for tables some way beneath them."""
    return "\n".join(found[0] for found in _SCALE_REMARK.finditer(text))


def _as_written(quantities: Iterable[_Quantity], text: str) -> list[str]:
    """In the text's own case, as they were read from its folded form."""
    shown = dict.fromkeys(each.shown for each in quantities)
    return [found[0] if (found := re.search(re.escape(s), text, re.I)) else s for s in shown]


def _is_among(claimed: _Quantity, given: list[_Quantity]) -> bool:
    alike = [q for q in given if q.may_be(claimed) and _measure_alike(q.kinds, claimed.kinds)]
    units = {unit for each in alike for unit in each.units}
    kinds = {kind for kind, _ in units}
    return bool(alike) and not any(kind in kinds for kind, _ in claimed.units - units)


def _measure_alike(first: set[str], second: set[str]) -> bool:
    """4 GB is not 4 days. A bare 4 may be either, and a price may be for any unit."""
    return not (first and second and first.isdisjoint(second)) or "money" in first | second


def _in_digits(text: str, least_spelled: int = 3) -> str:
    """The folded text, with each number as one run of digits.

    Alone, "one" and "two" are as often mere grammar, so in a claim they count as no number.
    """
    text = fold(_SUPERSCRIPT.sub(r"^\g<0>", text)).replace("^−", "^-")  # or 10⁶ folds to 106
    text = re.sub(r"(?m)^(?:[ \t]*> )+", "", text)  # a block quote's marks compare nothing
    text = re.sub(r"</?[a-z]\w{0,9} ?/?>", " ", text)  # nor do a tag's
    text = re.sub(SPACED_THOUSANDS, lambda found: found[0].replace(" ", ""), text)
    text = _POWER_OF_TEN.sub(_power_digits, text)
    text = _SPELLED.sub(lambda found: _english_digits(found, least_spelled), text)
    return _CJK_NUMERAL.sub(_cjk_digits, text)


def _quantities(text: str) -> Iterator[_Quantity]:
    has_percent_header = bool(_PERCENT_HEADER.search(text))
    for found in _QUANTITY.finditer(text):
        parts, (start, end) = found.groupdict(""), found.span()
        number, scale = _canonical(parts["digits"]), parts["scale"]
        values = {_scaled(number, scale)} | ({number} if scale in ("k", "m", "b") else set())
        if not scale and (shared := _SCALED_RANGE.match(text, end)):  # "30 to 50 thousand"
            values.add(_scaled(number, shared[1]))
        units = _units(parts["unit"]) | _units(parts["currency"].strip())
        negative = {bool(parts["minus"] or parts["late_minus"])}
        near = text[max(start - NEAR, 0) : end + NEAR]
        is_bracketed = text[start - 1 : start] == "(" and text[end : end + 1] == ")"  # in accounts
        if is_bracketed or _FALL.search(near):
            negative.add(True)
        percent = {bool(_PERCENT_AFTER.match(text, end))}
        if has_percent_header or _PERCENT_RANGE.match(text, end):
            percent.add(True)
        bound = parts["bound"].replace("≤", "<").replace("≥", ">")
        said = {"", *(sign for sign, words in _BOUNDS.items() if words.search(near))}
        shown = found[0] + "%" * (percent == {True})
        yield _Quantity(number, shown, values, units, negative, percent, {bound} if bound else said)


@cache
def _units(written: str) -> set[tuple[str, str]]:
    units = ((kind, spellings) for kind, units in _UNITS.items() for spellings in units)
    return {(kind, spellings) for kind, spellings in units if re.fullmatch(spellings, written)}


def _power_digits(found: re.Match[str]) -> str:
    power = int(re.sub("[−–]", "-", found[2]))
    return f"{Decimal(found[1] or 1).scaleb(power).normalize():f}"


def _english_digits(found: re.Match[str], least: int) -> str:
    value = _WORD_VALUES.get(found[1], 0) + _WORD_VALUES[found[2]]
    return str(value) if found[3] or (value >= least and found[0] != "a") else found[0]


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
