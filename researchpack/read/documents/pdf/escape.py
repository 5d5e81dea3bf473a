"""A page's text, written so that Markdown reads it as text."""

import re

from researchpack.read.documents.pdf.lines import STRIKE

_LIVE = re.compile(r"<(?=[A-Za-z/!?])|\](?=\()|~(?=~)")
_STRUCTURE = re.compile(r"^(?=#{1,6}(?: |$)|```|\||\[page \d+\]$|[-=]+$)", re.MULTILINE)


def inline(text: str) -> str:
    return _LIVE.sub(r"\\\g<0>", text).replace(f"{STRIKE} {STRIKE}", " ").replace(STRIKE, "~~")


def paragraph(text: str) -> str:
    return _STRUCTURE.sub(r"\\", inline(text))
