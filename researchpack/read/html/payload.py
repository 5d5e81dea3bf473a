"""An article that a page carries only in its scripts' data, as app frameworks send it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape, unescape
from itertools import islice

from researchpack.read.html.layout import Layout
from researchpack.text.size import text_size

_SCRIPT = re.compile(r"<script\b([^<>]*+)>((?:[^<]++|<(?!/script))*+)", re.IGNORECASE)
_ASSIGNED = re.compile(r"=\s?(?=\{\s*\"|JSON\.parse\(\"|JSON\.parse\('\{)(JSON\.parse\('?)?")
_PARAGRAPH_END = re.compile(r"(?:/|u002[fF])p(?:>|\\+u003)")
_TITLES = ("title", "headline", "headlines", "name")
_TITLE_KEY = re.compile(rf'"(?:{"|".join(_TITLES)})\\?"')
_BODY_KEY = re.compile("body|content|html|text|markdown|blocks|paragraphs|article|story", re.I)
_TEXT_KEY = re.compile("body|content|html|text|markdown|value|rendered|paragraph|code", re.I)
_OTHER_KEY = re.compile("related|recommend|next|prev|author|comment|seo|meta|image|promo", re.I)
_FRAMEWORK = re.compile("__(?:next|nuxt|remix|reactRouter)", re.I)
_SITE_NAME = re.compile(r" \| [^|]*$")
_MARKUP = re.compile(r"</(?:p|div|li|h\d|a|b|i|em|strong|span)>|<br\b")
# A sentence or more in a script, between quotes or tags.
_PROSE = re.compile(r"(?<=[\"'`>])(?:[^\"<>{}=`\\]|\\+[un]){60,}+")
_SHORTEST_BODY = 400
_MOST_ASSIGNMENTS = 5  # in one script
_SHORTEST_TITLE = 10
_MOST_SENTENCES = 500
_FEW_COLUMNS = 3
_MOST_DEPTH = 30


def payload_html(html: str, titles: list[str]) -> str:
    """The longest body in a record that bears the page's own title."""
    wanted = {_plain(title) for title in titles if title}
    bodies = (
        max(
            (_written(value, key, 0) for key, value in record.items() if _is_body(key)),
            key=len,
            default="",
        )
        for data in _data(html)
        for record in _titled(data, wanted)
    )
    body = max(bodies, key=len, default="")
    return body if text_size(body) > _SHORTEST_BODY else ""


def has_unread_prose(html: str, titles: list[str], layout: Layout) -> bool:
    """Whether its scripts have far more prose than the page shows."""
    if sum(element.tag == "th" for element in layout.elements) > _FEW_COLUMNS:
        return False  # a table of figures has no prose to show
    shown = " ".join(block.text for block in layout.blocks)
    names = [title.strip()[:30] for title in titles if len(title) > _SHORTEST_TITLE]
    texts = (
        text
        for attributes, script in _SCRIPT.findall(html)
        if "ld+json" not in attributes and _may_hold_body(attributes, script, names)
        for text in _PROSE.findall(script)
    )
    unshown = {
        x for x in islice(filter(_is_sentence, texts), _MOST_SENTENCES) if x[:40] not in shown
    }
    return sum(map(text_size, unshown)) > max(_SHORTEST_BODY, 2 * len(shown))


def _may_hold_body(attributes: str, script: str, names: list[str]) -> bool:
    """A framework's data or a chunk of its stream, or what names the page or holds paragraphs."""
    if _FRAMEWORK.search(attributes + script[:40]) or any(name in script for name in names):
        return True
    return len(_PARAGRAPH_END.findall(script)) > 2


def _is_sentence(text: str) -> bool:
    is_worded = text.count(" ") > 8 or not text.isascii()
    return is_worded and bool(re.search(r"\w[.!?。](?: |$|\\)", text)) and ";" not in text


def _data(html: str) -> Iterator[object]:
    decode = json.JSONDecoder(strict=False).raw_decode
    for attributes, script in _SCRIPT.findall(html):
        if len(script) < _SHORTEST_BODY or "ld+json" in attributes or not _TITLE_KEY.search(script):
            continue
        starts = [found.end() for found in _ASSIGNED.finditer(script)][:_MOST_ASSIGNMENTS]
        for start in [len(script) - len(script.lstrip())] if "json" in attributes else starts:
            with suppress(ValueError, RecursionError):
                data = decode(script, start)[0]
                yield decode(data)[0] if isinstance(data, str) else data


def _titled(data: object, titles: set[str]) -> Iterator[dict[str, object]]:
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            # A record may keep its title one level down, in `title.rendered` or its front matter.
            near = (
                value,
                *(x for key, x in value.items() if "matter" in key.lower() or key == "meta"),
            )
            names = [x.get(key) for x in near if isinstance(x, dict) for key in _TITLES]
            names = [x.get("rendered", x.get("basic")) if isinstance(x, dict) else x for x in names]
            if any(isinstance(name, str) and _plain(name) in titles for name in names):
                yield value
            pending += value.values()


def _is_body(key: str) -> bool:
    return bool(_BODY_KEY.search(key)) and not _OTHER_KEY.search(key)


def _written(value: object, key: str, depth: int) -> str:
    """HTML, plain text or an editor's tree of rich text, as HTML."""
    if isinstance(value, str):
        is_code = "=>" in value[:2000] or "function " in value[:2000]  # compiled for a script
        is_name = " " not in value and value.isascii()
        return "" if (is_code or is_name) and not _MARKUP.search(value) else as_html(value)
    if depth > _MOST_DEPTH or not isinstance(value, list | dict):
        return ""
    if isinstance(value, list):
        if line := _line(value, key, depth):
            return paragraphs(line)
        return "".join(_written(part, key, depth + 1) for part in value)
    parts = (
        _written(part, name, depth + 1)
        for name, part in value.items()
        if not _OTHER_KEY.search(name) and (_TEXT_KEY.search(name) or not isinstance(part, str))
    )
    return "".join(dict.fromkeys(parts))


def _line(nodes: list[object], key: str, depth: int) -> str:
    """The text of a run of inline nodes, or "" if these are blocks."""
    records = [node for node in nodes if isinstance(node, dict)]
    is_run = key == "children" and any("text" in record for record in records)
    if not (is_run or any(map(_is_span, records))):
        return ""
    return "".join(_inline(record, depth) for record in records)


def _is_span(node: dict[str, object]) -> bool:
    kind = node.get("type") or node.get("nodeType") or node.get("_type")
    return kind == "span" or (kind == "text" and "marks" in node)


def _inline(node: object, depth: int) -> str:
    if not isinstance(node, dict) or depth > _MOST_DEPTH:
        return ""
    if isinstance(text := node.get("text", node.get("value")), str):
        return text
    inner = node.get("content") or node.get("children")
    return "".join(_inline(x, depth + 1) for x in inner) if isinstance(inner, list) else ""


def as_html(text: str) -> str:
    """A body, which may be HTML already."""
    return f"<div>{text}</div>" if _MARKUP.search(text) else paragraphs(text)


def paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(unescape(line))}</p>" for line in text.splitlines())


def _plain(title: str) -> str:
    title = _SITE_NAME.sub("", unescape(title[:300]))
    return "".join(re.findall(r"\w+", title.casefold()))
