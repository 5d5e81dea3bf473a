"""Rewrite what a browser or a script would put together, so that the layout meets plain HTML."""

import json
import re
from base64 import b64decode
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode

_TEMPLATE = re.compile(r"<(/?)template\b([^<>]*+)>", re.IGNORECASE)
_SHADOW_ROOT = "shadow-root"
_SMALL_SLOT = 2000  # characters; moving copies, and components nest


def expose_shadow_roots(html: str) -> str:
    """A parser keeps a template's content apart, but a declared shadow root is on show."""
    if "shadowroot" not in html:
        return html
    open_templates: list[bool] = []

    def renamed(tag: re.Match[str]) -> str:
        if not tag[1]:
            open_templates.append("shadowroot" in tag[2])
            return f"<{_SHADOW_ROOT}>" if open_templates[-1] else tag[0]
        return f"</{_SHADOW_ROOT}>" if open_templates and open_templates.pop() else tag[0]

    return _TEMPLATE.sub(renamed, html)


def fill_slots(tree: LexborHTMLParser) -> None:
    """Put a component's children where its shadow root shows them. Long ones just follow it."""
    for root in reversed(tree.tags(_SHADOW_ROOT)):
        root.strip_tags(["style"])  # its rules hold for the component alone
        given: dict[str, list[LexborNode]] = {}
        for child in root.parent.iter(include_text=True) if root.parent else ():
            if child.mem_id != root.mem_id and not (child.is_comment_node or _is_blank(child)):
                name = child.is_element_node and child.attrs.get("slot")
                given.setdefault(name or "", []).append(child)
        for slot in root.css("slot"):
            if not (children := given.pop(slot.attrs.get("name") or "", None)):
                slot.unwrap()  # its own content stands in
                continue
            if sum(len(child.html or "") for child in children) < _SMALL_SLOT:
                for child in children:
                    slot.insert_before(child)
                    slot.insert_before(" " * (child is not children[-1]))
                    child.decompose()
            slot.decompose()


def fill_posts(tree: LexborHTMLParser, html: str) -> None:
    """A newsletter's feed has an empty box for a quoted post, with the words in an attribute."""
    for box in tree.css("[data-attrs*=full_text]:empty") if "full_text" in html else ():
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            post = json.loads(box.attrs["data-attrs"] or "")
            quote = tree.create_node("blockquote")
            quote.insert_child(f"@{post['username']}: {post['full_text']}")
            box.insert_child(quote)


def decode_addresses(tree: LexborHTMLParser, html: str) -> None:
    """Cloudflare enciphers whatever looks like an e-mail address, such as `package@1.2`."""
    for node in reversed(tree.tags("joomla-hidden-mail")):
        with suppress(ValueError):
            node.replace_with(b64decode(node.attrs.get("text") or "").decode() or node.text())
    if "data-cfemail" not in html and "/email-protection#" not in html:
        return
    for node in reversed(tree.css("[data-cfemail]")):
        if text := _deciphered(node.attrs.get("data-cfemail") or ""):
            node.replace_with(text)
    for link in tree.css('a[href*="/email-protection#"]'):
        address = _deciphered((link.attrs.get("href") or "").rpartition("#")[2])
        link.attrs["href"] = f"mailto:{address}"
        if (label := link.first_child) and label.text().split() == ["[email", "protected]"]:
            label.replace_with(address.partition("?")[0])


def _deciphered(cipher: str) -> str:
    try:
        key, *letters = bytes.fromhex(cipher)
    except ValueError:
        return ""
    return bytes(letter ^ key for letter in letters).decode(errors="replace")


def _is_blank(node: LexborNode) -> bool:
    return node.is_text_node and not (node.text_content or "").strip()
