"""What the markup of a page with little text shows it to be, whatever its language."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchpack.read.html.nesting import bound_nesting
from researchpack.read.notices import ACCEPT, COOKIES, TRACKING
from researchpack.read.types import Sign
from researchpack.text.size import byte_size

_FEW_LINKS = 12  # a page that stands in for a site has none of its menus
_NO_TEXT = 60  # bytes
_A_NOTICE = 400
_STUB_TEXT = 1000
_HEAVY_SCRIPT_BYTES = 20_000
_HEAVY_SCRIPT_COUNT = 4

# Sites behind the same vendors load other scripts on every page; those are not here.
_VENDORS = re.compile(
    r"_cf_chl_opt|captcha-delivery\.com|px-captcha|gokuProps|anubis_challenge|sec-if-cpt|bm-verify"
    r"|sgcaptcha|sucuri_cloudproxy|_Incapsula_Resource\?(CWUDNSAI|SWUDNSAI)|check\.ddos-guard"
)
_CHALLENGE = re.compile(
    r"(?<!code_)challenge(?!-platform)|captcha|turnstile|altcha|proof.?of.?work"
    r"|(?<![a-z.])pow[-_/.]|bot.?(check|detect|protect)|anti.?bot",
    re.IGNORECASE,
)
_RELOADS = re.compile(r"location(\.reload\(|(\.href)?\s*=[^=]|\.(replace|assign)\()")
_SETS_COOKIE = re.compile(r"document\.cookie\s*=[^=]")
_SUBMITS = re.compile(r"[.t]submit\(\)", re.IGNORECASE)
_LEAVES = re.compile(r"\s*(?:\w+\.)?location(?:\.href)?(?:\s*=[^=]|\.(?:replace|assign)\()")
_LEAVES_FOR = re.compile(
    r"""\s*(?:\w+\.)?location(?:\.href)?(?:\s*=|\.(?:replace|assign)\()\s*(["'])([^"'\\]+)\1\s*(?:[);]|$)"""
)
# A short wait and another address: with a long wait or none, a page only refreshes or times out.
_REFRESH = re.compile(r"\s*(?:10|\d)(?:\.\d*)?\s*[;,]\s*(?:url\s*=)?\s*(\S.*)", re.IGNORECASE)
_NOT_FOUND = re.compile(r"(^|\s)((error|page|template|is)[-_]*(404|not-?found)|404-page)(\s|$)")

_APP_ROOT = "app-root, :is(div, main):is(#root, #app, #react-root, #__next, #__nuxt, #___gatsby)"
_WIDGET = (
    "[data-sitekey], altcha-widget, [class*=captcha i], [id*=captcha i], [class*=turnstile i],"
    " :is(iframe, img)[src*=captcha i], input[name*=captcha i], iframe[src*=turnstile]"
)
# Beside one of these, a captcha guards only its form.
_FIELD = "textarea, input:is([type=email], [type=search], [type=tel], [name*=mail i])"
_BUTTON = "button, input:is([type=submit], [type=button]), [role=button], a[class*=btn i]"
# The scripts that today's browsers run.
_RUN = "script:not([nomodule]):is(:not([type]), [type=''], [type*=script i], [type=module i])"
_CONSENT_FORM = "form:is([action*=consent i], [action*=cookie i]):not(:has(input[type=text]))"
_FURNITURE = "header, nav, aside, footer, [role=navigation], [class*=sidebar i], [id*=sidebar i]"
_HIDDEN = '[hidden], .hidden, [id^=hidden], [style*="display:none"], [style*="display: none"]'
_OVERLAY = (
    "body :is(dialog, [role$=dialog], [aria-modal], [class*=modal i], [id*=cookie i],"
    " [class*=cookie i], [id*=consent i], [class*=consent i], [id*=onetrust], [id^=sp_message],"
    " [id*=gdpr i], [class*=gdpr i], [style*=fixed])"
)


def read_signs(html: str) -> frozenset[Sign]:
    return frozenset(_signs(LexborHTMLParser(bound_nesting(html)[0])))


def stub_target(html: str, refresh_header: str = "") -> str | None:
    """Where a page with next to no text sends its visitors."""
    tree = LexborHTMLParser(html)
    scripted = (x[2] for script in tree.css(_RUN) if (x := _LEAVES_FOR.match(script.text())))
    target = next(scripted, None)
    tree.strip_tags(["script", "style"])
    target = _refresh_target(tree, refresh_header) or target
    return target if byte_size(_text(tree.body)) < _STUB_TEXT else None


def _refresh_target(tree: LexborHTMLParser, header: str = "") -> str | None:
    """It removes what is only for visitors without script."""
    tree.strip_tags(["noscript"])
    metas = tree.css("meta[http-equiv=refresh i]")
    for refresh in (header, *(meta.attrs.get("content") or "" for meta in metas)):
        if found := _REFRESH.match(refresh):
            return found[1].strip("'\" ")
    return None


def _signs(tree: LexborHTMLParser) -> Iterator[Sign]:
    _remove(tree, ".grecaptcha-badge")  # some sites show it on every page
    scripts = [node.text() for node in tree.css("script:not([type*=json])")]
    is_bare = len(tree.css("a[href]")) <= _FEW_LINKS
    if any("JavaScript" in node.text() for node in tree.css("noscript")):
        yield Sign.ASKS_FOR_SCRIPT
    if _refresh_target(tree) or any(map(_LEAVES.match, scripts)):
        yield Sign.LEAVES
    if _is_challenge(tree, scripts, is_bare=is_bare):
        yield Sign.CHALLENGE
    if _is_marked_missing(tree):
        yield Sign.MISSING
    if scripts:
        yield Sign.SCRIPT
        if len(scripts) >= _HEAVY_SCRIPT_COUNT or byte_size(*scripts) >= _HEAVY_SCRIPT_BYTES:
            yield Sign.HEAVY_SCRIPT
        if root := tree.css_first(_APP_ROOT):
            yield Sign.APP if root.css("* *") or root.text(strip=True) else Sign.EMPTY_APP
    if tree.css_first(f"input[type=password], {_WIDGET}"):
        yield Sign.GATE
    yield from _in_main_part(tree, is_bare=is_bare)


def _is_challenge(tree: LexborHTMLParser, scripts: list[str], *, is_bare: bool) -> bool:
    nodes = tree.css("[id], script[src], iframe[src], form[action]")
    names = [node.attributes.get(name) or "" for node in nodes for name in ("id", "src", "action")]
    if any(map(_VENDORS.search, [*scripts, *names])):
        return True
    # An application that loads a captcha for its forms is not a challenge.
    if not is_bare or tree.css_first(f"{_FIELD}, {_APP_ROOT}"):
        return False
    if tree.css_first(_WIDGET) or len(scripts) > _HEAVY_SCRIPT_COUNT:
        return bool(tree.css_first(_WIDGET))
    only_hidden = tree.css_first("form input") and not tree.css_first("input:not([type=hidden])")
    found = {m[0].lower() for text in (*scripts, *names) for m in _CHALLENGE.finditer(text)}
    if "challenge" in _text(tree.css_first("h1")).lower():  # the page's own subject
        found.discard("challenge")
    return bool(
        (scripts and found)
        or any(_SETS_COOKIE.search(script) and _RELOADS.search(script) for script in scripts)
        or (only_hidden and any(map(_SUBMITS.search, scripts)))
    )


def _is_marked_missing(tree: LexborHTMLParser) -> bool:
    frames = (node.attributes for node in tree.css("html, body, main, main > *"))
    return bool(
        any(_NOT_FOUND.search(f"{frame.get('class')} {frame.get('id')}") for frame in frames)
        or tree.css_first('meta[name*=status i][content="404"]')
        or tree.css_first(
            'link[rel=canonical]:is([href$="/404"], [href$="/404/"], [href$="/404.html"])'
        )
    )


def _in_main_part(tree: LexborHTMLParser, *, is_bare: bool) -> Iterator[Sign]:
    """Signs that count only where the content should be. It takes the tree apart."""
    unlisted = tree.css_first("meta[name=robots i][content*=noindex i]")
    if unlisted:
        yield Sign.UNLISTED
    tree.strip_tags(["script", "style", "template"])
    _remove(tree, f"{_FURNITURE}, {_HIDDEN}")
    covered = any(COOKIES.search(node.text()) and _accepts(node) for node in tree.css(_OVERLAY))
    _remove(tree, _OVERLAY)
    if not (body := tree.body):
        return
    text = _text(body)
    if byte_size(text) < _NO_TEXT:
        yield Sign.NO_TEXT
        if covered:
            yield Sign.CONSENT
    if body.css_first("article"):
        return
    if is_bare and body.css_first(_CONSENT_FORM):
        yield Sign.CONSENT_FORM
    if body.css_first(_BUTTON):
        hints = (COOKIES.search(text), TRACKING.search(text), _accepts(body), unlisted)
        if sum(map(bool, hints)) >= (2 if is_bare else 4):
            yield Sign.CONSENT
    if body.css_first("input[type=password]"):
        yield Sign.LOGIN
    elif body.css_first(_WIDGET) and not body.css_first(_FIELD) and byte_size(text) < _A_NOTICE:
        yield Sign.CHALLENGE


def _accepts(node: LexborNode) -> bool:
    return any(ACCEPT.search(button.html or "") for button in node.css(_BUTTON))


def _remove(tree: LexborHTMLParser, selector: str) -> None:
    found = {node.mem_id: node for node in tree.css(selector)}
    for node in reversed(found.values()):  # each once and the innermost first, as removal frees it
        if node.tag not in ("html", "body"):
            node.decompose()


def _text(node: LexborNode | None) -> str:
    return " ".join(node.text(separator=" ").split()) if node else ""
