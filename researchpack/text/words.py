"""Text reduced to what matters when comparing it, in any script."""

import re
import unicodedata

from researchpack.text.patterns import lazy_pattern

# Marks that writers add or omit at will: accents, Hebrew and Arabic vowel points, the Indic nukta,
# and invisible characters. Indic and Thai vowel signs are spelling, so they stay.
_OPTIONAL = re.compile(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\u093c\u09bc"
    "\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]+"
)
# Letters that Unicode does not decompose, but that people type without their stroke or dots,
# and those that Hebrew writes otherwise at a word's end.
_PLAIN_LETTERS = dict(zip("ıđøłىیكةँךםןףץ", "idolييکهंכמנפצ", strict=True))
_ODD_LETTER_OR_DIGIT = re.compile(rf"[{''.join(_PLAIN_LETTERS)}٠-٩۰-۹०-९০-৯๐-๙]")
# Listed, because `\W` would also take the vowel signs out of Hindi and Thai words.
_PUNCTUATION = re.compile(
    r"[\x00-\x1f!-/:-@\[-`{-\xbf×÷\u0589\u05be\u060c\u061b\u061f\u066a-\u066d\u06d4\u0964\u0965"
    r"\u0f0b-\u0f12\u104a\u104b\u1361-\u1368\u17d4\u2000-\u2bff\u3000-\u3004\u3008-\u3020\u30fb"
    r"\U0001f000-\U0001faff]+"
)
# The same for ASCII, ten times as fast.
_ASCII_SPACED = "".join(_PUNCTUATION.sub(" ", chr(code)) for code in range(128))
# C, C++ and C# are three things. Markdown may have escaped the signs.
_PLUS_PLUS = re.compile(r"(?<=[a-z])\\?\+\\?\+")
_SHARP = re.compile(r"(?<![a-z0-9])([cfjq])\\?[#♯](?![a-z])")

CJK = "\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
UNSPACED_LETTER = lazy_pattern(f"[{CJK}{UNSPACED}]")  # of any script that does not space words
_WORD = re.compile(f"[{CJK}]+|[{UNSPACED}]+|[^ {CJK}{UNSPACED}]+")
INVISIBLE = "\u00ad\u200b\u2060\ufeff"
ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())

FILLER = frozenset(
    """a about an and any are as at be been by can could did do does for from had has have how i if
    in into is it its many much my of on or s should that the their there these they this to was we
    were what when where which who whom whose why will with would you your""".split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """The text without differences of case, accents, width and digit script."""
    if text.isascii():
        return text.lower()
    text = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold())
    text = _ODD_LETTER_OR_DIGIT.sub(lambda m: _PLAIN_LETTERS.get(m[0]) or str(int(m[0])), text)
    return unicodedata.normalize("NFC", text)


def normalise(text: str) -> str:
    """The folded text with spaces for punctuation. Runs of spaces are left as they fall."""
    text = fold(text)
    if "+" in text:
        text = _PLUS_PLUS.sub("pp ", text)
    if "#" in text or "♯" in text:
        text = _SHARP.sub(r"\1sharp ", text)
    return text.translate(_ASCII_SPACED) if text.isascii() else _PUNCTUATION.sub(" ", text)


def words(text: str) -> list[str]:
    """The normalised words. In a script without spaces, a whole run counts as one."""
    return _WORD.findall(normalise(text))


def keywords(text: str) -> list[str]:
    """The distinct words that carry the meaning, or all of them if none stands out."""
    distinct = list(dict.fromkeys(words(text)))
    # As typed, since without their accents the Vietnamese "Mỹ" and "cân" look like filler.
    filler = FILLER.intersection(
        re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())
    )
    return [word for word in distinct if word not in filler] or distinct
