"""How often text that names no encoding is read right: `python -m evals.decoding LOCALE_FOLDER`.

The text is the translations in a folder of gettext catalogues, such as /usr/share/locale.
"""

import gettext
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from researchpack.text.decoding import decode

LANGUAGES = {
    "cp1252": "de fr es pt it nl sv da fi",
    "cp1250": "pl cs hu sk hr",
    "iso8859-2": "pl cs hu",
    "cp1251": "ru uk bg",
    "koi8-r": "ru",
    "cp1253": "el",
    "cp1254": "tr",
    "cp1255": "he",
    "cp1256": "ar",
    "cp1257": "lt lv",
    "cp874": "th",
    "cp932": "ja",
    "euc-jp": "ja",
    "gbk": "zh_CN",
    "big5": "zh_TW",
    "cp949": "ko",
}
SIZES = (60, 300, 3000)  # characters
EACH = 10

Sample = tuple[str, bytes, str]  # its kind, its bytes and its text


def samples(folder: Path) -> Iterator[Sample]:
    dice = random.Random(0)
    for encoding, languages in LANGUAGES.items():
        for language in languages.split():
            lines = _messages(folder / language, encoding)
            for size in SIZES * EACH:
                text = _passage(lines, size, dice)
                yield f"{encoding} {language}", text.encode(encoding), text
                yield "UTF-8", text.encode(), text
            yield "UTF-8 with a stray byte", text.encode() + b" \x92 ", text + " \ufffd "
            yield "UTF-16 without a mark", text.encode("utf-16-le"), text
    english = [line for line in _messages(folder / "en_GB", "ascii") if "," not in line]
    for rows in (2, 10, 100, 3000) * EACH:
        names = [" ".join(dice.choice(english).split()[:3]) for _ in range(rows)]
        text = "item,price\n" + "".join(f"{name},£{dice.randrange(900)}\n" for name in names)
        yield "cp1252 prices in pounds", text.encode("cp1252"), text
        text = f"{_passage(english, 10 * rows, dice)}It costs £{dice.randrange(900)} a year."
        yield "cp1252 prose with a pound", text.encode("cp1252"), text


def _messages(folder: Path, encoding: str) -> list[str]:
    """Those that the encoding can hold, and that need it."""
    lines = []
    for path in sorted(folder.glob("*/*.mo")):
        with path.open("rb") as file, suppress(ValueError, OSError, IndexError):
            lines += gettext.GNUTranslations(file)._catalog.values()
    return [
        line
        for line in lines
        if 20 < len(line) < 200
        and line.isprintable()
        and line.isascii() == (encoding == "ascii")
        and line.encode(encoding, "replace").decode(encoding) == line
    ]


def _passage(lines: list[str], size: int, dice: random.Random) -> str:
    text = ""
    while len(text) < size:
        text += dice.choice(lines) + "\n"
    return text


if __name__ == "__main__":
    results = defaultdict(list)
    for kind, body, text in samples(Path(sys.argv[1])):
        results[kind].append(decode(body) == text)
    for kind, own in sorted(results.items()):
        print(f"{kind}: {fmean(own):.0%} of {len(own)}")
