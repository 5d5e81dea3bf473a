"""Links and code blocks in Markdown."""

import re
from collections.abc import Iterator

# What follows a link's text: `(url)`, `(<url>)` or `(url "title")`.
LINK_TARGET = r"""\(<?(?P<url>(?:[^\s()<>]|\([^\s()]*+\))*+)>?(?:[ ]"[^"\n]*+")?\)"""
# A search skips ahead quickly only if each branch starts with a plain character.
LINK = re.compile(rf"(?:\[|!(?<=(?P<image>!))\[)(?P<text>[^\[\]]*+)\]{LINK_TARGET}")
URL = re.compile(r"(?:https?://|www\.)(?:[^\s<>()\[\]\"]|\([^\s<>()]*\))+", re.I)
# A code block, which may run to the end, or a code span, which ends in its own line.
CODE = r"(?P<ticks>`{3,}+)(?:[^`]++|(?!(?P=ticks))`++)*+`*+|``[^\n]{1,999}?``|`[^`\n]*+`"

_TARGET = re.compile(rf"\]{LINK_TARGET}")
_CODE_OR_LINK = re.compile(
    rf"(?P<code>{CODE})"
    rf"|(?:!?(?<!\\)\[(?P<text>(?:`[^`\n]{{1,200}}+`|[^\[\]\\]|\\.)*+))?\]{LINK_TARGET}"
)
_MARKED_UP = re.compile(
    r"`(?P<code>[^`]+)`|\\(?P<escaped>[^\w\s]|_)"
    r"|(?<![\w*])\*{1,3}(?=[\w`])(?P<stressed>[^*]+)\*{1,3}(?![\w*])"
    # Bold that was cut in two, but not 2**8, f(**options) or src/**/*.py.
    r"|(?<![\w/])\*\*(?=[^\s/])(?!\w+\))|(?<=[^\s/])\*\*(?![\w/])"
)
_CODE_OPENING = re.compile(r"(?:[-*+] |\d{1,9}\. )?(`{3,}(?=[^`]*$)|~{3,})")


def without_targets(markdown: str) -> str:
    """`[text](url)` as `[text]`: addresses cost a model many tokens and mislead a ranker."""
    return _TARGET.sub("]", markdown)


def without_links(markdown: str) -> str:
    """`[text](url)` as `text`, for a quotation. Code such as `rows[0](x)` stays as it is."""
    if "](" not in markdown:
        return markdown
    return _CODE_OR_LINK.sub(
        lambda found: found["code"] or ("]" if found["text"] is None else found["text"]), markdown
    )


def link_marks(markdown: str) -> Iterator[tuple[int, int]]:
    """The spans that `without_links` takes out."""
    for found in _CODE_OR_LINK.finditer(markdown):
        if found["text"] is not None:
            yield found.start(), found.start("text")
            yield found.end("text"), found.end()
        elif not found["code"]:
            yield found.start() + 1, found.end()


def without_marks(markdown: str, *, keep_ticks: bool = False) -> str:
    """The words that a reader sees: no links' targets, emphasis or escapes."""

    def shown(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0] if keep_ticks else found["code"]
        return found["escaped"] or _MARKED_UP.sub(shown, found["stressed"] or "")

    return _MARKED_UP.sub(shown, without_links(markdown))


def targets_in(markdown: str) -> list[str]:
    return _TARGET.findall(markdown)


def urls_in(text: str) -> set[str]:
    return {url.rstrip(".,;:!?'*`/") for url in URL.findall(text)}


def code_block(code: str, language: str) -> str:
    """A code block that the code cannot close."""
    ticks = "`" + max(re.findall("```+", code), key=len, default="``")
    return f"{ticks}{language}\n{code}\n{ticks}"


def open_ticks(line: str, ticks: str = "") -> str:
    """The marks of the code block that is open after a stripped line, given those before it."""
    if ticks:
        return "" if line.startswith(ticks) and not line.strip(ticks[0]) else ticks
    return opening[1] if (opening := _CODE_OPENING.match(line)) else ""
