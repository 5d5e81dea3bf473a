"""Drop what a Markdown file hides from its readers: comments, and HTML that is not shown."""

import re
from collections import defaultdict
from collections.abc import Iterator

_TOKEN = re.compile(
    r"^[ \t>]*+(?:[-*+] |\d{1,9}\. )?(?P<opening>`{3,}+(?![^\n]*`)|~{3,}+)"
    r".*?(?:^[ \t>]*+(?P=opening)|\Z)"
    r"|\n\n(?: {4}|\t)[^\n]*+(?:\n(?: {4}|\t)[^\n]*+)*+"  # indented code
    r"|\\[`<]|(?P<ticks>`++)(?:[^\n]{1,2000}?(?P=ticks))?"
    r"|(?P<comment><!--.*?(?:-->|(?P<unclosed>\Z))|^\[[^\[\]\n]{1,20}\]: (?:#|<>) [(\"][^\n]*+)"
    r"|<(?P<closes>/?)(?P<tag>[a-zA-Z][\w-]*+)(?P<attributes>\s[^<>]*+)?>",
    re.M | re.S,
)
_NEVER_SHOWN = ("script", "style", "template")
_MAY_HIDE = re.compile(r"hidden|style|class", re.I)


def without_hidden(markdown: str) -> str:
    """Code is kept whole, since there such markup is on show."""
    if "<" not in markdown and "]: #" not in markdown:
        return markdown
    kept, copied = [], 0
    for start, end in sorted(_hidden_spans(markdown)):
        kept.append(markdown[copied:start])
        copied = max(copied, end)
    return "".join(kept) + markdown[copied:]


def _hidden_spans(markdown: str) -> Iterator[tuple[int, int]]:
    """An element or comment that is never closed is kept: it is more often prose about one."""
    opened: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
    judged: dict[str, bool] = {}
    for token in _TOKEN.finditer(markdown):
        tag = (token["tag"] or "").lower()
        if token["comment"] and token["unclosed"] is None:
            yield token.span()
        elif tag and not token["closes"] and not token[0].endswith("/>"):
            opened[tag].append(token)
        elif token["closes"] and opened[tag]:
            opening = opened[tag].pop()
            if opening[0] not in judged:
                judged[opening[0]] = _hides(tag, opening["attributes"] or "")
            if judged[opening[0]]:
                yield opening.start(), token.end()


def _hides(tag: str, attributes: str) -> bool:
    if not _MAY_HIDE.search(attributes):
        return tag in _NEVER_SHOWN
    from selectolax.lexbor import LexborHTMLParser

    from researchpack.read.html.hidden import Visibility

    tree = LexborHTMLParser(f"<div{attributes}>")
    return tag in _NEVER_SHOWN or any(
        Visibility(tree).hiding(node, tag, node.attributes) for node in tree.tags("div")
    )
