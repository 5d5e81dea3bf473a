"""Turns a draft's other markup into Markdown, and keeps each line where it was.

Drafts come as chat assistants export them, and as reStructuredText, LaTeX or wiki text.
"""

import html
import re
from collections.abc import Callable
from itertools import count

from researchpack.drafts.addresses import addresses_in
from researchpack.text.markdown import CODE, open_ticks

NO_BREAK = "\u00a0"  # a line of it looks blank, and does not end the paragraph

Rewrite = str | Callable[[re.Match[str]], str]


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _inline_note(found: re.Match[str]) -> str:
    urls = [address.url for address in addresses_in(found[0])]
    return f" ({', '.join(urls)}){_blank(found)}" if urls else found[0]


def _unlisted_notes(found: re.Match[str]) -> str:
    return "".join(f"[^{name}]" for name in re.findall(r"turn\d+[a-z]+\d+", found[0]))


# These have backticks that are no code.
_WITH_TICKS: dict[str, Rewrite] = {
    r"(?<![`\w])`([^`<>]{1,200}?\s)<([^`<>\s]++)>`__?(?!\w)": r"[\1](<\2>)",
    r"(?<![`\w])`([^`<>]{1,200}+)`_(?!\w)": r"[\1][]",
    r"(?<!`)``(?=\w)([^`]{1,2000}?)''(?!`)": r"“\1”",
}
_OUTSIDE_CODE: dict[str, Rewrite] = {
    # The few tags that people write in Markdown. Any other may be a part of a quote.
    r"""<a [^<>]*?href=["']([^"'<>]*+)["'][^<>]*+>(.{0,500}?)</a>""": (
        lambda a: f"[{a[2]}](<{html.unescape(a[1])}>)"
    ),
    r"<sup>(\d[\d, –-]{0,40}+)</sup>": r"^(\1)",
    r"</?(?:sup|b|i|em|strong|cite)>|<img [^<>]*+>": _blank,
    r'<span style="display:none">(?:\[\^\w++\])*+</span>': "",  # sources that nothing cites
    r"\\href\{([^{}\s]++)\}\{([^{}]*+)\}": r"[\2](<\1>)",
    r"\\url\{([^{}\s]++)\}": lambda url: f"<{url[1]}>".replace("\\", ""),
    r"<(https?://[^<>|\s]++)\|([^<>\n]++)>": r"[\2](<\1>)",
    r"~?\\footnote\{[^{}]*+\}|<ref\b[^<>/]*+>[^<]*+</ref>": _inline_note,
    r"(?:\^|footnote:)\[(?:[^\[\]]|\[[^\[\]]*+\])++\](?!\()": _inline_note,
    r"^\.\. (?:\|[^|\n]++\| )?(?:image|figure):: .*+|<source [^<>]*+>": _blank,
    r"^\.\. \[#?([\w-]++)\](?=\s)": r"[^\1]:",
    r"^\.\. _`?([^:`\n]++)`?:(\n?) ++(\S++)": r"[\1]: \3\2",
    r"(?<!\S)\[#?([\w-]++)\]_(?!\w)": r"[^\1]",
    # Marks that lead nowhere once they are copied out of a chat.
    r"\ue200?cite(?:\ue202?turn\d+[a-z]+\d+)++\ue201?": _unlisted_notes,
    r":contentReference\[oaicite:(\d+)\]\{[^{}]*+\}": r"[^oaicite\1]",
}
_CODE = re.compile(CODE)
_LAST_MARK_OPENS = re.compile(r'(?<![^\s(\[:*_—：])["“](?=\S)[^"“”]*+$')  # not as in 5" or „so“


def as_markdown(draft: str) -> str:
    text = _with_long_quotes_joined(_without_false_fences(draft))
    # reStructuredText's unnamed notes pair up in their order.
    for unnamed in (r"(?<=\s\[#)(?=\]_)", r"(?m)(?<=^\.\. \[#)(?=\])"):
        text = _numbered(unnamed, text)
    for pattern, rewrite in _WITH_TICKS.items():
        text = re.sub(pattern, rewrite, text)
    for pattern, rewrite in _OUTSIDE_CODE.items():
        text = _outside_code(re.compile(pattern, re.IGNORECASE | re.MULTILINE), rewrite, text)
    return text


def _numbered(pattern: str, text: str) -> str:
    numbers = count(1)
    return re.sub(pattern, lambda _: f"note{next(numbers)}", text)


def _outside_code(pattern: re.Pattern[str], rewrite: Rewrite, text: str) -> str:
    if not pattern.search(text):
        return text
    masked = _CODE.sub(lambda code: "`" * len(code[0]), text)

    def replacement(found: re.Match[str]) -> str:
        if masked[found.start()] == "`":
            return found[0]
        return found.expand(rewrite) if isinstance(rewrite, str) else rewrite(found)

    return pattern.sub(replacement, text)


def _without_false_fences(markdown: str) -> str:
    """A fence hides no text if it is never closed, or if it only wraps Markdown, as chats do."""
    lines, ticks, opened, wrapper = markdown.split("\n"), "", 0, None
    for at, line in enumerate(map(str.strip, lines)):
        if not ticks or (line.startswith(ticks) and open_ticks(line) and line.strip(ticks[0])):
            if ticks:  # another block starts inside this one
                lines[opened] = ""
            ticks, opened = open_ticks(line), at
            if ticks and line.partition(ticks)[2].strip().lower() in ("markdown", "md"):
                wrapper, lines[at], ticks = ticks, "", ""
            elif line == wrapper:  # it may close the wrapper as well as open a block
                lines[at] = ticks = ""
        else:
            ticks = open_ticks(line, ticks)
    if ticks:
        lines[opened] = ""
    return "\n".join(lines)


def _with_long_quotes_joined(text: str) -> str:
    """A quote of several paragraphs opens each of them, and is closed only in the last."""
    paragraphs, joined = text.split("\n\n"), list[str]()
    is_open = False
    for paragraph in paragraphs:
        goes_on = is_open and paragraph.startswith(('"', "“"))
        joined.append(f"\n{NO_BREAK}\n{paragraph[1:]}" if goes_on else f"\n\n{paragraph}")
        is_odd = len(re.findall('["“”]', paragraph)) % 2 == 1
        is_open = is_odd and _LAST_MARK_OPENS.search(paragraph) is not None
    return "".join(joined)[2:]
