"""PDFium's character codes as the letters that they stand for."""

import re
import unicodedata

from researchpack.read.documents.pdf.types import UNMAPPED, Word

_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        strict=True,
    )
)
ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")

_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")  # ligatures and Arabic shapes
_NO_LETTER = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\uf8ff\uffff\U000f0000-\U0010ffff]")
_SPECIAL = re.compile("[^ -~\xa0-\xac\xae-\ud7ff]")
_DOUBLED = re.compile("([\U0001d400-\U0001d7ff])\\1")  # Word names each letter of a formula twice
# TeX's bitmap fonts have no name, and give ligatures by their place in the T1 or OT1 encoding.
_TEX_LIGATURES = {
    **dict(zip("\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)),
    **dict(zip("\x0b\x0c\x0e\x0f", ("ff", "fi", "ffi", "ffl"), strict=True)),
}
_BESIDE_LETTER = re.compile("(?<=[a-z])[{0}]|[{0}](?=[a-z])".format("".join(_TEX_LIGATURES)))
_ALL_ACCENTED = re.compile("[À-ÿ][à-ÿ]{4}")  # as no word in Latin letters is
_CYRILLIC = {0xC0 + n: ord("А") + n for n in range(64)} | {ord("¼"): ord("ё")}
_HYPHENS = str.maketrans("\x02\ufffe\xad", "---")  # the first two are PDFium's, at a line's end
# Word writes the Symbol font's characters into the private use area, at 0xF000 plus their code.
_SYMBOL = str.maketrans(
    {
        0xF000 + first + index: letter
        for first, letters in (
            (0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"),
            (0x61, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
            (0xA1, "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…"),
            (0xC4, "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"),
        )
        for index, letter in enumerate(letters)
    }
)
# The bullets, ticks and crosses that Word offers.
_WINGDINGS = str.maketrans(
    "\uf06c\uf06e\uf06f\uf071\uf075\uf076\uf09f\uf0a7\uf0a8\uf0d8\uf0e0\uf0fb\uf0fc\uf0fd\uf0fe",
    "●■□❑◆❖•▪☐➢→✗✓☒☑",
)


def accented(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])


def mend_cyrillic(words: list[Word], text: str) -> None:
    """TeX's Cyrillic fonts often name no letters, and their codes then pass for Àáâ."""
    if len(_ALL_ACCENTED.findall(text)) < 2:
        return
    fonts = {word.style.font for word in words if _ALL_ACCENTED.match(word.text)}
    for word in words:
        if word.style.font in fonts:
            word.text = word.text.translate(_CYRILLIC)


def in_symbol_font(text: str, font: str) -> str:
    """An Office file's text in Symbol or Wingdings, as the signs that those fonts draw for it."""
    font = font.lower()
    if font != "symbol" and not font.startswith(("wingdings", "webdings")):
        return text
    codes = "".join(chr(0xF000 + ord(c)) if " " < c <= "\xff" else c for c in text)
    if font == "symbol":
        codes = codes.translate(_SYMBOL)
    return _NO_LETTER.sub(UNMAPPED, codes.translate(_WINGDINGS) if font == "wingdings" else codes)


def letters(codes: str, font: str) -> str:
    """A character with no known letter becomes U+FFFD, so that the gap shows."""
    if (codes.isascii() and codes.isprintable()) or not _SPECIAL.search(codes):
        return codes
    text = codes.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    if not font:
        text = _BESIDE_LETTER.sub(lambda code: _TEX_LIGATURES[code[0]], text)
    elif "symbol" in font.lower():
        text = text.translate(_SYMBOL)
    elif "wingdings" in font.lower():
        text = text.translate(_WINGDINGS)
    elif "Cambria" in font:
        text = _DOUBLED.sub(r"\1", text)
    text = _NO_LETTER.sub(UNMAPPED, text.translate(_HYPHENS).replace("\uf0b7", "•"))
    return _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
