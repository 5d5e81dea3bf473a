"""Whether a page shows only the start of its article, and keeps the rest behind a paywall."""

import re
from itertools import compress

from researchpack.read.html.layout import Element, Layout
from researchpack.read.html.metadata import Metadata

_TEASER_SIZE = 2500
_TEASER_PARAGRAPHS = 7
_PROMPT_SIZE = 300
_SENTENCE_SIZE = 100
_NEAR = 6  # blocks

# What says so, after an article of any length.
_PROMPT = re.compile(
    r"(?:subscri\w+|sign (?:in|up)|log ?in|register|upgrade|become a \w+|create an? \w* ?account)\b"
    r".{0,40} to (?:continue|keep) reading"
    r"|to (?:continue|keep) reading.{0,30}\b(?:subscri|sign|log)"
    r"|(?:subscri\w+|sign in|log in|register).{0,30} to (?:read|unlock|access) (?:the|this) "
    r"(?:full|rest|whole|entire|article|story|post)"
    r"|(?:article|story|post|content) is (?:only )?(?:for|reserved for|available (?:only )?to"
    r"|exclusive to) (?:our |paid |paying |premium )*(?:subscribers|members)|member-only story"
    r"|(?:keep|continue) reading with a|unlock (?:this|the full) (?:article|story|post)"
    r"|(?:reached|used|read) .{0,30}free (?:article|stor)|preview of subscription content"
    r"|réservée? (?:aux|à nos) abonnés|il vous reste \d.{0,8} de cet article"
    r"|(?:nur|exklusiv) für abonnenten|weiterlesen mit \S+|jetzt mit \S+ (?:weiter)?lesen"
    r"|(?:suscr[ií]b\w+|regístrate) para seguir leyendo|exclusivo para (?:suscriptores|assinantes)"
    r"|riservato agli abbonati|только (?:для )?подписчик"
    r"|有料(?:会員限定|記事)|会員限定記事|订阅后继续阅读"
)
# Other wordings are too many to list, but join two of three ideas. These are their stems.
_IDEAS = (
    re.compile(
        r"subscri|abonn?e?m|abonn[eé]|abbona|\babo\b|suscr[ií]|assin[ae]|prenumer|předplat|tilaa"
        r"|előfizet|abone|подпис|передплат|συνδρομ|اشتر[اك]|订阅|訂閱|付费|購読|会員|구독|berlangganan"
    ),
    re.compile(
        r"(?:continue|keep) reading|read on\b|(?:full|rest of the|whole) (?:article|story)"
        r"|weiter(?:zu)?lesen|la suite|(?:seguir|sigue) leyendo|continuar? (?:a l|lendo)"
        r"|lees verder|verder (?:te )?lezen|hel[ae] artik|l[äæe]se? vid[ae]re|dalsz[aą] część"
        r"|czyta\w+ dalej|дочита|продолж\w+ чтение|читать (?:дальше|полностью)|συνέχεια|devamını"
        r"|全文|继续阅读|繼續閱讀|続き|계속 읽"
    ),
    re.compile(
        r"already a|bereits|déjà|ya eres|sei già|já é|al abonnee|zaloguj|logg?a? in|inloggen"
        r"|kirjaudu|войти|войдите|ログイン|登录|로그인"
    ),
)
_NEWSLETTER = re.compile(r"newsletter|e-?mail|comment|kommentar|рассылк|комментар|канал|评论")
_GATE = re.compile(
    r"(?<!no-)(?<!non-)(?:pay|reg|registration)[-_]?wall|subscribers?-only|piano-offer"
    r"|(?:premium|content|article|subscri\w+)[-_]+(?:barrier|gate\b|lock)|upgrade-cta|not-granted",
    re.IGNORECASE,
)
_NAMES = ("id", "data-testid", "subscriptions-section")


def is_teaser(layout: Layout, kept: list[bool], metadata: Metadata) -> bool:
    """Many sites mark an article as paid and send all of it, so the mark alone is not enough."""
    blocks, numbers = layout.blocks, list(compress(range(len(kept)), kept))
    if not numbers:
        return False
    last = numbers[-1]
    if _PROMPT.search(_short_lines(layout, last - _NEAR + 1, last + _NEAR + 2)):
        return True
    if sum(blocks[number].size for number in numbers) > _TEASER_SIZE:
        return False
    near = (x for x in layout.elements if x.start > 0 and abs(x.start - last) < _NEAR)
    prose = [number for number in numbers if blocks[number].size > _SENTENCE_SIZE]
    if (metadata.is_paid and len(prose) <= _TEASER_PARAGRAPHS) or any(map(_is_gate, near)):
        return True
    after = _short_lines(layout, prose[-1], prose[-1] + _NEAR) if prose else ""
    subscribe, *others = (idea.search(after) for idea in _IDEAS)
    return bool(subscribe and any(others) and not _NEWSLETTER.search(after))


def _short_lines(layout: Layout, start: int, end: int) -> str:
    blocks = layout.blocks[max(start, 0) : end]
    return "\n".join(block.text for block in blocks if block.size < _PROMPT_SIZE).lower()


def _is_gate(box: Element) -> bool:
    names = (box.classes, *filter(None, map(box.attributes.get, _NAMES)))
    return bool(_GATE.search(" ".join(names)))
